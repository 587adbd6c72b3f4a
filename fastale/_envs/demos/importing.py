"""Reads the pickled demos of rlcode and of atari-reset. Their stored states are ignored."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastale._ale import catalog
from fastale._base.storage import files
from fastale._envs.demos import inert_pickle
from fastale._episode import games

_LARGEST_FILE = 64 << 20


class Pickled(NamedTuple):
    actions: NDArray[Any]
    rewards: NDArray[np.float64]
    game: str | None
    frame_skip: float
    stickiness: float
    seed: Any


def read(path: files.PathName) -> Pickled | None:
    """None if the file is not a pickle."""
    with files.open_to_read(path) as file:
        if file.read(1) != b"\x80":
            return None
        if files.size_of(file) > _LARGEST_FILE:
            raise ValueError(f"{path} is oversized: a pickled demo may have {_LARGEST_FILE} bytes")
        file.seek(0)
        data = file.read()
    try:
        content = inert_pickle.loads(data)
        # rlcode's files name their game and protocol; atari-reset's have one action a frame.
        env_id = content.get("env_id")
        if not isinstance(env_id, (str, type(None))):
            raise TypeError("env_id is not text")
        protocol = {"frameskip": 4 if env_id else 1, "sticky": 0, "seed": 0}
        protocol |= content.get("protocol", {})
        return Pickled(
            inert_pickle.numbers(content["actions"]),
            inert_pickle.numbers(content["rewards"]).astype(np.float64),
            env_id,
            *(inert_pickle.number(protocol[key]) for key in ("frameskip", "sticky", "seed")),
        )
    except KeyError as error:
        raise ValueError(f"{path} cannot be read as a demo: it lacks {error}") from error
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path} cannot be read as a demo: {error}") from error


def game_of(path: Path, named: str | None, given: games.GameName | None) -> str:
    if named is not None:
        found = catalog.named(games.name_in(named))
        if given is not None and games.find(given) != found:
            raise ValueError(f"{path} is a demo of {found.name}, not of {given}")
        return found.name
    if given is not None:
        return games.find(given).name
    try:
        return catalog.named(path.stem).name
    except ValueError:
        raise ValueError(f"{path} does not name its game; pass game=") from None
