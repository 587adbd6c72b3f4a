"""Atari for reinforcement learning: the same bytes as ALE and its wrappers, many times as fast."""

from fastale import evaluation, integrations, ops
from fastale._ale.about import __version__, build_info
from fastale._ale.accelerate import accelerate
from fastale._ale.interface import ALEInterface
from fastale._base.errors import ResetNeeded
from fastale._base.public import publish
from fastale._envs.checkpoint import Checkpoint
from fastale._envs.comparison import Difference, compare
from fastale._envs.curriculum.backward import BackwardCurriculum
from fastale._envs.curriculum.env import ReplayResetEnv
from fastale._envs.demos.demo import Demo
from fastale._envs.demos.protocol import DemoProtocol
from fastale._envs.env import Env, register_envs
from fastale._envs.recorder import DemoRecorder
from fastale._envs.rollout import Rollout
from fastale._envs.vector.env import VectorEnv
from fastale._envs.vector.planning import Expansion
from fastale._episode.episode import FrameBuffer, Pipeline, gray_palette
from fastale._migrations import serve_old_pickles
from fastale._observations.array import ObservationArray
from fastale._options.config import Config
from fastale._options.presets import PRESETS
from fastale._patch import patch
from fastale.evaluation import evaluate
from fastale.exploration import Archive, explore

__all__ = [
    "PRESETS",
    "ALEInterface",
    "Archive",
    "BackwardCurriculum",
    "Checkpoint",
    "Config",
    "Demo",
    "DemoProtocol",
    "DemoRecorder",
    "Difference",
    "Env",
    "Expansion",
    "FrameBuffer",
    "ObservationArray",
    "Pipeline",
    "ReplayResetEnv",
    "ResetNeeded",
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
    "integrations",
    "ops",
    "patch",
]

publish(globals())
serve_old_pickles(globals())
register_envs()
del publish, serve_old_pickles, register_envs
