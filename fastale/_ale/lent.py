"""`env.ale`: ALE's methods on an env's own game."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NoReturn, Protocol

import ale_py
import numpy as np

from fastale._ale import settings
from fastale._ale.builds import DIALECT
from fastale._ale.interface import KINDS, ALEInterface
from fastale._ale.player import Player
from fastale._ale.versions import serialized
from fastale._emulator.emulator import Emulator, EmulatorState, rollover_of

_WAY_OUT = "or use fastale.accelerate(gymnasium.make('ALE/...')), whose `ale` is yours to change"


class Owner(Protocol):
    """The env's episode, which keeps the score and the limits."""

    emulator: Emulator
    progress: dict[str, Any]

    @property
    def ale_settings(self) -> settings.Settings: ...
    def play_frame(self, code: int, strength: float = 1) -> int: ...
    def start_game(self) -> None: ...
    def at_limit(self) -> bool: ...
    def progress_after_jump(self, points: int) -> dict[str, Any]: ...


Visit = Callable[[], AbstractContextManager[Owner]]  # a guard: others stay out while it lasts


class _OwnState(ale_py.ALEState):
    """ALE's bytes, and beside them what those leave out."""

    whole: EmulatorState
    progress: dict[str, Any]
    has_rolled_over: bool

    def __copy__(self) -> _OwnState:
        return self

    def __deepcopy__(self, _memo: object) -> _OwnState:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.has_rolled_over:
            raise TypeError(
                "ALE's states do not tell the score once it has rolled over; store "
                "env.clone_state() instead"
            )
        return ale_py.ALEState, (serialized(self),)


def _refuse_change(what: str) -> NoReturn:
    raise RuntimeError(f"env.ale cannot change {what}; give it to fastale.Env, {_WAY_OUT}")


class _OwnersPlayer(Player):
    def __init__(self, owner: Owner) -> None:
        super().__init__(owner.emulator)
        self.owner = owner
        self.act, self.reset_game = owner.play_frame, owner.start_game
        self.game_truncated = owner.at_limit

    def setMode(self, mode: int, /) -> None:
        if operator.index(mode) != self.emulator.settings[0]:
            _refuse_change("the mode")

    def setDifficulty(self, difficulty: int, /) -> None:
        if operator.index(difficulty) != self.emulator.settings[1]:
            _refuse_change("the difficulty")

    def cloneState(self, include_rng: bool = False) -> ale_py.ALEState:
        state = _OwnState(self.emulator.serialize(include_rng, DIALECT))
        state.whole, state.progress = self.emulator.save_state(), self.owner.progress
        state.has_rolled_over = self._has_rolled_over(self.emulator.points())
        return state

    def _has_rolled_over(self, points: int | None) -> bool:
        score: float = self.owner.progress["score"]
        return points is not None and score - points > rollover_of(self.rom.game.name) / 2

    def restoreState(self, state: ale_py.ALEState, /) -> None:
        data, emulator = serialized(state), self.emulator
        if (theirs := (state.getCurrentMode(), state.getDifficulty())) != emulator.settings:
            raise ValueError(
                f"this state's mode and difficulty are {theirs}, and the env's {emulator.settings}"
            )
        if isinstance(state, _OwnState):
            emulator.restore(data, exactly=True)  # which checks the ROM, and takes any generator
            emulator.load_state(state.whole)
            self.owner.progress = state.progress
            return
        name, before = self.rom.game.name, emulator.points()
        if before is None or self._has_rolled_over(before):
            when = "" if before is None else " once it has rolled over"
            raise ValueError(
                f"ALE's states of {name} do not tell the score{when}, so env.ale takes back only "
                f"what its cloneState gave; store env.clone_state() instead, {_WAY_OUT}"
            )
        emulator.restore(data, exactly=True)
        self.owner.progress = self.owner.progress_after_jump((emulator.points() or 0) - before)


class Visiting:
    """Makes each call to `target` during a visit."""

    def __init__(self, target: Any, visit: Visit) -> None:
        self._target, self._visit = target, visit

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            with self._visit():
                return getattr(self._target, name)(*arguments, **options)

        return call


class LentInterface(ALEInterface):
    def __init__(self, owner: Owner, visit: Visit) -> None:
        super().__init__()
        self._owner, self._game_player = owner, Visiting(_OwnersPlayer(owner), visit)

    def loadROM(self, rom: object, /) -> NoReturn:
        _refuse_change("the ROM")


def _fixed_setting(kind: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def getter(self: LentInterface, key: str, /) -> Any:
        settings.apply(self._owner.ale_settings, self._settings_keeper)
        return getattr(ALEInterface, f"get{kind}")(self, key)

    def setter(self: LentInterface, key: str, value: Any, /) -> None:
        value = settings.as_kind(kind, value)
        if getter(self, key) != (float(np.float32(value)) if kind == "Float" else value):
            _refuse_change(settings.as_text(key))

    return getter, setter


for _kind in KINDS:
    for _verb, _method in zip(("get", "set"), _fixed_setting(_kind), strict=True):
        setattr(LentInterface, _verb + _kind, _method)
