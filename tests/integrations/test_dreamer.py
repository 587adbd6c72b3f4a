"""DreamerV3's dict interface."""

import numpy as np
import pytest

import fastale
from fastale.integrations.dreamer import DreamerEnv

from support import PLAIN, assert_same

RESET = {"action": np.int32(0), "reset": np.True_}


def dreamer_steps(env, actions):
    return [env.step({"action": np.int32(action), "reset": np.False_}) for action in actions]


def flags(step):
    return step["is_first"], step["is_last"], step["is_terminal"]


@pytest.mark.parametrize(
    "options", [{}, {"grayscale": False, "size": (64, 64), "full_action_space": False}]
)
def test_dreamer_fits_the_real_spaces(options):
    pytest.importorskip("elements")
    env = DreamerEnv("pong", max_steps=4, **options)
    assert env.act_space["action"].classes == (6 if options else 18)
    for _ in range(12):
        step = env.step({name: space.sample() for name, space in env.act_space.items()})
        assert step.keys() == env.obs_space.keys()
        assert all(step[name] in space for name, space in env.obs_space.items())


def test_dreamer_follows_env_and_resets_itself():
    adapter, env = (
        DreamerEnv("skiing", seed=4, max_steps=3),
        fastale.Env("skiing", "dreamer", max_steps=3),
    )
    steps = dreamer_steps(adapter, [3] * 5)
    expected = [env.reset(seed=4), *(env.step(3) for _ in range(3)), env.reset()]
    assert_same([step["image"] for step in steps], [each[0] for each in expected])
    assert [step["reward"] for step in steps] == [0, *(each[1] for each in expected[1:4]), 0]
    first, plain, timed_out = (True, False, False), (False, False, False), (False, True, False)
    assert [flags(step) for step in steps] == [first, plain, plain, timed_out, first]
    assert flags(adapter.step(RESET)) == first


@pytest.mark.parametrize(
    ("life_loss", "lost_lives"), [("ignore", []), ("flag", [(False, False, True)] * 4)]
)
def test_dreamers_lives(life_loss, lost_lives):
    adapter = DreamerEnv("breakout", life_loss=life_loss, **PLAIN)
    events = [flags(step) for step in dreamer_steps(adapter, [1] * 126) if any(flags(step))]
    assert events[: len(lost_lives) + 2] == [(True, False, False), *lost_lives, (False, True, True)]


def test_dreamers_reset_after_a_flagged_life_is_a_real_one():
    adapter = DreamerEnv("breakout", life_loss="flag")
    while not dreamer_steps(adapter, [1])[0]["is_terminal"]:
        pass
    adapter.step(RESET)
    assert adapter.env.ale.lives() == 5
