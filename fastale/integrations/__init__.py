"""Adapters for other libraries. Each imports its library, so it is loaded on first use."""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    if name not in ("ale", "dreamer", "envpool", "sb3"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
