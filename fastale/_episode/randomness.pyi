from typing import Any, NoReturn, final

import numpy as np

@final
class Randomness:
    given_seed: int | None
    seeds: tuple[np.uint32, np.uint32]
    generator: np.random.Generator
    state: dict[str, Any]
    def __init__(self, *args: NoReturn, **kwargs: NoReturn) -> None: ...
    def save(self) -> dict[str, Any]: ...
    def load(self, saved: dict[str, Any]) -> None: ...
