"""The versions of ale-py: how they differ, and whether the installed one plays as we do."""

import ale_py

from fastale._ale import Interface, settings
from fastale._emulator.emulator import DIALECTS, Emulator, rom_of
from fastale._emulator.rom import Game

# Each of these has been played in lockstep with the engine.
_ON_PYBIND11 = "0.8.1 0.9.0 0.9.1 0.10.0 0.10.1 0.10.2 0.11.0 0.11.1 0.11.2".split()  # noqa: SIM905
TESTED = (*_ON_PYBIND11, "0.12.0", "0.12.1")
TESTED_VECTOR_ENVS = TESTED[-2:]

IS_BEFORE_0_12 = type(Interface).__name__ == "pybind11_type"
# ALE quirk: 0.10.0 and 0.10.1 read a stray paddle strength unless `act` is given one.
HAS_STRENGTH = not ale_py.__version__.startswith(("0.8.", "0.9."))

_dialects_found: list[str] | None = None


def serialized(state: ale_py.ALEState) -> bytes:
    """ALE quirk: before 0.12, `serialize` fails, because it takes the bytes for text."""
    if not isinstance(state, ale_py.ALEState):
        raise TypeError(f"expected an ALEState from cloneState, not {type(state).__name__}")
    return state.__getstate__()[0] if IS_BEFORE_0_12 else state.serialize()


def dialects_of(game: Game) -> list[str]:
    """The dialects in which our state after loading equals ALE's.

    A process tries only its first game.
    """
    global _dialects_found
    if _dialects_found is None:
        ours = Emulator(rom_of(game))
        theirs = serialized(settings.loaded_ale(game).cloneState())
        _dialects_found = [each for each in DIALECTS if ours.serialize(False, each) == theirs]
    return _dialects_found


def why_untested(game: Game | None = None) -> str | None:
    """Why the installed ALE may not play as the engine does, or None.

    A build of ALE's later source keeps the last release's number. With a game, its states tell.
    """
    if ale_py.__version__ not in TESTED:
        return f"ale-py {ale_py.__version__} is not one that fastale was tested against"
    if game and not dialects_of(game):
        return f"this build of ale-py {ale_py.__version__} saves other states than the release"
    return None
