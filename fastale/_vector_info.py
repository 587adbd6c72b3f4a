"""Turns a batch's outcome records into Gymnasium's vector info: arrays, each with a mask."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale._replay import END_REASONS

Mask = NDArray[np.bool_]

_KEYS = {
    "lives": np.int64,
    "episode_frame_number": np.int64,
    "frame_number": np.int64,
    "raw_reward": np.float64,
    "score": np.float64,
    "game_over": np.bool_,
}
_REPLAY_KEYS = _KEYS | {
    "start": np.int64,
    "invalid_transition": np.bool_,
    "increase_entropy": np.bool_,
    "random_reset": np.bool_,
}


def add_objects(info: dict[str, Any], key: str, values: Sequence[Any], mask: Mask) -> None:
    """Adds one value for each true entry of the mask."""
    info[key], info[f"_{key}"] = np.full(len(mask), None, object), mask.copy()
    for row, value in zip(np.flatnonzero(mask), values, strict=True):
        info[key][row] = value


def gather(outcomes: NDArray[Any], mask: Mask, replay: bool) -> dict[str, Any]:
    """`outcomes` must be zero wherever the mask is false."""
    info: dict[str, Any] = {}
    for key, dtype in (_REPLAY_KEYS if replay else _KEYS).items():
        info[key], info[f"_{key}"] = outcomes[key].astype(dtype), mask.copy()
    if replay and (ended := outcomes["end_reason"] > 0).any():
        reasons = [END_REASONS[reason] for reason in outcomes["end_reason"][ended]]
        add_objects(info, "end_reason", reasons, ended)
        info["as_good_as_demo"] = ended & (outcomes["as_good_as_demo"] > 0)
        info["_as_good_as_demo"] = ended
    return info


def only(outcomes: NDArray[Any], mask: Mask) -> NDArray[Any]:
    kept = np.zeros_like(outcomes)
    kept[mask] = outcomes[mask]
    return kept
