"""Builds many envs at once."""

from collections.abc import Callable
from typing import TypeVar

from fastale._base.resources import require_memory
from fastale._base.threads.fork_safe import ProgressBar
from fastale._base.threads.pool import call_each

T = TypeVar("T")
SECONDS_BEFORE_A_BAR = 2.0


def build_all(
    build: Callable[[int], T], count: int, num_threads: int, nbytes: Callable[[T], int]
) -> list[T]:
    """[build(0), build(1), ...]. The first goes alone, to fill shared tables and be measured."""
    what = f"{count:,} envs"
    require_memory(0, what)
    built = [build(0)] * count
    require_memory(count * nbytes(built[0]), what)

    def add(index: int) -> None:
        require_memory(0, what)  # an env takes more address space than memory
        built[index] = build(index)
        bar.update()

    # disable=None keeps it to terminals.
    with ProgressBar(
        total=count - 1, unit=" envs", delay=SECONDS_BEFORE_A_BAR, disable=None
    ) as bar:
        call_each(add, range(1, count), num_threads)
    return built
