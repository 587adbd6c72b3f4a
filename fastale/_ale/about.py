"""What this installation runs on."""

import importlib.metadata
import platform
from typing import Any

import gymnasium
import numpy as np

from fastale import _ale, _core
from fastale._emulator.emulator import engine_name
from fastale._emulator.engines import why_on_ale

__version__ = importlib.metadata.version("fastale")


def build_info() -> dict[str, Any]:
    """Who runs the frames, why if it is ALE, and the versions."""
    return {
        "engine": engine_name(),
        "why_not_engine": why_on_ale(),
        "kernels": _core.backend(),
        "available_kernels": _core.backends(),
        "calls": "portable" if why_on_ale() else "native",
        "fastale": __version__,
        "ale_py": _ale.__version__,
        "gymnasium": gymnasium.__version__,
        "numpy": np.__version__,
        "python": platform.python_version(),
    }
