"""ALE's continuous actions: a radius, an angle and fire."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastale._emulator.actions import NAMES

_CODES = np.array(
    [
        NAMES.index(vertical + horizontal + fire or "NOOP")
        for vertical in ("DOWN", "", "UP")
        for horizontal in ("LEFT", "", "RIGHT")
        for fire in ("", "FIRE")
    ],
    np.int64,
).reshape(3, 3, 2)
_LARGEST = np.finfo(np.float32).max


class Decoded(NamedTuple):
    codes: NDArray[np.int64]
    strengths: NDArray[np.float32]  # the paddle's


def space() -> gymnasium.spaces.Box:
    low, high = np.array([[0, -np.pi, 0], [1, np.pi, 1]], np.float32)
    return gymnasium.spaces.Box(low, high, dtype=np.float32)


def codes(numpy: Any, radius: Any, angle: Any, fire: Any, threshold: float) -> Any:
    """Action codes for float32 arrays. As in ALE, the sines are NumPy's or JAX's, not C's."""
    push, limit = radius * numpy.array([numpy.sin(angle), numpy.cos(angle)]), np.float32(threshold)
    vertical, horizontal = 1 + (push > limit) - (push < -limit)
    return numpy.asarray(_CODES)[vertical, horizontal, (fire > limit).view(np.uint8)]


def decoded(actions: ArrayLike, leading: tuple[int, ...], threshold: float) -> Decoded:
    """For actions of shape (*leading, 3)."""
    given = np.asarray(actions)
    if given.shape != (*leading, 3):
        raise ValueError(
            f"continuous actions (radius, angle, fire) must have shape {(*leading, 3)}, "
            f"not {given.shape}"
        )
    if given.dtype.kind not in "fiu":
        raise TypeError(f"continuous actions must be numbers, not {given.dtype}")
    if not (finite := np.abs(given) <= _LARGEST).all():
        at = [int(index) for index in np.argwhere(~finite)[0]]
        raise ValueError(f"actions{at} must be a finite float32, not {given[tuple(at)]}")
    radius, angle, fire = given.reshape(-1, 3).T.astype(np.float32, order="C")
    pressed = codes(np, radius, angle, fire, threshold)
    return Decoded(pressed.reshape(leading), radius.reshape(leading))
