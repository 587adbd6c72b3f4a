"""The ROMs that ale-py knows, found by name or by content. Nothing that ALE dies of gets out."""

from __future__ import annotations

import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from ale_py import roms

from fastale._checks import suggestions
from fastale._emulator.rom import Game

TWO_PLAYER_ONLY = ("combat", "joust", "maze_craze", "warlords")
_SHIPPED = Path(roms.__file__).parent
# ale-py's own lookup prints a line whenever ALE_ROMS_DIR is set, and cannot go by content.
_HASHES: dict[str, str] = {
    Path(file).stem: md5 for file, md5 in json.loads((_SHIPPED / "md5.json").read_bytes()).items()
}
_NAMES = {md5: name for name, md5 in _HASHES.items()}
_LARGEST_ROM = 1 << 20
_TRIAL_LOAD = (
    "import ale_py, faulthandler, sys; faulthandler.dump_traceback_later(5, exit=True); "
    "ale_py.ALEInterface().loadROM(sys.argv[1])"
)

_found: dict[str, Game] = {}


def names() -> list[str]:
    """The playable games."""
    return sorted(set(_HASHES) - set(TWO_PLAYER_ONLY))


def _md5(path: Path) -> str | None:
    """None for what is no file, or too large for a ROM."""
    if not os.path.isfile(path) or path.stat().st_size > _LARGEST_ROM:
        return None
    return hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()


def _folder() -> Path:
    return Path(os.environ.get("ALE_ROMS_DIR") or _SHIPPED).expanduser().absolute()


def _remembered(name: str, *paths: Path) -> Game | None:
    """The game as it was first found in this process, which may be now, at one of these paths."""
    if name in TWO_PLAYER_ONLY:
        raise ValueError(f"{name} is a two-player game, which ALE cannot load")
    if name not in _found and (path := next((p for p in paths if _md5(p) == _HASHES[name]), None)):
        _found[name] = Game(name, path, _HASHES[name])
    return _found.get(name)


def _places(name: str) -> tuple[Path, Path]:
    return _folder() / f"{name}.bin", _SHIPPED / f"{name}.bin"


def _required(name: str, *paths: Path) -> Game:
    if game := _remembered(name, *paths):
        return game
    hint = "; ALE_ROMS_DIR names that folder" if _folder() != _SHIPPED else ""
    if os.path.exists(paths[0]):
        raise OSError(f"{paths[0]} is not the ROM that ALE knows as {name}{hint}")
    raise FileNotFoundError(f"there is no {name}.bin in {paths[0].parent}{hint}")


def spelt(name: str) -> str:
    """The name as ale-py spells it."""

    def plain(text: str) -> str:
        return re.sub(r"[-_ ]", "", text.lower())

    for known in _HASHES:
        if plain(known) == plain(name):
            return known
    raise ValueError(f"unknown game {name!r}{suggestions(name.lower(), names())}")


def named(name: str) -> Game:
    """As in ale-py, ALE_ROMS_DIR takes the place of its own ROMs."""
    return _required(known := spelt(name), _places(known)[0])


def names_at_hand() -> list[str]:
    """The games that named() finds."""
    return [name for name in names() if _remembered(name, _places(name)[0])]


def by_md5(md5: str) -> Game | None:
    return _required(_NAMES[md5], *_places(_NAMES[md5])) if md5 in _NAMES else None


def _name_by_content(path: Path) -> str | None:
    if not os.path.isfile(path):
        problem = "is not a file" if os.path.exists(path) else "does not exist"
        raise ValueError(f"the ROM {path} {problem}{suggestions(path.name.lower(), names())}")
    return _NAMES.get(_md5(path) or "")


def by_path(path: Path) -> Game:
    """ALE trusts a ROM's file name, and can hang on it, so the content alone decides here."""
    if not (name := _name_by_content(path)):
        raise ValueError(f"{path} is not a ROM that ALE supports")
    misnamed = path.stem.lower() in _HASHES.keys() - {name}
    return _required(name, *_places(name), *([] if misnamed else [path.absolute()]))


def loadable(path: Path) -> Game | None:
    """The game at a path for loadROM, or None if only ALE can tell. Raises where ALE would exit.

    ALE also takes any other ROM under a game's file name. Only a trial can tell how that ends.
    """
    if path.stem.lower() not in names() or _name_by_content(path) == path.stem.lower():
        return by_path(path)
    if subprocess.run([sys.executable, "-c", _TRIAL_LOAD, path], capture_output=True).returncode:
        raise ValueError(f"{path} is not the ROM of that name, and ALE exits or hangs on it")
    return None
