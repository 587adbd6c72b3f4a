"""Gymnasium's interface over the compiled episode."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastale._ale import catalog
from fastale._ale.interface import ALEInterface
from fastale._ale.lent import LentInterface, Visit
from fastale._base import checks
from fastale._base.threads.fork_safe import cached_property
from fastale._envs.checkpoint import Checkpoint
from fastale._envs.demos import seeking
from fastale._envs.demos.demo import Demo
from fastale._envs.rollout import Info, Rollout, flat_info, rollout_of, wants_info
from fastale._envs.window import Window
from fastale._episode import continuous, games
from fastale._episode.episode import Episode, GuardedEpisode
from fastale._options.config import Config, noops_in

Observation = NDArray[Any]
_KEYS = {"NOOP": "e", "UP": "w", "DOWN": "s", "LEFT": "a", "RIGHT": "d", "FIRE": " "}  # as ALE's
_MADE_ANEW = ("_guarded", "_visit", "_window", "ale")  # in a copy or a pickle


def observation_space(episode: Episode) -> gymnasium.spaces.Box:
    shape, dtype = episode.observer.shape, episode.observer.dtype
    return gymnasium.spaces.Box(0, 255 if dtype == np.uint8 else 1, shape, dtype.type)


def action_space(episode: Episode) -> gymnasium.Space[Any]:
    if episode.config.continuous:
        return continuous.space()
    return gymnasium.spaces.Discrete(episode.action_count)


def action_meanings(episode: Episode) -> list[str]:
    return episode.rom.action_names(episode.config.action_set)


def render_fps(episode: Episode) -> float:
    return episode.rom.frames_per_second / episode.config.frame_skip


def whole_fps(episode: Episode) -> int:
    """For the metadata, where Gymnasium's `play` insists on an integer."""
    return max(1, round(render_fps(episode)))


class BaseEnv(gymnasium.Env[Observation, Any]):
    """What Env and ReplayResetEnv have in common."""

    metadata: dict[str, Any] = {"render_modes": ["human", "rgb_array"], "render_fps": 15}  # noqa: RUF012

    def __init__(
        self, guarded: GuardedEpisode, render_mode: str | None, visit: Visit | None = None
    ) -> None:
        """`visit` guards `ale` in place of `guarded`."""
        episode = guarded.episode
        self.render_mode = checks.choice("render_mode", render_mode, (None, "human", "rgb_array"))
        self.metadata = self.metadata | {"render_fps": whole_fps(episode)}
        self.observation_space = observation_space(episode)
        self.action_space = action_space(episode)
        self._guarded, self._visit = guarded, visit or (lambda: guarded)
        self._window = Window(self.game, render_fps(episode)) if render_mode == "human" else None

    @property
    def game(self) -> str:
        return self._guarded.episode.rom.game.name

    @property
    def config(self) -> Config:
        return self._guarded.episode.config

    @cached_property
    def ale(self) -> ALEInterface:
        """ALE's methods, on this env's own game."""
        return LentInterface(self._guarded.episode, self._visit)

    @property
    def _np_random(self) -> np.random.Generator:
        return self._guarded.episode.randomness.generator

    @_np_random.setter
    def _np_random(self, generator: np.random.Generator) -> None:
        with self._guarded as episode:
            episode.randomness.generator = generator

    @property
    def _np_random_seed(self) -> int | None:
        return self._guarded.episode.randomness.given_seed

    @_np_random_seed.setter
    def _np_random_seed(self, seed: int | None) -> None:
        self._guarded.episode.randomness.given_seed = seed

    @property
    def np_random_seed(self) -> int:
        """The last seed given, or -1. Unlike Gymnasium's, reading it never reseeds."""
        return -1 if self._np_random_seed is None else self._np_random_seed

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """`options={"noops": n}` fixes the number of no-ops."""
        seed = checks.seed_or_none(seed)
        return self._arrived(self._guarded.reset(seed, noops_in(options, self.config)))

    def _arrived(self, result: tuple[Observation, Info]) -> tuple[Observation, Info]:
        if self._window:
            self.render()
        return result

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        result = self._guarded.step(action)
        if self._window:
            self.render()
        return result

    def rollout(
        self, actions: ArrayLike, observations: bool = True, *, info: bool | None = None
    ) -> Rollout:
        """Plays the actions in one native call, and stops early when the episode ends."""
        with_info = wants_info(info, self.config)
        frames, outcomes, cells = self._guarded.rollout(
            actions, checks.flag("observations", observations), with_info
        )
        infos = flat_info(self._guarded.episode.spec, outcomes, cells) if with_info else None
        return rollout_of(frames, outcomes, infos)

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

    def get_keys_to_action(self) -> dict[tuple[str, ...], int]:
        """The action for each set of keys, for `gymnasium.utils.play`."""
        if self.config.continuous:
            raise ValueError("keys give discrete actions, and this env has continuous=True")
        return {
            tuple(key for button, key in _KEYS.items() if button in name): action
            for action, name in enumerate(self.get_action_meanings())
        }

    def close(self) -> None:
        if self._window:
            self._window.close()


def guarded_episode(env: BaseEnv) -> GuardedEpisode:
    """What our own wrappers and tools may use of an env, beyond its public methods."""
    return env._guarded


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
        super().__init__(
            GuardedEpisode(Episode(*games.resolve(game, preset, options))), render_mode
        )

    def clone_state(self, include_rng: bool = True) -> Checkpoint:
        """With `include_rng=False`, a restore leaves the env's randomness as it then is."""
        return self._guarded.save(Checkpoint, include_rng)

    def restore_state(
        self, checkpoint: Checkpoint, *, seed: int | None = None
    ) -> tuple[Observation, Info]:
        """Returns to a checkpoint. What follows is the same again, unless `seed` is given."""
        return self._arrived(self._guarded.restore(checkpoint, seed))

    def seek(self, demo: Demo, step: int, *, seed: int | None = None) -> tuple[Observation, Info]:
        """Goes to the moment just before `demo.actions[step]`, with the env's own randomness."""
        seed = checks.seed_or_none(seed)
        with self._guarded as episode:
            seeking.seek_or_stay(episode, demo, step)
            if seed is not None:
                episode.reseed(seed)
            result = self._guarded.observe()
        return self._arrived(result)

    def __getstate__(self) -> dict[str, Any]:
        with self._guarded as episode:
            return {
                "game": self.game,
                "config": self.config,
                "checkpoint": Checkpoint(episode.save(), None) if episode.started else None,
                "randomness": episode.save_randomness(),
                "plain": {k: v for k, v in vars(self).items() if k not in _MADE_ANEW},
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        Env.__init__(
            self, state["game"], state["config"], render_mode=state["plain"]["render_mode"]
        )
        for name, value in state["plain"].items():
            setattr(self, name, value)
        if state["checkpoint"] is not None:
            self.restore_state(state["checkpoint"])
        if "randomness" in state:  # earlier releases had it in the checkpoint alone
            self._guarded.episode.load_randomness(state["randomness"])


def register_envs() -> None:
    """Gymnasium ids: fastale/Pong-v5 and so on."""
    for name in catalog.names():
        env_id = games.registered_id(name)
        gymnasium.register(
            env_id,
            entry_point="fastale:Env",
            vector_entry_point="fastale:VectorEnv",
            kwargs={"game": env_id},
        )
