"""Opens what earlier releases stored. Nothing here is for programs to import.

Their pickles and Gymnasium specs name private modules. Those that have moved since are listed here,
and tests/compat/ tells when another does. Today's pickles name public paths alone.
"""

import sys
import types
from collections.abc import Mapping
from typing import Any

import numpy as np

from fastale._base.storage.container import Content
from fastale._base.storage.pieces import Pieces, split

_PICKLED_NAMES = {
    "_ale.acceleration": "ALEInterface accelerate _blank",
    "_frame_buffer": "FrameBuffer",
    "_observe": "",
    "_observe.frame_buffer": "FrameBuffer",
    "_observe.pipeline": "Pipeline gray_palette",
    "_pipeline": "Pipeline gray_palette",
    "about": "build_info",
    "acceleration": "ALEInterface accelerate _blank",
    "checkpoint": "Checkpoint",
    "comparison": "Difference compare",
    "config": "Config",
    "curriculum": "BackwardCurriculum",
    "demo": "Demo",
    "demo.demo": "Demo",
    "demo.protocol": "Protocol",
    "env": "BaseEnv Env Rollout",
    "errors": "ResetNeeded",
    "protocol": "Protocol",
    "recorder": "DemoRecorder",
    "replay": "ReplayResetEnv",
    "replay.curriculum": "BackwardCurriculum",
    "replay.env": "ReplayResetEnv",
    "vector": "VectorEnv",
    "vector._planning": "Expansion",
    "vector.env": "VectorEnv",
}


def serve_old_pickles(public: Mapping[str, Any]) -> None:
    """Makes a module of each old name, from the package's public names."""
    known = {
        **public,
        "BaseEnv": public["Env"],
        "Protocol": public["DemoProtocol"],
        "_blank": lambda kind: public["accelerate"](object.__new__(kind)),
    }
    for old, names in _PICKLED_NAMES.items():
        module = sys.modules[f"fastale.{old}"] = types.ModuleType(f"fastale.{old}")
        vars(module).update({name: known[name] for name in names.split()})


_PATH = np.dtype([("parent", "<i8"), ("size", "<u4")])
_ENTRY = np.dtype([("score", "<f8"), ("path", "<i8"), ("seen", "<i8"), ("sizes", "<u4", 3)])
_BLOBS = ("cell", "state", "screens")  # of each entry, in this order
_MILESTONE = np.dtype([("steps", "<i8"), ("cells", "<i8"), ("best_score", "<f8")])


def archive_1_to_2(fields: dict[str, Any], parts: dict[str, Pieces]) -> Content:
    """Version 1 keeps its tables as rows, and has no root state."""
    paths = np.frombuffer(b"".join(parts["paths"]), _PATH)
    entries = np.frombuffer(b"".join(parts["entries"]), _ENTRY)
    history = np.frombuffer(b"".join(parts["history"]), _MILESTONE)
    numbers = {
        "paths.parent": paths["parent"],
        "paths.actions.sizes": paths["size"],
        **{f"entries.{name}": entries[name] for name in ("score", "path", "seen")},
        **{f"entries.{name}.sizes": entries["sizes"][:, i] for i, name in enumerate(_BLOBS)},
        **{f"history.{name}": history[name] for name in _MILESTONE.names or ()},
    }
    blobs = split(parts["blobs"], entries["sizes"].ravel().tolist())
    return fields, {
        "paths.actions": parts["actions"],
        **{f"entries.{name}": blobs[i :: len(_BLOBS)] for i, name in enumerate(_BLOBS)},
        **{name: [column.tobytes()] for name, column in numbers.items()},
    }
