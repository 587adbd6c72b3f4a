"""Bytes and files: the container, atomic writes, and packing. It knows nothing of games."""
