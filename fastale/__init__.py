"""Atari for reinforcement learning: the same bytes as ALE and its wrappers, many times as fast."""

from fastale import evaluation, ops
from fastale._ale.acceleration import accelerate
from fastale._ale.interface import ALEInterface
from fastale._moved import keep_old_names
from fastale._observe.frame_buffer import FrameBuffer
from fastale._observe.pipeline import Pipeline, gray_palette
from fastale._patch import patch
from fastale.about import __version__, build_info
from fastale.checkpoint import Checkpoint
from fastale.comparison import Difference, compare
from fastale.config import PRESETS, Config
from fastale.demo import Demo
from fastale.env import Env, Rollout
from fastale.evaluation import evaluate
from fastale.exploration import Archive, explore
from fastale.recorder import DemoRecorder
from fastale.registration import register_envs
from fastale.replay import ReplayResetEnv
from fastale.replay.curriculum import BackwardCurriculum
from fastale.vector import Expansion, VectorEnv

__all__ = [
    "PRESETS",
    "ALEInterface",
    "Archive",
    "BackwardCurriculum",
    "Checkpoint",
    "Config",
    "Demo",
    "DemoRecorder",
    "Difference",
    "Env",
    "Expansion",
    "FrameBuffer",
    "Pipeline",
    "ReplayResetEnv",
    "Rollout",
    "VectorEnv",
    "__version__",
    "accelerate",
    "build_info",
    "compare",
    "evaluate",
    "evaluation",
    "explore",
    "gray_palette",
    "ops",
    "patch",
]

keep_old_names()
register_envs()
del keep_old_names, register_envs
