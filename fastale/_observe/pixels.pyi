from typing import final

from fastale._emulator.rom import Rom
from fastale._observe.stacked import StackedObserver
from fastale.config import Config

@final
class PixelObserver(StackedObserver):
    def __init__(self, rom: Rom, config: Config) -> None: ...
