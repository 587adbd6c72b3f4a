"""The checkpoints that a demo keeps in memory. All of them can be rebuilt from its actions."""

import os
import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

from fastale._emulator.emulator import EmulatorState
from fastale._episode.episode import EpisodeState

MOST_STATE_BYTES = 96 << 20
MOST_WAYPOINTS = 2048


class Origin(NamedTuple):
    state: EmulatorState
    first_frame: int  # how many frames ALE's reset has counted


class SeekCache:
    def __init__(self) -> None:
        # The emulator's states alone: before the opening, and waypoints at evenly spaced steps.
        self.origin: Origin | None = None
        self.waypoints: dict[int, EmulatorState] = {}
        # Whole episode states around the places that were sought last, least recently used first.
        self._states: OrderedDict[Hashable, EpisodeState] = OrderedDict()
        self.state_bytes = 0
        self._locks: dict[tuple[str, int], threading.RLock] = {}

    def _lock(self, purpose: str) -> threading.RLock:
        """A lock for this process alone, because a fork may copy a lock that is held."""
        return self._locks.setdefault((purpose, os.getpid()), threading.RLock())

    @property
    def replaying(self) -> threading.RLock:
        """Held to add waypoints, so that threads do not all replay the same stretch."""
        return self._lock("waypoints")

    def get(self, key: Hashable) -> EpisodeState | None:
        with self._lock("states"):
            state = self._states.get(key)
            if state is not None:
                self._states.move_to_end(key)
            return state

    def put(self, key: Hashable, state: EpisodeState) -> None:
        with self._lock("states"):
            if self._states.setdefault(key, state) is state:
                self.state_bytes += state.nbytes
            while self.state_bytes > MOST_STATE_BYTES:
                self.state_bytes -= self._states.popitem(last=False)[1].nbytes
