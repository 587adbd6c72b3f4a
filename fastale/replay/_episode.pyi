from collections.abc import Iterator
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fastale._episode.episode import Episode
from fastale.config import Config
from fastale.demo import Demo
from fastale.games import Game
from fastale.replay.options import ReplayOptions

END_REASONS: tuple[str | None, ...]

def lowest_ahead(values: NDArray[np.float64], width: int) -> NDArray[np.float64]: ...
def endings(records: NDArray[Any]) -> Iterator[tuple[int, bool]]: ...

@final
class ReplayEpisode(Episode):
    def __init__(
        self,
        game: Game,
        config: Config,
        demo: Demo,
        options: ReplayOptions,
        starting_points: NDArray[np.int64],
        index: int,
    ) -> None: ...
