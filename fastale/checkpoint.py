"""Exact checkpoints: taking them, restoring them and storing them."""

from __future__ import annotations

import dataclasses
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fastale import games
from fastale._emulator import snapshots
from fastale._episode.episode import Episode
from fastale._episode.guarded import Saved, moment_for
from fastale._episode.moment import Moment
from fastale._episode.stored import StoredMoment
from fastale._storage import files
from fastale._storage.container import Format
from fastale.config import PIXEL_OPTIONS, Config, stored_config

FORMAT = Format("checkpoint", 1)
# What the saved pixels are made of. The other options only rule what happens next.
_SHAPING_OPTIONS = ("frame_skip", *PIXEL_OPTIONS)


class _Origin(NamedTuple):
    game: str
    rom_md5: str
    config: Config


class Checkpoint(Saved):
    """One moment of an env, from `clone_state`. It can be restored any number of times."""

    __slots__ = ("__weakref__", "_stored_origin")
    _stored_origin: _Origin  # only with a StoredMoment, since a Moment knows its own

    def _origin(self) -> _Origin:
        if not isinstance(moment := self._moment, Moment):
            return self._stored_origin
        return _Origin(moment.rom.game.name, moment.rom.game.md5, moment.config)

    @property
    def game(self) -> str:
        return self._origin().game

    @property
    def rom_md5(self) -> str:
        return self._origin().rom_md5

    @property
    def config(self) -> Config:
        return self._origin().config

    @property
    def ram(self) -> NDArray[np.uint8]:
        moment = self._moment
        ram = moment.ram if isinstance(moment, Moment) else snapshots.stored_ram(moment.state)
        return np.frombuffer(ram, np.uint8).copy()

    @property
    def score(self) -> float:
        return self._moment.score

    @property
    def lives(self) -> int:
        if self._moment.lives is not None:
            return self._moment.lives
        # An earlier release wrote it, and only the game's rules know.
        episode = Episode(games.named(self.game), self.config)
        episode.load(moment_for(episode, self), False)
        return episode.save().lives

    def _checked_for(self, episode: Episode) -> Moment:
        """What moment_for() asks when the checkpoint is not that episode's own."""
        _check_suits(episode, *self._origin())
        if isinstance(self._moment, Moment):
            return self._moment
        self._taken_in = self._taken_in or episode.take_in(self._moment)
        return self._taken_in

    def _stored(self) -> StoredMoment:
        return self._moment.stored() if isinstance(self._moment, Moment) else self._moment

    def to_bytes(self) -> bytes:
        counters, parts = self._stored().flattened()
        fields = {
            "game": self.game,
            "rom_md5": self.rom_md5,
            "layout": snapshots.LAYOUT,
            "config": dataclasses.asdict(self.config),
            "counters": counters,
            "generator": self._numpy_state,
        }
        return FORMAT.pack(fields, parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> Checkpoint:
        with FORMAT.unpack(data) as (fields, parts):
            snapshots.check_layout(FORMAT.kind, fields["layout"])
            config = stored_config(fields["config"])
            loaded = cls(
                StoredMoment.from_flattened(fields["counters"], parts),
                None if fields["generator"] is None else _checked(fields["generator"]),
            )
            loaded._stored_origin = _Origin(str(fields["game"]), str(fields["rom_md5"]), config)
            return loaded

    def save(self, path: files.PathName) -> None:
        files.write(path, self.to_bytes())

    @classmethod
    def load(cls, path: files.PathName) -> Checkpoint:
        return cls.from_bytes(FORMAT.read(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.to_bytes(),)

    def __copy__(self) -> Checkpoint:
        return self

    def __deepcopy__(self, _memo: object) -> Checkpoint:
        return self

    def __repr__(self) -> str:
        moment = self._moment
        return f"<Checkpoint of {self.game}, step {moment.steps}, score {moment.score:g}>"


def _checked(generator_state: Any) -> dict[str, Any]:
    bits = np.random.PCG64(0)
    bits.state = generator_state
    return dict(bits.state)


def take(episode: Episode, include_rng: bool = True) -> Checkpoint:
    return Checkpoint(episode.save(), episode.randomness.state if include_rng else None)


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


def _check_suits(episode: Episode, game: str, md5: str, config: Config) -> None:
    check_same_game(episode, "checkpoint", game, md5, config)
    if config != episode.config and (
        differences := [
            f"{name}={saved!r} where the env has {own!r}"
            for name in _SHAPING_OPTIONS
            if (saved := getattr(config, name)) != (own := getattr(episode.config, name))
        ]
    ):
        raise ValueError(
            f"this checkpoint is from an incompatible Config: {'; '.join(differences)}"
        )
