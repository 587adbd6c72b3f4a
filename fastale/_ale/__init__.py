"""All that knows ale-py. No other folder imports it, and this one uses only its public methods."""

# Taken now, because `patch` or the user may later put ours in its place.
from ale_py import ALEInterface as Interface
from ale_py import __version__

__all__ = ["Interface", "__version__"]
