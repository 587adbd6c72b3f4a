"""ReplayResetEnv, and what a VectorEnv needs to run such envs under a curriculum."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale._ale import catalog
from fastale._base import checks
from fastale._envs.curriculum.backward import BackwardCurriculum
from fastale._envs.curriculum.episode import ReplayResetEpisode, endings
from fastale._envs.curriculum.options import ReplayResetOptions
from fastale._envs.demos import seeking
from fastale._envs.demos.demo import Demo, playable
from fastale._envs.env import BaseEnv
from fastale._episode.episode import GuardedEpisode
from fastale._options.advice import known_options
from fastale._options.config import OPTIONS, Config
from fastale._options.presets import PRESETS, configure

DEFAULT_PRESET = PRESETS["go_explore"].replace(
    repeat_action_probability=0.25, clip_reward=True, noop_min=0, noop_max=30, max_steps=400_000
)
REPLAY_RESET_OPTIONS = tuple(field.name for field in dataclasses.fields(ReplayResetOptions))


def _episode(
    demo: Demo,
    preset: str | Config | None,
    options: dict[str, Any],
    starting_points: NDArray[np.int64],
    index: int,
) -> ReplayResetEpisode:
    """`options` mixes Config's with ReplayResetOptions'."""
    known_options(options, (*OPTIONS, *REPLAY_RESET_OPTIONS))
    ours = ReplayResetOptions(**{k: v for k, v in options.items() if k in REPLAY_RESET_OPTIONS})
    theirs = {k: v for k, v in options.items() if k not in REPLAY_RESET_OPTIONS}
    config = configure(DEFAULT_PRESET if preset is None else preset, demo.env_options, theirs)
    episode = ReplayResetEpisode(
        catalog.named(demo.game), config, demo, ours, starting_points, index
    )
    seeking.check(episode, demo, len(demo) - 1, steps_count=False)
    return episode


class ReplayResetEnv(BaseEnv):
    """Starts each episode inside a demo, and ends it when the agent succeeds or lags behind.

    Besides Env's options it takes `frac_sample`, `allowed_lag`, `allowed_score_deficit`,
    `reset_steps_ignored` and `inc_entropy_threshold`. docs/demos.md gives the rules.
    """

    def __init__(
        self,
        demo: Demo,
        starting_point: int | None = None,
        *,
        preset: str | Config | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.demo = playable(demo)
        self._starting_points = np.zeros(1, np.int64)
        self.starting_point = len(demo) - 1 if starting_point is None else starting_point
        episode = _episode(demo, preset, options, self._starting_points, 0)
        super().__init__(GuardedEpisode(episode), render_mode)

    def __reduce__(self) -> Any:
        raise TypeError("a ReplayResetEnv cannot be pickled or copied; make another from its demo")

    @property
    def starting_point(self) -> int:
        """The demo step at which the next episodes start."""
        return int(self._starting_points[0])

    @starting_point.setter
    def starting_point(self, step: int) -> None:
        self._starting_points[0] = checks.integer("starting_point", step, 0, len(self.demo) - 1)


def curriculum_episode(
    curriculum: BackwardCurriculum, preset: str | Config | None, options: dict[str, Any], index: int
) -> ReplayResetEpisode:
    return _episode(curriculum.demo, preset, options, curriculum._points, index)


def blank_member(curriculum: BackwardCurriculum, index: int) -> ReplayResetEnv:
    """An env for that episode, on which BaseEnv.__init__ has yet to be called."""
    env = object.__new__(ReplayResetEnv)
    env.demo, env._starting_points = curriculum.demo, curriculum._points[index : index + 1]
    return env


def record_endings(curriculum: BackwardCurriculum, outcomes: NDArray[Any]) -> None:
    for start, success in endings(outcomes):
        curriculum.record(start, success)
