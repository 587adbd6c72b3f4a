"""What ALE tells about a ROM. It is asked once, and all envs of that ROM share the answers."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

import ale_py
import numpy as np
from numpy.typing import NDArray

from fastale._ale.catalog import Game
from fastale._buttons import NAMES


class Palette(NamedTuple):
    rgb: NDArray[np.uint8]
    gray: NDArray[np.uint8]


@dataclasses.dataclass(frozen=True, eq=False)
class Rom:
    game: Game
    size: int
    height: int
    minimal_actions: tuple[int, ...]
    legal_actions: tuple[int, ...]
    modes: tuple[int, ...]
    default_mode: int
    difficulties: tuple[int, ...]
    loaded_state: bytes
    palette: Palette

    @classmethod
    def of(cls, game: Game, ale: ale_py.ALEInterface, loaded_state: bytes, palette: Palette) -> Rom:
        return cls(
            game=game,
            size=game.path.stat().st_size,
            height=ale.getScreenDims()[0],
            minimal_actions=tuple(action.value for action in ale.getMinimalActionSet()),
            legal_actions=tuple(action.value for action in ale.getLegalActionSet()),
            modes=tuple(ale.getAvailableModes()),
            default_mode=ale_py.ALEState(loaded_state).getCurrentMode(),
            difficulties=tuple(ale.getAvailableDifficulties()),
            loaded_state=loaded_state,
            palette=palette,
        )

    @property
    def tv(self) -> str:
        return "PAL" if self.height == 250 else "NTSC"  # only PAL screens are that tall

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
            ("mode", mode, self.default_mode, self.modes),
            ("difficulty", difficulty, 0, self.difficulties),  # backgammon does not list its 0
        ):
            if value not in (None, default, *offered):
                raise ValueError(f"{self.game.name} has no {name} {value}; it offers {offered}")
        return self.default_mode if mode is None else mode, difficulty or 0
