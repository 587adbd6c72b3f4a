"""The ROMs that ale-py ships, found by name or by content. Nothing that ALE dies of gets out."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

from ale_py import roms

from fastale._checks import suggestions

TWO_PLAYER_ONLY = ("combat", "joust", "maze_craze", "warlords")
_LARGEST_ROM = 1 << 20
_TRIAL_LOAD = (
    "import ale_py, faulthandler, sys; faulthandler.dump_traceback_later(5, exit=True); "
    "ale_py.ALEInterface().loadROM(sys.argv[1])"
)


@dataclasses.dataclass(frozen=True)
class Game:
    name: str
    path: Path
    md5: str


def names() -> list[str]:
    """The playable games."""
    return sorted(set(roms.get_all_rom_ids()) - set(TWO_PLAYER_ONLY))


def _md5(path: Path) -> str:
    return hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()


@functools.cache
def _bundled(name: str) -> Game:
    path = Path(str(roms.get_rom_path(name)))  # ale-py checks the file against its known hash
    return Game(name, path, _md5(path))


def _playable(name: str) -> Game:
    if name in TWO_PLAYER_ONLY:
        raise ValueError(f"{name} is a two-player game, which ALE cannot load")
    return _bundled(name)


def named(name: str) -> Game:
    def plain(text: str) -> str:
        return re.sub(r"[-_ ]", "", text.lower())

    for known in roms.get_all_rom_ids():
        if plain(known) == plain(name):
            return _playable(known)
    raise ValueError(f"unknown game {name!r}{suggestions(name.lower(), names())}")


def by_md5(md5: str) -> Game | None:
    return next((_playable(n) for n in roms.get_all_rom_ids() if _bundled(n).md5 == md5), None)


def _by_content(path: Path) -> Game | None:
    if not os.path.isfile(path):
        problem = "is not a file" if os.path.exists(path) else "does not exist"
        raise ValueError(f"the ROM {path} {problem}{suggestions(path.name.lower(), names())}")
    return by_md5(_md5(path)) if path.stat().st_size <= _LARGEST_ROM else None


def by_path(path: Path) -> Game:
    """ALE trusts a ROM's file name, and can hang on it, so the content alone decides here."""
    if game := _by_content(path):
        return game
    raise ValueError(f"{path} is not a ROM that ALE supports")


def check_loadable(path: Path) -> None:
    """Raises where ALE's loadROM would exit or hang.

    ALE also takes a changed ROM under a game's file name. Only a trial can tell how that ends.
    """
    if path.stem.lower() not in names():
        by_path(path)
    elif not _by_content(path):
        trial = subprocess.run([sys.executable, "-c", _TRIAL_LOAD, path], capture_output=True)
        if trial.returncode:
            raise ValueError(f"{path} is not the ROM of that name, and ALE exits or hangs on it")
