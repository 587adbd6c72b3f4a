"""Many games on a pool of threads."""

from fastale.vector._planning import Expansion
from fastale.vector.env import Ids, Seeds, Step, VectorEnv

__all__ = ["Expansion", "Ids", "Seeds", "Step", "VectorEnv"]
