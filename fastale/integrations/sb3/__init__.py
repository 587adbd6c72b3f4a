"""Stable-Baselines3's VecEnv and ReplayBuffer."""

from fastale._base.public import publish
from fastale.integrations.sb3._replay_buffer import ReplayBuffer
from fastale.integrations.sb3._vec_env import VecEnv

__all__ = ["ReplayBuffer", "VecEnv"]

publish(globals())
