"""A VectorEnv's envs as single ones, for Gymnasium's `call`, `get_attr` and `set_attr`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from fastale._episode.episode import Episode
from fastale.env import BaseEnv, Env
from fastale.replay.curriculum import BackwardCurriculum
from fastale.replay.env import ReplayResetEnv

_NOT_LENT = "this env belongs to a VectorEnv; use it through that one's call() and set_attr()"


class Members:
    """Each is made on first use, and refuses to play while the pool's threads might."""

    def __init__(
        self,
        episodes: Sequence[Episode],
        render_mode: str | None,
        curriculum: BackwardCurriculum | None,
    ) -> None:
        self._episodes, self._render_mode = episodes, render_mode
        self._curriculum = curriculum
        self._made: dict[int, BaseEnv] = {}

    def _make(self, index: int) -> BaseEnv:
        member: BaseEnv = object.__new__(Env)
        if self._curriculum is not None:
            member = replaying = object.__new__(ReplayResetEnv)
            replaying.demo = self._curriculum.demo
            replaying._starting_points = self._curriculum._points[index : index + 1]
        BaseEnv.__init__(member, self._episodes[index], self._render_mode)
        return member

    @contextlib.contextmanager
    def lent(self, index: int) -> Iterator[BaseEnv]:
        if index not in self._made:
            self._made[index] = self._make(index)
        guarded = self._made[index]._guarded
        try:
            guarded.refusal = None
            yield self._made[index]
        finally:
            guarded.refusal = _NOT_LENT

    def clear(self) -> None:
        self._made.clear()
