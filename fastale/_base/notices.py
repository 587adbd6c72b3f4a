"""What `patch` tells the user: each line once, however many processes the program has.

The processes share a folder that holds an empty file for each line said. This module is loaded
while Python starts, so it imports nothing else of fastale's.
"""

import atexit
import contextlib
import os
import shutil
import sys
import tempfile
import zlib
from pathlib import Path

FOLDER_VARIABLE = "FASTALE_NOTICES"
_PREFIX, _TAKEN, _LEFT = "fastale-notices-", "taken", "left"
_said: set[str] = set()


def _folder() -> Path | None:
    """None outside a patched program."""
    return Path(folder) if (folder := os.environ.get(FOLDER_VARIABLE)) else None


def _owner(folder: Path) -> str:
    """The id of the program's first process."""
    return folder.name.removeprefix(_PREFIX).partition("-")[0]


def start() -> None:
    """Makes this process the first of a patched program."""
    import psutil  # here, because the other processes have no need of it

    for old in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):  # a killed program leaves its own
        if _owner(old).isdecimal() and not psutil.pid_exists(int(_owner(old))):
            shutil.rmtree(old, ignore_errors=True)
    os.environ[FOLDER_VARIABLE] = tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-")


def are_on() -> bool:
    return _folder() is not None


def finish_at_exit(*, say_if_idle: bool) -> None:
    """In the program's first process; in any other it does nothing."""

    def finish(folder: Path | None) -> None:
        if folder and folder.is_dir() and _owner(folder) == str(os.getpid()):
            if say_if_idle and not any(folder.glob(f"{_TAKEN}-*")):
                why = "" if any(folder.iterdir()) else ", because it saw no Atari env being made"
                _say(_LEFT, f"took over nothing{why}")
            shutil.rmtree(folder, ignore_errors=True)

    atexit.register(finish, _folder())


def _say(kind: str, line: str) -> None:
    if line in _said or (folder := _folder()) is None:
        return
    _said.add(line)
    try:
        (folder / f"{kind}-{zlib.crc32(os.fsencode(line))}").touch(exist_ok=False)
    except FileExistsError:
        return
    except OSError:  # the folder is on another machine, or the first process has ended
        pass
    with contextlib.suppress(AttributeError, OSError, ValueError):  # there may be no stderr
        sys.stderr.write(f"fastale: {line}\n")


def taken(what: str) -> None:
    _say(_TAKEN, f"took over {what}")


def left(what: str, reason: str) -> None:
    _say(_LEFT, f"left {what} as it is, because {reason}")
