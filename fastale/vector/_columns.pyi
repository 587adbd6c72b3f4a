from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale._episode.outcome import Field, OutcomeSpec

_Mask = NDArray[np.bool_]

SCORED: tuple[Field, Field, Field]

def scored(records: NDArray[Any]) -> tuple[NDArray[np.float64], _Mask, _Mask]: ...
def narrow(
    fields: dict[str, Field], records: NDArray[Any], arrays: dict[str, NDArray[Any]]
) -> None: ...
def any_ended(records: NDArray[Any]) -> bool: ...
def add_objects(info: dict[str, Any], key: str, values: Sequence[Any], mask: _Mask) -> None: ...
def gather(
    spec: OutcomeSpec, records: NDArray[Any], cells: Sequence[bytes] | None, mask: _Mask | None
) -> dict[str, Any]: ...
