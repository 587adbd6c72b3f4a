"""The hidden file that a save writes first, and clearing away those of saves that were killed.

A writer holds its file in a way that the system ends, however the writer ends.
"""

import contextlib
import os
import re
import sys
import time
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_SUFFIX, _LONGEST_NAME = ".partial", 32
_MOST_TIME_LISTING = 0.1  # or filling a folder with files would take quadratic time
_last_listing: tuple[Path | None, float, list[str]] = None, 0.0, []  # it is good until that time


def _prefix(target: Path) -> str:
    """How a partial file's name begins. It is short, as the target's may be at the length limit."""
    name = target.name
    if len(name) > _LONGEST_NAME:
        name = f"{name[:_LONGEST_NAME]}{zlib.crc32(os.fsencode(name)):08x}"
    return f".{name}."


def _partials_in(folder: Path) -> list[str]:
    global _last_listing
    (listed, good_until, names), began = _last_listing, time.monotonic()
    if listed != folder or began >= good_until:
        every_name = os.listdir(folder)
        names = [name for name in every_name if name.endswith(_SUFFIX)]
        is_large = len(every_name) > 1000
        seconds = (time.monotonic() - began) / _MOST_TIME_LISTING if is_large else 0
        _last_listing = folder, began + seconds, names
    return names


if sys.platform == "win32":
    # An open file cannot be moved there, so the writer holds a second, which closing deletes.

    def _mark(path: Path) -> Path:
        return path.with_suffix(".held")

    @contextlib.contextmanager
    def _created(path: Path) -> Iterator[int]:
        with contextlib.ExitStack() as stack:
            stack.callback(os.close, os.open(_mark(path), os.O_CREAT | os.O_TEMPORARY))
            yield os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_BINARY)

    def _remove_unless_held(path: Path) -> None:
        if not _mark(path).exists():
            path.unlink()

else:

    @contextlib.contextmanager
    def _created(path: Path) -> Iterator[int]:
        while True:
            with open(path, "x+b") as file:
                with contextlib.suppress(OSError):  # a disk without locks keeps its leftovers
                    fcntl.flock(file, fcntl.LOCK_EX)
                if path.exists():  # another save may have taken it for abandoned before the lock
                    yield os.dup(file.fileno())
                    return

    def _remove_unless_held(path: Path) -> None:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            path.unlink()


def _remove_abandoned(target: Path) -> None:
    pattern = re.compile(f"{re.escape(_prefix(target))}[0-9a-f]{{8}}{re.escape(_SUFFIX)}")
    for name in filter(pattern.fullmatch, _partials_in(target.parent)):
        with contextlib.suppress(OSError):
            _remove_unless_held(target.with_name(name))


@contextlib.contextmanager
def partial_for(target: Path) -> Iterator[tuple[Path, int]]:
    """A new file beside the target, deleted unless renamed, and a descriptor to write and close."""
    with contextlib.suppress(OSError):  # a folder can be writable and not readable
        _remove_abandoned(target)
    path = target.with_name(f"{_prefix(target)}{uuid.uuid4().hex[:8]}{_SUFFIX}")
    with _created(path) as descriptor:
        try:
            yield path, descriptor
        finally:
            with contextlib.suppress(OSError):
                path.unlink()
