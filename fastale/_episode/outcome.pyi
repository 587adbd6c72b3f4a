from collections.abc import Iterable
from typing import Any, final

import numpy as np

__pyx_capi__: dict[str, Any]

@final
class Field:
    name: str
    dtype: np.dtype[Any]
    labels: tuple[Any, ...] | None
    shown_with: Field | None
    def __init__(
        self,
        dtype: np.dtype[Any],
        name: str,
        labels: tuple[Any, ...] | None = None,
        shown_with: str | None = None,
    ) -> None: ...

@final
class OutcomeSpec:
    dtype: np.dtype[Any]
    keys: tuple[Field, ...]
    with_episode: bool
    def __init__(
        self, dtype: np.dtype[Any], keys: Iterable[Field], with_episode: bool = False
    ) -> None: ...
    def flat_fields(self) -> dict[str, Field]: ...
    def with_keys(self, *names: str) -> OutcomeSpec: ...
