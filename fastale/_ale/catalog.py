"""The ROMs that ale-py knows, found by name or by content. Unsafe files are refused."""

import hashlib
import itertools
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from fastale._ale import folders
from fastale._ale.hashes import HASHES
from fastale._base.checks import suggestions
from fastale._emulator.rom import Game

TWO_PLAYER_ONLY = ("combat", "joust", "maze_craze", "warlords")
HOW_TO_GET_ROMS = (
    "to get the ROMs, install ale-py 0.9 or later, or autorom[accept-rom-license], or set "
    "ALE_ROMS_DIR to a folder that holds them"
)
_NAMES = {md5: name for name, md5 in HASHES.items()}
_LARGEST_ROM = 1 << 20
_TRIAL_LOAD = (
    "import ale_py, faulthandler, sys; faulthandler.dump_traceback_later(5, exit=True); "
    "ale_py.ALEInterface().loadROM(sys.argv[1])"
)

_found: dict[str, Game] = {}


def names() -> list[str]:
    """The playable games."""
    return sorted(set(HASHES) - set(TWO_PLAYER_ONLY))


def _md5(path: Path) -> str | None:
    """None for what is no file, or too large for a ROM."""
    if not os.path.isfile(path) or path.stat().st_size > _LARGEST_ROM:
        return None
    return hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()


def _misleads(path: Path, name: str) -> bool:
    """ALE quirk: it trusts a ROM's file name, and can hang on another game's."""
    return path.stem.lower() in HASHES.keys() - {name}


def _files_for(name: str, places: Iterable[Path]) -> Iterator[Path]:
    """In each folder, the file of that name and then all others, since the content decides."""
    for folder in places:
        yield folder / f"{name}.bin"
        for path in sorted(folder.glob("*")) if os.path.isdir(folder) else ():
            if os.access(path, os.R_OK) and not _misleads(path, name):
                yield path


def _usual_files(name: str) -> Iterator[Path]:
    return _files_for(name, folders.chosen() or folders.installed())


def _all_files(name: str) -> Iterator[Path]:
    return _files_for(name, itertools.chain(folders.chosen(), folders.installed()))


def _remembered(name: str, paths: Iterable[Path]) -> Game | None:
    """The game as it was first found in this process, which may be now, at one of these paths."""
    if name in TWO_PLAYER_ONLY:
        raise ValueError(f"{name} is a two-player game, which ALE cannot load")
    if name not in _found and (path := next((p for p in paths if _md5(p) == HASHES[name]), None)):
        _found[name] = Game(name, path, HASHES[name])
    return _found.get(name)


def _required(name: str, paths: Iterable[Path]) -> Game:
    if game := _remembered(name, paths):
        return game
    expected = next(_usual_files(name))
    hint = "ALE_ROMS_DIR names that folder" if folders.chosen() else HOW_TO_GET_ROMS
    if os.path.exists(expected):
        raise OSError(f"{expected} is not the ROM that ALE knows as {name}; {hint}")
    raise FileNotFoundError(f"there is no {name}.bin in {expected.parent}; {hint}")


def spelt(name: str) -> str:
    """The name as ale-py spells it."""

    def squashed(text: str) -> str:
        return re.sub(r"[-_ ]", "", text.lower())

    for known in HASHES:
        if squashed(known) == squashed(name):
            return known
    raise ValueError(f"unknown game {name!r}{suggestions(name.lower(), names())}")


def named(name: str) -> Game:
    return _required(known := spelt(name), _usual_files(known))


def names_at_hand() -> list[str]:
    """The games that named() finds."""
    return [name for name in names() if _remembered(name, _usual_files(name))]


def by_md5(md5: str) -> Game | None:
    return _required(_NAMES[md5], _all_files(_NAMES[md5])) if md5 in _NAMES else None


def _name_by_content(path: Path) -> str | None:
    if not os.path.isfile(path):
        problem = "is not a file" if os.path.exists(path) else "does not exist"
        raise ValueError(f"the ROM {path} {problem}{suggestions(path.name.lower(), names())}")
    return _NAMES.get(_md5(path) or "")


def by_path(path: Path) -> Game:
    """Identifies a ROM by its content, whatever the file is called."""
    if not (name := _name_by_content(path)):
        raise ValueError(f"{path} is not a ROM that ALE supports")
    itself = [] if _misleads(path, name) else [path.absolute()]
    return _required(name, itertools.chain(_all_files(name), itself))


def loadable(path: Path) -> Game | None:
    """The game at a path for loadROM, or None if only ALE can tell. Raises where ALE would exit.

    ALE also takes any other ROM under a game's file name. Only a trial can tell how that ends.
    """
    if path.stem.lower() not in names() or _name_by_content(path) == path.stem.lower():
        return by_path(path)
    if subprocess.run([sys.executable, "-c", _TRIAL_LOAD, path], capture_output=True).returncode:
        raise ValueError(f"{path} is not the ROM of that name, and ALE exits or hangs on it")
    return None
