"""The ALEInterface under an env, which `env.ale` lends out for reading."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import ale_py


def _warning_once(name: str) -> Callable[..., Any]:
    def method(self: OwnedInterface, /, *arguments: Any, **options: Any) -> Any:
        if not self.warned:
            warnings.warn(
                f"env.ale.{name} moves the emulator alone, so the env's score, frames and sticky "
                "actions go wrong. Use env.clone_state(), restore_state(), step() and reset(). To "
                "keep code that drives ALE, use fastale.accelerate(gymnasium.make('ALE/...')).",
                RuntimeWarning,
                stacklevel=2,
            )
            self.warned = True
        return getattr(unwarned(self), name)(*arguments, **options)

    return method


class OwnedInterface(ale_py.ALEInterface):
    warned = False


for _name in ("act", "loadROM", "reset_game", "restoreState", "restoreSystemState"):
    setattr(OwnedInterface, _name, _warning_once(_name))


def unwarned(ale: ale_py.ALEInterface) -> Any:
    """The emulator's methods as its owner calls them."""
    return super(OwnedInterface, ale) if isinstance(ale, OwnedInterface) else ale
