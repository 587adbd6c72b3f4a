"""Library helpers without their process-wide locks.

A fork copies a lock that another thread holds, and the child then waits for it for ever.
"""

import contextlib
import functools
import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")

if TYPE_CHECKING:
    _Bar = tqdm[Any]
else:
    _Bar = tqdm


def cached_property(method: Callable[[Any], T]) -> functools.cached_property[T]:
    """functools.cached_property without its lock, as in Python 3.12 and later."""
    cached = functools.cached_property(method)
    vars(cached)["lock"] = contextlib.nullcontext()
    return cached


class ProgressBar(_Bar):
    monitor_interval = 0  # or tqdm starts a thread, even for a bar that shows nothing


def _new_lock_for_bars() -> None:
    ProgressBar.set_lock(threading.RLock())


_new_lock_for_bars()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_lock_for_bars)
