"""Loads ROMs without the work that is of no use. csrc/load_shortcuts.hpp says which, and how."""

from __future__ import annotations

import os

from fastale._ale import Interface, calls, first_use
from fastale._ale.catalog import Game
from fastale._ale.owned import OwnedInterface, unwarned


def load_ale(game: Game, stickiness: float = 0.0, tv: str = "") -> Interface:
    """A new ALEInterface with the game loaded, on the engine if it can be.

    Given the game's `tv`, it plays no frame, and is unusable until it has had a plain state.
    """
    ale = calls.configured_ale(stickiness, 0, OwnedInterface)
    if not os.path.isfile(game.path):  # ALE would exit
        raise FileNotFoundError(f"the ROM {game.path} is gone")
    if first_use.is_native(ale):
        calls.load_rom_natively(ale, game.path, tv)
    else:
        unwarned(ale).loadROM(game.path)
    first_use.start_engine(ale)
    return ale
