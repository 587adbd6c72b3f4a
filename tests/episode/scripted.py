"""An emulator that follows a script, so that a rule can be tested on an exact frame."""

import functools

import numpy as np

from fastale._ale import catalog
from fastale._ale.calls import OnAle
from fastale._emulator.emulator import rom_of

from support import PLAIN, bare_ale, env_on

BREAKOUT = catalog.named("breakout")


@functools.cache
def real_ale():
    """It answers what the script does not."""
    return bare_ale("breakout")


class ScriptedALE:
    """Frames count from 1 in each game. Frame n lights row n of a black screen."""

    def __init__(self, lives, rewards, over_at):
        self.lives_from, self.rewards, self.over_at = lives, rewards, over_at
        self.frame, self.games, self.codes = 0, 0, []

    def __getattr__(self, name):
        return getattr(real_ale(), name)

    def reset_game(self):
        self.frame, self.games, self.codes = 0, self.games + 1, []

    def act(self, code, strength=1):
        if self.game_over():
            return 0
        self.frame += 1
        self.codes.append(code)
        return self.rewards.get(self.frame, 0)

    def game_over(self):
        return self.frame >= self.over_at.get(self.games, 10**9)

    def lives(self):
        return self.lives_from[max(frame for frame in self.lives_from if frame <= self.frame)]

    def getEpisodeFrameNumber(self):
        return self.frame

    def getScreen(self, screen):
        screen[:] = 0
        screen[self.frame] = 14


def scripted_env(lives=None, rewards=None, over_at=None, **options):
    """`lives` maps frames to the lives from then on, and `over_at` games to their last frames."""
    ale = ScriptedALE(lives or {0: 3}, rewards or {}, over_at or {})
    defaults = PLAIN | {"size": None, "final_frame": "last"}
    env = env_on(OnAle(rom_of(BREAKOUT), ale), **defaults | options)
    env.script, ale.games = ale, 0
    return env


def shown(observation):
    """For each frame of the stack, the emulator frames that were pooled into it."""
    return [np.flatnonzero(frame[:, 0]).tolist() for frame in observation]
