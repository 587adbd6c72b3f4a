from collections.abc import Callable, Sequence
from typing import Any, final

from typing_extensions import disjoint_base

__pyx_capi__: dict[str, Any]
MAX_THREADS: int
THREAD_NAME: str

def thread_count(num_threads: int | None) -> int: ...
def call_each(
    function: Callable[[int], None], numbers: Sequence[int], num_threads: int
) -> None: ...

@final
class Guard:
    held: bool
    held_here: bool
    def __init__(self, what: str) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *_exception: object) -> None: ...
    def call_when_free(self, function: Callable[[], None]) -> None: ...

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
