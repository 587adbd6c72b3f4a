"""Exact checkpoints: taking them, restoring them and storing them."""

from __future__ import annotations

import dataclasses
from typing import Any, Protocol

import numpy as np

from fastale import _files, _moments
from fastale._episode import Episode
from fastale._moments import Moment
from fastale.config import PIXEL_OPTIONS, Config

FORMAT = _files.Format("checkpoint", 1)
# What the saved pixels are made of. The other options only rule what happens next.
_SHAPING_OPTIONS = ("frame_skip", *PIXEL_OPTIONS)


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Checkpoint:
    """One moment of an env, from `clone_state`. It can be restored any number of times."""

    game: str
    rom_md5: str
    config: Config
    _moment: Moment
    _generator: dict[str, Any]

    def to_bytes(self) -> bytes:
        parts = self._moment._asdict()
        fields = {
            "game": self.game,
            "rom_md5": self.rom_md5,
            "layout": _files.ALE_LAYOUT,
            "config": dataclasses.asdict(self.config),
            "counters": parts.pop("counters"),
            "generator": self._generator,
        }
        return FORMAT.pack(fields, parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> Checkpoint:
        with FORMAT.unpack(data) as (fields, parts):
            _files.check_layout(FORMAT.kind, fields["layout"])
            generator = np.random.PCG64(0)
            generator.state = fields["generator"]
            return cls(
                str(fields["game"]),
                str(fields["rom_md5"]),
                Config(**fields["config"]),
                Moment(counters=dict(fields["counters"]), **parts),
                dict(generator.state),
            )

    def save(self, path: _files.PathName) -> None:
        _files.write(path, self.to_bytes())

    @classmethod
    def load(cls, path: _files.PathName) -> Checkpoint:
        return cls.from_bytes(FORMAT.read(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        counters = self._moment.counters
        return f"<Checkpoint of {self.game}, step {counters['steps']}, score {counters['score']:g}>"


def take(episode: Episode) -> Checkpoint:
    bits = episode.generator.bit_generator
    if type(bits) is not np.random.PCG64:
        raise TypeError(f"a checkpoint needs np_random to be a PCG64, not {type(bits).__name__}")
    game = episode.rom.game
    return Checkpoint(game.name, game.md5, episode.config, _moments.save(episode), dict(bits.state))


class _Settings(Protocol):
    @property
    def mode(self) -> int | None: ...
    @property
    def difficulty(self) -> int | None: ...


def check_same_game(episode: Episode, kind: str, game: str, md5: str, played: _Settings) -> None:
    rom, ours = episode.rom, episode.console.settings
    if md5 != rom.game.md5:
        raise ValueError(
            f"this {kind} is from another game: {game} (ROM {md5}), not {rom.game.name}"
        )
    theirs = rom.settings(played.mode, played.difficulty)
    for name, saved, own in zip(("mode", "difficulty"), theirs, ours, strict=True):
        if saved != own:
            raise ValueError(f"this {kind} has {name}={saved}, and the env has {name}={own}")


def check(episode: Episode, checkpoint: Checkpoint) -> None:
    """Raises unless the checkpoint can be restored here. Nothing changes."""
    if not isinstance(checkpoint, Checkpoint):
        raise TypeError(f"expected a Checkpoint from clone_state, not {type(checkpoint).__name__}")
    check_same_game(episode, "checkpoint", checkpoint.game, checkpoint.rom_md5, checkpoint.config)
    if checkpoint.config is not episode.config:
        differences = [
            f"{name}={saved!r} where the env has {own!r}"
            for name in _SHAPING_OPTIONS
            if (saved := getattr(checkpoint.config, name)) != (own := getattr(episode.config, name))
        ]
        if differences:
            raise ValueError(
                f"this checkpoint is from an incompatible Config: {'; '.join(differences)}"
            )
    _moments.check(episode, checkpoint._moment)


def restore(episode: Episode, checkpoint: Checkpoint, seed: int | None) -> None:
    """Restores a checkpoint that check() has passed."""
    _moments.load(episode, checkpoint._moment, True)
    if seed is not None:
        episode.reseed(seed)
        return
    if type(episode.generator.bit_generator) is not np.random.PCG64:
        episode.generator = np.random.default_rng(0)
    episode.generator.bit_generator.state = checkpoint._generator
