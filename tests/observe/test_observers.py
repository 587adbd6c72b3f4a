"""The episode works with any observer, not only with pixels."""

import numpy as np
import pytest

import fastale
from fastale._ale import catalog
from fastale._episode.episode import Episode, GuardedEpisode, RamCell

from support import assert_same, random_actions


def observing_ram(preset):
    whole_ram = RamCell([(address, 1) for address in range(128)])
    episode = Episode(catalog.named("breakout"), fastale.PRESETS[preset], observer=whole_ram)
    return GuardedEpisode(episode)


@pytest.mark.parametrize("preset", ["gymnasium", "dreamer", "rainbow"])
def test_ram_under_a_presets_rules(preset):
    ram, env, endings = observing_ram(preset), fastale.Env("breakout", preset), 0
    assert_same(ram.reset(0, None), (env.reset(seed=0)[1], env.ram())[::-1])
    for action in random_actions(env, 450):
        _, *result = env.step(action)
        assert_same(ram.step(action), (env.ram(), *result))
        if result[1] or result[2]:
            endings += 1
            assert_same(ram.reset(None, None), (env.reset()[1], env.ram())[::-1])
    assert endings


def test_a_moment_without_pixels_is_saved_and_loaded():
    ram, actions = observing_ram("gymnasium"), np.ones(30, int)
    ram.reset(0, None), ram.rollout(actions, False)
    moment, shown, future = ram.episode.save(), ram.observe(), ram.rollout(actions, True)
    ram.episode.load(moment, True)
    assert_same((ram.observe(), ram.rollout(actions, True)), (shown, future))
