"""Modules of earlier releases that have moved. Programs import them, and pickles name them."""

import importlib
import sys

MOVED = {
    "_frame_buffer": "_observe.frame_buffer",
    "_pipeline": "_observe.pipeline",
    "acceleration": "_ale.acceleration",
    "curriculum": "replay.curriculum",
    "demo_import": "demo.importing",
    "protocol": "demo.protocol",
    "seeking": "demo.seeking",
}


def keep_old_names() -> None:
    """Each old name is the new module itself, even where an old build of it is still on disk."""
    for old, new in MOVED.items():
        module = sys.modules[f"fastale.{old}"] = importlib.import_module(f"fastale.{new}")
        setattr(sys.modules["fastale"], old, module)
