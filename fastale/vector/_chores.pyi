from collections.abc import Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fastale._episode.episode import Episode
from fastale._episode.moment import Moment
from fastale._threads.pool import Chore

@final
class Saving(Chore):
    moments: tuple[Moment, ...]
    def __init__(self, episodes: Sequence[Episode]) -> None: ...

@final
class Loading(Chore):
    def __init__(
        self, episodes: Sequence[Episode], moments: Sequence[Moment], with_twisters: bytes
    ) -> None: ...

@final
class Expanding(Chore):
    children: tuple[Moment, ...]
    def __init__(
        self,
        parents: Sequence[Moment],
        players: Sequence[Sequence[Episode]],
        actions: NDArray[np.int64],
        strengths: NDArray[np.float32] | None,
        seeds: NDArray[np.int64],
        results: NDArray[Any],
        observations: NDArray[Any] | None,
    ) -> None: ...
