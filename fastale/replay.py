"""Episodes that start from a demo (the backward algorithm of Salimans and Chen, 2018)."""

from __future__ import annotations

import dataclasses
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale import _checks as checks
from fastale import games, seeking
from fastale._replay import ReplayEpisode
from fastale.config import MAX_COUNT, OPTIONS, PRESETS, Config, configure
from fastale.demo import Demo
from fastale.env import BaseEnv

DEFAULT_PRESET = PRESETS["go_explore"].replace(
    repeat_action_probability=0.25, clip_reward=True, noop_min=0, noop_max=30, max_steps=400_000
)


@dataclasses.dataclass(frozen=True)
class ReplayOptions:
    frac_sample: float = 0.2
    allowed_lag: int = 50
    allowed_score_deficit: float = 0
    reset_steps_ignored: int = 0
    inc_entropy_threshold: int = 100

    def __post_init__(self) -> None:
        checks.number("frac_sample", self.frac_sample, 0, 1)
        checks.number("allowed_score_deficit", self.allowed_score_deficit, 0)
        for name in ("allowed_lag", "reset_steps_ignored", "inc_entropy_threshold"):
            checks.integer(name, getattr(self, name), 0, MAX_COUNT)


_REPLAY_OPTIONS = tuple(field.name for field in dataclasses.fields(ReplayOptions))


def playable(demo: Demo) -> Demo:
    if not len(seeking.as_demo(demo)):
        raise ValueError("the demo has no steps to start from")
    if not demo.rewards.any():
        warnings.warn("the demo never scores, so any policy will keep up with it", stacklevel=3)
    return demo


def replay_episode(
    demo: Demo,
    preset: str | Config | None,
    options: dict[str, Any],
    starting_points: NDArray[np.int64],
    index: int,
) -> ReplayEpisode:
    """`options` mixes Config's with ReplayOptions'."""
    checks.known_options(options, (*OPTIONS, *_REPLAY_OPTIONS))
    ours = ReplayOptions(**{k: v for k, v in options.items() if k in _REPLAY_OPTIONS})
    theirs = {k: v for k, v in options.items() if k not in _REPLAY_OPTIONS}
    config = configure(DEFAULT_PRESET if preset is None else preset, demo.env_options, theirs)
    episode = ReplayEpisode(games.named(demo.game), config, demo, ours, starting_points, index)
    seeking.check(episode, demo, len(demo) - 1, steps_count=False)
    return episode


class ReplayResetEnv(BaseEnv):
    """Starts each episode inside a demo, and ends it when the agent succeeds or lags behind.

    Besides Env's options it takes `frac_sample`, `allowed_lag`, `allowed_score_deficit`,
    `reset_steps_ignored` and `inc_entropy_threshold`. docs/checkpoints.md gives the rules.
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
