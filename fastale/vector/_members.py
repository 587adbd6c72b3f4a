"""A VectorEnv's envs as single ones, for Gymnasium's `call`, `get_attr` and `set_attr`."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import threading
from collections.abc import Iterator, Sequence
from typing import cast

import gymnasium
import numpy as np
from numpy.typing import NDArray

from fastale import games
from fastale._ale.lent import Visit, Visiting
from fastale._episode.episode import Episode
from fastale._episode.guarded import GuardedEpisode
from fastale.config import OPTIONS
from fastale.env import BaseEnv, Env
from fastale.errors import in_use
from fastale.replay.curriculum import BackwardCurriculum
from fastale.replay.env import REPLAY_OPTIONS, ReplayResetEnv


class _Visits:
    """A member may be kept, and used whenever the VectorEnv is not using that env."""

    def __init__(self, lock: threading.Lock, in_flight: NDArray[np.uint8]) -> None:
        self._lock, self._in_flight = lock, in_flight
        self._borrower: int | None = None  # the thread that holds the lock for a member's sake

    @contextlib.contextmanager
    def under_the_lock(self) -> Iterator[None]:
        """For a thread that holds it already."""
        outer, self._borrower = self._borrower, threading.get_ident()
        try:
            yield
        finally:
            self._borrower = outer

    @contextlib.contextmanager
    def visit(self, index: int, episode: Episode) -> Iterator[Episode]:
        with contextlib.ExitStack() as stack:
            if self._borrower != threading.get_ident():
                if not self._lock.acquire(blocking=False):
                    raise in_use("VectorEnv", False)
                stack.callback(self._lock.release)
                stack.enter_context(self.under_the_lock())
            if self._in_flight[index]:
                raise RuntimeError(f"env {index} is in use until recv() has given its result")
            yield episode


class _VisitingEpisode(Visiting):
    """A GuardedEpisode that makes each call during a visit."""

    def __init__(self, guarded: GuardedEpisode, visit: Visit) -> None:
        super().__init__(guarded, visit)
        self.episode = guarded.episode

    def playing(self) -> _VisitingEpisode:
        self._target.playing()
        return self

    def __enter__(self) -> Episode:
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._visit())
            stack.enter_context(self._target)
            self._leave = stack.pop_all().close
        return self.episode

    def __exit__(self, *_: object) -> None:
        self._leave()


def check_settable(name: str) -> None:
    """An attribute with an option's name would change nothing."""
    if name in (*OPTIONS, *REPLAY_OPTIONS, "frameskip", "max_episode_steps", "render_mode"):
        raise AttributeError(f"cannot set {name}: these envs' options are fixed once made")


def _spec(episode: Episode) -> gymnasium.envs.registration.EnvSpec:
    """What would make such an env."""
    name = episode.rom.game.name
    registered = gymnasium.spec(games.registered_id(name))
    return dataclasses.replace(registered, kwargs={"game": name, "preset": episode.config})


class Members:
    """Each is made on first use."""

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
        episode = self._episodes[index]
        member: BaseEnv
        if self._curriculum is None:
            member = object.__new__(Env)
            member.spec = _spec(episode)
        else:
            member = replaying = object.__new__(ReplayResetEnv)
            replaying.demo = self._curriculum.demo
            replaying._starting_points = self._curriculum._points[index : index + 1]
        visit = functools.partial(self._visits.visit, index, episode)
        BaseEnv.__init__(member, episode, self._render_mode, visit)
        member._guarded = cast(GuardedEpisode, _VisitingEpisode(member._guarded, visit))
        return member

    @contextlib.contextmanager
    def lent(self, index: int) -> Iterator[BaseEnv]:
        """For a caller that holds the VectorEnv's lock."""
        if index not in self._made:
            self._made[index] = self._make(index)
        with self._visits.under_the_lock():
            yield self._made[index]

    def clear(self) -> None:
        self._made.clear()
