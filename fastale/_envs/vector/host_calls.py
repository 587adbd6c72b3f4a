"""Lets compiled JAX code call an env, which lives on the host."""

import contextlib
import functools
import importlib.util
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastale._base.errors import import_extra

Arrays = dict[str, NDArray[Any]]
Layout = Mapping[str, tuple[tuple[int, ...], DTypeLike]]  # each array's shape and dtype
_HANDLE = ((8,), np.uint8)  # as the peers'
_MOST_TRACES = 3  # how many earlier JAX traces keep their last handle
_ONE_CALLER = (
    "the functions of xla() play all the envs in one call, so they cannot go under {}. Call them "
    "outside it, under jit, and share their results out afterwards"
)


def jax_module(name: str = "jax") -> Any:
    return import_extra(name, "jax")


def new_handle() -> Any:
    """A dummy array. Each call passes it to the next, so that XLA keeps the calls in order."""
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


def checked_actions(actions: Any, shape: tuple[int, ...], continuous: bool) -> Any:
    array = jax_module("jax.numpy").asarray(actions) if continuous else integers("actions", actions)
    if array.shape != shape:
        raise ValueError(f"actions must have shape {shape}, not {array.shape}")
    return array


def can_lend(platforms: Sequence[str], devices: int) -> bool:
    """Whether XLA's buffers are the host's memory, all on one device."""
    has_buffer_callback = importlib.util.find_spec("jax.experimental.buffer_callback")  # JAX 0.6
    return bool(has_buffer_callback) and (*platforms, devices) == ("cpu", 1)


def _lower(context: Any, *arguments: Any, copying: Any, lending: Any) -> Any:
    """Only when JAX compiles a program does it tell which devices that will run on."""
    module = context.module_context
    axes = module.axis_context
    devices = getattr(axes, "num_devices", None) or getattr(axes, "mesh", np.zeros(1)).size
    replicas = axes.axis_env.nreps if hasattr(axes, "axis_env") else 1  # of an older JAX's pmap
    if max(replicas, devices if getattr(axes, "manual_axes", ()) else 1) > 1:
        raise ValueError(_ONE_CALLER.format("pmap or shard_map"))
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


class CompiledCalls:
    """Keeps the calls to one VectorEnv in the program's order."""

    def __init__(self) -> None:
        # Each function being traced, and its last handle. They nest, as a scan does in a jit.
        self._latest: list[tuple[Any, Any]] = []

    def wait(self) -> None:
        """JAX returns before its work is done, so a call from Python could overtake it."""
        jax = jax_module()
        with contextlib.suppress(jax.errors.JaxRuntimeError):  # the failed call's results raise it
            jax.effects_barrier()

    def link(self, call: Callable[..., Any], handle: Any, *arguments: Any) -> tuple[Any, Any]:
        """XLA may swap calls that no data links, so each also takes the handle of the one before.

        JAX's ordered callbacks would do too, but they copy, and all fail for good once one has.
        """
        jax = jax_module()
        core = jax_module("jax.extend.core")
        core = core if hasattr(core, "get_opaque_trace_state") else jax.core  # in an older JAX
        tracing = core.get_opaque_trace_state("nnx")
        for traced, last in self._latest:
            if traced == tracing and handle is not last:
                handle = handle | last
        handle, results = call(handle, *arguments)
        if isinstance(handle, jax.core.Tracer) and not jax.config.jax_check_tracer_leaks:
            others = [each for each in self._latest if each[0] != tracing]
            self._latest = [*others[-_MOST_TRACES:], (tracing, handle)]
        return handle, results


def host_call(fill: Callable[..., Any], layout: Layout) -> Callable[..., Any]:
    """The jitted function behind VectorCore.jax_function()."""
    jax = jax_module()
    if (platforms := jax.config.jax_platforms) and "cpu" not in platforms.split(","):
        raise RuntimeError(f"xla() needs JAX's CPU back end too; set JAX_PLATFORMS={platforms},cpu")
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
        io_callback = jax_module("jax.experimental").io_callback
        return jax.tree.leaves(io_callback(by_copy, both, *arguments))

    def lending(*arguments: Any) -> Any:
        """Much faster, because the results go straight into XLA's buffers."""
        buffer_callback = jax_module("jax.experimental.buffer_callback").buffer_callback
        return jax.tree.leaves(buffer_callback(in_place, both, has_side_effect=True)(*arguments))

    def call(*arguments: Any) -> Any:
        leaves = _primitive().bind(*arguments, copying=copying, lending=lending)
        return jax.tree.unflatten(jax.tree.structure(both), leaves)

    return jax.jit(call)  # type: ignore[no-any-return]
