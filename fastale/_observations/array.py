"""NumPy's indexing, on slots that share their frames."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastale._base import checks
from fastale._base.batches import Batches
from fastale._base.resources import require_memory
from fastale._observations.slots import Slots

MOST_OBSERVATIONS = 2**31 - 1
MOST_BYTES = 1 << 28  # of one observation
PICKLE_VERSION = 1


class _Layout(NamedTuple):
    """Where an observation's frames and rows are. A wrong guess costs memory, but never a byte."""

    frames: int
    rows: int
    row_bytes: int
    interleaved: bool


def _layout(shape: tuple[int, ...], itemsize: int) -> _Layout:
    axes = len(shape)
    # As in (84, 84, 4) or (128, 4), but not (210, 160). Each byte of a pixel counts as a frame.
    if axes in (2, 3) and shape[-1] * (4 if axes == 2 else 1) < shape[0]:
        frames = shape[-1] * itemsize
        return _Layout(frames, math.prod(shape[:-2]), shape[-2], frames > 1)
    frames, rows = shape[:2] if axes > 2 else (1, shape[0] if axes == 2 else 1)
    return _Layout(frames, rows, math.prod(shape) // (frames * rows) * itemsize, False)


def _axes_indexed(part: Any) -> int:
    if part is None or part is ...:
        return 0
    if isinstance(part, slice):
        return 1
    array = np.asarray(part)
    return array.ndim if array.dtype == bool else 1


def _without_loss(values: ArrayLike, dtype: np.dtype[Any]) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype == dtype:
        return array
    if array.dtype.kind in "biuf":
        with np.errstate(all="ignore"):
            cast = array.astype(dtype)
        if np.array_equal(cast, array, equal_nan=True):
            return cast
    raise TypeError(f"these {array.dtype} values do not fit {dtype}, which the array holds")


class ObservationArray:
    """An array of observations that stores each distinct frame and row once.

    `shape` is that of the leading axes, such as (capacity, num_envs). `space` is one observation's
    Box, or anything else with its `shape` and `dtype`. The array begins as zeros.
    """

    def __init__(self, shape: int | Sequence[int], space: Any) -> None:
        sides: Any = shape if checks.is_sequence(shape) else (shape,)
        leading = tuple(checks.integer("each side of shape", side, 1) for side in sides)
        if not leading:
            raise ValueError("shape must have at least one axis")
        if getattr(space, "shape", None) is None or not hasattr(space, "dtype"):
            raise TypeError(f"space must be a Box, or have a shape and a dtype, not {space!r}")
        self._allocate(leading, tuple(space.shape), space.dtype)

    def _allocate(self, leading: tuple[int, ...], each: tuple[int, ...], dtype: DTypeLike) -> None:
        self._each = tuple(checks.integer("each side of the space", side, 1) for side in each)
        self._dtype = np.dtype(dtype)
        if self._dtype.kind not in "biuf":
            raise TypeError(f"the space's dtype must be a number or bool, not {self._dtype}")
        self._each_bytes = math.prod(self._each) * self._dtype.itemsize
        checks.integer("an observation's size in bytes", self._each_bytes, 1, MOST_BYTES)
        count = checks.integer(
            "the number of observations", math.prod(leading), 1, MOST_OBSERVATIONS
        )
        self._layout = layout = _layout(self._each, self._dtype.itemsize)
        require_memory(4 * count * (layout.frames + 1), f"the index of {count:,} observations")
        self._slots = Slots(count, layout.frames, layout.rows, layout.row_bytes)
        self._batches = Batches()
        # NumPy indexes these numbers in place of the observations, so all its rules hold.
        self._numbers = np.arange(count, dtype=np.uint32).reshape(leading)
        self._base: tuple[ObservationArray, int] | None = None  # of a view, and its index there

    @property
    def shape(self) -> tuple[int, ...]:
        return self._numbers.shape + self._each

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def nbytes(self) -> int:
        """The memory that it takes now. A view gives that of the whole array."""
        return self._base[0].nbytes if self._base else self._slots.nbytes + self._numbers.nbytes

    def __len__(self) -> int:
        return len(self._numbers)

    def view(self, index: int) -> ObservationArray:
        """`self[index]` as an ObservationArray that shares this one's memory."""
        if self._numbers.ndim < 2:
            raise ValueError("a view needs an array with two leading axes or more")
        index = checks.integer("index", index, -len(self), len(self) - 1)
        view = object.__new__(ObservationArray)
        vars(view).update(vars(self), _numbers=self._numbers[index], _base=(self, index))
        return view

    def _picked(self, key: Any) -> NDArray[np.uint32]:
        """The slots that the key picks. It may end in colons for an observation's own axes."""
        parts = list(key) if isinstance(key, tuple) else [key]
        indexed = sum(map(_axes_indexed, parts))
        dots = [at for at, part in enumerate(parts) if part is ...]
        if len(dots) > 1 or indexed > self.ndim:
            raise IndexError(f"too many indices for an array of shape {self.shape}")
        if dots:
            parts[dots[0] : dots[0] + 1] = [..., *[slice(None)] * (self.ndim - indexed)]
            indexed = self.ndim
        for _ in range(indexed - self._numbers.ndim):
            if not isinstance(last := parts.pop(), slice) or last != slice(None):
                raise IndexError(
                    f"only the leading axes {self._numbers.shape} of an ObservationArray can be "
                    "indexed; take whole observations, and index those"
                )
        # With an ellipsis, NumPy gives a view even where the key picks a single slot.
        return self._numbers[tuple(parts) if dots else (*parts, ...)]

    def _read(self, slots: NDArray[np.uint32]) -> NDArray[Any]:
        require_memory(slots.size * self._each_bytes, f"{slots.size:,} observations")
        observations = self._batches.empty(slots.shape + self._each, self._dtype)
        self._slots.read(slots.ravel(), observations, self._layout.interleaved)
        return observations

    def __getitem__(self, key: Any) -> NDArray[Any]:
        observations = self._read(slots := self._picked(key))
        # Where NumPy would give a view, `array[t][env] = x` must not be lost in a copy.
        observations.flags.writeable = not np.may_share_memory(slots, self._numbers)
        return observations

    def __setitem__(self, key: Any, values: ArrayLike) -> None:
        slots, array = self._picked(key), _without_loss(values, self._dtype)
        leading = array.shape[: max(array.ndim - len(self._each), 0)]
        try:
            array = np.broadcast_to(array, leading + self._each)
            sources = np.empty(slots.shape, np.intp)
            sources[...] = np.arange(math.prod(leading)).reshape(leading)
        except ValueError:
            raise ValueError(
                f"values of shape {np.shape(values)} do not fit shape {slots.shape + self._each}"
            ) from None
        self._slots.write(slots.ravel(), sources.ravel(), *self._in_memory_order(array))

    def _in_memory_order(self, array: NDArray[Any]) -> tuple[NDArray[Any], bool]:
        """The values as contiguous memory, and whether their frames are interleaved there."""
        axes, layout = len(self._each), self._layout
        frames_first = axes > 2 and not layout.interleaved and layout.frames == self._each[0]
        if frames_first and array.itemsize == 1 and not array.flags.c_contiguous:
            # Stable-Baselines3 hands over a channels-last batch with its axes swapped.
            swapped = np.moveaxis(array, -axes, -1)
            if swapped.flags.c_contiguous:
                return swapped, True
        return np.ascontiguousarray(array), layout.interleaved

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an ObservationArray has to be copied to become a NumPy array")
        return np.asarray(self._read(self._numbers), dtype)

    def copy(self) -> ObservationArray:
        """An array with observations of its own."""
        return deepcopy(self)

    __copy__ = copy

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if self._base:
            whole, index = self._base
            return operator.methodcaller("view", index), (whole,)
        return super().__reduce_ex__(protocol)

    def __getstate__(self) -> dict[str, Any]:
        sizes = {"shape": self._numbers.shape, "each": self._each, "dtype": self._dtype.str}
        return {"version": PICKLE_VERSION, **sizes, **self._slots.tables()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        try:
            checks.integer("its version", state["version"], 1, PICKLE_VERSION)
            self._allocate(state["shape"], state["each"], state["dtype"])
            self._slots.fill(state["slots"], state["frames"], state["rows"])
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"this ObservationArray cannot be loaded: {error}") from error

    def __repr__(self) -> str:
        return f"<ObservationArray {self.shape} of {self._dtype}, in {self.nbytes / 1e6:,.1f} MB>"
