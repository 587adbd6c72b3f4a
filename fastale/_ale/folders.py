"""Where ROMs are kept. Nothing is imported to find them."""

import functools
import importlib.metadata
import importlib.util
import os
from collections.abc import Iterator
from pathlib import Path

import ale_py

SHIPPED = Path(ale_py.__file__).parent / "roms"  # ale-import-roms fills it too
# Those that AutoROM writes to, and those that ale-py 0.8 reads.
_PACKAGES = (
    *("AutoROM.roms", "multi_agent_ale_py.roms"),
    *("atari_py.atari_roms", "atari_py_roms.atari_roms"),
)


def _in_variable(name: str) -> list[Path]:
    return [Path(folder).expanduser().absolute()] if (folder := os.environ.get(name)) else []


def _of_package(name: str) -> list[Path]:
    top, *inner = name.split(".")
    spec = importlib.util.find_spec(top)
    return [Path(at, *inner) for at in (spec and spec.submodule_search_locations) or ()]


def chosen() -> list[Path]:
    """The user's folder, if there is one. As in ale-py, it takes the place of all others."""
    return _in_variable("ALE_ROMS_DIR")


@functools.cache
def _of_packages() -> list[Path]:
    plugins = [plugin.module for plugin in importlib.metadata.entry_points(group="ale_py.roms")]
    return [path for name in dict.fromkeys([*_PACKAGES, *plugins]) for path in _of_package(name)]


def installed() -> Iterator[Path]:
    yield SHIPPED
    yield from _in_variable("ALE_PY_ROM_DIR")  # ale-py 0.8's
    yield from _of_packages()
