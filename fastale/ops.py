"""The pixel operations, on uint8 arrays.

Each takes strided or read-only input and batches, can write into `out=`, and releases the GIL.
"""

from fastale._base.public import publish
from fastale._core import cell, grayscale, max_pool, mean_pool, resize

__all__ = ["cell", "grayscale", "max_pool", "mean_pool", "resize"]

publish(globals())
