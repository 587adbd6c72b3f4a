"""Memory for sampled batches.

malloc gives large freed blocks back to the system, and getting their pages again takes longer than
filling them. So the memory of a batch that nothing refers to any more goes to the next batch.
"""

import collections
import contextlib
import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

_WORTH_KEEPING = range(1 << 17, 1 << 26)  # bytes


class Batches:
    def __init__(self) -> None:
        self._spare: collections.deque[NDArray[np.uint8]] = collections.deque(maxlen=2)

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
        size, block = math.prod(shape) * dtype.itemsize, None
        if size not in _WORTH_KEEPING:
            return np.empty(shape, dtype)
        with contextlib.suppress(IndexError):
            block = self._spare.pop()
        if block is None or block.size != size:
            block = np.empty(size, np.uint8)
        # Every view of the batch refers to this array, since its own base is not an array.
        flat = np.frombuffer(block.data, dtype)
        weakref.finalize(flat, self._spare.append, block).atexit = False
        return flat.reshape(shape)
