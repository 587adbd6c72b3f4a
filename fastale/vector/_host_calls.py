"""Lets compiled JAX code call an env, which lives on the host."""

from __future__ import annotations

import functools
import importlib.util
from collections.abc import Callable
from typing import Any

import numpy as np

from fastale.errors import import_extra
from fastale.vector._narrow import Arrays, Layout

_HANDLE = ((8,), np.uint8)  # as the peers'


def jax_module(name: str = "jax") -> Any:
    return import_extra(name, "jax")


def new_handle() -> Any:
    """It holds nothing. Each call takes the last one's, so that XLA keeps them in order."""
    return jax_module("jax.numpy").zeros(*_HANDLE)


def integers(name: str, values: Any) -> Any:
    """As a JAX array. JAX itself would wrap those that do not fit in 32 bits."""
    jnp = jax_module("jax.numpy")
    array = jnp.asarray(values)
    if not jnp.issubdtype(array.dtype, jnp.integer):
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    if (
        isinstance(values, (np.ndarray, np.generic))
        and (values != values.astype(array.dtype)).any()
    ):
        raise ValueError(f"{name} must fit in JAX's {array.dtype}, and {values} does not")
    return array


def host_call(fill: Callable[..., Any], layout: Layout) -> Callable[..., tuple[Any, Any]]:
    """Makes fill(results, *arguments) a JAX function: (handle, *arguments) -> handle, results."""
    jax = jax_module()
    types = {name: jax.ShapeDtypeStruct(*each) for name, each in layout.items()}
    both = jax.ShapeDtypeStruct(*_HANDLE), types

    def in_place(_: Any, buffers: Any, __: Any, *arguments: Any) -> None:
        np.asarray(buffers[0])[:] = 0
        fill(
            {name: np.asarray(each) for name, each in buffers[1].items()},
            *map(np.asarray, arguments),
        )

    def by_copy(_: Any, *arguments: Any) -> tuple[Any, Arrays]:
        results = {name: np.empty(*each) for name, each in layout.items()}
        fill(results, *map(np.asarray, arguments))
        return np.zeros(*_HANDLE), results

    copying = functools.partial(jax_module("jax.experimental").io_callback, by_copy, both)
    if not importlib.util.find_spec("jax.experimental.buffer_callback"):  # before JAX 0.6
        return jax.jit(copying)  # type: ignore[no-any-return]
    buffer_callback = jax_module("jax.experimental.buffer_callback").buffer_callback
    # This is much faster, but on a GPU its buffers would be device memory.
    lending = buffer_callback(in_place, both, has_side_effect=True)

    def call(*arguments: Any) -> Any:
        return jax.lax.platform_dependent(*arguments, cpu=lending, default=copying)

    return jax.jit(call)  # type: ignore[no-any-return]
