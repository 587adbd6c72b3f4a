from collections.abc import Iterator
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fastale._emulator.rom import Game
from fastale._envs.curriculum.options import ReplayResetOptions
from fastale._envs.demos.demo import Demo
from fastale._episode.episode import Episode
from fastale._options.config import Config

END_REASONS: tuple[str | None, ...]

def lowest_ahead(values: NDArray[np.float64], width: int) -> NDArray[np.float64]: ...
def endings(records: NDArray[Any]) -> Iterator[tuple[int, bool]]: ...

@final
class ReplayResetEpisode(Episode):
    def __init__(
        self,
        game: Game,
        config: Config,
        demo: Demo,
        options: ReplayResetOptions,
        starting_points: NDArray[np.int64],
        index: int,
    ) -> None: ...
