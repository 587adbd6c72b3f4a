from typing import Any

from ale_py import ALEInterface
from typing_extensions import disjoint_base

from fastale._ale.calls import AleCalls
from fastale._ale.catalog import Game
from fastale._ale.rom import Rom

__pyx_capi__: dict[str, Any]

def rom_of(game: Game) -> Rom: ...
def borrow(ale: ALEInterface) -> tuple[AleCalls, Rom]: ...
def load_ale(game: Game, stickiness: float = 0.0) -> ALEInterface: ...

@disjoint_base
class ExactEmulator(AleCalls):
    rom: Rom
    def __init__(self, game: Game, ale: ALEInterface | None = None) -> None: ...
