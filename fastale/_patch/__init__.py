"""Puts fastale under a program's Atari envs: `fastale.patch()` and `fastale run`."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import psutil

from fastale._ale.accelerate import adopt_living_envs
from fastale._ale.versions import why_untested
from fastale._base import notices
from fastale._emulator.engines import wanted_engine, why_on_ale
from fastale._patch import watcher

if sys.platform == "win32":
    from fastale._base import windows

_STARTUP = str(Path(__file__).with_name("startup"))


def _reach_new_processes() -> None:
    """Python imports the first `sitecustomize` on its path when it starts."""
    if _STARTUP not in (path := os.environ.get("PYTHONPATH", "")).split(os.pathsep):
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (_STARTUP, path)))


def patch() -> None:
    """From now on, the Atari envs of ale-py and EnvPool run on fastale, in child processes too.

    Results stay the same. What might not is left as it is, and stderr says so.
    """
    wanted_engine()  # a bad FASTALE_ENGINE is refused before anything changes
    if not notices.are_on():
        notices.start()
        notices.finish_at_exit(say_if_idle=False)
    _reach_new_processes()
    watcher.install()
    if not (why_on_ale() or why_untested()):
        adopt_living_envs()


def _refuse_isolation(arguments: Sequence[str]) -> None:
    options = iter(arguments)
    for option in options:
        if re.match(r"-[bBdiOPqsuvx]*[EIS]", option):
            raise ValueError(f"Python's {option} would keep fastale out; leave out -E, -I and -S")
        if not re.fullmatch(r"-[bBdiOPqsuvx]+|-[WX].*", option):
            return  # the program begins here
        if option in ("-W", "-X"):
            next(options, None)


def run(arguments: Sequence[str]) -> NoReturn:
    """Becomes `python ARGUMENTS`, patched, so that signals and the exit status are its own."""
    wanted_engine()
    if re.fullmatch(r"python[\d.]*", arguments[0]) and not os.path.exists(arguments[0]):
        raise ValueError(f"`fastale run` takes Python's place, so leave out `{arguments[0]}`")
    _refuse_isolation(arguments)
    # Our imports have changed some variables since.
    if sys.platform == "win32":
        at_start = windows.environment_at_start()
    else:
        at_start = psutil.Process().environ()
    os.environ.clear()
    os.environ.update(at_start)
    notices.start()
    _reach_new_processes()
    command = [sys.executable, *arguments]
    if sys.platform == "win32":
        notices.finish_at_exit(say_if_idle=True)
        windows.become(command)
    os.execv(sys.executable, command)
