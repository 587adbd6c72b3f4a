"""VectorEnv.xla(): `handle, reset, step`, in the form of ALE's vector env."""

import functools
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale._base import checks
from fastale._envs.vector import arguments
from fastale._envs.vector.core import VectorCore
from fastale._envs.vector.host_calls import (
    Arrays,
    checked_actions,
    integers,
    jax_module,
    new_handle,
)
from fastale._envs.vector.narrow import NarrowResults

_NO_SEED = -1


def _seeds(given: NDArray[Any], mask: NDArray[np.bool_]) -> list[int | None]:
    """Each env's seed. `given` is a single seed, one per env, or one per env that is reset."""
    seeds = np.full(len(mask), _NO_SEED, np.int64)
    if given.ndim == 0:
        seeds = seeds if given == _NO_SEED else int(given) + np.arange(len(mask), dtype=np.int64)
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


def in_ales_form(
    core: VectorCore, reset_with: Callable[..., Any]
) -> tuple[Any, Callable[..., Any], Callable[..., Any]]:
    """`reset_with(start, seed, options)` reads a reset's arguments as VectorEnv does."""
    jnp, count, continuous = jax_module("jax.numpy"), len(core.all_ids), core.config.continuous
    whole, fields = core.batch_size == count, core.spec.flat_fields()
    whole_rewards = float(core.config.clip_reward).is_integer()  # ALE quirk: int32 rewards
    results = NarrowResults(core, fields, {"reward": np.int32 if whole_rewards else np.float32})
    layout = results.layout(core.batch_size)

    def fill_reset(arrays: Arrays, seed: NDArray[Any], mask: NDArray[np.bool_]) -> None:
        if not whole and core.pool.pending + mask.sum() < core.batch_size:
            raise ValueError("reset_mask and the envs that are stepping make less than a batch")
        start = functools.partial(core.reset, out=arrays["obs"]) if whole else core.send_resets
        played = reset_with(start, _seeds(seed, mask), {"reset_mask": mask})[0]
        arrays = {name: np.empty(*layout[name]) for name in layout.keys() - arrays.keys()} | arrays
        if whole:
            results.after_reset(arrays, played)
        else:
            results.recv(arrays)

    def send_and_recv(arrays: Arrays, actions: NDArray[Any]) -> None:
        core.send(actions)
        results.recv(arrays)

    reset_keys = ("obs", "env_id", *fields)
    host_reset = core.jax_function(fill_reset, {name: layout[name] for name in reset_keys})
    host_step = core.jax_function(results.step if whole else send_and_recv, layout)
    action_shape = (core.batch_size, 3) if continuous else (core.batch_size,)

    def reset(handle: Any, seed: Any = None, reset_mask: Any = None) -> tuple[Any, Any]:
        if isinstance(seed, numbers.Integral):
            seed = checks.integer("seed", seed, 0, 2**31 - 1)
        seed = integers("seed", _NO_SEED if seed is None else seed)
        if (seed.dtype, seed.shape) == (np.uint32, (2,)):
            raise TypeError("seed looks like a PRNGKey; pass int32, as jax.random.randint gives")
        mask = arguments.reset_mask(reset_mask, count, jnp.asarray)
        handle, info = host_reset(handle, seed, mask)
        return handle, (info.pop("obs"), _nested(info))

    def step(handle: Any, actions: Any) -> tuple[Any, Any]:
        handle, info = host_step(handle, checked_actions(actions, action_shape, continuous))
        first = [info.pop(name) for name in ("obs", "reward", "terminated", "truncated")]
        return handle, (*first, _nested(info))

    return new_handle(), reset, step
