"""The hidden file that a save writes first, and clearing away those of saves that were killed.

A writer locks its file, and the system unlocks it however the writer ends. Windows has no such
lock, but there a file that is open cannot be deleted.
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


def _remove_abandoned(target: Path) -> None:
    pattern = re.compile(f"{re.escape(_prefix(target))}[0-9a-f]{{8}}{re.escape(_SUFFIX)}")
    for name in filter(pattern.fullmatch, _partials_in(target.parent)):
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            if sys.platform != "win32":
                held = os.open(target.with_name(name), os.O_RDONLY | os.O_NONBLOCK)
                stack.callback(os.close, held)
                fcntl.flock(held, fcntl.LOCK_SH | fcntl.LOCK_NB)
            target.with_name(name).unlink()


@contextlib.contextmanager
def partial_for(target: Path) -> Iterator[tuple[Path, int]]:
    """A new file beside the target, deleted unless renamed, and a descriptor to write and close."""
    with contextlib.suppress(OSError):  # a folder can be writable and not readable
        _remove_abandoned(target)
    while True:
        path = target.with_name(f"{_prefix(target)}{uuid.uuid4().hex[:8]}{_SUFFIX}")
        with open(path, "x+b") as file, contextlib.ExitStack() as stack:
            stack.callback(_remove, path)
            if sys.platform != "win32":
                with contextlib.suppress(OSError):  # a disk without locks keeps its leftovers
                    fcntl.flock(file, fcntl.LOCK_EX)
            if path.exists():  # another save may have taken it for abandoned before the lock
                descriptor = os.dup(file.fileno())
                if sys.platform == "win32":  # an open file cannot be moved there
                    file.close()
                yield path, descriptor
                return


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
