"""Quotas on cores, and too little memory."""

import io
import os
import shutil
import subprocess
import sys
import threading
import types

import numpy as np
import pytest

import fastale
from fastale import Archive, VectorEnv
from fastale._base import resources
from fastale._base.threads import building
from fastale.integrations import envpool
from fastale.integrations.ale import AtariVectorEnv

from support import TESTS, run_python

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Puts the process, as fastale sees it, in control groups on a machine of 64 cores."""

    def enter(memberships, files):
        for name, content in {"memberships": memberships, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")
        monkeypatch.setattr(resources, "GROUPS", tmp_path)
        monkeypatch.setattr(resources, "MEMBERSHIPS", tmp_path / "memberships")
        monkeypatch.setattr(resources, "_allowed_cores", lambda: range(64))

    return enter


@pytest.mark.parametrize(
    ("memberships", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "1000 100000"}, 1),
        ("0::/job/step", {"job/cpu.max": "200000 100000", "job/step/cpu.max": "max 100000"}, 2),
        ("4:cpu,cpuacct:/docker/1", {"cpu/cpu.cfs_quota_us": 4, "cpu/cpu.cfs_period_us": 1}, 4),
        ("4:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 1}, 64),
    ],
)
def test_a_cpu_quota_counts(container, memberships, files, cores):
    container(memberships, files)
    assert resources.usable_cores() == cores
    assert VectorEnv("pong", 4).num_threads == min(4, cores)


def test_what_cannot_fit_is_refused_with_its_size(container, monkeypatch):
    container("0::/", {"memory.max": 4 << 30})
    monkeypatch.setattr(resources, "_free_swap", lambda: 0)
    with pytest.raises(MemoryError, match=r"65,536 envs would need about 1[5-7]\.\d GiB.* is free"):
        VectorEnv("pong", 65536, num_threads=1)
    envs = VectorEnv("pong", 2)
    envs.reset()
    with pytest.raises(MemoryError, match=r"100,000 steps would need about 5\.3 GiB"):
        envs.rollout(np.zeros((100_000, 2), int))


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_build_shows_a_bar_in_a_terminal(monkeypatch, terminal):
    screen = type("Screen", (io.StringIO,), {"isatty": lambda _: terminal})()
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(building, "SECONDS_BEFORE_A_BAR", 0)
    VectorEnv("pong", 16)
    assert ("15/15" in screen.getvalue()) == terminal


@linux_only
@pytest.mark.slow
@pytest.mark.parametrize("room", [300 << 20, 1 << 30])
def test_exploring_until_memory_runs_out(tmp_path, room):
    code = """
import resource, psutil, matplotlib.figure, fastale
cap = psutil.Process().memory_info().vms + int(sys.argv[2])
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    fastale.explore(
        "ms_pacman", 1e9, out=sys.argv[1], cell_size=1024, cell_depth=255, batch_size=128,
        num_threads=2,
    )
except MemoryError:
    print("out of memory")
"""
    assert run_python(code, tmp_path, room) == "out of memory\n"
    assert Archive.load(tmp_path / "archive.fastale").settings.cell_size == (1024, 1024)


@linux_only
@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_any_allocation_may_fail(tmp_path):
    """None may abort or hang."""
    library = tmp_path / "failing_new.so"
    source = TESTS / "csrc" / "failing_new.cpp"
    subprocess.run(["g++", "-shared", "-fPIC", source, "-o", library], check=True)
    code = """
import contextlib, ctypes, itertools, fastale, support
fail_after = ctypes.CDLL(sys.argv[1]).fail_after
env, demo = support.started("freeway"), support.freeway_demo()
envs = fastale.VectorEnv("pong", 3, num_threads=2, max_steps=1, autoreset_mode="SameStep")
saved, parent = env.clone_state(), support.started("pong").clone_state()
envs.expand(parent)
explorer = fastale.exploration.Settings("pong").rollouts(2)
tasks, data = [(explorer.root[1], 0, 0, bytes(3))] * 2, saved.to_bytes()
first = explorer.play([(explorer.root[1], 0, 0, bytes(1))])[0][-1][0][-1]
for work in (
    lambda: (
        env.restore_state(saved), env.clone_state(), env.seek(demo, 5), env.reset(seed=1),
        env.restore_state(fastale.Checkpoint.from_bytes(data)),
    ),
    lambda: (envs.reset(seed=0), envs.step([0] * 3), envs.send([0] * 3), envs.recv()),
    lambda: (explorer.learn([(bytes(88), 0, 0)]), explorer.play(tasks), explorer.store([first])),
    lambda: (envs.restore_state(envs.clone_state()), envs.expand(parent), parent.to_bytes()),
):
    for allocations in itertools.count():
        fail_after(allocations)
        with contextlib.suppress(MemoryError):
            work()
        if fail_after(-1) >= 0:
            break
    work()
    print(allocations)
"""
    output = run_python(code, library, env=os.environ | {"LD_PRELOAD": str(library)})
    assert [int(count) > 2 for count in output.split()] == [True] * 4


@pytest.mark.slow
def test_an_archive_is_never_in_memory_twice(tmp_path):
    """tracemalloc counts the same on every run, which the resident size does not."""
    fastale.explore("ms_pacman", 10_000, cell_depth=255).save(tmp_path / "archive")
    code = """
