"""All that knows ALE. No other folder imports ale_py, or knows its methods or its memory."""

from ale_py import ALEInterface as Interface
from ale_py import __version__

__all__ = ["Interface", "__version__"]
