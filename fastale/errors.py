"""Errors that several modules raise."""

from __future__ import annotations

import importlib
from typing import Any

import gymnasium


class ResetNeeded(gymnasium.error.ResetNeeded, RuntimeError):
    """The call needs a game in progress."""


def in_use(what: str, by_this_thread: bool) -> RuntimeError:
    """For a call that comes while another is under way."""
    if not by_this_thread:
        return RuntimeError(f"this {what} is in use by another thread")
    return RuntimeError(
        f"this {what} is in the middle of a call on this same thread, as when a signal handler "
        "interrupts it; have the handler set a flag, and act on it after the call"
    )


def import_extra(module: str, extra: str) -> Any:
    """Imports an optional dependency, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{module.partition('.')[0]} is missing; in fastale's folder, run: "
            f"pip install '.[{extra}]'"
        ) from error
