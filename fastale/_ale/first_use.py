"""Decides, by one trial game, whether native calls and the frame engine can be trusted here.

Both rely on things that ALE does not promise. Without them results are the same, only slower.
"""

from __future__ import annotations

import functools
import os
import threading
import warnings
from typing import Any

import ale_py

from fastale._ale import Interface, bridge, calls, catalog, plain
from fastale._ale.calls import AleCalls
from fastale._ale.owned import OwnedInterface
from fastale._checks import choice

TESTED_VERSIONS = ("0.12.0", "0.12.1")
ENGINES = ("translator", "interpreter", "ale")
# Any game will do whose frames the engine runs.
_TRIAL_GAMES = sorted(catalog.names(), key=lambda name: (name != "breakout", name == "pitfall2"))
_TRIAL_ACTIONS = (1, 3, 3, 4) * 5  # in breakout they serve a ball, and move the paddle
_TRIAL_FRAME_LIMIT = 0x1234567
_trials = threading.Lock()


class _Trial:
    def __init__(self) -> None:
        self.ale = calls.configured_ale(0.0, 0, Interface)
        self.ale.setInt("max_num_frames_per_episode", _TRIAL_FRAME_LIMIT)
        with calls.Shortcuts(True, False):
            self.ale.loadROM(catalog.first_at_hand(_TRIAL_GAMES).path)
        self.python = AleCalls(self.ale)
        self._start = calls.readings(self.python)[-1]
        self._expected = self._play(self.python, self.python)

    def _play(self, player: AleCalls, watcher: AleCalls) -> list[Any]:
        return calls.trial_game(player, watcher, self._start, _TRIAL_ACTIONS)

    def repeats(self, player: AleCalls, watcher: AleCalls) -> bool:
        """Whether the game goes as it did on plain ALE."""
        return self._play(player, watcher) == self._expected


_trial = functools.cache(_Trial)


@functools.cache
def _native_fault() -> str | None:
    if ale_py.__version__ not in TESTED_VERSIONS:
        return f"they were not tested with ale-py {ale_py.__version__}"
    if not calls.find_native_calls():
        return "this build of ale-py does not export its C++ interface"
    trial = _trial()
    # Finding the frame limit in its place makes the first call safe.
    if calls.native_frame_limit(trial.ale) != _TRIAL_FRAME_LIMIT:
        return "ALEInterface is not laid out as expected"
    native = AleCalls(trial.ale, True)
    if not (trial.repeats(trial.python, native) and trial.repeats(native, trial.python)):
        return "they disagree with ale-py's methods"
    return None


def _layout_fault() -> str | None:
    if fault := _native_fault():
        return f"it needs native calls, and {fault}"
    if missing := bridge.find_ale():
        return f"this build of ale-py lacks {missing}, or has it in another place"
    trial = _trial()
    _trial.cache_clear()  # this is its last use
    engine = bridge.attach(trial.ale, _translates())
    if engine and not trial.repeats(trial.python, trial.python):
        return "it disagrees with ALE in a trial game"
    if not engine or engine.frames_run < len(_TRIAL_ACTIONS):
        return "ALE's chips are not laid out as expected"
    if not plain.copies_whole(AleCalls(trial.ale, True), engine):
        return "a copy of ALE's memory does not restore it"
    return None


@functools.cache
def _engine_fault() -> str | None:
    if fault := _layout_fault():
        warnings.warn(
            f"fastale's frame engine is off, because {fault}. ALE runs the frames, with the same "
            "results but several times slower. FASTALE_ENGINE=ale silences this.",
            RuntimeWarning,
            stacklevel=2,
        )
    return fault


def _native_ban() -> str | None:
    return "FASTALE_NATIVE=0 is set" if os.environ.get("FASTALE_NATIVE") == "0" else None


def native_fault() -> str | None:
    """Why ALE cannot be called natively, or None if it can."""
    with _trials:
        return _native_ban() or _native_fault()


def _wanted_engine() -> str:
    wanted = os.environ.get("FASTALE_ENGINE", "").strip().lower() or ENGINES[0]
    return choice("FASTALE_ENGINE", wanted, ENGINES)


def _translates() -> bool:
    return _wanted_engine() == "translator"


def engine_fault() -> str | None:
    """Why ALE runs the frames itself, or None if the engine does."""
    if _wanted_engine() == "ale":
        return "FASTALE_ENGINE=ale is set"
    with _trials:
        return _native_ban() or _engine_fault()


def engine_name() -> str:
    """Which of ENGINES runs the frames."""
    if engine_fault():
        return "ale"
    return "translator" if _translates() and bridge.can_translate() else "interpreter"


def is_native(ale: Interface, *our_subclasses: type) -> bool:
    """Anyone else's subclass may override any method, so it is called through Python."""
    return type(ale) in (Interface, OwnedInterface, *our_subclasses) and native_fault() is None


def start_engine(ale: Interface) -> None:
    """Puts the engine under the ROM that was just loaded, where it may and can run it."""
    if engine_fault() is None:
        bridge.attach(ale, _translates())
