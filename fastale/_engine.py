"""Decides who runs the frames: our engine, or ALE itself."""

from __future__ import annotations

import functools
import os
import threading
import warnings

import ale_py

from fastale import _bridge, _emulator
from fastale._checks import choice

ENGINES = ("interpreter", "ale")
_TRIAL_ACTIONS = (1, 3, 3, 4) * 5  # they serve a ball, and move the paddle
_first_use = threading.Lock()


def view(ale: ale_py.ALEInterface) -> dict[str, bytes]:
    """What has to be the same after a frame, whoever ran it."""
    return {
        "RAM": ale.getRAM().tobytes(),
        "screen": ale.getScreen().tobytes(),
        "state": ale.cloneState().serialize(),
    }


def _trial_game(ale: ale_py.ALEInterface, start: ale_py.ALEState) -> list[object]:
    ale.restoreState(start)
    ale.reset_game()
    return [(ale.act(action), view(ale)) for action in _TRIAL_ACTIONS]


def _layout_fault() -> str | None:
    if fault := _emulator.native_fault():
        return f"it needs native calls, and {fault}"
    if missing := _bridge.find_ale():
        return f"this build of ale-py lacks {missing}, or has it in another place"
    ale = _emulator.take_trial_ale()
    start = ale.cloneState(include_rng=True)
    expected = _trial_game(ale, start)
    engine = _bridge.attach(ale)
    if engine and _trial_game(ale, start) != expected:
        return "it disagrees with ALE in a trial game"
    if not engine or engine.frames_run < len(_TRIAL_ACTIONS):
        return "ALE's chips are not laid out as expected"
    return None


@functools.cache
def _checked_fault() -> str | None:
    if fault := _layout_fault():
        warnings.warn(
            f"fastale's frame engine is off, because {fault}. ALE runs the frames, with the same "
            "results but several times slower. FASTALE_ENGINE=ale silences this.",
            RuntimeWarning,
            stacklevel=2,
        )
    return fault


def fault() -> str | None:
    """Why ALE runs the frames itself, or None if the engine does."""
    wanted = os.environ.get("FASTALE_ENGINE", "").strip().lower() or ENGINES[0]
    if choice("FASTALE_ENGINE", wanted, ENGINES) == "ale":
        return "FASTALE_ENGINE=ale is set"
    if forbidden := _emulator.native_ban():
        return forbidden
    with _first_use:
        return _checked_fault()


def start(ale: ale_py.ALEInterface) -> None:
    """Puts the engine under the ROM that was just loaded, where it may and can run it."""
    if fault() is None:
        _bridge.attach(ale)
