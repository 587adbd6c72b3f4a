from typing import final

import numpy as np
from numpy.typing import NDArray

from fastale._episode import Episode
from fastale.config import Config
from fastale.demo import Demo
from fastale.games import Game
from fastale.replay import ReplayOptions

END_REASONS: tuple[str | None, ...]

def lowest_ahead(values: NDArray[np.float64], width: int) -> NDArray[np.float64]: ...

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
