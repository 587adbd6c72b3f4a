"""Threads with little stack, and forks at a bad moment."""

import os

import pytest

from support import run_python


def test_a_small_stack_is_enough():
    code = """
import os, threading, fastale, support
def work():
    for game in ("seaquest", "qbert", "pitfall2"):
        env = support.started(game, steps=20, cell_size=8)
        env.restore_state(fastale.Checkpoint.from_bytes(env.clone_state().to_bytes()))
        env.ale.restoreState(env.ale.cloneState(include_rng=True)), env.ale.getScreenRGB()
    support.history(fastale.VectorEnv("pong", 2, "dreamer", num_threads=2), 3)
    fastale.explore("pong", 100).to_bytes()
    print("done")
least = os.sysconf("SC_THREAD_STACK_MIN") if os.name == "posix" else 0  # 128 KiB on arm64
threading.stack_size(max(64 << 10, least))
threading.Thread(target=work).start()
"""
    assert run_python(code) == "done\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_during_first_use():
    """The first thread forks at calls all through its work, each time from another thread."""
    code = """
import itertools, os, signal, threading, warnings, fastale
warnings.simplefilter("ignore")
def first_use():
    env, envs = fastale.Env("pong"), fastale.VectorEnv("pong", 16, "ram", num_threads=1)
    env.reset(), env.ale.getInt("frame_skip"), envs.observation_space, envs.close()
    env.seek(fastale.Demo.record("pong", [0] * 12), 10)
def fork():
    if not (child := os.fork()):
        signal.alarm(20), first_use(), os._exit(0)
    statuses.append(os.waitpid(child, 0)[1])
statuses, seen = [], set()
# The places where a lock is held, and the making of what all envs share.
PLACES = {"ale", "observation_space", "_codes", "_settings_keeper", "_get_free_pos", "put", "read"}
def on_call(frame, event, _):
    name = frame.f_code.co_name
    if name in PLACES and (name, event) not in seen and event in ("call", "c_call"):
        seen.add((name, event))
        (thread := threading.Thread(target=fork)).start(), thread.join()
sys.setprofile(on_call), first_use(), sys.setprofile(None)
print({name for name, _ in seen} == PLACES, set(statuses))
"""
    assert run_python(code) == "True {0}\n"
