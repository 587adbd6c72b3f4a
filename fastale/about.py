"""What this installation runs on."""

from __future__ import annotations

import importlib.metadata
import platform
from typing import Any

import ale_py
import gymnasium
import numpy as np

from fastale import _core, _emulator, _engine

__version__ = importlib.metadata.version("fastale")


def build_info() -> dict[str, Any]:
    """Who runs the frames, how ALE is called, why if either is the slow way, and the versions."""
    fault, engine_fault = _emulator.native_fault(), _engine.fault()
    return {
        "engine": "ale" if engine_fault else "interpreter",
        "why_not_engine": engine_fault,
        "kernels": _core.backend(),
        "available_kernels": _core.backends(),
        "calls": "portable" if fault else "native",
        "why_not_native": fault,
        "fastale": __version__,
        "ale_py": ale_py.__version__,
        "gymnasium": gymnasium.__version__,
        "numpy": np.__version__,
        "python": platform.python_version(),
    }
