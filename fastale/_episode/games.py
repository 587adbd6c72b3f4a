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


def _id_parts(game: GameName) -> re.Match[str] | None:
    if not (isinstance(game, str) and (parts := _ID.fullmatch(game.lower()))):
        return None
    if parts["version"] not in _STICKINESS or (parts["version"] == "5" and parts["style"]):
        name = spelt(parts["name"])
        raise ValueError(f"unknown id {game!r}; pass 'ALE/{title(name)}-v5' or {name!r}")
    return parts


def _implied_options(text: GameName, parts: re.Match[str], game: Game) -> dict[str, Any]:
    space, style, version = parts["space"], parts["style"], parts["version"]
    if parts["ram"]:
        raise ValueError(f"{text} observes RAM; pass {game.name!r} with preset='ram'")
    if version == "5" and not space:
        raise ValueError(
            f"{text} has sticky actions in ALE and none in EnvPool; pass "
            f"'ALE/{title(game.name)}-v5', or {game.name!r} with repeat_action_probability=0"
        )
    if version != "5" and style != "noframeskip":
        habit = "skips frames inside ALE" if style else "skips 2 to 4 frames at random"
        raise ValueError(
            f"{text} {habit}, which fastale does not offer; pass "
            f"'{title(game.name)}NoFrameskip-v{version}' and choose a frame_skip"
        )
    return {"repeat_action_probability": _STICKINESS[version]}


def find(game: GameName) -> Game:
    """The game alone, whatever else an id implies."""
    if not isinstance(game, (str, os.PathLike)):
        raise TypeError(f"game must be a name, an id or a path, not {game!r}")
    if parts := _id_parts(game):
        return named(parts["name"])
    if isinstance(game, str) and re.fullmatch(r"[\w -]*", game):
        return named(game)
    return by_path(Path(game))


def resolve(game: GameName, preset: str | Config, options: dict[str, Any]) -> tuple[Game, Config]:
    """The game and its Config: a keyword beats the id, and the id beats the preset."""
    found, parts = find(game), _id_parts(game)
    implied = _implied_options(game, parts, found) if parts else {}
    return found, configure(preset, implied, options)
