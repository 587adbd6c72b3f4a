"""Reads an archive of format version 1, whose tables are rows and which has no root state."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastale._storage.container import Content, split

_PATH = np.dtype([("parent", "<i8"), ("size", "<u4")])
_ENTRY = np.dtype([("score", "<f8"), ("path", "<i8"), ("seen", "<i8"), ("sizes", "<u4", 3)])
_BLOBS = ("cell", "state", "screens")  # of each entry, in this order
_MILESTONE = np.dtype([("steps", "<i8"), ("cells", "<i8"), ("best_score", "<f8")])


def upgrade(fields: dict[str, Any], parts: dict[str, bytes]) -> Content:
    """The same archive in version 2."""
    paths = np.frombuffer(parts["paths"], _PATH)
    entries = np.frombuffer(parts["entries"], _ENTRY)
    history = np.frombuffer(parts["history"], _MILESTONE)
    columns = {
        "paths.parent": paths["parent"].tobytes(),
        "paths.actions": parts["actions"],
        "paths.actions.sizes": paths["size"].tobytes(),
        **{f"entries.{name}": entries[name].tobytes() for name in ("score", "path", "seen")},
        **{f"history.{name}": history[name].tobytes() for name in _MILESTONE.names or ()},
    }
    blobs = split(parts["blobs"], entries["sizes"].ravel().tolist())
    for index, name in enumerate(_BLOBS):
        columns[f"entries.{name}"] = b"".join(blobs[index :: len(_BLOBS)])
        columns[f"entries.{name}.sizes"] = entries["sizes"][:, index].tobytes()
    return fields, columns
