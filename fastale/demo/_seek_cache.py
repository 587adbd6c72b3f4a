"""The checkpoints that a demo keeps in memory. All of them can be rebuilt from its actions."""

from __future__ import annotations

import os
import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

from fastale._emulator.emulator import Snapshot
from fastale._episode.moment import Moment

MOST_MOMENT_BYTES = 96 << 20
MOST_SNAPSHOTS = 2048


class Origin(NamedTuple):
    snapshot: Snapshot
    first_frame: int  # how many frames ALE's reset has counted


class SeekCache:
    def __init__(self) -> None:
        # The emulator alone: before the opening, and at evenly spaced steps.
        self.origin: Origin | None = None
        self.snapshots: dict[int, Snapshot] = {}
        # Whole moments around the places that were sought last, least recently used first.
        self._moments: OrderedDict[Hashable, Moment] = OrderedDict()
        self.moment_bytes = 0
        self._locks: dict[tuple[str, int], threading.RLock] = {}

    def _lock(self, purpose: str) -> threading.RLock:
        """Each process has its own, because a fork may copy one that is held."""
        return self._locks.setdefault((purpose, os.getpid()), threading.RLock())

    @property
    def replaying(self) -> threading.RLock:
        """Held to add snapshots, so that threads do not all replay the same stretch."""
        return self._lock("snapshots")

    def get(self, key: Hashable) -> Moment | None:
        with self._lock("moments"):
            moment = self._moments.get(key)
            if moment is not None:
                self._moments.move_to_end(key)
            return moment

    def put(self, key: Hashable, moment: Moment) -> None:
        with self._lock("moments"):
            if self._moments.setdefault(key, moment) is moment:
                self.moment_bytes += moment.nbytes
            while self.moment_bytes > MOST_MOMENT_BYTES:
                self.moment_bytes -= self._moments.popitem(last=False)[1].nbytes
