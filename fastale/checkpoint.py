"""Exact checkpoints: taking them, restoring them and storing them."""

from __future__ import annotations

import dataclasses
from typing import Any, Protocol

import numpy as np

from fastale._ale import snapshots
from fastale._episode.episode import Episode
from fastale._episode.moment import Moment
from fastale._storage import files
from fastale._storage.container import Format
from fastale.config import PIXEL_OPTIONS, Config, stored_config

FORMAT = Format("checkpoint", 1)
# What the saved pixels are made of. The other options only rule what happens next.
_SHAPING_OPTIONS = ("frame_skip", *PIXEL_OPTIONS)


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Checkpoint:
    """One moment of an env, from `clone_state`. It can be restored any number of times."""

    game: str
    rom_md5: str
    config: Config
    _moment: Moment
    _generator: dict[str, Any] | None  # None if the env is to keep its own randomness

    def to_bytes(self) -> bytes:
        counters, parts = self._moment.flattened()
        fields = {
            "game": self.game,
            "rom_md5": self.rom_md5,
            "layout": snapshots.LAYOUT,
            "config": dataclasses.asdict(self.config),
            "counters": counters,
            "generator": self._generator,
        }
        return FORMAT.pack(fields, parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> Checkpoint:
        with FORMAT.unpack(data) as (fields, parts):
            snapshots.check_layout(FORMAT.kind, fields["layout"])
            return cls(
                str(fields["game"]),
                str(fields["rom_md5"]),
                stored_config(fields["config"]),
                Moment.from_flattened(fields["counters"], parts),
                None if fields["generator"] is None else _checked(fields["generator"]),
            )

    def save(self, path: files.PathName) -> None:
        files.write(path, self.to_bytes())

    @classmethod
    def load(cls, path: files.PathName) -> Checkpoint:
        return cls.from_bytes(FORMAT.read(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        moment = self._moment
        return f"<Checkpoint of {self.game}, step {moment.steps}, score {moment.score:g}>"


def _checked(generator_state: Any) -> dict[str, Any]:
    bits = np.random.PCG64(0)
    bits.state = generator_state
    return dict(bits.state)


def take(episode: Episode, include_rng: bool = True) -> Checkpoint:
    bits = episode.randomness.generator.bit_generator
    if include_rng and type(bits) is not np.random.PCG64:
        raise TypeError(f"a checkpoint needs np_random to be a PCG64, not {type(bits).__name__}")
    game, generator = episode.rom.game, dict(bits.state) if include_rng else None
    return Checkpoint(game.name, game.md5, episode.config, episode.save(), generator)


class _Settings(Protocol):
    @property
    def mode(self) -> int | None: ...
    @property
    def difficulty(self) -> int | None: ...


def check_same_game(episode: Episode, kind: str, game: str, md5: str, played: _Settings) -> None:
    rom, ours = episode.rom, episode.settings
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
    episode.check(checkpoint._moment)


def restore(episode: Episode, checkpoint: Checkpoint, seed: int | None) -> None:
    """Restores a checkpoint that check() has passed."""
    episode.load(checkpoint._moment, checkpoint._generator is not None)
    if seed is not None:
        episode.reseed(seed)
    elif checkpoint._generator is not None:
        randomness = episode.randomness
        if type(randomness.generator.bit_generator) is not np.random.PCG64:
            randomness.generator = np.random.default_rng(0)
        randomness.generator.bit_generator.state = checkpoint._generator
