"""Reads those of VectorEnv's arguments that come in several forms."""

import functools
from collections.abc import Callable, Iterator, Sequence, Sized
from typing import Any

import numpy as np

from fastale._base import checks
from fastale._envs.curriculum.backward import BackwardCurriculum
from fastale._envs.curriculum.env import curriculum_episode
from fastale._episode import games
from fastale._episode.episode import Episode
from fastale._options.config import Config

Seeds = int | Sequence[int | None] | None


def seeds(seed: Seeds, count: int) -> list[int | None]:
    """A single seed gives env i `seed + i`."""
    if seed is None:
        return [None] * count
    if np.ndim(np.array(seed, object)) == 0:
        first = checks.integer("seed", seed, 0)
        return list(range(first, first + count))
    given = [checks.seed_or_none(each) for each in seed]  # type: ignore[union-attr]
    if len(given) != count:
        raise ValueError(f"{count} envs need {count} seeds, not {len(given)}")
    return given


def reset_mask(given: Any, count: int, as_array: Callable[[Any], Any] = np.array) -> Any:
    """None picks all the envs."""
    mask = as_array(np.ones(count, bool) if given is None else given)
    if mask.dtype != bool or mask.shape != (count,):
        raise ValueError(f"reset_mask must be {count} bools")
    return mask


def listed(checkpoint: Any, copies: int) -> list[Any]:
    """A collection of checkpoints as a list, or a single one that many times."""
    if isinstance(checkpoint, np.ndarray) and checkpoint.ndim != 1:
        raise ValueError(f"checkpoints need one axis, not shape {checkpoint.shape}; use .ravel()")
    if isinstance(checkpoint, (str, bytes)) or not isinstance(checkpoint, Sized):
        if isinstance(checkpoint, Iterator):
            raise TypeError("checkpoints must be in a list, not in an iterator")
        return [checkpoint] * copies
    return list(checkpoint)  # type: ignore[call-overload,no-any-return]


def episode_maker(
    game: games.GameName | Sequence[games.GameName] | None,
    curriculum: BackwardCurriculum | None,
    preset: str | Config | None,
    options: dict[str, Any],
) -> tuple[Callable[[int], Episode], int]:
    """A function from an env's index to its episode, and how many envs make one full round."""
    if curriculum is not None:
        if not isinstance(curriculum, BackwardCurriculum):
            raise TypeError(f"curriculum must be a BackwardCurriculum, not {curriculum!r}")
        demo = curriculum.demo
        given: Any = game  # resolved, so that the ids that Env refuses are refused here too
        if given is not None and games.resolve(given, "gymnasium", {})[0].name != demo.game:
            raise ValueError(f"the curriculum's demo is of {demo.game}, not of game={game!r}")
        make = functools.partial(curriculum_episode, curriculum, preset, options)
        return make, curriculum.num_envs
    names: Any = game if checks.is_sequence(game) else [game]
    if not len(names):
        raise ValueError("the list of games is empty")
    resolved = [
        games.resolve(name, "gymnasium" if preset is None else preset, options) for name in names
    ]
    return lambda index: Episode(*resolved[index % len(resolved)]), len(resolved)
