"""Errors that several modules raise."""

import importlib
from typing import Any

import gymnasium


class ResetNeeded(gymnasium.error.ResetNeeded, RuntimeError):
    """The call needs a game in progress."""


def import_extra(module: str, extra: str) -> Any:
    """Imports an optional dependency, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{module.partition('.')[0]} is missing; in fastale's folder, run: "
            f'pip install -e ".[{extra}]"'
        ) from error
