from typing import final

from fastale._ale import Interface
from fastale._emulator.emulator import Emulator, Source
from fastale._emulator.rom import Game, Rom

HAS_STRENGTH: bool

@final
class Borrowed(Source):
    rom: Rom
    def __init__(self, ale: Interface) -> None: ...

@final
class OnAle(Emulator):
    ale: Interface
    def __init__(self, rom: Rom, ale: Interface | None = None) -> None: ...

def emulator_for(game: Game) -> Emulator: ...
