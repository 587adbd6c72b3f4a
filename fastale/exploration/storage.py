"""An archive as bytes. See docs/formats.md."""

import dataclasses
import io
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np

from fastale._ale import catalog
from fastale._base import checks
from fastale._base.storage.container import Format
from fastale._base.storage.pieces import Pieces, split
from fastale._emulator.stored import LAYOUT, StoredEmulatorState, check_layout
from fastale._migrations import archive_1_to_2
from fastale.exploration.entry import Entry, Milestone, Path
from fastale.exploration.settings import Settings

FORMAT = Format("archive", 2, (archive_1_to_2,))


class _Column(NamedTuple):
    """One field of a table, in a part of its own. A new one needs a default."""

    name: str
    dtype: str | None  # None for byte strings, whose sizes go in one more part
    default: Any = None


_TABLES = {
    "paths": (_Column("parent", "<i8"), _Column("actions", None)),
    "entries": (
        _Column("cell", None),
        _Column("score", "<f8"),
        _Column("path", "<i8"),
        _Column("seen", "<i8", 0),
        _Column("state", None),
        _Column("screens", None),
    ),
    "history": (_Column("steps", "<i8"), _Column("cells", "<i8"), _Column("best_score", "<f8")),
}


class Contents(NamedTuple):
    settings: Settings
    cells: list[tuple[bytes, Entry, int]]  # each with how often it was seen
    finished: Entry | None
    history: list[Milestone]
    root_state: bytes = b""  # empty for the state after a reset, as in version 1


def _pack_table(table: str, rows: list[Any]) -> dict[str, Pieces]:
    parts = {}
    for index, column in enumerate(_TABLES[table]):
        name, values = f"{table}.{column.name}", [row[index] for row in rows]
        if column.dtype:
            parts[name] = [np.array(values, column.dtype).tobytes()]
        else:
            parts[name] = values
            parts[f"{name}.sizes"] = [np.array(list(map(len, values)), "<u4").tobytes()]
    return parts


def _unpack_table(table: str, parts: dict[str, Pieces]) -> Iterator[tuple[Any, ...]]:
    def numbers(name: str, dtype: str) -> list[Any]:
        return list(np.frombuffer(b"".join(parts.pop(name)), dtype).tolist())

    columns: list[list[Any]] = []
    for column in _TABLES[table]:
        name = f"{table}.{column.name}"
        if name not in parts and column.default is not None:
            columns.append([column.default] * len(columns[0]))
        elif column.dtype:
            columns.append(numbers(name, column.dtype))
        else:
            columns.append(split(parts.pop(name), numbers(f"{name}.sizes", "<u4")))
    if len(set(map(len, columns))) > 1:
        raise ValueError(f"the columns of its {table} differ in length")
    return zip(*columns, strict=True)


class _PathTable:
    """Numbers paths so that each comes after its parent. The empty path is -1."""

    def __init__(self) -> None:
        self.numbers = {id(None): -1}
        self.rows: list[tuple[int, bytes]] = []

    def number(self, path: Path) -> int:
        unnumbered, ancestor = [], path
        while ancestor is not None and id(ancestor) not in self.numbers:
            unnumbered.append(ancestor)
            ancestor = ancestor[0]
        for each in reversed(unnumbered):
            self.numbers[id(each)] = len(self.rows)
            self.rows.append((self.numbers[id(each[0])], each[1]))
        return self.numbers[id(path)]


def pack(archive: Contents) -> bytes:
    file = io.BytesIO()
    write(file, archive)
    return file.getvalue()


def unpack(data: bytes) -> Contents:
    return read(FORMAT.as_file(data))


def write(file: BinaryIO, archive: Contents) -> None:
    paths, finished = _PathTable(), archive.finished
    entries = [
        (
            cell,
            entry.score,
            paths.number(entry._path),
            seen,
            *cast(StoredEmulatorState, entry._state),
        )
        for cell, entry, seen in archive.cells
    ]
    fields = {
        "settings": dataclasses.asdict(archive.settings),
        "rom_md5": catalog.named(archive.settings.game).md5,
        "layout": LAYOUT,
        "finished": finished and {"score": finished.score, "path": paths.number(finished._path)},
    }
    parts = {
        "root_state": [archive.root_state],
        **_pack_table("paths", paths.rows),
        **_pack_table("entries", entries),
        **_pack_table("history", archive.history),
    }
    FORMAT.write(file, fields, parts, level=1)


def read(file: BinaryIO) -> Contents:
    with FORMAT.load(file) as (fields, parts):
        check_layout(FORMAT.kind, fields["layout"])
        settings = Settings(**fields["settings"])
        if fields["rom_md5"] != catalog.named(settings.game).md5:
            raise ValueError(f"it is from another ROM of {settings.game}")

        paths: dict[int, tuple[Path, int]] = {-1: (None, 0)}  # each with its length
        for number, (parent, actions) in enumerate(_unpack_table("paths", parts)):
            path, length = paths[parent]
            paths[number] = (path, actions), length + len(actions)

        def entry(score: float, number: int, state: bytes = b"", screens: bytes = b"") -> Entry:
            path, length = paths[number]
            return Entry(checks.number("a score", score, -(2**53)), length, path, (state, screens))

        cells = [
            (cell, entry(score, number, state, screens), checks.integer("seen", seen, 0, 2**62))
            for cell, score, number, seen, state, screens in _unpack_table("entries", parts)
        ]
        if not 0 < len({cell for cell, *_ in cells}) == len(cells):
            raise ValueError("it has no cells, or has one twice")
        finished = fields.get("finished")
        return Contents(
            settings,
            cells,
            entry(finished["score"], finished["path"]) if finished else None,
            [Milestone(*row) for row in _unpack_table("history", parts)],
            b"".join(parts.get("root_state", ())),
        )
