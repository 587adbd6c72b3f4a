from typing import final

from fastale._ale.exact import ExactEmulator

STICKY_MENUS: tuple[str, ...]
MOST_MENU_STICKINESS: float

@final
class SeededGame:
    emulator: ExactEmulator
    settings: tuple[int, int]
    reset_frames: int
    def __init__(
        self, emulator: ExactEmulator, mode: int | None, difficulty: int | None, stickiness: float
    ) -> None: ...
