"""Quotas on cores, and too little memory."""

import io
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import fastale
from fastale import Archive, VectorEnv, _resources
from fastale._threads import building

from support import TESTS, run_python

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Puts the process, as fastale sees it, in control groups on a machine of 64 cores."""

    def enter(memberships, files):
        for name, content in {"memberships": memberships, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")
        monkeypatch.setattr(_resources, "GROUPS", tmp_path)
        monkeypatch.setattr(_resources, "MEMBERSHIPS", tmp_path / "memberships")
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)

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
    assert _resources.usable_cores() == cores
    assert VectorEnv("pong", 4).num_threads == min(4, cores)


def test_what_cannot_fit_is_refused_with_its_size(container, monkeypatch):
    container("0::/", {"memory.max": 4 << 30})
    monkeypatch.setattr(_resources.psutil, "swap_memory", lambda: type("Swap", (), {"free": 0}))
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
fastale.games.find("ms_pacman")
tracemalloc.start()
archive = fastale.Archive.load(sys.argv[1])
size = tracemalloc.get_traced_memory()[0]
archive.save(sys.argv[1])
print(len(archive), tracemalloc.get_traced_memory()[1] / size)
"""
    cells, peak = map(float, run_python(code, tmp_path / "archive").split())
    assert cells > 5000 and peak <= 1.3
