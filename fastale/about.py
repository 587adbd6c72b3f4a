"""What this installation runs on."""

from __future__ import annotations

import importlib.metadata
import platform
from typing import Any

import gymnasium
import numpy as np

from fastale import _ale, _core
from fastale._ale import first_use

__version__ = importlib.metadata.version("fastale")


def build_info() -> dict[str, Any]:
    """Who runs the frames, how ALE is called, why if either is the slow way, and the versions."""
    fault, engine_fault = first_use.native_fault(), first_use.engine_fault()
    return {
        "engine": first_use.engine_name(),
        "why_not_engine": engine_fault,
        "kernels": _core.backend(),
        "available_kernels": _core.backends(),
        "calls": "portable" if fault else "native",  # the released name for Python calls
        "why_not_native": fault,
        "fastale": __version__,
        "ale_py": _ale.__version__,
        "gymnasium": gymnasium.__version__,
        "numpy": np.__version__,
        "python": platform.python_version(),
    }
