"""Says in a line how two values differ."""

from typing import Any

import numpy as np


def contrast(a: Any, b: Any) -> str:
    if not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray)):
        return f"{a!r} against {b!r}"
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        return f"{a.dtype} {a.shape} against {b.dtype} {b.shape}"
    places = np.argwhere((a != b) & ((a == a) | (b == b)))  # two NaNs agree
    first = tuple(places[0].tolist())
    return f"{len(places)} of {a.size} values, first at {first}: {a[first]} against {b[first]}"
