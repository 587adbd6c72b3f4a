"""VectorEnv under bad input, signals, forks and other threads, and without native calls."""

import functools
import gc
import os
import threading
import time

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AsyncVectorEnv

import fastale
from fastale import VectorEnv
from fastale._base.resources import usable_cores
from fastale._envs.vector.gymnasium_base import GymnasiumVectorEnv
from fastale.integrations.ale import AtariVectorEnv

from support import (
    assert_same,
    history,
    run_python,
    slow_after,
)

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and fork")


def pool_threads():
    return [thread for thread in threading.enumerate() if thread.name == "fastale"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_envs": 0}, "num_envs"),
        ({"num_envs": 10**9}, "num_envs"),
        ({"num_threads": -1}, "num_threads"),
        ({"batch_size": 3}, "batch_size"),
        ({"autoreset_mode": "later"}, "autoreset_mode"),
        ({"render_mode": "human"}, "render_mode"),
        ({"game": []}, "empty"),
        ({"game": None}, "game"),
        ({"game": ["pong"] * 3}, "3 games"),
        ({"curriculum": 1}, "curriculum"),
        ({"mode": 99}, "mode"),
        ({"allowed_lag": 1}, "allowed_lag"),
        ({"max_episode_steps": 0}, "max_episode_steps"),
    ],
)
def test_bad_construction(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        VectorEnv(**{"game": "pong", "num_envs": 2} | arguments)


def test_bad_calls_move_no_env():
    envs, untouched = VectorEnv("pong", 3), VectorEnv("pong", 3)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([0, 0, 0])
    history(envs, 2), history(untouched, 2)
    for call in (
        *[
            functools.partial(envs.step, bad)
            for bad in ([0, 0, 6], [0, -1, 0], [0, 0], [0.0] * 3, None, 0)
        ],
        lambda: envs.step([0] * 3, out=np.zeros(3, np.uint8)),
        lambda: envs.rollout([[0, 0, 0], [0, 0, 6]]),
        lambda: envs.send([0, 9], [0, 1]),
        lambda: envs.send([0, 0], [1, 1]),
        lambda: envs.send([0], [3]),
        lambda: envs.reset(seed=[1, 2]),
        lambda: envs.reset(seed=[1, 2, -3]),
        lambda: envs.reset(options={"reset_mask": [1, 0, 0]}),
        lambda: envs.restore_state([envs.clone_state(0)] * 2),
    ):
        with pytest.raises((TypeError, ValueError)):
            call()
    assert_same(envs.step([1, 2, 3]), untouched.step([1, 2, 3]))


def test_a_workers_error_reaches_the_caller(monkeypatch):
    def broken(*_):
        raise RuntimeError("out of order")

    with monkeypatch.context() as patch:  # only ale-py's emulator can be made to fail
        patch.setenv("FASTALE_ENGINE", "ale")
        patch.setattr("fastale._envs.vector.env.why_on_ale", lambda: None)
        envs = VectorEnv("air_raid", 4, num_threads=2)
    envs.reset()
    monkeypatch.setattr("ale_py.ALEInterface.act", broken)
    for call in (
        lambda: envs.step([0] * 4),
        lambda: envs.rollout([[0] * 4] * 3),
        lambda: (envs.send([0] * 4), envs.recv()),
    ):
        with pytest.raises(RuntimeError, match="out of order"):
            call()
    envs.close()


def test_closing():
    gc.collect()
    others = len(pool_threads())
    with VectorEnv("pong", 4, num_threads=3) as envs:
        envs.async_reset()
        assert len(pool_threads()) == others + 3
    envs.close()
    for call in (envs.reset, envs.recv, lambda: envs.step([0] * 4), envs.clone_state, envs.render):
        with pytest.raises(RuntimeError, match="closed"):
            call()
    VectorEnv("pong", 4, num_threads=3).async_reset()
    gc.collect()
    assert len(pool_threads()) == others


@posix_only
def test_closing_from_a_signal_handler_cannot_deadlock():
    code = """
import signal, numpy, fastale
envs = fastale.VectorEnv("pong", 2)
envs.reset()
signal.signal(signal.SIGALRM, lambda *_: envs.close())
signal.setitimer(signal.ITIMER_REAL, 0.5)
try:
    envs.rollout(numpy.zeros((100_000, 2), int), observations=False)
except RuntimeError as error:
    print(error)
"""
    assert "cannot be closed" in run_python(code)


@posix_only
@pytest.mark.parametrize(
    "env", ["VectorEnv('pong', 2)", "Env('pitfall', max_num_frames_per_episode=None)"]
)
def test_a_call_from_a_signal_handler_is_told_so(env):
    code = f"""
import signal, numpy, fastale
env = fastale.{env}
env.reset()
signal.signal(signal.SIGALRM, lambda *_: env.clone_state())
actions = numpy.zeros((200_000, *env.action_space.shape), int)
signal.setitimer(signal.ITIMER_REAL, 0.5)
try:
    env.rollout(actions, observations=False)
except RuntimeError as error:
    print(error)
"""
    assert "signal handler" in run_python(code)


WHILE_EXITING = {
    "an env that exists": "envs = make(); atexit.register(work, envs)",
    "an env made after the callback": "atexit.register(lambda: work(envs)); envs = make()",
    "a new env": "atexit.register(lambda: work(make()))",
    "a late thread": "Thread(target=lambda: (main_thread().join(), work(make()))).start()",
}


@pytest.mark.parametrize("case", slow_after(2, WHILE_EXITING))
def test_while_python_is_exiting(case):
    code = f"""
import atexit, numpy, fastale
from threading import Thread, main_thread
def make():
    envs = fastale.VectorEnv("pong", 3, num_threads=2)
    envs.reset(seed=0)
    return envs
def work(envs):
    frames = envs.rollout(numpy.ones((20, 3), int)).observations
    envs.send([1] * 3)
    print(frames.sum(), len(envs.recv()[0]), len(fastale.explore("pong", 1, batch_size=2)) > 1)
    envs.close()
{WHILE_EXITING[case]}
"""
    envs = VectorEnv("pong", 3)
    envs.reset(seed=0)
    total = envs.rollout(np.ones((20, 3), int)).observations.sum()
    assert run_python(code, timeout=60) == f"{total} 3 True\n"


def test_exiting_without_closing():
    code = """
import fastale
envs = fastale.VectorEnv("pong", 6, num_threads=3)
envs.async_reset()
print("bye")
"""
    assert run_python(code) == "bye\n"


@posix_only
def test_ctrl_c():
    code = """
import signal, numpy, fastale
envs = fastale.VectorEnv("pong", 4, num_threads=2)
envs.reset()
signal.signal(signal.SIGALRM, signal.default_int_handler)
actions = numpy.zeros((1_000_000, 4), int)
def steps():
    while True: envs.step(actions[0])
def exchanges():
    envs.async_reset()
    while True: envs.recv(), envs.send(actions[0])
for work in [lambda: envs.rollout(actions, observations=False)] + [steps, exchanges] * 10:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        work()
    except KeyboardInterrupt:
        envs.reset()
        print(envs.step(actions[0])[0].shape)
"""
    assert run_python(code) == "(4, 4, 84, 84)\n" * 21


@posix_only
def test_use_after_fork():
    code = """
import os, fastale
envs = fastale.VectorEnv("pong", 4, num_threads=3)
envs.reset()
if not os.fork():
    try:
        envs.step([0] * 4)
    except RuntimeError as error:
        print(error)
    envs.close()
    del envs
    print(fastale.VectorEnv("pong", 2, num_threads=2).reset()[0].shape)
    sys.exit()
print(os.wait()[1], envs.step([0] * 4)[0].shape)
"""
    first, *rest = run_python(code).splitlines()
    assert "fork" in first and rest == ["(2, 4, 84, 84)", "0 (4, 4, 84, 84)"]


def test_a_second_thread_gets_an_error():
    envs = VectorEnv("pong", 2)
    envs.reset()
    long_call = threading.Thread(target=envs.rollout, args=(np.zeros((2000, 2), int), False))
    long_call.start()
    while not envs._core.guard.held:
        time.sleep(0.001)
    with pytest.raises(RuntimeError, match="another thread"):
        envs.step([0, 0])
    envs.close()  # waits its turn
    long_call.join()


@pytest.mark.skipif(not hasattr(time, "pthread_getcpuclockid"), reason="needs per-thread clocks")
def test_idle_workers_use_no_cpu():
    with VectorEnv("pong", 4, num_threads=4) as envs:
        history(envs, 3)
        clocks = [time.pthread_getcpuclockid(thread.ident) for thread in pool_threads()]
        time.sleep(0.2)
        before = list(map(time.clock_gettime_ns, clocks))
        time.sleep(0.2)
        assert clocks and list(map(time.clock_gettime_ns, clocks)) == before


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_threads_default_to_the_usable_cores():
    code = """
import os, fastale
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(fastale.VectorEnv("pong", 2).num_threads)
"""
    assert run_python(code) == "1\n"
    assert VectorEnv("pong", 3).num_threads == min(3, usable_cores())


def test_on_ale(monkeypatch):
    options = {"max_steps": 7}
    expected = history(VectorEnv("breakout", 2, **options), 20)
    monkeypatch.setenv("FASTALE_ENGINE", "ale")
    envs = VectorEnv("breakout", 2, **options)
    assert_same(history(envs, 20), expected)
    envs.async_reset(seed=3)
    assert_same(envs.recv()[0], expected[0][0])
    assert envs.num_threads == 1
    processes = AsyncVectorEnv(
        [functools.partial(fastale.Env, "breakout", **options)] * 2, context="spawn"
    )
    assert_same(history(processes, 20)[1:], expected[1:])  # the reset's `seeds` have another form
    processes.close()


def test_an_adapter_outlives_the_vector_env_that_it_made(monkeypatch):
    """Some versions of Gymnasium close a vector env when it is collected."""
    monkeypatch.setattr(GymnasiumVectorEnv, "__del__", lambda envs: envs.close(), raising=False)
    envs = AtariVectorEnv("pong", 2)
    gc.collect()
    assert len(envs.reset(seed=0)[0]) == 2


@pytest.mark.parametrize("render_mode", [None, "rgb_array"])
def test_render_refuses_envs_that_are_stepping(render_mode):
    with VectorEnv("pong", 2, render_mode=render_mode) as envs:
        envs.async_reset()
        with pytest.raises(RuntimeError, match="still stepping"):
            envs.render()
