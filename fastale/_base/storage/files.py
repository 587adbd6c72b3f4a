"""Atomic writes, and reads that cannot hang."""

import contextlib
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

from fastale._base.storage.partials import partial_for

PathName = str | os.PathLike[str]
T = TypeVar("T")
_ON_WINDOWS = sys.platform == "win32"
_SECONDS_TO_WAIT_FOR_READERS, _SECONDS_TO_WAIT_FOR_A_WRITER = 10.0, 1.0


def _patiently(action: Callable[[], T], seconds: float) -> T:
    """Windows will not replace a file that is open, nor open one that is being replaced."""
    deadline = time.monotonic() + seconds * _ON_WINDOWS
    while True:
        try:
            return action()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.005)


def open_to_read(path: PathName) -> BinaryIO:
    """Pipes and devices, which may never end, are refused.

    A save may replace the file at any time, so ask the open file for its size, not the path.
    """
    mode = os.stat(os.fspath(path)).st_mode
    if not stat.S_ISREG(mode):
        hint = "; name a file in that folder" if stat.S_ISDIR(mode) else ""
        raise ValueError(f"{path} is not a regular file{hint}")
    return _patiently(lambda: open(path, "rb"), _SECONDS_TO_WAIT_FOR_A_WRITER)


def size_of(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size


def _target(path: PathName) -> Path:
    """The file to replace, past any links. A folder, a pipe or a device is never replaced."""
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise IsADirectoryError(f"{path} is a folder")
    if target.exists() and not target.is_file():
        raise ValueError(f"{path} is not a regular file")
    if _ON_WINDOWS and target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"{path} is read-only")
    return target


@contextlib.contextmanager
def atomic_write(path: PathName) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on disk."""
    target = _target(path)
    try:
        with partial_for(target) as (partial, descriptor):
            with open(descriptor, "r+b") as file:
                with contextlib.suppress(OSError):  # the target may be new, or have no mode
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _patiently(lambda: os.replace(partial, target), _SECONDS_TO_WAIT_FOR_READERS)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None


def write(path: PathName, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)


def check_writable(path: PathName) -> None:
    """Fails now rather than after the work that `path` is to hold."""
    target = _target(path)
    try:
        with partial_for(target) as (_, descriptor):
            os.close(descriptor)
    except OSError as error:
        raise OSError(error.errno, f"cannot write there: {error.strerror}", str(path)) from None
