"""An episode's stored form. Files keep these names, so a new field needs a default."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


def values_in(record: Any) -> Any:
    """A NumPy record's numbers by name, so that a struct can grow and still open old files."""
    if record.dtype.names is None:
        return record.tolist()
    return {name: values_in(record[name]) for name in record.dtype.names}


def record_of(values: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The inverse, as an array without axes. A field that is missing is zero."""
    if dtype.names is None:
        return np.array(values, dtype.base).reshape(dtype.shape)
    record = np.zeros((), dtype)
    for name in values.keys() & dtype.names:
        record[name] = record_of(values[name], dtype[name])
    return record


class StoredEpisodeState(NamedTuple):
    """All of an episode but its NumPy generator."""

    state: bytes  # with `screens`, the emulator's stored state
    screens: bytes
    twister: bytes  # the sticky-action generator
    observed: dict[str, Any]  # what the observer saved, under names of its own
    held: int = 0  # the action code that a sticky frame repeats
    steps: int = 0
    frame_origin: int = 0  # ALE's count of this game's frames when its reset ended
    lives_seen: int = 0
    life_lost: bool = False
    ended: bool = False
    raw_reward: float = 0.0
    score: float = 0.0
    opening_score: float = 0.0  # made before the first observation, so not in `score`
    first_frame: int = 0  # ALE's count of this game's frames before the opening
    episode_steps: int = 0  # since the last reset, even one that went on after a lost life
    held_strength: float = 1.0  # the paddle's, under continuous actions
    lives: int | None = None  # for Checkpoint.lives alone; a restore takes the game's own

    def flattened(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The numbers and the bytes, each by name."""
        named = self._asdict()
        named |= named.pop("observed")
        parts = {name: value for name, value in named.items() if isinstance(value, bytes)}
        return {name: value for name, value in named.items() if name not in parts}, parts

    @classmethod
    def from_flattened(
        cls, numbers: Mapping[str, Any], parts: Mapping[str, bytes]
    ) -> StoredEpisodeState:
        """The values are unchecked until Episode.unpacked() has seen them."""
        others = {**numbers, **parts}
        own = {name: others.pop(name) for name in cls._fields if name in others}
        return cls(observed=others, **own)
