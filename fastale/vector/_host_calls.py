"""Lets compiled JAX code call an env, which lives on the host."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from fastale.errors import import_extra
from fastale.vector._narrow import Arrays, Layout

_HANDLE = ((8,), np.uint8)  # as the peers'
_ONE_CALLER = (
    "the functions of xla() play all the envs in one call, so they cannot go under {}. Call them "
    "outside it, under jit, and share their results out afterwards"
)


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


def _copying(function: Callable[..., Any], types: Any, *arguments: Any, ordered: bool) -> Any:
    return jax_module("jax.experimental").io_callback(function, types, *arguments, ordered=ordered)


def _lending(function: Callable[..., None], types: Any, *arguments: Any) -> Any:
    """Much faster, because the function writes straight into XLA's buffers."""
    wrap = jax_module("jax.experimental.buffer_callback").buffer_callback
    return wrap(function, types, has_side_effect=True)(*arguments)


def _lending_in_order(function: Callable[..., None], types: Any, *arguments: Any) -> Any:
    """JAX can order only the calls that copy. So the handle links ours to one before and after.

    Those two cost nothing, because they are in branches that XLA cannot tell are never taken.
    """
    handle_type = types[0]

    def clear(_: Any, buffer: Any, __: Any) -> None:
        np.asarray(buffer)[:] = 0

    def take_turn(zeros: Any) -> Any:
        never = functools.partial(_copying, lambda: np.zeros(*_HANDLE), handle_type, ordered=True)
        return jax_module().lax.cond(zeros[0] > 0, never, lambda: zeros)

    handle = take_turn(_lending(clear, handle_type, arguments[0]))
    handle, results = _lending(function, types, handle, *arguments[1:])
    return take_turn(handle), results


def can_lend(platforms: Sequence[str], devices: int) -> bool:
    """Whether XLA's buffers are the host's memory, all on one device."""
    has_buffer_callback = importlib.util.find_spec("jax.experimental.buffer_callback")  # JAX 0.6
    return bool(has_buffer_callback) and (*platforms, devices) == ("cpu", 1)


def _lower(context: Any, *arguments: Any, copying: Any, lending: Any, ordered: bool) -> Any:
    """Only when JAX compiles a program does it tell which devices that will run on."""
    module, jax = context.module_context, jax_module()
    axes = module.axis_context
    devices = getattr(axes, "num_devices", None) or getattr(axes, "mesh", np.zeros(1)).size
    replicas = axes.axis_env.nreps if hasattr(axes, "axis_env") else 1  # of an older JAX's pmap
    if max(replicas, devices if getattr(axes, "manual_axes", ()) else 1) > 1:
        raise ValueError(_ONE_CALLER.format("pmap or shard_map"))
    if ordered and devices > 1 and jax.__version_info__ < (0, 10):  # it may abort
        raise ValueError("send and recv in a program on several devices need JAX 0.10 or later")
    way = lending if can_lend(module.platforms, devices) else copying
    return jax_module("jax.interpreters.mlir").lower_fun(way)(context, *arguments)


@functools.cache
def _primitive() -> Any:
    jax = jax_module()

    def describe(*types: Any, copying: Any, **_: Any) -> tuple[Any, Any]:
        traced = jax.make_jaxpr(copying)(*types)
        return traced.out_avals, traced.effects

    def refuse_vmap(*_: Any, **__: Any) -> NoReturn:
        raise ValueError(_ONE_CALLER.format("vmap"))

    primitive = jax_module("jax.extend.core").Primitive("fastale_xla")
    primitive.multiple_results = True
    primitive.def_impl(lambda *arguments, copying, **_: copying(*arguments))  # under disable_jit
    primitive.def_effectful_abstract_eval(describe)
    jax_module("jax.interpreters.mlir").register_lowering(primitive, _lower)
    jax_module("jax.interpreters.batching").primitive_batchers[primitive] = refuse_vmap
    return primitive


def _await_compiled_calls() -> None:
    """JAX returns before its work is done, so a call from Python could overtake it."""
    jax = jax_module()
    with contextlib.suppress(jax.errors.JaxRuntimeError):  # the failed call's results raise it
        jax.effects_barrier()


def host_call(
    envs: Any, fill: Callable[..., Any], layout: Layout, *, ordered: bool = False
) -> Callable[..., tuple[Any, Any]]:
    """Makes fill(results, *arguments) a JAX function: (handle, *arguments) -> handle, results.

    `ordered` calls keep the program's order even if they are given the same handle. The price is
    that once one has failed, JAX may fail all later ones.
    """
    jax = jax_module()
    if (platforms := jax.config.jax_platforms) and "cpu" not in platforms.split(","):
        raise RuntimeError(f"xla() needs JAX's CPU back end too; set JAX_PLATFORMS={platforms},cpu")
    envs._await_jax = _await_compiled_calls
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

    def copying(*arguments: Any) -> Any:
        return jax.tree.leaves(_copying(by_copy, both, *arguments, ordered=ordered))

    def lending(*arguments: Any) -> Any:
        way = _lending_in_order if ordered else _lending
        return jax.tree.leaves(way(in_place, both, *arguments))

    def call(*arguments: Any) -> Any:
        leaves = _primitive().bind(*arguments, copying=copying, lending=lending, ordered=ordered)
        return jax.tree.unflatten(jax.tree.structure(both), leaves)

    return jax.jit(call)  # type: ignore[no-any-return]
