"""Checks on arguments. Each gives a built-in value, or raises an error that names the argument."""

import difflib
import math
import numbers
import operator
from collections.abc import Collection, Iterable, Mapping, Set
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


def _in_range(name: str, value: Any, low: float, high: float) -> None:
    if not low <= value <= high:
        bounds = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be {bounds}, not {value}")


def integer(name: str, value: Any, low: int, high: float = math.inf) -> int:
    try:
        if isinstance(value, (bool, np.bool_)):
            raise TypeError
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    _in_range(name, whole, low, high)
    return whole


def number(name: str, value: Any, low: float, high: float = 2**53) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    _in_range(name, value, low, high)
    return float(value)


def is_flag(value: Any) -> bool:
    """Whether it is a bool. 0 and 1 count too, since config files and sweeps often use them."""
    return isinstance(value, (np.bool_, numbers.Integral)) and value in (0, 1)


def is_sequence(value: Any) -> bool:
    """Whether it has items in an order, as a list, an array or an OmegaConf list does."""
    is_other = isinstance(value, (str, bytes, Mapping, Set)) or getattr(value, "shape", None) == ()
    return isinstance(value, Collection) and not is_other


def flag(name: str, value: Any) -> bool:
    if not is_flag(value):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def choice(name: str, value: T, choices: Collection[Any]) -> T:
    parts = value if isinstance(value, tuple) else [value]
    if not (all(isinstance(part, (str, int, type(None))) for part in parts) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return next(each for each in choices if each == value)  # type: ignore[no-any-return]


def image_size(name: str, value: Any, most: int) -> tuple[int, int]:
    """(height, width), from a pair or from the side of a square."""
    if isinstance(value, numbers.Integral):
        value = (value, value)
    try:
        height, width = value
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be (height, width), not {value!r}") from None
    return integer(f"{name}'s height", height, 1, most), integer(f"{name}'s width", width, 1, most)


def seed_or_none(seed: Any) -> int | None:
    return None if seed is None else integer("seed", seed, 0)


def indices(name: str, values: Any, counts: Any) -> NDArray[np.int64]:
    """An array of integers, each from 0 to one below its count."""
    array = np.asarray(values)
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    wrong = (array < 0) | (array >= counts)
    if wrong.any():
        at = tuple(int(i) for i in np.argwhere(wrong)[0])
        last = np.broadcast_to(counts, array.shape)[at] - 1
        raise ValueError(f"{name}{list(at)} must be from 0 to {last}, not {array[at]}")
    return array.astype(np.int64, order="C")


def suggestions(word: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(word, list(known), cutoff=0.5)
    return f"; the nearest are {', '.join(nearest)}" if nearest else ""


def writable_array(out: Any, shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """The memory of `out`, a NumPy array or anything that lends its own, such as a CPU tensor."""
    array = np.asarray(out)
    if array.dtype != dtype:
        raise TypeError(f"out must hold {np.dtype(dtype)}, not {array.dtype}")
    if array.shape != shape:
        raise ValueError(f"out must have shape {shape}, not {array.shape}")
    if not (array.flags.c_contiguous and array.flags.aligned and array.flags.writeable):
        raise ValueError("out must be C-contiguous and writable")
    if array is not out and array.size and not np.may_share_memory(array, np.asarray(out)):
        raise TypeError(
            f"out must share its memory with NumPy, and a {type(out).__name__} does not"
        )
    return array
