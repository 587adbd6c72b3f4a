"""Puts our emulator under ale-py's Gymnasium envs, for people who keep their code as it is."""

from __future__ import annotations

import functools
import sys
import types
import warnings
from typing import Any, SupportsIndex, TypeVar

import ale_py
import gymnasium
from ale_py.env import AtariEnv

from fastale._ale import catalog, settings
from fastale._ale.interface import ALEInterface, in_place_of
from fastale._emulator import snapshots
from fastale._emulator.engines import wanted_engine
from fastale._emulator.rom import Game

AnyEnv = TypeVar("AnyEnv", bound=gymnasium.Env[Any, Any])
# A state carries what these lead to.
_IN_A_STATE = ("random_seed", "rom_file", "paddle_max")


class _OnTheEngine(AtariEnv):
    def load_game(self) -> None:
        """A copy is made anew from the env's arguments, and comes here with ale-py's own."""
        if not isinstance(self.ale, ALEInterface):
            self.ale = in_place_of(self.ale, None)
        super().load_game()

    def __reduce_ex__(self, _: SupportsIndex) -> tuple[Any, ...]:
        return _blank, (type(self).__bases__[-1],), self.__getstate__()


@functools.cache
def _accelerated(kind: type) -> type[AtariEnv]:
    return type(kind.__name__, (_OnTheEngine, kind), {"__module__": kind.__module__})


def _blank(kind: type) -> AtariEnv:
    return object.__new__(_accelerated(kind))


def _game_to_take_over(game: AtariEnv) -> Game | None:
    """None if a setting was changed by hand, since nothing tells whether ALE has read it yet."""
    made_with = getattr(game, "_ezpickle_kwargs", {})
    given = {k: v for k, v in made_with.items() if k in settings.defaults() and v is not None}
    expected, found = map(settings.settings_of, (settings.plain_ale(**given), game.ale))
    if any(found[name] != expected[name] for name in found.keys() - set(_IN_A_STATE)):
        return None
    return catalog.by_md5(snapshots.rom_md5(game.ale.cloneState().serialize()))


def _holders(env: Any, game: AtariEnv) -> list[tuple[Any, str]] | None:
    """Where the env and its wrappers keep its `ale`, or None if something else holds it too."""
    layers = [env]
    while isinstance(layers[-1], gymnasium.Wrapper):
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


def accelerate(env: AnyEnv) -> AnyEnv:
    """Runs one of ale-py's Gymnasium envs on the engine, and returns it, wrappers and all."""
    game = env if isinstance(env, type) else getattr(env, "unwrapped", env)
    if not isinstance(game, AtariEnv):
        if type(game).__module__.startswith("fastale."):
            hint = "fastale's own classes are on the engine already"
        elif isinstance(game, ale_py.ALEInterface):
            hint = "make a fastale.ALEInterface instead"
        elif hasattr(game, "num_envs"):
            hint = "accelerate each env that goes into it, or use fastale.VectorEnv"
        else:
            hint = "pass what gymnasium.make('ALE/Pong-v5') gives, wrapped or not"
        raise TypeError(f"accelerate needs ale-py's AtariEnv, not {type(game).__name__}; {hint}")
    wanted_engine()  # a bad FASTALE_ENGINE is refused before anything changes
    if not isinstance(game.ale, ALEInterface):
        holders = _holders(env, game) if type(game.ale) is ale_py.ALEInterface else None
        if holders is None:
            warnings.warn(
                "this env stays on ALE, with the same results but no faster: accelerate has to "
                "replace its `ale`, which is a subclass's or is held elsewhere. Call accelerate "
                "before taking env.unwrapped.ale.",
                RuntimeWarning,
                stacklevel=2,
            )
            return env
        ours = in_place_of(game.ale, _game_to_take_over(game))
        for layer, name in holders:
            setattr(layer, name, ours)
    if not isinstance(game, _OnTheEngine):
        kind: type = type(game)
        game.__class__ = _accelerated(kind)
    return env
