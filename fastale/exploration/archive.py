"""The archive: the best known way to each cell."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fastale._base.storage import files
from fastale._base.threads.pool import thread_count
from fastale._emulator.emulator import EmulatorState
from fastale._envs.demos.demo import Demo
from fastale.exploration import storage
from fastale.exploration.entry import Entry, Milestone
from fastale.exploration.settings import Settings
from fastale.exploration.tasks import Record, Result

_STATES_AT_ONCE = 256  # for each thread


class Archive(Mapping[bytes, Entry]):
    """Maps each cell to its Entry, in the order of discovery.

    `finished` is the best game that was played to its end, and `history` has a Milestone for
    each batch.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.finished: Entry | None = None
        self.history: list[Milestone] = []
        self.best_score = 0.0
        # What the entries' states are packed against. explore() fills it in where it is empty.
        self._root_state = b""
        self._index: dict[bytes, int] = {}
        self._entries: list[Entry] = []
        self._seen = np.zeros(0, np.int64)  # has room to spare

    def __getitem__(self, cell: bytes) -> Entry:
        return self._entries[self._index[cell]]

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Archive) and self._summary() == other._summary()

    def _summary(self) -> list[Any]:
        ways = [(e.score, e.actions.tobytes()) for e in (*self._entries, self.finished) if e]
        return [self.settings, self.history, list(self), self._seen[: len(self)].tolist(), ways]

    def __repr__(self) -> str:
        return (
            f"<Archive of {self.settings.game}, {len(self)} cells, "
            f"best score {self.best_score:g}, {self.steps} steps>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.to_bytes(),)

    @property
    def steps(self) -> int:
        return self.history[-1].steps if self.history else 0

    def times_seen(self, cell: bytes) -> int:
        """How many rollouts have touched the cell since its entry was last replaced."""
        return int(self._seen[self._index[cell]])

    def demo(self, entry: Entry) -> Demo:
        return Demo.record(self.settings.game, entry.actions, preset=self.settings.config)

    def best_demo(self) -> Demo:
        """The shortest way to the best score, or if nothing has scored, the longest way.

        Where every step loses points, as in Skiing, it is the best finished game if there is one.
        """
        entries = [*self._entries, *filter(None, [self.finished])]
        sign = -1 if self.best_score > 0 else 1
        best = max(entries, key=lambda entry: (entry.length > 0, entry.score, sign * entry.length))
        return self.demo(self.finished if self.finished and best.score < 0 else best)

    def _store_states(self) -> None:
        """Turns the states that are in memory into the stored form, on all cores."""
        waiting = [(e, e._state) for e in self._entries if isinstance(e._state, EmulatorState)]
        if not waiting:
            return
        threads = min(thread_count(None), len(waiting) // _STATES_AT_ONCE + 1)
        with contextlib.closing(self.settings.rollouts(threads, self._root_state)) as rollouts:
            while some := waiting[-threads * _STATES_AT_ONCE :]:
                del waiting[-len(some) :]
                stored = rollouts.store([state for _, state in some])
                for (entry, _), state in zip(some, stored, strict=True):
                    object.__setattr__(entry, "_state", state)

    def _contents(self) -> storage.Contents:
        self._store_states()
        cells = [(cell, entry, self.times_seen(cell)) for cell, entry in self.items()]
        return storage.Contents(self.settings, cells, self.finished, self.history, self._root_state)

    def to_bytes(self) -> bytes:
        return storage.pack(self._contents())

    @classmethod
    def from_bytes(cls, data: bytes) -> Archive:
        return cls._from_contents(storage.unpack(data))

    @classmethod
    def _from_contents(cls, contents: storage.Contents) -> Archive:
        archive = cls(contents.settings)
        for cell, entry, seen in contents.cells:
            archive._put(cell, entry, seen)
        if contents.finished:
            archive._finish(contents.finished)
        archive.history, archive._root_state = contents.history, contents.root_state
        return archive

    def save(self, path: files.PathName) -> None:
        with files.atomic_write(path) as file:
            storage.write(file, self._contents())

    @classmethod
    def load(cls, path: files.PathName) -> Archive:
        with storage.FORMAT.open(path) as file:
            return cls._from_contents(storage.read(file))

    def _put(self, cell: bytes, entry: Entry, seen: int = 0) -> int:
        index = self._index.setdefault(cell, len(self._entries))
        self._entries[index : index + 1] = [entry]
        if index == len(self._seen):
            self._seen = np.resize(self._seen, 2 * index + 1)
        self._seen[index] = seen
        self.best_score = max(self.best_score, entry.score)
        return index

    def _finish(self, entry: Entry) -> None:
        if self.finished is None or self.finished._loses_to(entry.score, entry.length):
            self.finished = entry
            self.best_score = max(self.best_score, entry.score)

    def _records(self) -> list[Record]:
        return [(cell, entry.score, entry.length) for cell, entry in self.items()]

    def _select(self, count: int, rng: np.random.Generator) -> list[Entry]:
        """Draws entries, favouring the cells that were seen least."""
        reach = np.cumsum(1 / np.sqrt(self._seen[: len(self)] + 1))
        return [self._entries[i] for i in np.searchsorted(reach, rng.random(count) * reach[-1])]

    def _merge(
        self, starts: Sequence[Entry], plans: Sequence[bytes], results: Sequence[Result]
    ) -> list[Record]:
        """Takes in a batch of rollouts, in order, and gives the records that changed."""
        changed, steps = [], self.steps
        for start, plan, result in zip(starts, plans, results, strict=True):
            final_score, final_length, finished, visits = result
            steps += final_length - start.length
            if finished:
                path = (start._path, plan[: final_length - start.length])
                self._finish(Entry(final_score, final_length, path))
            for cell, score, length, state in visits:
                index = self._index.get(cell, -1)
                if state and (index < 0 or self._entries[index]._loses_to(score, length)):
                    path = (start._path, plan[: length - start.length])
                    index = self._put(cell, Entry(score, length, path, state))
                    changed.append((cell, score, length))
                self._seen[index] += 1
        self.history.append(Milestone(steps, len(self), self.best_score))
        return changed
