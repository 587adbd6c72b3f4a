"""Gymnasium's vector base class and autoreset modes, the same on every version from 0.29."""

import enum
from typing import TYPE_CHECKING, Any

import gymnasium

__all__ = ["AutoresetMode", "GymnasiumVectorEnv"]

if TYPE_CHECKING or hasattr(gymnasium.vector, "AutoresetMode"):
    from gymnasium.vector import AutoresetMode
else:

    class AutoresetMode(enum.Enum):
        NEXT_STEP = "NextStep"
        SAME_STEP = "SameStep"
        DISABLED = "Disabled"


if TYPE_CHECKING:
    GymnasiumVectorEnv = gymnasium.vector.VectorEnv[Any, Any, Any]
elif issubclass(gymnasium.vector.VectorEnv, gymnasium.Env):  # before 1.0

    class GymnasiumVectorEnv(gymnasium.vector.VectorEnv):
        # Its constructor would set these, and would also build the spaces.
        closed, is_vector_env, viewer = False, True, None

else:
    GymnasiumVectorEnv = gymnasium.vector.VectorEnv
