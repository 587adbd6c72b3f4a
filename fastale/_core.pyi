from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Pixels = NDArray[np.uint8]
_Size = tuple[int, int] | int

__pyx_capi__: dict[str, Any]
MAX_SIDE: int
MAX_POOL: int
SCREEN_WIDTH: int
FILTERS: dict[str, int]
GRAY_WEIGHTS: dict[str, tuple[float, float, float]]

@final
class Colours:
    def __init__(self, rgb: _Pixels) -> None: ...
    def __call__(self, screen: _Pixels) -> _Pixels: ...

@final
class Recipe:
    def __init__(
        self,
        rgb: _Pixels,
        gray: _Pixels,
        screen_height: int,
        size: tuple[int, int] | None,
        interpolation: str,
        pool_size: int,
        pool: str,
        order: tuple[str, ...],
        gray_method: str | None,
    ) -> None: ...

@final
class Quantizer:
    def __init__(self, depth: int) -> None: ...

quantizer: Any

def backends() -> tuple[str, ...]: ...
def backend() -> str: ...
def use_backend(name: str) -> None: ...
def max_pool(
    a: ArrayLike, b: ArrayLike, *more: ArrayLike, out: _Pixels | None = None
) -> _Pixels: ...
def mean_pool(
    a: ArrayLike, b: ArrayLike, *more: ArrayLike, out: _Pixels | None = None
) -> _Pixels: ...
def grayscale(
    image: ArrayLike, *, palette: ArrayLike | None = None, out: _Pixels | None = None
) -> _Pixels: ...
def resize(
    image: ArrayLike, size: _Size, interpolation: str = "area", *, out: _Pixels | None = None
) -> _Pixels: ...
def cell(
    image: ArrayLike, size: _Size = (8, 11), depth: int = 8, *, out: _Pixels | None = None
) -> _Pixels: ...
