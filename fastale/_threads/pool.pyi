from collections.abc import Callable, Sequence
from typing import Any

from typing_extensions import disjoint_base

__pyx_capi__: dict[str, Any]
MAX_THREADS: int
THREAD_NAME: str

def thread_count(num_threads: int | None) -> int: ...
def call_each(
    function: Callable[[int], None], numbers: Sequence[int], num_threads: int
) -> None: ...

@disjoint_base
class Chore:
    def do_alone(self) -> None: ...

@disjoint_base
class ThreadPool:
    num_threads: int
    first_core: int
    forked: bool
    def __init__(self, num_threads: int) -> None: ...
    def do(self, chore: Chore, short: bool) -> None: ...
    def close(self) -> None: ...
