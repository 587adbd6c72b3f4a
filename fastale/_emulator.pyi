from ale_py import ALEInterface
from typing_extensions import disjoint_base

from fastale.games import Game

TESTED_VERSIONS: tuple[str, ...]

def native_fault() -> str | None: ...
def is_native(ale: ALEInterface) -> bool: ...
def load_ale(game: Game, stickiness: float = 0.0) -> ALEInterface: ...

@disjoint_base
class Emulator:
    ale: ALEInterface
    height: int
    def __init__(self, ale: ALEInterface, native: bool = False) -> None: ...
