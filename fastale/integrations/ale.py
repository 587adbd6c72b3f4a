"""ALE's vector env: `from fastale.integrations.ale import AtariVectorEnv`."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from fastale import _checks as checks
from fastale._ale.player import ACTIONS
from fastale._episode import continuous as polar
from fastale._episode.outcome import Field
from fastale._threads.pool import MAX_THREADS
from fastale.config import MAX_COUNT, MAX_SIZE, MAX_STACK, PRESETS
from fastale.errors import ResetNeeded
from fastale.vector import VectorEnv, _xla
from fastale.vector._base import AutoresetMode, GymnasiumVectorEnv
from fastale.vector._host_calls import host_call, integers, jax_module, new_handle
from fastale.vector._narrow import FINAL, Arrays, NarrowResults

__all__ = ["AtariVectorEnv"]

_FIELDS = ("lives", "frame_number", "episode_frame_number")
_INFO = ("env_id", *_FIELDS)
_STEP = ("obs", "reward", "terminated", "truncated")


def _info(arrays: Arrays) -> Arrays:
    return {name: arrays[name] for name in _INFO}


class _Description:
    """What ALE's `envs.ale` tells about the envs."""

    def __init__(self, envs: VectorEnv) -> None:
        codes = envs._episodes[0].rom.actions(envs.config.action_set)
        self.get_action_set = lambda: [ACTIONS[code] for code in codes]
        self.get_num_envs = lambda: envs.num_envs
        self.get_observation_shape = lambda: envs.single_observation_space.shape


