from collections.abc import Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fastale._base.threads.pool import Chore, ThreadPool
from fastale._episode.episode import (
    CheckpointBase,
    Episode,
    EpisodeState,
    Field,
    OutcomeSpec,
    Resumption,
)

_Mask = NDArray[np.bool_]
_Ints = NDArray[np.int64]
_Strengths = NDArray[np.float32] | None
_Settled = list[tuple[int, Any, bytes]]

RESET: int

@final
class Batch(ThreadPool):
    pending: int
    starts_itself: bool
    def __init__(
        self, episodes: Sequence[Episode], num_threads: int, autoreset_mode: str
    ) -> None: ...
    def release(self) -> None: ...
    def checked_actions(self, envs: _Ints, actions: NDArray[Any]) -> _Ints | None: ...
    def play_all(
        self,
        envs: _Ints,
        actions: _Ints,
        strengths: _Strengths,
        out: NDArray[Any] | None,
        keeps_finals: bool = False,
        latest: NDArray[Any] | None = None,
        cells: NDArray[np.uint8] | None = None,
    ) -> NDArray[Any]: ...
    def send(
        self, envs: _Ints, actions: _Ints, strengths: _Strengths, in_flight: NDArray[np.uint8]
    ) -> None: ...
    def receive(self, count: int, in_flight: NDArray[np.uint8]) -> tuple[_Ints, NDArray[Any]]: ...
    def settle(self) -> _Settled: ...
    def resume(
        self, resumptions: Sequence[Resumption], settled: _Settled, in_flight: NDArray[np.uint8]
    ) -> None: ...
    def write(self, envs: _Ints, out: NDArray[Any]) -> None: ...
    def outcomes(self, envs: _Ints) -> NDArray[Any]: ...
    def cells(self, envs: _Ints) -> list[bytes]: ...
    def unready(self, envs: _Ints) -> int | None: ...
    def take_finals(self, env: int, count: int) -> list[tuple[Any, Any]]: ...

@final
class Cloning(Chore):
    checkpoints: list[Any]
    def __init__(
        self, episodes: Sequence[Episode], kind: type[CheckpointBase], include_rng: bool
    ) -> None: ...

@final
class Restoring(Chore):
    def __init__(self, episodes: Sequence[Episode], checkpoints: Sequence[object]) -> None: ...
    def give_generators(self, seeds: Sequence[int | None]) -> None: ...

@final
class Expanding(Chore):
    children: list[CheckpointBase]
    def __init__(
        self,
        parents: Sequence[CheckpointBase],
        states: Sequence[EpisodeState],
        players: Sequence[Sequence[Episode]],
        actions: _Ints,
        strengths: _Strengths,
        generator: np.random.Generator,
        results: NDArray[Any],
        observations: NDArray[Any] | None,
    ) -> None: ...

SCORED: tuple[Field, Field, Field]

def scored(records: NDArray[Any]) -> tuple[NDArray[np.float64], _Mask, _Mask]: ...
def narrow(
    fields: dict[str, Field], records: NDArray[Any], arrays: dict[str, NDArray[Any]]
) -> None: ...
def any_ended(records: NDArray[Any]) -> bool: ...
def add_objects(info: dict[str, Any], key: str, values: Sequence[Any], mask: _Mask) -> None: ...
def vector_info(
    spec: OutcomeSpec,
    records: NDArray[Any],
    cells: Sequence[bytes] | None,
    mask: _Mask | None,
    every_key: bool = False,
) -> dict[str, Any]: ...
