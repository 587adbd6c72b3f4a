"""An emulator that follows a script, so that a rule can be tested on an exact frame."""

import ale_py
import numpy as np

import fastale

REAL = ale_py.ALEInterface


class ScriptedALE:
    """Frames count from 1 in each game. Frame n lights row n of a black screen."""

    setLoggerMode = staticmethod(REAL.setLoggerMode)

    def __init__(self, lives, rewards, over_at):
        self.real = REAL()
        self.lives_from, self.rewards, self.over_at = lives, rewards, over_at
        self.frame, self.games, self.codes = 0, 0, []

    def __getattr__(self, name):
        return getattr(self.real, name)

    def reset_game(self):
        self.frame, self.games, self.codes = 0, self.games + 1, []

    def act(self, code):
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


def scripted_env(monkeypatch, lives=None, rewards=None, over_at=None, **options):
    """`lives` maps frames to the lives from then on, and `over_at` games to their last frames."""
    fastale.Env("breakout")  # what is known of the ROM has to come from the real emulator
    ale = ScriptedALE(lives or {0: 3}, rewards or {}, over_at or {})
    with monkeypatch.context() as patch:
        patch.setattr(
            ale_py,
            "ALEInterface",
            type(
                "Factory",
                (),
                {
                    "__new__": lambda _: ale,
                    "setLoggerMode": REAL.setLoggerMode,
                },
            ),
        )
        defaults = {
            "repeat_action_probability": 0,
            "noop_max": 0,
            "size": None,
            "final_frame": "last",
        }
        return fastale.Env("breakout", **defaults | options)


def shown(observation):
    """For each frame of the stack, the emulator frames that were pooled into it."""
    return [np.flatnonzero(frame[:, 0]).tolist() for frame in observation]
