"""Stable-Baselines3's ReplayBuffer, with its observations in an ObservationArray."""

from typing import Any

import gymnasium
from numpy.typing import NDArray

from fastale._base.errors import import_extra
from fastale._observations.array import ObservationArray

_Base: Any = import_extra("stable_baselines3.common.buffers", "sb3").ReplayBuffer


class ReplayBuffer(_Base):  # type: ignore[misc]
    """Takes the same arguments as the original, and gives the same samples."""

    def __init__(self, buffer_size: int, observation_space: Any, *args: Any, **kwargs: Any) -> None:
        if not isinstance(observation_space, gymnasium.spaces.Box):
            raise TypeError(f"the observation space must be a Box, not {observation_space}")
        # Given the real space, the original would allocate its huge arrays.
        super().__init__(buffer_size, gymnasium.spaces.Box(0, 1, (1,)), *args, **kwargs)
        self.observation_space, self.obs_shape = observation_space, observation_space.shape
        halves = 1 if self.optimize_memory_usage else 2
        both = ObservationArray((halves, self.buffer_size, self.n_envs), observation_space)
        self.observations = both.view(0)
        if not self.optimize_memory_usage:
            self.next_observations = both.view(1)

    def to_torch(self, array: NDArray[Any], copy: bool | None = None) -> Any:
        """By default it does not copy observations, which are new arrays already."""
        is_new = array.shape[1:] == self.obs_shape and len(self.obs_shape) > 1
        return super().to_torch(
            array, not (is_new and array.flags.writeable) if copy is None else copy
        )
