"""A pool of threads that work without the GIL. It knows nothing of Atari."""
