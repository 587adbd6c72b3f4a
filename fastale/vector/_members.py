"""A VectorEnv's envs as single ones, for Gymnasium's `call`, `get_attr` and `set_attr`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from fastale._episode.episode import Episode
from fastale.env import BaseEnv, Env

_NOT_LENT = "this env belongs to a VectorEnv; use it through that one's call() and set_attr()"


class Members:
    """Each is made on first use, and refuses to play while the pool's threads might."""

    def __init__(
        self, episodes: Sequence[Episode], render_mode: str | None, replaying: bool
    ) -> None:
        self._episodes, self._render_mode = episodes, render_mode
        self._kind = BaseEnv if replaying else Env
        self._made: dict[int, BaseEnv] = {}

    @contextlib.contextmanager
    def lent(self, index: int) -> Iterator[BaseEnv]:
        if index not in self._made:
            member = object.__new__(self._kind)
            BaseEnv.__init__(member, self._episodes[index], self._render_mode)
            self._made[index] = member
        guarded = self._made[index]._guarded
        try:
            guarded.refusal = None
            yield self._made[index]
        finally:
            guarded.refusal = _NOT_LENT

    def clear(self) -> None:
        self._made.clear()
