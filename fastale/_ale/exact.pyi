from typing import Any, final

from ale_py import ALEInterface
from typing_extensions import disjoint_base

from fastale._ale.calls import AleCalls
from fastale._ale.catalog import Game
from fastale._ale.rom import Rom
from fastale._ale.snapshots import StoredSnapshot

__pyx_capi__: dict[str, Any]

def rom_of(game: Game) -> Rom: ...
def borrow(ale: ALEInterface) -> tuple[AleCalls, Rom]: ...
def stored_ram(state: bytes) -> bytes: ...

@final
class Snapshot:
    @property
    def stored(self) -> StoredSnapshot: ...

@disjoint_base
class ExactEmulator(AleCalls):
    rom: Rom
    game: Game
    def __init__(
        self,
        game: Game,
        ale: ALEInterface | None = None,
        stickiness: float = 0.0,
        is_original: bool = False,
    ) -> None: ...
