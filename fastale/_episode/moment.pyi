from typing import Any, final

from fastale._emulator.emulator import Snapshot
from fastale._emulator.rom import Rom
from fastale._episode.stored import StoredMoment
from fastale.config import Config

__pyx_capi__: dict[str, Any]

@final
class Moment:
    rom: Rom
    config: Config
    held: int
    lives: int
    steps: int
    score: float
    ram: bytes
    nbytes: int
    snapshot: Snapshot
    def stamp(self, **progress: float) -> None: ...
    def stored(self) -> StoredMoment: ...
