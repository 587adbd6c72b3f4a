from typing import NoReturn, final

import numpy as np

@final
class Randomness:
    seeds: tuple[np.uint32, np.uint32]
    generator: np.random.Generator
    def __init__(self, *args: NoReturn, **kwargs: NoReturn) -> None: ...
