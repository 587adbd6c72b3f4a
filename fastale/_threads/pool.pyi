from collections.abc import Callable
from typing import TypeVar

from typing_extensions import disjoint_base

_T = TypeVar("_T")

MAX_THREADS: int

def thread_count(num_threads: int | None) -> int: ...
def build_all(build: Callable[[int], _T], count: int, num_threads: int) -> list[_T]: ...

@disjoint_base
class ThreadPool:
    num_threads: int
    forked: bool
    def __init__(self, num_threads: int) -> None: ...
    def close(self) -> None: ...
