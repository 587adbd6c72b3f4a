"""Gymnasium's interface over the compiled episode."""

from __future__ import annotations

from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastale import _checks as checks
from fastale import checkpoint as checkpoints
from fastale import games
from fastale._ale import Interface
from fastale._episode.episode import Episode
from fastale._episode.guarded import GuardedEpisode
from fastale._window import Window
from fastale.checkpoint import Checkpoint
from fastale.config import Config
from fastale.demo import Demo, seeking

Observation = NDArray[Any]
Info = dict[str, Any]


class Rollout(NamedTuple):
    """One entry for each step that was played."""

    observations: NDArray[Any] | None
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]


def observation_space(episode: Episode) -> gymnasium.spaces.Box:
    shape, dtype = episode.observer.shape, episode.observer.dtype
    return gymnasium.spaces.Box(0, 255 if dtype == np.uint8 else 1, shape, dtype.type)


def action_meanings(episode: Episode) -> list[str]:
    return episode.rom.action_names(episode.config.full_action_space)


def render_fps(episode: Episode) -> float:
    return episode.rom.frames_per_second / episode.config.frame_skip


class BaseEnv(gymnasium.Env[Observation, Any]):
    """What Env and ReplayResetEnv have in common."""

    metadata: dict[str, Any] = {"render_modes": ["human", "rgb_array"], "render_fps": 15}  # noqa: RUF012

    def __init__(self, episode: Episode, render_mode: str | None) -> None:
        self.render_mode = checks.choice("render_mode", render_mode, (None, "human", "rgb_array"))
        self.metadata = self.metadata | {"render_fps": render_fps(episode)}
        self.observation_space = observation_space(episode)
        self.action_space = gymnasium.spaces.Discrete(episode.action_count)
        self._guarded = GuardedEpisode(episode)
        self._window = Window(self.game, render_fps(episode)) if render_mode == "human" else None

    @property
    def game(self) -> str:
        return self._guarded.episode.rom.game.name

    @property
    def config(self) -> Config:
        return self._guarded.episode.config

    @property
    def ale(self) -> Interface:
        """The emulator, for reading. Its own stickiness and frame limit are off."""
        return self._guarded.episode.ale

    @property
    def _np_random(self) -> np.random.Generator:
        return self._guarded.episode.randomness.generator

    @_np_random.setter
    def _np_random(self, generator: np.random.Generator) -> None:
        with self._guarded as episode:
            episode.randomness.generator = generator

    @property
    def np_random_seed(self) -> int:
        """The last seed given, or -1. Unlike Gymnasium's, reading it never reseeds."""
        return -1 if self._np_random_seed is None else self._np_random_seed

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """`options={"noops": n}` fixes the number of no-op frames."""
        seed = checks.seed_or_none(seed)
        return self._arrived(self._guarded.reset(seed, checks.reset_options(options)), seed)

    def _arrived(
        self, result: tuple[Observation, Info], seed: int | None
    ) -> tuple[Observation, Info]:
        if seed is not None:
            self._np_random_seed = seed
        if self._window:
            self.render()
        return result

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        result = self._guarded.step(action)
        if self._window:
            self.render()
        return result

    def rollout(self, actions: ArrayLike, observations: bool = True) -> Rollout:
        """Plays the actions in one native call, and stops early when the episode ends."""
        return Rollout(*self._guarded.rollout(actions, checks.flag("observations", observations)))

    def ram(self) -> NDArray[np.uint8]:
        return self._guarded.ram()

    def cell(self) -> NDArray[np.uint8]:
        """The current screen's Go-Explore cell, at `cell_size` or else 8x11."""
        return self._guarded.cell()

    def render(self) -> Any:
        if self._window:
            self._window.show(self._guarded.render())
        return self._guarded.render() if self.render_mode == "rgb_array" else None

    def get_action_meanings(self) -> list[str]:
        return action_meanings(self._guarded.episode)

    def close(self) -> None:
        if self._window:
            self._window.close()


class Env(BaseEnv):
    """An Atari game with its preprocessing.

    `game` is a name, a Gymnasium id or a ROM's path. `options` are the fields of Config; they
    beat the id, and the id beats the preset.
    """

    def __init__(
        self,
        game: games.GameName,
        preset: str | Config = "gymnasium",
        *,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(Episode(*games.resolve(game, preset, options)), render_mode)

    def clone_state(self) -> Checkpoint:
        with self._guarded.playing() as episode:
            return checkpoints.take(episode)

    def restore_state(
        self, checkpoint: Checkpoint, *, seed: int | None = None
    ) -> tuple[Observation, Info]:
        """Returns to a checkpoint. What follows is the same again, unless `seed` is given."""
        seed = checks.seed_or_none(seed)
        with self._guarded as episode:
            checkpoints.check(episode, checkpoint)
            checkpoints.restore(episode, checkpoint, seed)
            result = self._guarded.observe()
        return self._arrived(result, seed)

    def seek(self, demo: Demo, step: int, *, seed: int | None = None) -> tuple[Observation, Info]:
        """Goes to the moment just before `demo.actions[step]`, with the env's own randomness."""
        seed = checks.seed_or_none(seed)
        with self._guarded as episode:
            seeking.seek_or_stay(episode, demo, step)
            if seed is not None:
                episode.reseed(seed)
            result = self._guarded.observe()
        return self._arrived(result, seed)

    def __getstate__(self) -> dict[str, Any]:
        plain = {k: v for k, v in vars(self).items() if k not in ("_guarded", "_window")}
        checkpoint = self.clone_state() if self._guarded.episode.started else None
        return {"game": self.game, "config": self.config, "checkpoint": checkpoint, "plain": plain}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Env.__init__(
            self, state["game"], state["config"], render_mode=state["plain"]["render_mode"]
        )
        vars(self).update(state["plain"])
        if state["checkpoint"] is not None:
            self.restore_state(state["checkpoint"])
