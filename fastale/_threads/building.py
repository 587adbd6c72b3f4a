"""Builds many envs at once."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TypeVar

from tqdm import tqdm

from fastale._resources import require_memory
from fastale._threads.pool import call_each

T = TypeVar("T")
SECONDS_BEFORE_A_BAR = 2.0
_FEWEST_FOR_A_BAR = 16  # tqdm starts a thread of its own, even if it shows nothing


def build_all(
    build: Callable[[int], T], count: int, num_threads: int, nbytes: Callable[[T], int]
) -> list[T]:
    """[build(0), build(1), ...]. The first goes alone: it fills shared tables, and has a size."""
    built = [build(0)] * count
    require_memory(count * nbytes(built[0]), f"{count:,} envs")
    with contextlib.ExitStack() as stack:
        bar = None
        if count >= _FEWEST_FOR_A_BAR:  # disable=None keeps it to terminals
            bar = tqdm(total=count - 1, unit=" envs", delay=SECONDS_BEFORE_A_BAR, disable=None)
            stack.callback(bar.close)

        def add(index: int) -> None:
            built[index] = build(index)
            if bar is not None:
                bar.update()

        call_each(add, range(1, count), num_threads)
    return built
