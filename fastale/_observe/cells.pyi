from collections.abc import Sequence
from typing import final

from fastale._emulator.rom import Rom
from fastale._observe.observer import Observer

@final
class ScreenCell(Observer):
    def __init__(self, rom: Rom, size: tuple[int, int], depth: int) -> None: ...

@final
class RamCell(Observer):
    def __init__(self, pairs: Sequence[tuple[int, int]]) -> None: ...
