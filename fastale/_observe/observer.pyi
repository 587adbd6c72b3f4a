from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from typing_extensions import disjoint_base

@disjoint_base
class Observer:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    nbytes: int
    span: int
    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, span: int = 1) -> None: ...
