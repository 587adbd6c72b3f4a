from collections.abc import Iterable, Sequence
from typing import final

from fastale._ale.snapshots import Snapshot
from fastale._episode.episode import Episode
from fastale._threads.pool import ThreadPool
from fastale.exploration._tasks import Record, Result, Task

def beats(score: float, length: int, old_score: float, old_length: int) -> bool: ...

@final
class Explorer(ThreadPool):
    root_state: bytes
    root: tuple[bytes, Snapshot]
    action_count: int
    def __init__(self, episodes: Sequence[Episode], root_state: bytes = b"") -> None: ...
    def fit_root(self, kept: Snapshot) -> None: ...
    def learn(self, records: Iterable[Record]) -> None: ...
    def check(self, kept: Snapshot) -> None: ...
    def play(self, tasks: Sequence[Task]) -> list[Result]: ...
