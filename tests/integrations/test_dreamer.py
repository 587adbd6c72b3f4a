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


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        ({"repeat": 3, "gray": False}, {"frame_skip": 3, "grayscale": False}),
        ({"repeat": 1}, {"frame_skip": 1, "pool_size": 2}),
        ({"noops": 30, "length": 999}, {"noop_max": 30, "max_num_frames_per_episode": 999}),
        ({"pooling": 3, "aggregate": "mean"}, {"pool_size": 3, "pool": "mean"}),
        ({"lives": "discount", "resize": "opencv"}, {"life_loss": "flag", "interpolation": "area"}),
        ({"lives": "reset", "autostart": 1}, {"life_loss": "restart", "fire_reset": "frames"}),
        ({"actions": "needed", "clip_reward": 1}, {"full_action_space": False, "clip_reward": 1}),
        ({"sticky": True, "lives": "unused", "actions": "all", "resize": "pillow"}, {}),
        ({"sticky": False, "repeat_action_probability": 0}, {"repeat_action_probability": 0}),
        ({"sticky": False, "repeat_action_probability": 0.25, "autostart": False}, {}),
    ],
)
def test_dreamers_own_keywords(keywords, options):
    expected = fastale.PRESETS["dreamer"].replace(**options)
    assert DreamerEnv("james_bond", **keywords).env.config == expected


def test_keywords_that_could_mean_two_things():
    for make in (DreamerEnv, fastale.Env):
        with pytest.raises((TypeError, ValueError), match=r"=0 for no sticky.*=0\.25 to play as"):
            make("pong", sticky=False)
    with pytest.raises(TypeError, match="repeat and frame_skip"):
        DreamerEnv("pong", repeat=4, frame_skip=2)
    with pytest.raises(ValueError, match="lives must be one of"):
        DreamerEnv("pong", lives="flag")
