"""Episodes that start from a demo (the backward algorithm of Salimans and Chen, 2018)."""

from fastale.demo.demo import playable
from fastale.replay.env import DEFAULT_PRESET, ReplayResetEnv, replay_episode
from fastale.replay.options import ReplayOptions

__all__ = ["DEFAULT_PRESET", "ReplayOptions", "ReplayResetEnv", "playable", "replay_episode"]
