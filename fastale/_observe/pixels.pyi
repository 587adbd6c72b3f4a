from typing import final

from fastale._ale.rom import Rom
from fastale._observe.observer import Observer
from fastale.config import Config

@final
class PixelObserver(Observer):
    def __init__(self, rom: Rom, config: Config) -> None: ...
