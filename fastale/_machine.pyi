from typing_extensions import disjoint_base

from fastale._emulator import Emulator
from fastale.games import Game
from fastale.rom import Rom

def rom_of(game: Game) -> Rom: ...

@disjoint_base
class Machine(Emulator):
    rom: Rom
    def __init__(self, game: Game, stickiness: float = 0.0) -> None: ...
