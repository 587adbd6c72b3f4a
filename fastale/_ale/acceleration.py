"""ale-py's own classes on our frame engine, for people who keep their code as it is."""

from __future__ import annotations

import functools
import operator
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, SupportsIndex, TypeVar

import ale_py
import gymnasium
from ale_py.env import AtariEnv

from fastale._ale import catalog, first_use
from fastale._ale.calls import ACTION_CODES, Shortcuts

AnyEnv = TypeVar("AnyEnv", bound=gymnasium.Env[Any, Any])
_ALES = ale_py.ALEInterface
_PLAYABLE = frozenset([*range(ACTION_CODES), 40])  # ALE plays its RESET, 40, as NOOP


class ALEInterface(ale_py.ALEInterface):
    """ale_py's class, with the same results from every method and setting, only faster.

    Where ale-py would end the process over a missing ROM or an unknown action, this raises.
    """

    def loadROM(self, rom: str | os.PathLike[str], /) -> None:
        # To ALE, "" means the same ROM again.
        if not (path := os.fsdecode(rom) or self.getString("rom_file")):
            raise ValueError("the ROM's path is empty")
        catalog.check_loadable(Path(path))
        first_use.engine_fault()  # a bad FASTALE_ENGINE is refused before anything changes
        # A subclass could still turn the averaging on.
        with Shortcuts(type(self) is ALEInterface and not self.getBool("color_averaging"), False):
            super().loadROM(path)
        first_use.start_engine(self)

    def act(self, action: ale_py.Action | int, paddle_strength: float = 1.0) -> int:
        code = action.value if isinstance(action, ale_py.Action) else operator.index(action)
        if code not in _PLAYABLE:
            raise ValueError(f"the action must be from 0 to {ACTION_CODES - 1}, not {code}")
        return _ALES.act(self, code, paddle_strength)


def _needing_a_rom(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def checked(self: ALEInterface, /, *arguments: Any, **options: Any) -> Any:
        _ALES.lives(self)  # the one method that raises without a ROM; the others crash
        return method(self, *arguments, **options)

    return checked


for _name in vars(_ALES):
    if not _name.startswith(("_", "loadROM", "isSupportedROM", "setLoggerMode")) and not (
        _name.endswith(("Bool", "Float", "Int", "String", "RAMSize"))
    ):
        setattr(ALEInterface, _name, _needing_a_rom(getattr(ALEInterface, _name)))


class _OnTheEngine(AtariEnv):
    def load_game(self) -> None:
        """A seeded reset comes here, and gets a new console."""
        super().load_game()
        first_use.start_engine(self.ale)

    def __reduce_ex__(self, _: SupportsIndex) -> tuple[Any, ...]:
        return _blank, (type(self).__bases__[-1],), self.__getstate__()


@functools.cache
def _accelerated(kind: type) -> type[AtariEnv]:
    return type(kind.__name__, (_OnTheEngine, kind), {"__module__": kind.__module__})


def _blank(kind: type) -> AtariEnv:
    return object.__new__(_accelerated(kind))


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
    first_use.start_engine(game.ale)
    if not isinstance(game, _OnTheEngine):
        kind: type = type(game)
        game.__class__ = _accelerated(kind)
    return env
