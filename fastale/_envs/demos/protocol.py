"""How a demo is played: enough to rebuild every moment of it from its actions."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from fastale._ale import catalog
from fastale._base import checks
from fastale._emulator.emulator import ACTION_CODES
from fastale._episode.episode import Episode, GuardedEpisode, play_blind, trace_steps
from fastale._options.config import MAX_FRAMES_AT_ONCE, Config


@dataclasses.dataclass(frozen=True)
class DemoProtocol:
    """A demo begins with a seeded reset and then the `opening` frames."""

    game: str
    rom_md5: str
    mode: int
    difficulty: int
    frame_skip: int
    full_action_space: bool | str
    action_codes: tuple[int, ...]  # ALE's code for each action index
    seed: int
    reset_stickiness: float  # matters only to the few ROMs whose reset draws random numbers
    opening: tuple[int, ...]  # ALE's codes for the no-ops and fire presses

    def __post_init__(self) -> None:
        _config(self)
        checks.integer("seed", self.seed, 0)
        for name in ("action_codes", "opening"):
            codes = checks.indices(name, getattr(self, name), ACTION_CODES)
            if codes.ndim != 1 or len(codes) > 8 * MAX_FRAMES_AT_ONCE:
                raise ValueError(f"{name} must be a short list of action codes")
            object.__setattr__(self, name, tuple(codes.tolist()))
        if not (isinstance(self.game, str) and isinstance(self.rom_md5, str)):
            raise TypeError("game and rom_md5 must be strings")


def _config(protocol: DemoProtocol) -> Config:
    return Config(
        mode=protocol.mode,
        difficulty=protocol.difficulty,
        frame_skip=protocol.frame_skip,
        full_action_space=protocol.full_action_space,
        repeat_action_probability=protocol.reset_stickiness,
        noop_max=0,
        max_num_frames_per_episode=None,
    )


def begin(protocol: DemoProtocol) -> Episode:
    """A new episode at the demo's reset, before its opening."""
    game = catalog.named(protocol.game)
    if game.md5 != protocol.rom_md5:
        raise ValueError(f"the demo is of ROM {protocol.rom_md5}, and {game.name} is {game.md5}")
    episode = Episode(game, _config(protocol))
    if protocol.action_codes != episode.rom.actions(protocol.full_action_space):
        raise ValueError(f"the demo's action set is not that of {game.name}")
    GuardedEpisode(episode).reset(protocol.seed, None)
    return episode


def frame_codes(protocol: DemoProtocol, actions: NDArray[np.int64]) -> NDArray[np.uint8]:
    return np.repeat(np.array(protocol.action_codes, np.uint8)[actions], protocol.frame_skip)


def play(
    protocol: DemoProtocol, actions: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.uint32]]:
    """Each step's reward, points and RAM hash, up to the game's end."""
    episode = begin(protocol)
    play_blind(episode, np.array(protocol.opening, np.uint8))
    return trace_steps(episode, frame_codes(protocol, actions), protocol.frame_skip)
