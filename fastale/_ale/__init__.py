"""All that knows ale-py. No other folder imports it, and this one uses only its public methods."""

from ale_py import ALEInterface as Interface
from ale_py import __version__

__all__ = ["Interface", "__version__"]
