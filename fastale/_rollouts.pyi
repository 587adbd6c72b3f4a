from collections.abc import Iterable, Sequence
from typing import final

from fastale._episode import Episode
from fastale._pool import Pool
from fastale._seek_cache import Snapshot
from fastale.exploration.archive import Record, Result, Task

@final
class Rollouts(Pool):
    root: tuple[bytes, Snapshot]
    action_count: int
    def __init__(
        self, episodes: Sequence[Episode], ram_cell: Iterable[tuple[int, int]]
    ) -> None: ...
    def learn(self, records: Iterable[Record]) -> None: ...
    def check(self, kept: Snapshot) -> None: ...
    def play(self, tasks: Sequence[Task]) -> list[Result]: ...