import tracemalloc, fastale
fastale._episode.games.find("ms_pacman")
tracemalloc.start()
archive = fastale.Archive.load(sys.argv[1])
size = tracemalloc.get_traced_memory()[0]
archive.save(sys.argv[1])
print(len(archive), tracemalloc.get_traced_memory()[1] / size)
"""
    cells, peak = map(float, run_python(code, tmp_path / "archive").split())
    assert cells > 5000 and peak <= 1.3


GIB = 1 << 30
BUSY = {"memory.max": 4 * GIB, "memory.current": 3 * GIB}
BUSY_1 = {"memory/memory.limit_in_bytes": 4 * GIB, "memory/memory.usage_in_bytes": 3 * GIB}


@pytest.mark.parametrize(
    ("memberships", "files", "free"),
    [
        ("0::/", {"memory.max": "max", "memory.current": GIB}, 60 + 32),
        ("0::/", BUSY | {"memory.swap.max": 0}, 1),
        ("0::/job", BUSY | {"job/memory.max": "max", "job/memory.swap.max": 0}, 1),
        ("0::/", BUSY | {"memory.swap.max": "max"}, 1 + 32),
        ("0::/", BUSY | {"memory.swap.max": 3 * GIB, "memory.swap.current": GIB}, 1 + 2),
        ("0::/", BUSY | {"memory.swap.max": 0, "memory.stat": f"anon 1\ninactive_file {GIB}"}, 2),
        (
            "3:memory:/",
            BUSY_1
            | {"memory/memory.memsw.limit_in_bytes": 6 * GIB}
            | {"memory/memory.memsw.usage_in_bytes": 4 * GIB}
            | {"memory/memory.stat": f"total_active_file {GIB}"},
            3,
        ),
    ],
)
def test_a_groups_own_use_and_swap_limit_count(container, monkeypatch, memberships, files, free):
    container(memberships, files)
    host = types.SimpleNamespace(available=60 * GIB, free=32 * GIB)
    monkeypatch.setattr(resources.psutil, "virtual_memory", lambda: host)
    monkeypatch.setattr(resources, "_free_swap", lambda: host.free)
    assert resources.free_memory() == free * GIB


@linux_only
@pytest.mark.slow
def test_a_tight_limit_on_address_space():
    """Each run is a fork. The rooms go in small steps through the places where threads begin."""
    code = """
import os, resource, signal, numpy as np, psutil, fastale
def vector():
    envs = fastale.VectorEnv("pong", 24, num_threads=3)
    envs.reset(seed=0), envs.send(np.zeros(24, int)), envs.recv()
def expand():
    envs = fastale.VectorEnv("pong", 3, num_threads=3)
    envs.reset(seed=0), envs.expand(envs.expand(envs.clone_state()).checkpoints.ravel())
def explore():
    fastale.explore("ms_pacman", 100, num_threads=3, batch_size=3, rollout_steps=20)
outcomes = set()
for turn, room in enumerate([*range(0, 45 << 20, 1 << 18), *range(45 << 20, 420 << 20, 5 << 20)]):
    if not (child := os.fork()):
        signal.alarm(60)
        cap = psutil.Process().memory_info().vms + room
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        try:
            (vector, expand, explore)[turn % 3]()
        except MemoryError:
            os._exit(7)
        os._exit(0)
    outcomes.add((turn % 3, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])))
print(sorted(outcomes))
"""
    assert run_python(code) == f"{[(work, status) for work in range(3) for status in (0, 7)]}\n"


@linux_only
def test_without_room_for_a_thread_the_caller_does_the_work():
    """A thread that runs out of memory as it starts leaves Python waiting for it for ever."""
    code = """
import resource, threading, psutil, fastale
cap = psutil.Process().memory_info().vms + (100 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
envs = fastale.VectorEnv("pong", 2, num_threads=2)
envs.async_reset()
print(len(envs.recv()[0]), threading.active_count())
"""
    assert run_python(code) == "2 1\n"


@linux_only
@pytest.mark.parametrize(
    "make",
    [
        lambda **keywords: VectorEnv("pong", 2, **keywords),
        lambda **keywords: AtariVectorEnv("pong", 2, **keywords),
        lambda **keywords: envpool.make_gym("Pong-v5", num_envs=2, **keywords),
    ],
)
@pytest.mark.parametrize("offset", [-1, 1])
def test_threads_are_pinned_on_request(make, offset):
    before, cores = set(threading.enumerate()), sorted(os.sched_getaffinity(0))
    envs = make(num_threads=2, thread_affinity_offset=offset)
    envs.reset(), envs.send(np.zeros(2, int)), envs.recv()
    workers = [thread for thread in threading.enumerate() if thread not in before]
    expected = [{cores[at % len(cores)]} if offset > 0 else set(cores) for at in (1, 2)]
    assert [os.sched_getaffinity(thread.native_id) for thread in workers] == expected
