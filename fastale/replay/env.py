"""ReplayResetEnv, and the episodes that a VectorEnv makes for a curriculum."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale import _checks as checks
from fastale import games
from fastale._foreign import known_options
from fastale.config import OPTIONS, PRESETS, Config, configure
from fastale.demo import seeking
from fastale.demo.demo import Demo, playable
from fastale.env import BaseEnv
from fastale.replay._episode import ReplayEpisode
from fastale.replay.options import ReplayOptions

DEFAULT_PRESET = PRESETS["go_explore"].replace(
    repeat_action_probability=0.25, clip_reward=True, noop_min=0, noop_max=30, max_steps=400_000
)
REPLAY_OPTIONS = tuple(field.name for field in dataclasses.fields(ReplayOptions))


def replay_episode(
    demo: Demo,
    preset: str | Config | None,
    options: dict[str, Any],
    starting_points: NDArray[np.int64],
    index: int,
) -> ReplayEpisode:
    """`options` mixes Config's with ReplayOptions'."""
    known_options(options, (*OPTIONS, *REPLAY_OPTIONS))
    ours = ReplayOptions(**{k: v for k, v in options.items() if k in REPLAY_OPTIONS})
    theirs = {k: v for k, v in options.items() if k not in REPLAY_OPTIONS}
    config = configure(DEFAULT_PRESET if preset is None else preset, demo.env_options, theirs)
    episode = ReplayEpisode(games.named(demo.game), config, demo, ours, starting_points, index)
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
        episode = replay_episode(demo, preset, options, self._starting_points, 0)
        super().__init__(episode, render_mode)

    def __reduce__(self) -> Any:
        raise TypeError("a ReplayResetEnv cannot be pickled or copied; make another from its demo")

    @property
    def starting_point(self) -> int:
        """The demo step at which the next episodes start."""
        return int(self._starting_points[0])

    @starting_point.setter
    def starting_point(self, step: int) -> None:
        self._starting_points[0] = checks.integer("starting_point", step, 0, len(self.demo) - 1)
