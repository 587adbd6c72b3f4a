"""ReplayResetEnv, and what a VectorEnv needs to run such envs under a curriculum."""

import dataclasses
import weakref
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale._ale import catalog
from fastale._base import checks
from fastale._envs.curriculum.backward import BackwardCurriculum
from fastale._envs.demos import seeking
from fastale._envs.demos.demo import Demo, playable, script_of
from fastale._envs.env import BaseEnv
from fastale._episode.episode import (
    END_REASONS,
    Episode,
    GuardedEpisode,
    ReplayResetEpisode,
    abandon,
)
from fastale._options.advice import known_options
from fastale._options.config import MAX_COUNT, OPTIONS, Config
from fastale._options.presets import PRESETS, configure

DEFAULT_PRESET = PRESETS["go_explore"].replace(
    repeat_action_probability=0.25, clip_reward=True, noop_min=0, noop_max=30, max_steps=400_000
)


@dataclasses.dataclass(frozen=True)
class ReplayResetOptions:
    """docs/demos.md gives each one's rule."""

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


REPLAY_RESET_OPTIONS = tuple(field.name for field in dataclasses.fields(ReplayResetOptions))
_lowest_in_use: weakref.WeakValueDictionary[tuple[Demo, int], Any] = weakref.WeakValueDictionary()


def lowest_ahead(values: NDArray[Any], width: int) -> NDArray[Any]:
    """For each i, the least of values[i:i + width]."""
    lowest, covered = np.array(values), 1
    while covered < min(width, len(values)):
        shift = min(covered, width - covered)
        lowest[:-shift] = np.minimum(lowest[:-shift], lowest[shift:])
        covered += shift
    return lowest


def _lowest_within(demo: Demo, lag: int) -> Any:
    """The demo's lowest score in each stretch of 2 * lag + 1 steps. Its envs share one array."""
    lowest = _lowest_in_use.get((demo, lag))
    if lowest is None:
        lowest = _lowest_in_use[demo, lag] = lowest_ahead(demo.returns, 2 * lag + 1)
    return lowest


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
    stride = config.frame_skip // demo.frame_skip

    def go_to_start(episode: Episode) -> tuple[int, int]:
        start, generator = int(starting_points[index]), episode.randomness.generator
        if generator.random() < ours.frac_sample:
            start = int(generator.integers(start, len(demo)))
        position = start - min(ours.reset_steps_ignored, start) // stride * stride
        try:
            seeking.seek(episode, demo, position)
        except BaseException:  # such as Ctrl-C, which leaves the game somewhere on the way
            abandon(episode)
            raise
        return start, position

    game, lowest = catalog.named(demo.game), _lowest_within(demo, ours.allowed_lag)
    episode = ReplayResetEpisode(game, config, demo, ours, *script_of(demo), lowest, go_to_start)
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


def identity_of(curriculum: BackwardCurriculum | None, episode: Episode) -> dict[str, Any]:
    """The settings of a curriculum and of its envs, on which a saved state must agree."""
    if curriculum is None or not isinstance(episode, ReplayResetEpisode):
        return {"curriculum": None}
    demo = curriculum.demo
    checksum = zlib.crc32(demo.ram_hashes.tobytes(), zlib.crc32(demo.actions.tobytes()))
    return {
        "curriculum": f"a demo of {len(demo)} steps with the checksum {checksum:08x}",
        **{name: getattr(curriculum, name) for name in ("window", "move_threshold", "nudge")},
        **{name: float(getattr(episode.options, name)) for name in REPLAY_RESET_OPTIONS},
    }


def record_endings(curriculum: BackwardCurriculum, outcomes: NDArray[Any]) -> None:
    for each in outcomes[outcomes["end_reason"] != END_REASONS.index(None)]:
        if not each["played"]["repeated"]:
            curriculum.record(int(each["start"]), bool(each["as_good_as_demo"]))
