"""Many games on a pool of threads, behind Gymnasium's vector interface."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from fastale._base import checks
from fastale._base.resources import CAN_PIN_THREADS
from fastale._base.threads.building import build_all
from fastale._base.threads.fork_safe import cached_property
from fastale._base.threads.pool import thread_count
from fastale._emulator.engines import why_on_ale
from fastale._envs import env as single
from fastale._envs.checkpoint import Checkpoint
from fastale._envs.curriculum.backward import BackwardCurriculum
from fastale._envs.curriculum.env import identity_of, record_endings
from fastale._envs.env import Observation
from fastale._envs.rollout import Info, Rollout, add_finals, rollout_of, wants_info
from fastale._envs.vector import arguments, xla
from fastale._envs.vector.arguments import Seeds
from fastale._envs.vector.batch import scored, vector_info
from fastale._envs.vector.core import Ids, Played, Prepare, VectorCore
from fastale._envs.vector.gymnasium_base import AutoresetMode, GymnasiumVectorEnv
from fastale._envs.vector.members import Members, check_settable
from fastale._envs.vector.planning import Expander, Expansion
from fastale._envs.vector.resuming import (
    Extra,
    Resumable,
    Resumes,
    arguments_in,
    generator_of,
    space_generators,
)
from fastale._episode import games
from fastale._episode.episode import Episode, GuardedEpisode
from fastale._options.config import MAX_COUNT, MAX_ENVS, Config, noops_in

T = TypeVar("T")
Mask = NDArray[np.bool_]
Step = tuple[Observation, NDArray[np.float64], Mask, Mask, Info]


class VectorEnv(Resumes, GymnasiumVectorEnv):
    """`num_envs` copies of a game, or of a list of games in turn, with Env's presets and options.

    With a `curriculum`, each env is a ReplayResetEnv on its demo and takes those options too.
    Wherever a method has `out`, the observations go into that array or CPU tensor.
    """

    def __init__(
        self,
        game: games.GameName | Sequence[games.GameName] | None = None,
        num_envs: int | None = None,
        preset: str | Config | None = None,
        *,
        num_threads: int | None = None,
        thread_affinity_offset: int = -1,
        batch_size: int | None = None,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        curriculum: BackwardCurriculum | None = None,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        given = arguments_in(locals())
        self.closed = True  # until there is something to close
        make, per_round = arguments.episode_maker(game, curriculum, preset, options)
        count = checks.integer("num_envs", per_round if num_envs is None else num_envs, 1, MAX_ENVS)
        if count % per_round or (curriculum is not None and count != per_round):
            source = "games" if curriculum is None else "envs of the curriculum"
            raise ValueError(f"num_envs={count} does not fit the {per_round} {source}")
        self.num_envs, self.curriculum = count, curriculum
        batch_size = 0 if batch_size is None else batch_size
        self.batch_size = checks.integer("batch_size", batch_size, 0, count) or count
        first_core = checks.integer("thread_affinity_offset", thread_affinity_offset, -1, MAX_ENVS)
        if first_core >= 0 and not CAN_PIN_THREADS:
            raise ValueError("thread_affinity_offset must be -1: this system cannot pin threads")
        self.render_mode = checks.choice("render_mode", render_mode, (None, "rgb_array"))
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = AutoresetMode(
            checks.choice("autoreset_mode", mode, [each.value for each in AutoresetMode])
        )
        limited = max_episode_steps not in (None, -1)  # Gymnasium's two ways to say "no limit"
        limit = limited and checks.integer("max_episode_steps", max_episode_steps, 1, MAX_COUNT)
        self.num_threads = min(thread_count(num_threads), count)
        if why_on_ale():  # its methods hold the GIL
            self.num_threads = 1

        def make_limited(index: int) -> Episode:
            episode = make(index)
            if limit:
                episode.limit_episodes(limit)
            return episode

        episodes = build_all(make_limited, count, self.num_threads, Episode.nbytes)
        if len(shapes := {episode.observer.shape for episode in episodes}) > 1:
            raise ValueError(f"these games' observations differ in shape: {shapes}; pass a size")
        on_endings = None if curriculum is None else functools.partial(record_endings, curriculum)
        self._core = core = VectorCore(
            episodes, self.num_threads, self.batch_size, self.autoreset_mode, on_endings
        )
        core.pool.first_core = first_core
        self._members = Members(core, render_mode, curriculum)
        self._expander = Expander(episodes[:per_round], make_limited, core.pool)
        self.games = tuple(episode.rom.game.name for episode in episodes)
        self.config = core.config
        self.metadata = {
            "render_modes": ["rgb_array"],
            "render_fps": single.whole_fps(episodes[0]),
            "autoreset_mode": self.autoreset_mode,
        }
        self.single_observation_space = single.observation_space(episodes[0])
        self.single_action_space = single.action_space(episodes[core.action_counts.argmax()])
        self.action_space = gymnasium.spaces.MultiDiscrete(core.action_counts)
        if self.config.continuous:
            self.action_space = batch_space(self.single_action_space, count)
        self.closed = False
        self._identity = {
            "interface": "VectorEnv",
            "num_envs": count,
            "batch_size": self.batch_size,
            "autoreset_mode": self.autoreset_mode.value,
            "max_episode_steps": limit or None,
            **identity_of(curriculum, episodes[0]),
        }
        self._made_by(VectorEnv, given)

    def _resumable(self) -> Resumable:
        def prepare_seed(seed: int | None) -> Callable[[], None]:
            return functools.partial(setattr, self, "_np_random_seed", seed)

        extras = {
            "np_random": generator_of(self),
            "np_random_seed": Extra(lambda: getattr(self, "_np_random_seed", None), prepare_seed),
            **space_generators(self),
        }
        if (curriculum := self.curriculum) is not None:

            def prepare_curriculum(state: Any) -> Callable[[], None]:
                BackwardCurriculum(curriculum.demo).load_state_dict(state)  # a trial
                return functools.partial(curriculum.load_state_dict, state)

            extras["curriculum"] = Extra(curriculum.state_dict, prepare_curriculum)
        return Resumable(self._core, self._identity, extras)

    @cached_property
    def observation_space(self) -> gymnasium.Space[Any]:
        """Made on first use, because a Box keeps four arrays as large as the batch."""
        return batch_space(self.single_observation_space, self.num_envs)

    def _stepped(self, played: Played) -> Step:
        rewards, terminated, truncated = scored(played.outcomes)
        info = vector_info(self._core.spec, played.latest, played.cells, None)
        if played.finals:
            add_finals(info, self._core.spec, played.outcomes, played.finals)
        return played.observations, rewards, terminated, truncated, info

    def _arrived(self, played: Played, mask: Mask) -> tuple[Observation, Info]:
        cells = played.cells and list(itertools.compress(played.cells, mask))
        return played.observations, vector_info(self._core.spec, played.latest, cells, mask)

    def _reset_with(
        self, start: Callable[[Ids, Prepare], T], seed: Seeds, options: Any
    ) -> tuple[T, Mask, NDArray[np.int64], Mask]:
        """Gives `start`'s result, the envs that it resets, and an info's `seeds` and `_seeds`."""
        noops = noops_in(options, self.config, "reset_mask")
        seeds = arguments.seeds(seed, self.num_envs)
        mask = arguments.reset_mask((options or {}).get("reset_mask"), self.num_envs)
        words, seeded = np.zeros((self.num_envs, 2), np.int64), np.zeros(self.num_envs, bool)

        def prepare(episodes: dict[int, Episode]) -> None:
            for env, episode in episodes.items():
                episode.prepare_reset(seeds[env], noops)
                if seeds[env] is not None:
                    words[env], seeded[env] = episode.randomness.seeds, True
            if seeds[0] is not None:
                self._np_random, self._np_random_seed = gymnasium.utils.seeding.np_random(seeds[0])

        return start(self._core.all_ids[mask], prepare), mask, words, seeded

    # Gymnasium's interface

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None, out: Any = None
    ) -> tuple[Observation, Info]:
        """A single seed gives env i `seed + i`. The options are `reset_mask` and `noops`."""
        start = functools.partial(self._core.reset, out=out)
        played, mask, words, seeded = self._reset_with(start, seed, options)
        observations, info = self._arrived(played, mask)
        if seeded.any():
            info.update(seeds=words, _seeds=seeded)
        return observations, info

    def step(
        self, actions: ArrayLike, env_ids: ArrayLike | None = None, *, out: Any = None
    ) -> Step:
        """With `env_ids`, only those envs step, and the results have a row for each of them."""
        return self._stepped(self._core.step(actions, env_ids, out))

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        if self.render_mode is None:  # it draws nothing, but still refuses closed or busy envs
            return self._core.while_idle(None, lambda _: None)
        return tuple(self._core.render())

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each env's attribute of that name, or if it is a method, what it returns."""

        def call_on(_: int, member: single.BaseEnv) -> Any:
            found = getattr(member, name)
            return found(*args, **kwargs) if callable(found) else found

        return self._members.each(call_on)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """A list or a tuple has a value for each env. Anything else goes to all of them."""
        check_settable(name)
        values = values if isinstance(values, (list, tuple)) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise ValueError(f"{self.num_envs} envs need {self.num_envs} values, not {len(values)}")
        self._members.each(lambda env, member: setattr(member, name, values[env]))

    def close_extras(self, **_: Any) -> None:
        if not self._core.pool.forked:
            self._core.close()
            self._members.clear()
            self._expander.clear()

    def __del__(self) -> None:
        """Does nothing. Old Gymnasium closes here, but an adapter may still be using the core."""

    def __enter__(self) -> VectorEnv:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Beyond it

    def rollout(
        self,
        actions: ArrayLike,
        observations: bool = True,
        *,
        info: bool | None = None,
        out: Any = None,
    ) -> Rollout:
        """Plays a (steps, envs) array as that many `step` calls would. `info` keeps their infos."""
        with_info = wants_info(info, self.config)
        return rollout_of(*self._core.rollout(actions, observations, out, with_info))

    def async_reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> None:
        """Starts a reset, whose results come from `recv`."""
        self._reset_with(self._core.send_resets, seed, options)

    def send(self, actions: ArrayLike, env_ids: ArrayLike | None = None) -> None:
        """Starts a step of `env_ids`, by default those that the last call gave results for."""
        self._core.send(actions, env_ids)

    def recv(self, *, out: Any = None) -> Step:
        """The first `batch_size` envs to finish, or all if fewer were sent: `info["env_id"]`."""
        step = self._stepped(played := self._core.recv(out))
        step[-1].update(env_id=played.ids.copy(), _env_id=np.ones(len(played.ids), bool))
        return step

    def xla(self) -> tuple[Any, Callable[..., Any], Callable[..., Any]]:
        """`handle, reset, step` for JAX, in the form of ALE's vector env."""
        return xla.in_ales_form(self._core, self._reset_with)

    def ram(self) -> NDArray[np.uint8]:
        return np.stack(
            self._core.while_idle(None, lambda each: [GuardedEpisode(e).ram() for e in each])
        )

    def get_action_meanings(self, env_id: int = 0) -> list[str]:
        index = checks.integer("env_id", env_id, 0, self.num_envs - 1)
        return self._core.while_idle(
            (), lambda _: single.action_meanings(self._core.episodes[index])
        )

    def _refuse_curriculum(self) -> None:
        if self.curriculum is not None:
            raise RuntimeError("envs under a curriculum start from its demo, not from checkpoints")

    def clone_state(self, env_ids: ArrayLike | None = None, *, include_rng: bool = True) -> Any:
        """A list of Checkpoints for the chosen envs (all by default), or one for a single index."""
        self._refuse_curriculum()
        taken = self._core.clone(env_ids, checks.flag("include_rng", include_rng))
        return taken[0] if env_ids is not None and np.ndim(env_ids) == 0 else taken

    def restore_state(
        self,
        checkpoint: Checkpoint | Sequence[Checkpoint],
        env_ids: ArrayLike | None = None,
        *,
        seed: Seeds = None,
        out: Any = None,
    ) -> tuple[Observation, Info]:
        """Restores one checkpoint, or one each, into the chosen envs. Returns as `reset` does."""
        self._refuse_curriculum()
        ids = self._core.ids(env_ids)
        saved = arguments.listed(checkpoint, len(ids))
        if len(saved) != len(ids):
            raise ValueError(f"{len(ids)} envs need one checkpoint or {len(ids)}, not {len(saved)}")
        mask = np.zeros(self.num_envs, bool)
        mask[ids] = True
        played = self._core.restore(ids, saved, arguments.seeds(seed, len(ids)), out)
        return self._arrived(played, mask)

    def expand(
        self,
        checkpoints: Checkpoint | Sequence[Checkpoint],
        actions: ArrayLike | None = None,
        observations: bool = True,
        *,
        out: Any = None,
    ) -> Expansion:
        """Plays each action, by default all, from each checkpoint. The envs stay where they are."""
        self._refuse_curriculum()
        output = functools.partial(self._core.optional_output, observations, out)
        parents = arguments.listed(checkpoints, 1)
        return self._core.while_idle(
            None, lambda _: self._expander.expand(parents, actions, output, self.np_random)
        )


def core_of(envs: VectorEnv) -> VectorCore:
    """What our adapters for other libraries may use of a VectorEnv, beyond its public methods."""
    return envs._core


def resumable_of(envs: VectorEnv) -> Resumable:
    """For an adapter to add its own state to."""
    return envs._resumable()
