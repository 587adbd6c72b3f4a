"""Porting's lines for RLlib, Tianshou, IRIS and DIAMOND, against their chains of wrappers.

The chains are put together here from Stable-Baselines3's and Gymnasium's parts.
"""

import re

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers

import fastale

import references
from references import opencv_area, opencv_gray
from support import TESTS, assert_same, random_actions

pytestmark = pytest.mark.slow


def mapped(env, function):
    shape = function(np.zeros(env.observation_space.shape, np.uint8)).shape
    return wrappers.TransformObservation(
        env, function, gymnasium.spaces.Box(0, 255, shape, np.uint8)
    )


def small_gray(env, side):
    return mapped(env, lambda screen: opencv_area(opencv_gray(screen), (side, side)))


def stacked_last(env):
    return mapped(wrappers.FrameStackObservation(env, 4), lambda stack: np.moveaxis(stack, 0, -1))


class OneFireStep(gymnasium.Wrapper):
    def reset(self, **arguments):
        self.env.reset(**arguments)
        return self.env.step(1)[0], {}


class LifeFlag(gymnasium.Wrapper):
    def reset(self, *, seed=None, options=None):
        if seed is not None or self.unwrapped.ale.game_over():
            self.shown = self.env.reset(seed=seed)[0]
        return self.shown, {}

    def step(self, action):
        lives = self.unwrapped.ale.lives()
        self.shown, reward, over, truncated, info = self.env.step(action)
        return self.shown, reward, over or info["lives"] < lives, truncated, info


def rllib(env, parts):
    env = parts.EpisodicLifeEnv(parts.MaxAndSkipEnv(parts.NoopResetEnv(env)))
    return stacked_last(small_gray(parts.FireResetEnv(env), 84))


def rllib_new(env, parts):
    env = parts.NoopResetEnv(parts.MaxAndSkipEnv(small_gray(env, 64)))
    return stacked_last(parts.FireResetEnv(parts.EpisodicLifeEnv(env)))


def tianshou(env, parts):
    env = OneFireStep(parts.EpisodicLifeEnv(parts.MaxAndSkipEnv(parts.NoopResetEnv(env))))
    return wrappers.FrameStackObservation(parts.ClipRewardEnv(small_gray(env, 84)), 4)


def iris(env, parts):
    if references.PILLOW != "pillow":
        pytest.skip("the line is for Pillow 13")
    env = mapped(env, lambda screen: references.pillow(screen, (64, 64)))
    return parts.EpisodicLifeEnv(parts.MaxAndSkipEnv(parts.NoopResetEnv(env)))


def diamond(env, _):
    return LifeFlag(wrappers.AtariPreprocessing(env, screen_size=64, grayscale_obs=False))


@pytest.fixture(scope="module")
def lines():
    page = (TESTS.parent / "docs" / "porting.md").read_text("utf-8")
    code, names = re.search(r"### RLlib.*?```python\n(.*?)```", page, re.S)[1], {"fastale": fastale}
    exec(code.replace('"breakout"', '"qbert"'), names)  # its rewards show any clipping
    return names


@pytest.mark.parametrize("chain", [rllib, rllib_new, tianshou, iris, diamond])
def test_a_line_of_porting(chain, lines):
    parts = pytest.importorskip("stable_baselines3.common.atari_wrappers")
    ours = lines[chain.__name__]
    theirs, games_over = chain(references.atari("qbert", repeat_action_probability=0), parts), 0
    assert_same(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    for action in random_actions(ours, 450):
        (*a, info), (*b, _) = ours.step(action), theirs.step(action)
        departs = info["game_over"] and ours.config.final_frame == "last"
        assert_same(a[departs:], b[departs:])
        games_over += info["game_over"]
        if a[2]:
            assert_same(ours.reset()[0], theirs.reset()[0])
    assert games_over
