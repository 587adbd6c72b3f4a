"""Demos: recording, storing, importing and seeking."""

from fastale.demo.demo import FORMAT, MAX_FRAMES, Demo, Recording

__all__ = ["FORMAT", "MAX_FRAMES", "Demo", "Recording"]
