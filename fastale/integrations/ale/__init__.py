"""ALE's vector env: `from fastale.integrations.ale import AtariVectorEnv`."""

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from fastale._base import checks
from fastale._envs.vector import arguments
from fastale._envs.vector.env import VectorEnv, core_of, resumable_of
from fastale._envs.vector.gymnasium_base import AutoresetMode, GymnasiumVectorEnv
from fastale._envs.vector.host_calls import checked_actions, integers, jax_module, new_handle
from fastale._envs.vector.resuming import Resumable, Resumes, arguments_in, space_generators
from fastale._episode import continuous as polar
from fastale._options.config import MAX_COUNT, MAX_FRAMES_AT_ONCE, MAX_SIZE, MAX_STACK
from fastale._options.presets import PRESETS
from fastale.integrations.ale._interface import VectorInterface, after_reset, after_step

__all__ = ["AtariVectorEnv"]


class AtariVectorEnv(Resumes, GymnasiumVectorEnv):
    """ale_py's class, with its keywords and its results, seed for seed.

    `preset` is the fastale.Config that the keywords amount to.
    """

    def __init__(
        self,
        game: str,
        num_envs: int,
        *,
        batch_size: int = 0,
        num_threads: int = 0,
        thread_affinity_offset: int = -1,
        max_num_frames_per_episode: int = 108_000,
        repeat_action_probability: float = 0.0,
        full_action_space: bool = False,
        continuous: bool = False,
        continuous_action_threshold: float = 0.5,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        img_height: int = 84,
        img_width: int = 84,
        grayscale: bool = True,
        stack_num: int = 4,
        frameskip: int = 4,
        maxpool: bool = True,
        noop_max: int = 30,
        episodic_life: bool = False,
        life_loss_info: bool = False,
        reward_clipping: bool = True,
        use_fire_reset: bool = True,
    ) -> None:
        given = arguments_in(locals())
        self.closed = True  # until there is something to close
        integer, flag, most_frames = checks.integer, checks.flag, MAX_FRAMES_AT_ONCE
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        checks.choice("autoreset_mode", mode, ("NextStep", "SameStep"))
        frame_skip = integer("frameskip", frameskip, 1, most_frames)
        self.continuous = flag("continuous", continuous)
        self.preset = PRESETS["ale"].replace(
            max_num_frames_per_episode=integer(
                "max_num_frames_per_episode", max_num_frames_per_episode, 1, MAX_COUNT
            ),
            repeat_action_probability=repeat_action_probability,
            full_action_space=flag("full_action_space", full_action_space) or self.continuous,
            continuous_action_threshold=continuous_action_threshold,
            size=(
                integer("img_height", img_height, 1, MAX_SIZE),
                integer("img_width", img_width, 1, MAX_SIZE),
            ),
            grayscale=grayscale,
            stack_size=integer("stack_num", stack_num, 1, MAX_STACK),
            frame_skip=frame_skip,
            pool_size=min(1 + flag("maxpool", maxpool), frame_skip),
            noop_max=max(integer("noop_max", noop_max, 0, most_frames) - 1, 0),
            life_loss="restart" if flag("episodic_life", episodic_life) else "ignore",
            clip_reward=flag("reward_clipping", reward_clipping),
            fire_reset=flag("use_fire_reset", use_fire_reset) and PRESETS["ale"].fire_reset,
        )
        flags_lives = flag("life_loss_info", life_loss_info) and not episodic_life
        envs = VectorEnv(
            game,
            num_envs,
            self.preset,
            num_threads=num_threads,
            thread_affinity_offset=thread_affinity_offset,
            batch_size=batch_size,
            autoreset_mode=mode,
        )
        self.ale: Any = VectorInterface(core_of(envs), flags_lives)
        self.num_envs, self.batch_size = envs.num_envs, envs.batch_size
        self.grayscale, self.continuous_action_threshold = grayscale, continuous_action_threshold
        self.autoreset_mode = envs.autoreset_mode
        self.metadata = {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = envs.single_observation_space
        self.single_action_space = polar.space() if continuous else envs.single_action_space
        self.action_space = batch_space(self.single_action_space, self.batch_size)
        self.observation_space = batch_space(self.single_observation_space, self.batch_size)
        self.closed = False
        self._of_envs = resumable_of(envs).under(
            "AtariVectorEnv",
            {"lives": self.ale.lives_seen()},
            continuous=self.continuous,
            life_loss_info=flags_lives,
        )
        self._made_by(AtariVectorEnv, given)

    def _resumable(self) -> Resumable:
        return self._of_envs._replace(extras=self._of_envs.extras | space_generators(self))

    def _moves(self, actions: ArrayLike) -> tuple[Any, Any]:
        """The actions' indices, and the paddle's strengths."""
        if not self.continuous:
            return np.asarray(actions), np.ones(np.shape(actions), np.float32)
        return polar.decoded(actions, (self.batch_size,), self.continuous_action_threshold)

    def _picked(self, reset_mask: Any) -> NDArray[Any]:
        return np.flatnonzero(arguments.reset_mask(reset_mask, self.num_envs))

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        """ALE quirk: the envs that `options["reset_mask"]` picks get `seed`, `seed + 1` and so on.

        An array has a seed for each of those, and a negative one is no seed.
        """
        ids = self._picked((options or {}).get("reset_mask"))
        return self.ale.reset(ids, _seeds(seed, len(ids)))

    def step(self, actions: ArrayLike) -> Any:
        send_is_ours = getattr(self.send, "__func__", None) is AtariVectorEnv.send
        if send_is_ours and type(self.ale) is VectorInterface:  # in one call, this thread works too
            return after_step(self.ale.fill_step(None, *self._moves(actions)))
        self.send(actions)
        return self.ale.recv()

    def send(self, actions: ArrayLike) -> None:
        """For the envs that the last call gave results for."""
        self.ale.send(*self._moves(actions))

    def recv(self) -> Any:
        return self.ale.recv()

    def close_extras(self, **_: Any) -> None:
        """ALE quirk: the env still works after close(), so its threads end when it is freed."""

    def xla(self) -> tuple[Any, Callable[..., Any], Callable[..., Any]]:
        """`handle, reset, step` for JAX."""
        if self.autoreset_mode is not AutoresetMode.NEXT_STEP:
            raise ValueError("as in ALE, xla() needs autoreset_mode='NextStep'")
        jnp, layout = jax_module("jax.numpy"), self.ale.results.layout(self.batch_size)
        host_reset = self.ale.core.jax_function(self.ale.fill_reset, layout)
        host_step = self.ale.core.jax_function(self.ale.fill_step, layout)

        def reset(handle: Any, seed: Any = None, reset_mask: Any = None) -> tuple[Any, Any]:
            ids = self._picked(reset_mask)
            is_single = seed is None or isinstance(seed, numbers.Integral)
            seeds = integers("seed", _seeds(seed, len(ids)) if is_single else seed)
            _check_count(seeds, len(ids))
            handle, arrays = host_reset(handle, ids.astype(np.int32), seeds.astype(np.int32))
            return handle, after_reset(arrays)

        def step(handle: Any, actions: Any) -> tuple[Any, Any]:
            actions = checked_actions(actions, self.action_space.shape or (), self.continuous)
            if self.continuous:  # ALE quirk: here it uses JAX's sine and cosine
                radius, angle, fire = actions.astype(np.float32).T
                codes = polar.codes(jnp, radius, angle, fire, self.continuous_action_threshold)
                handle, arrays = host_step(handle, codes, radius)
            else:
                handle, arrays = host_step(handle, actions)
            return handle, after_step(arrays)

        return new_handle(), reset, step


def _check_count(seeds: Any, count: int) -> None:
    if np.shape(seeds) != (count,):
        raise ValueError(f"{count} envs are reset, and seed has shape {np.shape(seeds)}")


def _seeds(seed: Any, count: int) -> NDArray[Any]:
    if seed is None:
        return np.full(count, -1)
    if np.ndim(seed) == 0:
        first = checks.integer("seed", seed, -MAX_COUNT, MAX_COUNT)
        seed = range(first, first + count)
    _check_count(seed, count)
    return np.array(
        [checks.integer("each seed", each, -MAX_COUNT, MAX_COUNT) for each in seed], int
    )
