from typing import Any, final

import numpy as np

from fastale.config import Config
from fastale.rom import Rom

@final
class Observer:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    def __init__(self, rom: Rom, config: Config) -> None: ...

@final
class CellMaker:
    shape: tuple[int, int]
    def __init__(self, rom: Rom, size: tuple[int, int], depth: int) -> None: ...
