import numpy as np
from typing_extensions import disjoint_base

from fastale._console import Console
from fastale._observer import Observer
from fastale.config import Config
from fastale.games import Game
from fastale.rom import Rom

INFO_KEYS: tuple[str, ...]

@disjoint_base
class Episode:
    config: Config
    rom: Rom
    seeds: tuple[np.uint32, np.uint32]
    console: Console
    observer: Observer
    started: bool
    new_game: bool
    resumes: bool
    generator: np.random.Generator
    def __init__(self, game: Game, config: Config) -> None: ...
    def reseed(self, seed: int) -> None: ...
    def prepare_reset(self, seed: int | None, noops: int | None) -> None: ...
