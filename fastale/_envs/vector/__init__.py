"""Many games on a pool of threads."""