class AtariVectorEnv(GymnasiumVectorEnv):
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
        thread_affinity_offset: int = -1,  # the system places our threads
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
        self.closed = True  # until there is something to close
        integer, flag, most_frames = checks.integer, checks.flag, checks.MAX_FRAMES_AT_ONCE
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
        self._flags_lives = flag("life_loss_info", life_loss_info) and not episodic_life
        self._envs = envs = VectorEnv(
            game,
            num_envs,
            self.preset,
            num_threads=integer("num_threads", num_threads, 0, MAX_THREADS) or None,
            batch_size=batch_size or None,
            autoreset_mode=mode,
        )
        for episode in envs._episodes:
            episode.imitate("ale")
        fields = [Field(envs._spec.dtype, name) for name in (*_FIELDS, "from_reset")]
        self._results = NarrowResults(envs, fields, {"reward": np.int32})
        self._lives = np.zeros(envs.num_envs, np.int32)
        self.num_envs, self.batch_size, self.ale = (
            envs.num_envs,
            envs.batch_size,
            _Description(envs),
        )
        self.grayscale, self.continuous_action_threshold = grayscale, continuous_action_threshold
        self.autoreset_mode = envs.autoreset_mode
        self.metadata = {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = envs.single_observation_space
        self.single_action_space = polar.space() if continuous else envs.single_action_space
        self.action_space = batch_space(self.single_action_space, self.batch_size)
        self.closed = False

    @functools.cached_property
    def observation_space(self) -> Any:  # type: ignore[override]
        return batch_space(self.single_observation_space, self.batch_size)

    # On the host. Each fills the arrays, or new ones if that is None.

    def _reset(self, arrays: Arrays | None, ids: NDArray[Any], seeds: NDArray[Any]) -> Arrays:
        envs = self._envs
        if len(ids) < self.num_envs:
            if self.batch_size < self.num_envs:
                raise ValueError("with a batch_size, reset_mask cannot leave envs out")
            if envs._locked(envs._batch.unready, envs._all) is not None:
                raise ResetNeeded("the first reset must be of all the envs")
        envs._send_resets(ids, seeds=[None if seed < 0 else seed for seed in seeds.tolist()])
        if len(ids) < self.num_envs:
            if len(ids):
                self._results.recv(None)
            arrays = self._results.present(arrays)
        else:
            arrays = self._results.recv(arrays)
        self._lives[arrays["env_id"]] = arrays["lives"]
        return arrays

    def _step(self, arrays: Arrays | None, actions: Any) -> Arrays:
        if self.batch_size == self.num_envs:
            return self._flagged(self._results.step(arrays, actions))
        self._envs.send(actions)
        return self._flagged(self._results.recv(arrays))

    def _flagged(self, arrays: Arrays) -> Arrays:
        if self._flags_lives:
            ids, lives = arrays["env_id"], arrays.get(FINAL + "lives", arrays["lives"])
            stepped = ~arrays.get(FINAL + "from_reset", arrays["from_reset"])
            arrays["terminated"] |= stepped & (lives > 0) & (lives < self._lives[ids])
            self._lives[ids] = arrays["lives"]
        arrays["truncated"] &= ~arrays["terminated"]
        return arrays

    # ALE's interface

    def _playable(self, actions: ArrayLike) -> Any:
        if not self.continuous:
            return actions
        return polar.decoded(actions, (self.batch_size,), self.continuous_action_threshold)

    def _stepped(self, arrays: Arrays) -> Any:
        info = _info(arrays)
        if "final_obs" in arrays and (arrays["terminated"] | arrays["truncated"]).any():
            info["final_obs"] = arrays["final_obs"]
        return *(arrays[name] for name in _STEP), info

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        """The envs that `options["reset_mask"]` picks get `seed`, `seed + 1` and so on.

        An array has a seed for each of those, and a negative one is no seed.
        """
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        _xla.check_mask(mask, self.num_envs)
        ids = np.flatnonzero(mask)
        arrays = self._reset(None, ids, _seeds(seed, len(ids)))
        return arrays["obs"], _info(arrays)

    def step(self, actions: ArrayLike) -> Any:
        return self._stepped(self._step(None, self._playable(actions)))

    def send(self, actions: ArrayLike) -> None:
        """For the envs that the last call gave results for."""
        self._envs.send(self._playable(actions))

    def recv(self) -> Any:
        return self._stepped(self._flagged(self._results.recv(None)))

    def close_extras(self, **_: Any) -> None:
        """ALE's can still be used after this, so the threads end only when it is collected."""

    def xla(self) -> tuple[Any, Callable[..., Any], Callable[..., Any]]:
        """`handle, reset, step` for JAX."""
        if self.autoreset_mode is not AutoresetMode.NEXT_STEP:
            raise ValueError("as in ALE, xla() needs autoreset_mode='NextStep'")
        jnp, layout = jax_module("jax.numpy"), self._results.layout(self.batch_size)

        def fill_reset(arrays: Arrays, mask: NDArray[np.bool_], seeds: NDArray[Any]) -> None:
            ids = np.flatnonzero(mask)
            self._reset(arrays, ids, _seeds(seeds[: len(ids)], len(ids)))

        def fill_step(arrays: Arrays, actions: NDArray[Any], *strengths: NDArray[Any]) -> None:
            self._step(arrays, polar.Decoded(actions, *strengths) if strengths else actions)

        host_reset, host_step = host_call(fill_reset, layout), host_call(fill_step, layout)

        def reset(handle: Any, seed: Any = None, reset_mask: Any = None) -> tuple[Any, Any]:
            mask = np.ones(self.num_envs, bool) if reset_mask is None else np.asarray(reset_mask)
            _xla.check_mask(mask, self.num_envs)
            count = int(mask.sum())
            is_plain = seed is None or isinstance(seed, numbers.Integral)
            seeds = integers("seed", _seeds(seed, count) if is_plain else seed)
            if seeds.shape != (count,):
                raise ValueError(f"{count} envs are reset, and seed has shape {seeds.shape}")
            handle, arrays = host_reset(handle, mask, seeds.astype(np.int32))
            return handle, (arrays["obs"], _info(arrays))

        def step(handle: Any, actions: Any) -> tuple[Any, Any]:
            actions = jnp.asarray(actions)
            if actions.shape != self.action_space.shape:
                raise ValueError(
                    f"actions must have shape {self.action_space.shape}, not {actions.shape}"
                )
            if self.continuous:  # by JAX's sine and cosine, as in ALE
                radius, angle, fire = actions.astype(np.float32).T
                codes = polar.codes(jnp, radius, angle, fire, self.continuous_action_threshold)
                handle, arrays = host_step(handle, codes, radius)
            else:
                handle, arrays = host_step(handle, integers("actions", actions))
            return handle, (*(arrays[name] for name in _STEP), _info(arrays))

        return new_handle(), reset, step


def _seeds(seed: Any, count: int) -> NDArray[Any]:
    if seed is None:
        return np.full(count, -1)
    if np.ndim(seed) == 0:
        seed = checks.integer("seed", seed, -MAX_COUNT, MAX_COUNT) + np.arange(count)
    if np.shape(seed) != (count,):
        raise ValueError(f"{count} envs are reset, and seed has shape {np.shape(seed)}")
    return np.array(
        [checks.integer("each seed", each, -MAX_COUNT, MAX_COUNT) for each in seed], int
    )
