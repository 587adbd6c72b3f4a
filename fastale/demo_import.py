"""Imports the pickled demos of rlcode and of atari-reset. Their stored states are ignored."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastale import _files, _inert_pickle, games
from fastale.demo import Demo, describe_difference, first_difference

_LARGEST_FILE = 64 << 20


class _Pickled(NamedTuple):
    actions: NDArray[Any]
    rewards: NDArray[np.float64]
    game: str | None
    frame_skip: float
    stickiness: float
    seed: Any


def is_pickle(path: _files.PathName) -> bool:
    return _files.peek(path, 1)[0] == b"\x80"


def _read(path: Path) -> _Pickled:
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"{path} is oversized: a pickled demo may have {_LARGEST_FILE} bytes")
    try:
        content = _inert_pickle.loads(path.read_bytes())
        # rlcode's files name their game and protocol; atari-reset's have one action a frame.
        env_id = content.get("env_id")
        if not isinstance(env_id, (str, type(None))):
            raise TypeError("env_id is not text")
        protocol = {"frameskip": 4 if env_id else 1, "sticky": 0, "seed": 0}
        protocol |= content.get("protocol", {})
        return _Pickled(
            _inert_pickle.numbers(content["actions"]),
            _inert_pickle.numbers(content["rewards"]).astype(np.float64),
            env_id,
            *(_inert_pickle.number(protocol[key]) for key in ("frameskip", "sticky", "seed")),
        )
    except KeyError as error:
        raise ValueError(f"{path} cannot be read as a demo: it lacks {error}") from error
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path} cannot be read as a demo: {error}") from error


def _game(path: Path, named: str | None, given: games.GameName | None) -> str:
    if named is not None:
        found = games.named(named.rpartition("/")[2].partition("-")[0].removesuffix("NoFrameskip"))
        if given is not None and games.find(given) != found:
            raise ValueError(f"{path} is a demo of {found.name}, not of {given}")
        return found.name
    if given is not None:
        return games.find(given).name
    try:
        return games.named(path.stem).name
    except ValueError:
        raise ValueError(f"{path} does not name its game; pass game=") from None


def import_demo(path: _files.PathName, game: games.GameName | None, truncate: bool) -> Demo:
    path = Path(path)
    pickled = _read(path)
    actions, rewards = pickled.actions, pickled.rewards
    if len(actions) != len(rewards):
        if not truncate:
            raise ValueError(
                f"{path} is inconsistent: it has {len(actions)} actions but {len(rewards)} rewards"
            )
        actions, rewards = actions[: len(rewards)], rewards[: len(actions)]
    name = _game(path, pickled.game, game)

    try:
        demo = Demo.record(
            name,
            actions,
            seed=pickled.seed,
            frame_skip=pickled.frame_skip,
            repeat_action_probability=pickled.stickiness,
            max_num_frames_per_episode=None,
        )
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} cannot be played as {name}: {error}") from error
    per_step = int(pickled.frame_skip) // demo.frame_skip  # sticky play is recorded by the frame
    replayed = np.bincount(np.arange(len(demo)) // per_step, demo.rewards)
    step = first_difference(rewards, replayed)
    if step is None:
        return demo
    if not truncate:
        raise ValueError(
            f"{path}: {describe_difference(step, rewards, replayed)}; "
            "truncate=True (--truncate) keeps the part before it"
        )
    kept = slice(step * per_step)
    return Demo(demo.protocol, demo.actions[kept], demo.rewards[kept], demo.ram_hashes[kept])
