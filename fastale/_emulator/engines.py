"""Which engine the user has asked for."""

import os

from fastale._base.checks import choice

JIT = "translator"  # as FASTALE_ENGINE and build_info name it
ENGINES = (JIT, "interpreter", "ale")


def wanted_engine() -> str:
    wanted = os.environ.get("FASTALE_ENGINE", "").strip().lower() or ENGINES[0]
    return choice("FASTALE_ENGINE", wanted, ENGINES)


def why_on_ale() -> str | None:
    """Why ale-py plays the games, or None if our engine does."""
    if wanted_engine() == "ale":
        return "FASTALE_ENGINE=ale is set"
    return "FASTALE_NATIVE=0 is set" if os.environ.get("FASTALE_NATIVE") == "0" else None
