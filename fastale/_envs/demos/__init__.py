"""Demos: recording, storing, importing and seeking."""
