"""Watches a program's imports, and takes over ale-py and EnvPool once they have arrived.

It is loaded while Python starts, so it imports the rest of fastale only when that is needed.
"""

import contextlib
import importlib
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from fastale._base.notices import left
from fastale._patch.optional_imports import is_optional

_TARGETS = ("ale_py", "envpool")
# These import a target half-way through their own import, when fastale cannot be imported yet.
_CARRIERS = ("fastale", "gym", "gymnasium")
_under_way: list[str] = []


@contextlib.contextmanager
def _importing(name: str) -> Iterator[None]:
    _under_way.append(name)
    try:
        yield
    finally:
        _under_way.remove(name)


def _take_over_when_ready() -> None:
    if _under_way or not any(map(sys.modules.get, _TARGETS)):
        return
    try:
        with _importing("fastale"):
            importlib.import_module("fastale._patch.takeover").take_over()
    except Exception as error:  # the program must run all the same
        left("the program", f"fastale failed: {error!r}")


class _WatchedLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        with _importing(module.__name__):
            self._loader.exec_module(module)
        _take_over_when_ready()


class _StandInLoader:
    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        importlib.import_module("fastale._patch.without_envpool").fill(module)


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in _TARGETS and name not in _CARRIERS:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if spec.loader:  # None for a mere folder of that name
                    spec.loader = _WatchedLoader(spec.loader)  # type: ignore[assignment]
                return spec
        if name != "envpool":
            return None
        if is_optional(sys._getframe(1)):
            left(
                "envpool", "it is not installed, and the program may play otherwise if it finds it"
            )
            return None
        return ModuleSpec(name, _StandInLoader())  # type: ignore[arg-type]


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())
    _take_over_when_ready()
