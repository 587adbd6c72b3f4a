"""A VectorEnv's envs as single ones, for Gymnasium's `call`, `get_attr` and `set_attr`."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fastale._episode.episode import Episode
from fastale.env import BaseEnv, Env
from fastale.errors import in_use
from fastale.replay.curriculum import BackwardCurriculum
from fastale.replay.env import ReplayResetEnv

_NOT_LENT = "this env belongs to a VectorEnv; use it through that one's call() and set_attr()"


class _Visits:
    """An env's `ale` may be kept, and used whenever the VectorEnv is not using that env."""

    def __init__(self, lock: threading.Lock, in_flight: NDArray[np.uint8]) -> None:
        self._lock, self._in_flight = lock, in_flight
        self.borrower: int | None = None  # the thread that holds the lock for a member's sake

    @contextlib.contextmanager
    def visit(self, index: int, episode: Episode) -> Iterator[Episode]:
        with contextlib.ExitStack() as stack:
            if self.borrower != threading.get_ident():
                if not self._lock.acquire(blocking=False):
                    raise in_use("VectorEnv", False)
                stack.callback(self._lock.release)
            if self._in_flight[index]:
                raise RuntimeError(f"env {index} is in use until recv() has given its result")
            yield episode


class Members:
    """Each is made on first use, and refuses to play while the pool's threads might."""

    def __init__(
        self,
        episodes: Sequence[Episode],
        render_mode: str | None,
        curriculum: BackwardCurriculum | None,
        lock: threading.Lock,
        in_flight: NDArray[np.uint8],
    ) -> None:
        self._episodes, self._render_mode = episodes, render_mode
        self._curriculum, self._visits = curriculum, _Visits(lock, in_flight)
        self._made: dict[int, BaseEnv] = {}

    def _make(self, index: int) -> BaseEnv:
        member: BaseEnv = object.__new__(Env)
        if self._curriculum is not None:
            member = replaying = object.__new__(ReplayResetEnv)
            replaying.demo = self._curriculum.demo
            replaying._starting_points = self._curriculum._points[index : index + 1]
        episode = self._episodes[index]
        visit = functools.partial(self._visits.visit, index, episode)
        BaseEnv.__init__(member, episode, self._render_mode, visit)
        return member

    @contextlib.contextmanager
    def lent(self, index: int) -> Iterator[BaseEnv]:
        if index not in self._made:
            self._made[index] = self._make(index)
        guarded = self._made[index]._guarded
        try:
            guarded.refusal, self._visits.borrower = None, threading.get_ident()
            yield self._made[index]
        finally:
            guarded.refusal, self._visits.borrower = _NOT_LENT, None

    def clear(self) -> None:
        self._made.clear()
