"""Exact checkpoints: taking them, restoring them and storing them."""

from __future__ import annotations

import dataclasses
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from fastale import games
from fastale._emulator import snapshots
from fastale._episode.episode import Episode
from fastale._episode.moment import Moment
from fastale._episode.stored import StoredMoment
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
    _moment: Moment | StoredMoment  # the second if it is from a file
    _generator: dict[str, Any] | None  # None if the env is to keep its own randomness
    # What an env has made of a StoredMoment, so that it is checked and unpacked only once.
    _taken_in: ClassVar[Moment | None] = None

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
        episode.load(check(episode, self), False)
        return episode.save().lives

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
                StoredMoment.from_flattened(fields["counters"], parts),
                None if fields["generator"] is None else _checked(fields["generator"]),
            )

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


def of(moment: Moment, generator: dict[str, Any] | None) -> Checkpoint:
    made, game = object.__new__(Checkpoint), moment.rom.game
    made.__dict__.update(  # a frozen class's __init__ would take as long as the copying
        game=game.name, rom_md5=game.md5, config=moment.config, _moment=moment, _generator=generator
    )
    return made


def take(episode: Episode, include_rng: bool = True) -> Checkpoint:
    return of(episode.save(), episode.randomness.state if include_rng else None)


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


def check(episode: Episode, checkpoint: Checkpoint) -> Moment:
    """The Moment to load, or an error if the checkpoint does not suit. Nothing changes."""
    if not isinstance(checkpoint, Checkpoint):
        raise TypeError(f"expected a Checkpoint from clone_state, not {type(checkpoint).__name__}")
    moment = checkpoint._taken_in or checkpoint._moment
    if not isinstance(moment, Moment):
        _check_suits(episode, checkpoint.game, checkpoint.rom_md5, checkpoint.config)
        moment = episode.take_in(moment)
        object.__setattr__(checkpoint, "_taken_in", moment)
        return moment
    if moment.config is not episode.config or moment.rom is not episode.rom:
        _check_suits(episode, moment.rom.game.name, moment.rom.game.md5, moment.config)
    return moment


def restore(episode: Episode, checkpoint: Checkpoint, seed: int | None) -> None:
    episode.load(check(episode, checkpoint), checkpoint._generator is not None)
    episode.load_generator(checkpoint._generator, seed)
