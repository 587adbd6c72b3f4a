"""Finds the ROM that a name, an id or a path means. Nothing that ALE would die of gets through."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from ale_py import roms

from fastale._checks import suggestions
from fastale.config import Config, configure

TWO_PLAYER_ONLY = ("combat", "joust", "maze_craze", "warlords")
_LARGEST_ROM = 1 << 20
_ID = re.compile(
    r"(?:\w+:)?(?:(?P<space>ale|fastale)/)?(?P<name>[\w ]+?)(?P<ram>-ram)?"
    r"(?P<style>noframeskip|deterministic)?-v(?P<version>\d+)"
)
_STICKINESS = {"0": 0.25, "4": 0.0, "5": 0.25}
_TRIAL_LOAD = (
    "import ale_py, faulthandler, sys; faulthandler.dump_traceback_later(5, exit=True); "
    "ale_py.ALEInterface().loadROM(sys.argv[1])"
)

GameName = str | os.PathLike[str]


@dataclasses.dataclass(frozen=True)
class Game:
    name: str
    path: Path
    md5: str


def names() -> list[str]:
    """The playable games."""
    return sorted(set(roms.get_all_rom_ids()) - set(TWO_PLAYER_ONLY))


def title(name: str) -> str:
    """The name as Gymnasium ids spell it."""
    return name.title().replace("_", "")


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


def in_id(text: str) -> Game:
    """The game of a name or an id, whatever else the id implies."""
    parts = _ID.fullmatch(text.lower())
    return named(parts["name"] if parts else text.rpartition("/")[2])


def _by_content(path: Path) -> Game | None:
    if not os.path.isfile(path):
        problem = "is not a file" if os.path.exists(path) else "does not exist"
        raise ValueError(f"the ROM {path} {problem}{suggestions(path.name.lower(), names())}")
    return by_md5(_md5(path)) if path.stat().st_size <= _LARGEST_ROM else None


def _by_path(path: Path) -> Game:
    """ALE trusts a ROM's file name, and can hang on it, so the content alone decides here."""
    if game := _by_content(path):
        return game
    raise ValueError(f"{path} is not a ROM that ALE supports")


def check_loadable(path: Path) -> None:
    """Raises where ALE's loadROM would exit or hang.

    ALE also takes a changed ROM under a game's file name. Only a trial can tell how that ends.
    """
    if path.stem.lower() not in names():
        _by_path(path)
    elif not _by_content(path):
        trial = subprocess.run([sys.executable, "-c", _TRIAL_LOAD, path], capture_output=True)
        if trial.returncode:
            raise ValueError(f"{path} is not the ROM of that name, and ALE exits or hangs on it")


def _by_id(text: str, parts: re.Match[str]) -> tuple[Game, dict[str, Any]]:
    game = named(parts["name"])
    space, style, version = parts["space"], parts["style"], parts["version"]
    if parts["ram"]:
        raise ValueError(f"{text} observes RAM; pass {game.name!r} and call env.ram()")
    if version == "5" and not space and not style:
        raise ValueError(
            f"{text} has sticky actions in ALE and none in EnvPool; pass "
            f"'ALE/{title(game.name)}-v5', or {game.name!r} with repeat_action_probability=0"
        )
    if version in ("0", "4") and style != "noframeskip":
        habit = "skips frames inside ALE" if style else "skips 2 to 4 frames at random"
        raise ValueError(
            f"{text} {habit}, which fastale does not offer; pass "
            f"'{title(game.name)}NoFrameskip-v{version}' and choose a frame_skip"
        )
    if version not in _STICKINESS or (version == "5" and style):
        raise ValueError(f"unknown id {text!r}; pass 'ALE/{title(game.name)}-v5' or {game.name!r}")
    return game, {"repeat_action_probability": _STICKINESS[version]}


def _lookup(game: GameName) -> tuple[Game, dict[str, Any]]:
    """The game, and the options that its id implies."""
    if isinstance(game, os.PathLike):
        return _by_path(Path(game)), {}
    if not isinstance(game, str):
        raise TypeError(f"game must be a name, an id or a path, not {game!r}")
    if parts := _ID.fullmatch(game.lower()):
        return _by_id(game, parts)
    if re.fullmatch(r"[\w -]*", game):
        return named(game), {}
    return _by_path(Path(game)), {}


def find(game: GameName) -> Game:
    return _lookup(game)[0]


def resolve(game: GameName, preset: str | Config, options: dict[str, Any]) -> tuple[Game, Config]:
    """The game and its Config: a keyword beats the id, and the id beats the preset."""
    found, implied = _lookup(game)
    return found, configure(preset, implied, options)
