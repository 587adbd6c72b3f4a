"""An archive as bytes. See docs/formats.md."""

from __future__ import annotations

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np

from fastale import _checks as checks
from fastale import _files, games
from fastale.exploration.entry import Entry, Milestone, Path
from fastale.exploration.settings import Settings

FORMAT = _files.Format("archive", 1)
_PATH = np.dtype([("parent", "<i8"), ("size", "<u4")])
_ENTRY = np.dtype(
    [
        ("score", "<f8"),
        ("path", "<i8"),
        ("seen", "<i8"),
        ("sizes", "<u4", 3),  # of its cell, state and screens
    ]
)
_MILESTONE = np.dtype([("steps", "<i8"), ("cells", "<i8"), ("best_score", "<f8")])


class Contents(NamedTuple):
    settings: Settings
    cells: list[tuple[bytes, Entry, int]]  # each with how often it was seen
    finished: Entry | None
    history: list[Milestone]


class _PathTable:
    """Numbers paths so that each comes after its parent. The empty path is -1."""

    def __init__(self) -> None:
        self.numbers = {id(None): -1}
        self.rows: list[tuple[int, int]] = []
        self.actions: list[bytes] = []

    def number(self, path: Path) -> int:
        unnumbered, ancestor = [], path
        while ancestor is not None and id(ancestor) not in self.numbers:
            unnumbered.append(ancestor)
            ancestor = ancestor[0]
        for each in reversed(unnumbered):
            self.numbers[id(each)] = len(self.rows)
            self.rows.append((self.numbers[id(each[0])], len(each[1])))
            self.actions.append(each[1])
        return self.numbers[id(path)]


def pack(archive: Contents) -> bytes:
    paths, rows, blobs = _PathTable(), [], []
    for cell, entry, seen in archive.cells:
        blobs += [cell, *entry._state]
        sizes = [len(blob) for blob in blobs[-3:]]
        rows.append((entry.score, paths.number(entry._path), seen, sizes))
    finished = archive.finished
    fields = {
        "settings": dataclasses.asdict(archive.settings),
        "rom_md5": games.named(archive.settings.game).md5,
        "layout": _files.ALE_LAYOUT,
        "finished": finished and {"score": finished.score, "path": paths.number(finished._path)},
    }
    parts = {
        "paths": np.array(paths.rows, _PATH).tobytes(),
        "actions": b"".join(paths.actions),
        "entries": np.array(rows, _ENTRY).tobytes(),
        "blobs": b"".join(blobs),
        "history": np.array([tuple(each) for each in archive.history], _MILESTONE).tobytes(),
    }
    return FORMAT.pack(fields, parts, level=1)


def _split(data: bytes, sizes: list[int]) -> list[bytes]:
    if sum(sizes) != len(data):
        raise ValueError("its sizes do not add up")
    return [data[a:b] for a, b in itertools.pairwise(itertools.accumulate(sizes, initial=0))]


def unpack(data: bytes) -> Contents:
    with FORMAT.unpack(data) as (fields, parts):
        _files.check_layout(FORMAT.kind, fields["layout"])
        settings = Settings(**fields["settings"])
        if fields["rom_md5"] != games.named(settings.game).md5:
            raise ValueError(f"it is from another ROM of {settings.game}")

        rows = np.frombuffer(parts["paths"], _PATH)
        paths: dict[int, tuple[Path, int]] = {-1: (None, 0)}  # each with its length
        pieces = _split(parts["actions"], rows["size"].tolist())
        for number, (parent, piece) in enumerate(zip(rows["parent"].tolist(), pieces, strict=True)):
            path, length = paths[parent]
            paths[number] = (path, piece), length + len(piece)

        def entry(score: float, number: int, state: bytes = b"", screens: bytes = b"") -> Entry:
            path, length = paths[number]
            return Entry(checks.number("a score", score, -(2**53)), length, path, (state, screens))

        rows = np.frombuffer(parts["entries"], _ENTRY)
        blobs = iter(_split(parts["blobs"], rows["sizes"].ravel().tolist()))
        cells = []
        for score, number, seen, _ in rows.tolist():
            cell, *state = itertools.islice(blobs, 3)
            cells.append(
                (cell, entry(score, number, *state), checks.integer("seen", seen, 0, 2**62))
            )
        if not 0 < len({cell for cell, *_ in cells}) == len(cells):
            raise ValueError("it has no cells, or has one twice")
        finished = fields["finished"]
        history = [Milestone(*row) for row in np.frombuffer(parts["history"], _MILESTONE).tolist()]
        return Contents(
            settings,
            cells,
            entry(finished["score"], finished["path"]) if finished else None,
            history,
        )
