from typing import final

from fastale._machine import Machine
from fastale.games import Game

STICKY_MENUS: tuple[str, ...]
MOST_MENU_STICKINESS: float

@final
class Console:
    machine: Machine
    settings: tuple[int, int]
    reset_frames: int
    def __init__(
        self, game: Game, mode: int | None, difficulty: int | None, stickiness: float
    ) -> None: ...
