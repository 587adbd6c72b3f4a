"""Plays the engine and plain ALE in lockstep, and finds the first difference."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import ale_py
import numpy as np

from fastale._ale import bridge
from fastale._ale.acceleration import ALEInterface
from fastale._ale.calls import configured_ale
from fastale._ale.catalog import Game
from fastale._contrast import contrast

_LONGEST_GAME = 108_000  # frames; some games never end
_LONGEST_PRESS = 24  # frames; held buttons get further into a game than jitter does
_FRAMES_BETWEEN_REPORTS = 500


class Mismatch(ValueError):
    """The engine and ALE disagreed."""


def view(ale: ale_py.ALEInterface) -> dict[str, bytes]:
    """What has to be the same after a frame, whoever ran it."""
    return {
        "RAM": ale.getRAM().tobytes(),
        "screen": ale.getScreen().tobytes(),
        "state": ale.cloneState().serialize(),
    }


class Lockstep:
    """Two emulators with the same ROM and settings: ALE alone, and ALE on the engine."""

    def __init__(self, name: str, theirs: ale_py.ALEInterface, ours: ale_py.ALEInterface) -> None:
        self.name, self.theirs, self.ours = name, theirs, ours

    def call(self, method: str, *arguments: Any) -> Any:
        """Calls both, and raises Mismatch unless result, RAM, screen and state are equal."""
        theirs, ours = (
            {"result": getattr(ale, method)(*arguments), **view(ale)}
            for ale in (self.theirs, self.ours)
        )
        if ours != theirs:
            part = next(part for part in ours if ours[part] != theirs[part])
            raise Mismatch(
                f"{self.name}: the {'reward' if (part, method) == ('result', 'act') else part} "
                f"differs after {method} at frame {self.theirs.getFrameNumber():,}, engine against "
                f"ALE: {contrast(*(self._array(part, seen[part]) for seen in (ours, theirs)))}"
            )
        return theirs["result"]

    def _array(self, part: str, value: Any) -> Any:
        if part == "result":
            return value
        shape = self.theirs.getScreenDims() if part == "screen" else -1
        return np.frombuffer(value, np.uint8).reshape(shape)


class Tally(NamedTuple):
    frames: int
    finished_games: int
    # Who ran the frames, those inside resets included.
    by_engine: int
    by_ale: int

    @property
    def share(self) -> float:
        return self.by_engine / (self.by_engine + self.by_ale)

    def __str__(self) -> str:
        return (
            f"{self.frames:,} frames, {self.finished_games:,} finished game(s), "
            f"{self.share:.2%} of frames on the engine"
        )


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def lockstep_of(game: Game, seed: int = 0, stickiness: float = 0.25) -> Lockstep:
    pair = [configured_ale(stickiness, seed, kind) for kind in (ale_py.ALEInterface, ALEInterface)]
    for ale in pair:
        ale.loadROM(game.path)
    return Lockstep(game.name, *pair)


def play(
    lockstep: Lockstep, frames: int, seed: int, report: Callable[[int], object] = lambda _: None
) -> Tally:
    """Plays randomly. No game gets more than half of the frames, and each game after the first is
    in a random mode and difficulty."""
    rng, ale = np.random.default_rng(seed), lockstep.theirs
    actions, longest = ale.getLegalActionSet(), min(_LONGEST_GAME, (frames + 1) // 2)
    games = began = held = reported = 0
    for frame in range(1, frames + 1):
        if ale.game_over() or frame - began > longest:
            games, began = games + ale.game_over(), frame - 1
            lockstep.call("setMode", int(rng.choice(ale.getAvailableModes())))
            lockstep.call("setDifficulty", int(rng.choice(ale.getAvailableDifficulties())))
            lockstep.call("reset_game")
        if not held:
            action = actions[rng.integers(len(actions))]
            held = int(rng.integers(1, _LONGEST_PRESS))
        lockstep.call("act", action)
        held -= 1
        if frame % _FRAMES_BETWEEN_REPORTS == 0 or frame == frames:
            report(frame - reported)
            reported = frame
    engine = bridge.engine_of(lockstep.ours)
    shares = (engine.frames_run, engine.frames_declined) if engine else (0, frames)
    return Tally(frames, games, *shares)
