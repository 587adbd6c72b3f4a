"""Finds the ROM that a name, an id or a path means, and the options that an id implies."""

import os
import re
from pathlib import Path
from typing import Any

from fastale._ale.catalog import by_path, named, spelt
from fastale._emulator.rom import Game
from fastale._options.config import Config
from fastale._options.presets import configure

_ID = re.compile(
    r"(?:\w+:)?(?:(?P<space>ale|fastale)/)?(?P<name>[\w ]+?)(?P<ram>-ram)?"
    r"(?P<style>noframeskip|deterministic)?-v(?P<version>\d+)"
)
_STICKINESS = {"0": 0.25, "4": 0.0, "5": 0.25}

GameName = str | os.PathLike[str]


def title(name: str) -> str:
    """The name as Gymnasium ids spell it."""
    return name.title().replace("_", "")


def registered_id(name: str) -> str:
    return f"fastale/{title(name)}-v5"


def name_in(text: str) -> str:
    """The game's name in a name or an id, whatever else the id implies."""
    parts = _ID.fullmatch(text.lower())
    return spelt(parts["name"] if parts else text.rpartition("/")[2])


def _by_id(text: str, parts: re.Match[str]) -> tuple[Game, dict[str, Any]]:
    game = named(parts["name"])
    space, style, version = parts["space"], parts["style"], parts["version"]
    if parts["ram"]:
        raise ValueError(f"{text} observes RAM; pass {game.name!r} with preset='ram'")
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
        return by_path(Path(game)), {}
    if not isinstance(game, str):
        raise TypeError(f"game must be a name, an id or a path, not {game!r}")
    if parts := _ID.fullmatch(game.lower()):
        return _by_id(game, parts)
    if re.fullmatch(r"[\w -]*", game):
        return named(game), {}
    return by_path(Path(game)), {}


def find(game: GameName) -> Game:
    return _lookup(game)[0]


def resolve(game: GameName, preset: str | Config, options: dict[str, Any]) -> tuple[Game, Config]:
    """The game and its Config: a keyword beats the id, and the id beats the preset."""
    found, implied = _lookup(game)
    return found, configure(preset, implied, options)
