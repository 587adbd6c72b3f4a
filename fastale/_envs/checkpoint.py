"""Exact checkpoints: taking them, restoring them and storing them."""

import dataclasses
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fastale._ale import catalog
from fastale._base.storage import files
from fastale._base.storage.container import Format
from fastale._emulator.stored import LAYOUT, check_layout, stored_ram
from fastale._episode.episode import CheckpointBase, Episode, EpisodeState, state_for
from fastale._episode.stored import StoredEpisodeState
from fastale._options.config import PIXEL_OPTIONS, Config, stored_config

FORMAT = Format("checkpoint", 1)
# The options that shaped the saved pixels. The others only rule what happens next.
_SHAPING_OPTIONS = ("frame_skip", *PIXEL_OPTIONS)


class _Origin(NamedTuple):
    game: str
    rom_md5: str
    config: Config


class Checkpoint(CheckpointBase):
    """One moment of an env, from `clone_state`. It can be restored any number of times."""

    __slots__ = ("__weakref__", "_stored_origin")
    _stored_origin: _Origin  # only for a stored state, since one in memory knows its own

    def _origin(self) -> _Origin:
        if not isinstance(saved := self._state, EpisodeState):
            return self._stored_origin
        return _Origin(saved.rom.game.name, saved.rom.game.md5, saved.config)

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
        saved = self._state
        ram = saved.ram if isinstance(saved, EpisodeState) else stored_ram(saved.state)
        return np.frombuffer(ram, np.uint8).copy()

    @property
    def score(self) -> float:
        return self._state.score

    @property
    def lives(self) -> int:
        if self._state.lives is not None:
            return self._state.lives
        # The files of earlier releases lack the lives, so the game's rules recount them.
        episode = Episode(catalog.named(self.game), self.config)
        episode.load(state_for(episode, self), False)
        return episode.save().lives

    def _checked_for(self, episode: Episode) -> EpisodeState:
        _check_suits(episode, *self._origin())
        if isinstance(self._state, EpisodeState):
            return self._state
        self._unpacked = self._unpacked or episode.unpacked(self._state)
        return self._unpacked

    def _stored(self) -> StoredEpisodeState:
        return self._state.stored() if isinstance(self._state, EpisodeState) else self._state

    def to_bytes(self) -> bytes:
        counters, parts = self._stored().flattened()
        fields = {
            "game": self.game,
            "rom_md5": self.rom_md5,
            "layout": LAYOUT,
            "config": dataclasses.asdict(self.config),
            "counters": counters,
            "generator": self._numpy_state,
        }
        return FORMAT.pack(fields, parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Checkpoint":
        with FORMAT.unpack(data) as (fields, parts):
            check_layout(FORMAT.kind, fields["layout"])
            config = stored_config(fields["config"])
            loaded = cls(
                StoredEpisodeState.from_flattened(fields["counters"], parts),
                None if fields["generator"] is None else _checked(fields["generator"]),
            )
            loaded._stored_origin = _Origin(str(fields["game"]), str(fields["rom_md5"]), config)
            return loaded

    def save(self, path: files.PathName) -> None:
        files.write(path, self.to_bytes())

    @classmethod
    def load(cls, path: files.PathName) -> "Checkpoint":
        return cls.from_bytes(FORMAT.read(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.to_bytes(),)

    def __copy__(self) -> "Checkpoint":
        return self

    def __deepcopy__(self, _memo: object) -> "Checkpoint":
        return self

    def __repr__(self) -> str:
        saved = self._state
        return f"<Checkpoint of {self.game}, step {saved.steps}, score {saved.score:g}>"


def _checked(generator_state: Any) -> dict[str, Any]:
    bits = np.random.PCG64(0)
    bits.state = generator_state
    return dict(bits.state)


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
