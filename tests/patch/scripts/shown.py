"""The scripts here are users' programs: they know nothing of fastale, and print digests."""

import hashlib

import numpy as np

_hasher = hashlib.sha256()


def see(*values):
    for value in values:
        if isinstance(value, dict):
            see(*sorted(value.items(), key=lambda item: item[0]))
        elif isinstance(value, (tuple, list)):
            see(len(value), *value)
        elif getattr(value, "dtype", None) == object:  # noqa: E721
            see(*value)
        elif hasattr(value, "dtype"):
            _hasher.update(f"{value.dtype}{value.shape}".encode() + np.asarray(value).tobytes())
        else:
            _hasher.update(repr(value).encode())


def show(label):
    print(label, _hasher.hexdigest()[:16])
