"""VectorEnv.xla(): `handle, reset, step`, in the form of ALE's vector env."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale import _checks as checks
from fastale.vector._arguments import check_mask
from fastale.vector._host_calls import host_call, integers, jax_module, new_handle
from fastale.vector._narrow import Arrays, NarrowResults

_NO_SEED = -1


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


def _nested(flat: dict[str, Any]) -> dict[str, Any]:
    """A name such as "final_info.lives" becomes a key within a key."""
    nested: dict[str, Any] = {}
    for name, values in flat.items():
        *outer, key = name.split(".")
        functools.reduce(lambda at, part: at.setdefault(part, {}), outer, nested)[key] = values
    return nested


def in_ales_form(envs: Any) -> tuple[Any, Callable[..., Any], Callable[..., Any]]:
    jnp, whole = jax_module("jax.numpy"), envs.batch_size == envs.num_envs
    fields = envs._spec.flat_fields()
    whole_rewards = float(envs.config.clip_reward).is_integer()
    results = NarrowResults(envs, fields, {"reward": np.int32 if whole_rewards else np.float32})
    layout = results.layout(envs.batch_size)

    def fill_reset(arrays: Arrays, seed: NDArray[Any], mask: NDArray[np.bool_]) -> None:
        if not whole and envs._batch.pending + mask.sum() < envs.batch_size:
            raise ValueError("reset_mask and the envs that are stepping make less than a batch")
        start = envs.reset if whole else envs.async_reset
        start(seed=_seeds(seed, mask), options={"reset_mask": mask})
        everything = {name: np.empty(*layout[name]) for name in layout.keys() - arrays.keys()}
        (results.present if whole else results.recv)(everything | arrays)

    def send_and_recv(arrays: Arrays, actions: NDArray[Any]) -> None:
        envs.send(actions)
        results.recv(arrays)

    reset_keys = ("obs", "env_id", *fields)
    host_reset = host_call(envs, fill_reset, {name: layout[name] for name in reset_keys})
    host_step = host_call(envs, results.step if whole else send_and_recv, layout)
    action_shape = (envs.batch_size, *envs.single_action_space.shape)

    def reset(handle: Any, seed: Any = None, reset_mask: Any = None) -> tuple[Any, Any]:
        if isinstance(seed, numbers.Integral):
            seed = checks.integer("seed", seed, 0, 2**31 - 1)
        seed = integers("seed", _NO_SEED if seed is None else seed)
        mask = jnp.asarray(np.ones(envs.num_envs, bool) if reset_mask is None else reset_mask)
        if (seed.dtype, seed.shape) == (np.uint32, (2,)):
            raise TypeError("seed looks like a PRNGKey; pass int32, as jax.random.randint gives")
        check_mask(mask, envs.num_envs)
        handle, info = host_reset(handle, seed, mask)
        return handle, (info.pop("obs"), _nested(info))

    def step(handle: Any, actions: Any) -> tuple[Any, Any]:
        actions = jnp.asarray(actions) if envs.config.continuous else integers("actions", actions)
        if actions.shape != action_shape:
            raise ValueError(f"actions must have shape {action_shape}, not {actions.shape}")
        handle, info = host_step(handle, actions)
        first = [info.pop(name) for name in ("obs", "reward", "terminated", "truncated")]
        return handle, (*first, _nested(info))

    return new_handle(), reset, step
