from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ale_py import ALEInterface
from typing_extensions import disjoint_base

RAM_BYTES: int
ACTION_CODES: int

def find_native_calls() -> bool: ...
def native_frame_limit(ale: ALEInterface) -> int | None: ...
def load_rom_natively(ale: ALEInterface, path: Path) -> None: ...
def configured_ale(stickiness: float, seed: int, kind: type[ALEInterface]) -> ALEInterface: ...
def readings(ale: AleCalls) -> tuple[int, int, int, int, bytes, bytes, bytes]: ...
def trial_game(
    player: AleCalls, watcher: AleCalls, start: bytes, codes: Iterable[int]
) -> list[Any]: ...

@disjoint_base
class AleCalls:
    ale: ALEInterface
    height: int
    def __init__(self, ale: ALEInterface, native: bool = False) -> None: ...
