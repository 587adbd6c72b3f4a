"""Reads an archive of format version 1, whose tables are rows and which has no root state."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastale._storage.container import Content
from fastale._storage.pieces import Pieces, split

_PATH = np.dtype([("parent", "<i8"), ("size", "<u4")])
_ENTRY = np.dtype([("score", "<f8"), ("path", "<i8"), ("seen", "<i8"), ("sizes", "<u4", 3)])
_BLOBS = ("cell", "state", "screens")  # of each entry, in this order
_MILESTONE = np.dtype([("steps", "<i8"), ("cells", "<i8"), ("best_score", "<f8")])


def upgrade(fields: dict[str, Any], parts: dict[str, Pieces]) -> Content:
    """The same archive in version 2."""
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
