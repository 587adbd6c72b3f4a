"""Plays the engine and ALE in lockstep, and finds the first difference."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import ale_py
import numpy as np

from fastale._ale import settings
from fastale._ale.interface import ALEInterface, emulator_under
from fastale._ale.versions import HAS_STRENGTH, serialized
from fastale._base.contrast import contrast
from fastale._emulator.rom import Game

_LONGEST_GAME = 108_000  # frames; some games never end
_LONGEST_PRESS = 24  # frames; held buttons get further into a game than jitter does
_FRAMES_BETWEEN_REPORTS = 500


class Mismatch(ValueError):
    """The engine and ALE disagreed."""


def view(ale: ale_py.ALEInterface) -> dict[str, Any]:
    """What has to be the same after a frame, whoever ran it."""
    return {
        "RAM": ale.getRAM().tobytes(),
        "count of lives": ale.lives(),
        "end of the game": ale.game_over(),
        "screen": ale.getScreen().tobytes(),
        "state": serialized(ale.cloneState()),
    }


class Lockstep:
    """Two emulators with the same ROM and settings: ALE, and ours."""

    def __init__(self, name: str, theirs: ale_py.ALEInterface, ours: ale_py.ALEInterface) -> None:
        self.name, self.theirs, self.ours = name, theirs, ours

    def call(self, method: str, *arguments: Any) -> Any:
        """Calls both, and raises Mismatch unless the result and the view are equal."""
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
        if not isinstance(value, bytes):
            return value
        shape = self.theirs.getScreenDims() if part == "screen" else -1
        return np.frombuffer(value, np.uint8).reshape(shape)


class Tally(NamedTuple):
    frames: int
    finished_games: int
    # The engine's path for each frame, those inside resets included.
    on_fast_path: int
    on_general_path: int

    @property
    def share(self) -> float:
        return self.on_fast_path / (self.on_fast_path + self.on_general_path)

    def __str__(self) -> str:
        return (
            f"{self.frames:,} frames, {self.finished_games:,} finished game(s), "
            f"{self.share:.2%} of frames on the fast path"
        )


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def lockstep_of(game: Game, seed: int = 0, stickiness: float = 0.25) -> Lockstep:
    pair = settings.original_ale(), ALEInterface()
    for ale in pair:
        settings.apply({"repeat_action_probability": stickiness, "random_seed": seed}, ale)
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
        lockstep.call("act", action, *[1.0] * HAS_STRENGTH)
        held -= 1
        if frame % _FRAMES_BETWEEN_REPORTS == 0 or frame == frames:
            report(frame - reported)
            reported = frame
    emulator = emulator_under(lockstep.ours)
    if emulator is None:
        raise ValueError("ALE played on both sides, which proves nothing")
    return Tally(frames, games, emulator.frames["fast"], emulator.frames["general"])
