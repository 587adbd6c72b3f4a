"""A game's ROM, and what is known of it. All envs of that game share one."""

import dataclasses
import hashlib
from pathlib import Path

from fastale._emulator.actions import NAMES
from fastale._emulator.palettes import Palette, palette_of


@dataclasses.dataclass(frozen=True)
class Game:
    name: str
    path: Path
    md5: str

    def read(self) -> bytes:
        try:
            image = self.path.read_bytes()
        except FileNotFoundError:
            raise FileNotFoundError(f"the ROM {self.path} is gone") from None
        if hashlib.md5(image, usedforsecurity=False).hexdigest() != self.md5:
            raise OSError(f"the ROM {self.path} has changed since it was found")
        return image


@dataclasses.dataclass(frozen=True, eq=False)
class Rom:
    game: Game
    image: bytes = dataclasses.field(repr=False)
    cartridge: str
    tv: str
    height: int
    minimal_actions: tuple[int, ...]
    legal_actions: tuple[int, ...]
    modes: tuple[int, ...]  # the default comes first
    difficulties: tuple[int, ...]
    has_paddles: bool
    paddle_max: int  # 0 unless the game has its own
    resets_draw: bool  # from the sticky actions' generator

    @property
    def palette(self) -> Palette:
        return palette_of(self.tv)

    @property
    def frames_per_second(self) -> int:
        return 50 if self.tv == "PAL" else 60

    def actions(self, full_action_space: bool | str) -> tuple[int, ...]:
        """ALE's code for each action index."""
        if full_action_space == "all":
            return tuple(range(len(NAMES)))
        return self.legal_actions if full_action_space else self.minimal_actions

    def action_names(self, full_action_space: bool | str) -> list[str]:
        return [NAMES[code] for code in self.actions(full_action_space)]

    def settings(self, mode: int | None, difficulty: int | None) -> tuple[int, int]:
        """The mode and the difficulty, with defaults filled in."""
        for name, value, default, offered in (
            ("mode", mode, self.modes[0], self.modes),
            ("difficulty", difficulty, 0, self.difficulties),  # ALE quirk: backgammon lists no 0
        ):
            if value not in (None, default, *offered):
                raise ValueError(f"{self.game.name} has no {name} {value}; it offers {offered}")
        return self.modes[0] if mode is None else mode, difficulty or 0
