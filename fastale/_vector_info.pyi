from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Mask = NDArray[np.bool_]

OUTCOME: np.dtype[Any]

def scored(outcomes: NDArray[Any]) -> tuple[NDArray[np.float64], _Mask, _Mask]: ...
def any_ended(outcomes: NDArray[Any]) -> bool: ...
def add_objects(info: dict[str, Any], key: str, values: Sequence[Any], mask: _Mask) -> None: ...
def gather(outcomes: NDArray[Any], mask: _Mask | None, replay: bool) -> dict[str, Any]: ...
