"""Memory for batches of observations.

malloc gives large freed blocks back to the system, and getting their pages again takes longer than
filling them. So the memory of a batch that nothing refers to any more goes to the next batch.
"""

import contextlib
import itertools
import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

_WORTH_KEEPING = range(1 << 17, 1 << 26)  # bytes
_KEPT = 3  # a learner holds two batches while it gets the next


class Batches:
    def __init__(self) -> None:
        self._blocks: dict[int, tuple[memoryview, weakref.ref[NDArray[Any]]]] = {}  # oldest first
        self._keys = itertools.count()  # none comes twice, so only one thread can take a block

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
        size = math.prod(shape) * dtype.itemsize
        if size not in _WORTH_KEEPING:
            return np.empty(shape, dtype)
        block = self._unused(size) or np.empty(size, np.uint8).data
        # Every view of the batch refers to this array, since its own base is not an array.
        flat = np.frombuffer(block, dtype)
        self._blocks[next(self._keys)] = block, weakref.ref(flat)
        for key in list(self._blocks)[:-_KEPT]:
            self._blocks.pop(key, None)
        return flat.reshape(shape)

    def _unused(self, size: int) -> memoryview | None:
        for key, (block, user) in list(self._blocks.items()):
            if user() is None and len(block) == size:
                with contextlib.suppress(KeyError):
                    return self._blocks.pop(key)[0]
        return None
