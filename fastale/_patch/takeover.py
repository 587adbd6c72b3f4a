"""Puts our classes in the place of ale-py's and EnvPool's, where they give the same results."""

import functools
import importlib
import sys
from types import ModuleType
from typing import Any

from fastale._ale import Interface, builds, catalog, versions
from fastale._ale.interface import ALEInterface
from fastale._base import notices
from fastale._base.public import is_ours
from fastale._emulator.engines import why_on_ale
from fastale._patch import under_envpool
from fastale.integrations import ale
from fastale.integrations.ale._interface import VectorInterface

_done: set[str] = set()


def _rebind(old: type, new: type) -> None:
    """Replaces the class in every module but ours, since some have imported it already.

    A package whose first import failed, as ale-py 0.9's does inside Gymnasium 0.29's, is no longer
    in sys.modules, but its submodules still use it. So this also follows modules to modules.
    """
    waiting, seen = list(sys.modules.values()), set()
    while waiting:
        module = waiting.pop()
        if issubclass(type(module), ModuleType) and id(module) not in seen:
            seen.add(id(module))
            names = object.__getattribute__(module, "__dict__")  # this wakes no lazy module
            if str(names.get("__name__")).partition(".")[0] != "fastale":
                waiting += names.values()
                names.update({name: new for name, value in list(names.items()) if value is old})


def _leave(kind: Any, what: str, reason: str) -> None:
    """Gives the notice only when an instance is made, because most programs never make one."""
    build = kind.__init__

    @functools.wraps(build)
    def __init__(self: Any, *arguments: Any, **keywords: Any) -> None:
        notices.left(what, reason)
        build(self, *arguments, **keywords)

    kind.__init__ = __init__


def _why_subclassed(kind: Any) -> str | None:
    """A subclass may call its base by name, and after the takeover that name would mean ours."""
    for subclass in kind.__subclasses__():
        if not is_ours(subclass):
            return f"{subclass.__name__} was derived from it before patch() was called"
    return None


def _why_not_in_batches(package: Any, tested: tuple[str, ...]) -> str | None:
    if package.__version__ not in tested:
        return f"fastale was not tested against that of version {package.__version__}"
    return builds.why_no_batches() or why_on_ale()


def _vector_env_in_place_of(theirs: Any) -> Any:
    class AtariVectorEnv(ale.AtariVectorEnv, theirs):  # type: ignore[misc]
        """Where ours cannot follow the keywords, its `ale` is ALE's own."""

        @functools.wraps(theirs.__init__)  # type: ignore[misc]
        def __init__(self, game: str, *arguments: Any, **keywords: Any) -> None:
            try:
                found = catalog.named(game)
                if reason := versions.why_untested(found):
                    raise ValueError(reason)
                gray, continuous = keywords.get("grayscale", True), keywords.get("continuous")
                builds.refuse_other_batches(found, gray, bool(continuous))
                super().__init__(game, *arguments, **keywords)
            except (AttributeError, OSError, TypeError, ValueError) as error:
                self.closed = False
                theirs.__init__(self, game, *arguments, **keywords)
                notices.left("an AtariVectorEnv", str(error))
            else:
                notices.taken("ale_py.AtariVectorEnv")

        def xla(self) -> Any:
            return super().xla() if type(self.ale) is VectorInterface else theirs.xla(self)

    # Pickles then name ALE's class, which in a patched program is this one.
    AtariVectorEnv.__module__, AtariVectorEnv.__qualname__ = theirs.__module__, theirs.__qualname__
    return AtariVectorEnv


def _take_over_ale(package: Any) -> None:
    if reason := why_on_ale() or versions.why_untested() or _why_subclassed(Interface):
        notices.left("ale_py.ALEInterface", reason)
    else:
        _rebind(Interface, ALEInterface)
    if theirs := getattr(sys.modules.get("ale_py.vector_env"), "AtariVectorEnv", None):
        tested = versions.TESTED_VECTOR_ENVS
        if reason := _why_not_in_batches(package, tested) or _why_subclassed(theirs):
            _leave(theirs, "ale_py.AtariVectorEnv", reason)
        else:
            _rebind(theirs, _vector_env_in_place_of(theirs))


def _take_over_envpool(package: Any) -> None:
    if not hasattr(package, "registration"):  # our stand-in, or a folder of that name
        return
    for name, theirs in list(vars(importlib.import_module("envpool.atari")).items()):
        if name.startswith("Atari") and name.endswith("EnvPool"):
            if reason := _why_not_in_batches(package, under_envpool.TESTED):
                _leave(theirs, "EnvPool", reason)
            else:
                _rebind(theirs, under_envpool.in_place_of(theirs, package.__version__))


def take_over() -> None:
    """Each package that has been imported, once."""
    for name, take in (("ale_py", _take_over_ale), ("envpool", _take_over_envpool)):
        if name not in _done and (package := sys.modules.get(name)):
            _done.add(name)
            take(package)
