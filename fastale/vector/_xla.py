"""VectorEnv.xla(): `handle, reset, step`, in the form of ALE's vector env."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from fastale import _checks as checks
from fastale.vector._host_calls import Arrays, Layout, host_call, jax_module, new_handle

_NARROWER = {"int64": np.int32, "float64": np.float32}  # JAX's usual types
_NO_SEED = -1
_FINAL = "final_info."


def _seeds(given: NDArray[Any], mask: NDArray[np.bool_]) -> list[int | None]:
    """From one for all, one for each env, or as in ALE one for each env that is reset."""
    seeds = np.full(len(mask), _NO_SEED, np.int64)
    if given.ndim == 0:
        seeds = seeds if given == _NO_SEED else int(given) + np.arange(len(mask))
    elif given.shape in (mask.shape, (mask.sum(),)):
        seeds[slice(None) if given.shape == mask.shape else mask] = given
    else:
        raise ValueError(f"{mask.sum()} envs are reset, and seed has shape {given.shape}")
    return [None if seed == _NO_SEED else seed for seed in seeds.tolist()]


class _Host:
    """The calls as the host runs them. Each fills the arrays of its layout."""

    def __init__(self, envs: Any) -> None:
        self.envs, count, space = envs, envs.batch_size, envs.single_observation_space
        self.whole = count == envs.num_envs
        self.info_layout: Layout = {
            key.name: ((count, *key.dtype.shape), _NARROWER.get(key.dtype.name, key.dtype.base))
            for key in envs._spec.keys
            if key.labels is None
        }
        observations = ((count, *space.shape), space.dtype)
        self.reset_layout = {
            "obs": observations,
            "env_id": ((count,), np.int32),
            **self.info_layout,
        }
        whole_rewards = float(envs.config.clip_reward).is_integer()
        self.step_layout = self.reset_layout | {
            "reward": ((count,), np.int32 if whole_rewards else np.float32),
            **dict.fromkeys(("terminated", "truncated"), ((count,), bool)),
        }
        if envs.autoreset_mode is AutoresetMode.SAME_STEP:
            self.step_layout["final_obs"] = observations
            self.step_layout |= {_FINAL + name: each for name, each in self.info_layout.items()}

    def _fill_info(self, results: Arrays, info: dict[str, Any], prefix: str = "") -> None:
        for name in self.info_layout:
            results[prefix + name][...] = info.get(name, 0)

    def reset(self, results: Arrays, seed: NDArray[Any], mask: NDArray[np.bool_]) -> None:
        envs, seeds, options = self.envs, _seeds(seed, mask), {"reset_mask": mask}
        if self.whole:
            if mask.any():  # under jit, a mask of the envs that have ended is often empty
                envs.reset(seed=seeds, options=options)
            info = envs._present(results["obs"])[1]
        else:
            if mask.any():
                envs.async_reset(seed=seeds, options=options)
            info = envs.recv(out=results["obs"])[-1]
        results["env_id"][...] = envs._last_ids
        self._fill_info(results, info)

    def step(self, results: Arrays, actions: NDArray[Any]) -> None:
        envs = self.envs
        if self.whole:
            _, *scored, info = envs.step(actions, out=results["obs"])
        else:
            envs.send(actions)
            _, *scored, info = envs.recv(out=results["obs"])
        results["reward"][...], results["terminated"][...], results["truncated"][...] = scored
        results["env_id"][...] = envs._last_ids
        self._fill_info(results, info)
        if "final_obs" in results:
            results["final_obs"][...] = results["obs"]
            for row in np.flatnonzero(info.get("_final_obs", False)):
                results["final_obs"][row] = info["final_obs"][row]
            self._fill_info(results, info.get("final_info", {}), _FINAL)


def _nested(flat: dict[str, Any]) -> dict[str, Any]:
    final = {name.removeprefix(_FINAL): flat.pop(name) for name in list(flat) if _FINAL in name}
    return flat | {"final_info": final} if final else flat


def in_ales_form(envs: Any) -> tuple[Any, Callable[..., Any], Callable[..., Any]]:
    jnp, host = jax_module("jax.numpy"), _Host(envs)
    host_reset = host_call(host.reset, host.reset_layout)
    host_step = host_call(host.step, host.step_layout)
    action_shape = (envs.batch_size, *envs.single_action_space.shape)

    def reset(handle: Any, seed: Any = None, reset_mask: Any = None) -> tuple[Any, Any]:
        if isinstance(seed, numbers.Integral):
            seed = checks.integer("seed", seed, 0, 2**31 - 1)
        seed = jnp.asarray(_NO_SEED if seed is None else seed)
        mask = jnp.asarray(np.ones(envs.num_envs, bool) if reset_mask is None else reset_mask)
        if seed.dtype.kind not in "iu":
            raise TypeError(f"seed must be integers, not {seed.dtype}")
        if mask.dtype != bool or mask.shape != (envs.num_envs,):
            raise ValueError(f"reset_mask must be {envs.num_envs} bools")
        handle, info = host_reset(handle, seed, mask)
        return handle, (info.pop("obs"), info)

    def step(handle: Any, actions: Any) -> tuple[Any, Any]:
        if (actions := jnp.asarray(actions)).shape != action_shape:
            raise ValueError(f"actions must have shape {action_shape}, not {actions.shape}")
        handle, info = host_step(handle, actions)
        results = [info.pop(name) for name in ("obs", "reward", "terminated", "truncated")]
        return handle, (*results, _nested(info))

    return new_handle(), reset, step
