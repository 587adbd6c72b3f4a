"""A VectorEnv's envs as single ones, for Gymnasium's `call`, `get_attr` and `set_attr`."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar, cast

import gymnasium
import numpy as np
from numpy.typing import NDArray

from fastale._ale.lent import Visit, Visiting
from fastale._base.threads.pool import Guard
from fastale._envs.curriculum.backward import BackwardCurriculum
from fastale._envs.curriculum.env import REPLAY_RESET_OPTIONS, blank_member
from fastale._envs.env import BaseEnv, Env
from fastale._envs.vector.core import VectorCore
from fastale._episode import games
from fastale._episode.episode import Episode, GuardedEpisode
from fastale._options.config import OPTIONS

T = TypeVar("T")


class _Visits:
    """A member may be kept, and used whenever the VectorEnv is not using that env."""

    def __init__(self, guard: Guard, in_flight: NDArray[np.uint8]) -> None:
        self._guard, self._in_flight = guard, in_flight
        self._borrower: int | None = None  # the thread that holds the guard for a member's sake

    @contextlib.contextmanager
    def under_the_guard(self) -> Iterator[None]:
        """Lets this thread, which already holds the guard, use the members."""
        outer, self._borrower = self._borrower, threading.get_ident()
        try:
            yield
        finally:
            self._borrower = outer

    @contextlib.contextmanager
    def visit(self, index: int, episode: Episode) -> Iterator[Episode]:
        with contextlib.ExitStack() as stack:
            if self._borrower != threading.get_ident():
                stack.enter_context(self._guard)
                stack.enter_context(self.under_the_guard())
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
    if name in (*OPTIONS, *REPLAY_RESET_OPTIONS, "frameskip", "max_episode_steps", "render_mode"):
        raise AttributeError(f"cannot set {name}: these envs' options are fixed once made")


def _spec(episode: Episode) -> gymnasium.envs.registration.EnvSpec:
    """What would make such an env."""
    name = episode.rom.game.name
    registered = gymnasium.spec(games.registered_id(name))
    return dataclasses.replace(registered, kwargs={"game": name, "preset": episode.config})


class Members:
    """A single env for each of the core's episodes, made on first use."""

    def __init__(
        self, core: VectorCore, render_mode: str | None, curriculum: BackwardCurriculum | None
    ) -> None:
        self._core, self._render_mode, self._curriculum = core, render_mode, curriculum
        self._visits = _Visits(core.guard, core.in_flight)
        self._made: list[BaseEnv] = []

    def _make(self, index: int, episode: Episode) -> BaseEnv:
        member: BaseEnv
        if self._curriculum is None:
            member = object.__new__(Env)
            member.spec = _spec(episode)
        else:
            member = blank_member(self._curriculum, index)
        visit = functools.partial(self._visits.visit, index, episode)
        guarded = cast(GuardedEpisode, _VisitingEpisode(GuardedEpisode(episode), visit))
        BaseEnv.__init__(member, guarded, self._render_mode, visit)
        return member

    def each(self, function: Callable[[int, BaseEnv], T]) -> tuple[T, ...]:
        """Calls the function with each env's index and that env."""

        def call_all(episodes: list[Episode]) -> tuple[T, ...]:
            self._made = self._made or list(itertools.starmap(self._make, enumerate(episodes)))
            with self._visits.under_the_guard():
                return tuple([function(*each) for each in enumerate(self._made)])

        return self._core.while_idle(None, call_all)

    def clear(self) -> None:
        self._made.clear()
