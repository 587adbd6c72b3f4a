"""Many games on a pool of threads."""

from fastale.vector.env import Ids, Seeds, Step, VectorEnv

__all__ = ["Ids", "Seeds", "Step", "VectorEnv"]
