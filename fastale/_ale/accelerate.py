"""Puts our emulator under ALE's Gymnasium and Gym envs, for people who keep their code as it is."""

import functools
import gc
import sys
import types
import warnings
from typing import Any, SupportsIndex, TypeVar

from fastale._ale import Interface, catalog, settings, versions
from fastale._ale.interface import ALEInterface, in_place_of
from fastale._base import notices
from fastale._base.public import is_ours
from fastale._emulator.engines import wanted_engine
from fastale._emulator.rom import Game
from fastale._emulator.stored import rom_md5

AnyEnv = TypeVar("AnyEnv")
AtariEnv = Any
# The modules that define AtariEnv: ale-py's from 0.9 on, and older ones for Gym and Gymnasium.
_ENV_MODULES = ("ale_py.env", "ale_py.env.gym", "shimmy.atari_env")
# These settings may differ from the env's arguments, because ALE's state holds their effects.
_IN_A_STATE = ("random_seed", "rom_file", "paddle_max")


class _OursAtFirst:
    """The attribute `ale`. Where the env's __init__ puts a new ALE there, it gets ours instead."""

    def __set__(self, env: AtariEnv, ale: Interface) -> None:
        is_new = "ale" not in vars(env) and type(ale) is Interface
        env.__dict__["ale"] = ALEInterface() if is_new else ale


class _Unbuilt:
    """Unpickles as an instance of `kind` whose __init__ has not run."""

    def __init__(self, kind: type) -> None:
        self.kind = kind

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (self.kind,)


@functools.cache
def _accelerated(kind: type) -> type[AtariEnv]:
    """A subclass whose copies and pickles, which ALE rebuilds from arguments, stay accelerated."""

    def reduce(env: AtariEnv, _: SupportsIndex) -> tuple[Any, ...]:
        return accelerate, (_Unbuilt(kind),), env.__getstate__()

    names = {"__module__": kind.__module__, "ale": _OursAtFirst(), "__reduce_ex__": reduce}
    return type(kind.__name__, (kind,), names)


def _game_to_take_over(game: AtariEnv) -> Game | None:
    """The game that the env plays, or None if a setting was changed by hand.

    ALE reads settings when it loads a ROM, so such a change may or may not be in effect.
    """
    made_with = getattr(game, "_ezpickle_kwargs", {})
    given = {k: v for k, v in made_with.items() if k in settings.defaults() and v is not None}
    expected, found = map(settings.settings_of, (settings.original_ale(**given), game.ale))
    if any(found[name] != expected[name] for name in found.keys() - set(_IN_A_STATE)):
        return None
    return catalog.by_md5(rom_md5(versions.serialized(game.ale.cloneState())))


def _holders(env: Any, game: AtariEnv) -> list[tuple[Any, str]] | None:
    """Where the env and its wrappers keep its `ale`, or None if something else holds it too."""
    layers = [env]
    while layers[-1] is not game and "env" in vars(layers[-1]):
        layers.append(layers[-1].env)
    holders = [
        (layer, name)
        for layer in layers
        for name in list(vars(layer))
        if vars(layer)[name] is game.ale
    ]
    held_once = types.SimpleNamespace(ale=object())
    others = sys.getrefcount(game.ale) - sys.getrefcount(held_once.ale) + 1 - len(holders)
    return None if others else holders


def _env_classes() -> tuple[type, ...]:
    modules = map(sys.modules.get, _ENV_MODULES)
    return tuple(filter(None, (getattr(module, "AtariEnv", None) for module in modules)))


def adopt_living_envs() -> None:
    """Each env that is still on ALE changes over when it next loads its ROM.

    ALE reads its settings only then, so at no earlier moment are they known for certain.
    """
    kinds, what = _env_classes(), "an env from before patch()"
    living: list[AtariEnv] = [each for each in gc.get_objects() if issubclass(type(each), kinds)]
    for game in living:
        if type(getattr(game, "ale", None)) is not Interface:
            continue
        if _holders(game, game):
            game.ale = in_place_of(game.ale, None)
            notices.left(what, "it has to wait for its next reset with a seed")
        else:
            notices.left(what, "its `ale` is held elsewhere too")


def accelerate(env: AnyEnv) -> AnyEnv:
    """Runs one of ALE's Gymnasium or Gym envs on the engine, and returns it, wrappers and all."""
    if isinstance(env, _Unbuilt):  # from copy.copy, which passes it on as it is
        env = object.__new__(env.kind)
    game: AtariEnv = env if isinstance(env, type) else getattr(env, "unwrapped", env)
    if not issubclass(type(game), _env_classes()):
        if is_ours(type(game)):
            hint = "fastale's own classes are on the engine already"
        elif isinstance(game, Interface):
            hint = "make a fastale.ALEInterface instead"
        elif hasattr(game, "num_envs"):
            hint = "accelerate each env that goes into it, or use fastale.VectorEnv"
        else:
            hint = "pass what gymnasium.make('ALE/Pong-v5') gives, wrapped or not"
        raise TypeError(f"accelerate needs ale-py's AtariEnv, not {type(game).__name__}; {hint}")
    wanted_engine()  # a bad FASTALE_ENGINE is refused before anything changes
    if "ale" in vars(game) and not isinstance(game.ale, ALEInterface):  # an unbuilt one has none
        holders = _holders(env, game) if type(game.ale) is Interface else None
        if (untested := versions.why_untested()) or holders is None:
            reason = untested or (
                "accelerate has to replace its `ale`, which is a subclass's or is held elsewhere. "
                "Call accelerate before taking env.unwrapped.ale."
            )
            warnings.warn(
                f"this env stays on ALE, with the same results but no faster: {reason}",
                RuntimeWarning,
                stacklevel=2,
            )
            return env
        ours = in_place_of(game.ale, _game_to_take_over(game))
        for layer, name in holders:
            setattr(layer, name, ours)
    kind: type = type(game)
    if not isinstance(getattr(kind, "ale", None), _OursAtFirst):
        game.__class__ = _accelerated(kind)
    return env
