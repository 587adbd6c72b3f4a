from typing import Any, final

import numpy as np
from numpy.typing import NDArray

_Numbers = NDArray[np.uint32]

@final
class Slots:
    nbytes: int
    def __new__(cls, count: int, frames: int, rows: int, row_bytes: int) -> Slots: ...
    def write(
        self, slots: _Numbers, sources: NDArray[np.intp], values: NDArray[Any], interleaved: bool
    ) -> None: ...
    def read(self, slots: _Numbers, out: NDArray[Any], interleaved: bool) -> None: ...
    def tables(self) -> dict[str, NDArray[Any]]: ...
    def fill(self, slots: _Numbers, frames: _Numbers, rows: NDArray[np.uint8]) -> None: ...
