"""What `import envpool` gives where EnvPool is not installed."""

import functools
import importlib
import importlib.util
from types import ModuleType
from typing import Any

import numpy as np

from fastale._base import checks, notices
from fastale._patch.under_envpool import TESTED
from fastale.integrations import envpool
from fastale.integrations.envpool._interfaces import gym_results


@functools.cache
def _old_gym_pool() -> Any:
    """EnvPool's class for Gym before 0.26, or None if that is not the Gym that is installed."""
    gym: Any = importlib.util.find_spec("gym") and importlib.import_module("gym")
    if not gym or [int(part) for part in gym.__version__.split(".")[:2]] >= [0, 26]:
        return None

    class GymEnvPool(envpool.EnvPool, gym.Env):  # type: ignore[misc]
        def __init__(self, spec: envpool.EnvSpec) -> None:
            super().__init__(spec)
            self.observation_space = gym.spaces.Box(0, 255, spec.observation_space.shape, np.uint8)
            self.action_space = gym.spaces.Discrete(spec.action_space.n)
            spec.observation_space, spec.action_space = self.observation_space, self.action_space

        def _present(self, state: dict[str, Any], reset: bool) -> Any:
            results = gym_results(self._observations(state), state, old=True)
            if not reset:
                return results
            return (results[0], results[-1]) if self.config["gym_reset_return_info"] else results[0]

    return GymEnvPool


def make(task_id: str, env_type: str, **keywords: Any) -> Any:
    checks.choice("env_type", env_type, ("dm", "gym", "gymnasium"))
    if env_type == "gym" and (old := _old_gym_pool()):
        pool = old(envpool.make_spec(task_id, **{"gym_reset_return_info": False} | keywords))
    else:
        pool = envpool.make(task_id, env_type, **keywords)
    notices.taken("`import envpool`, for Atari; EnvPool itself is not installed")
    return pool


def fill(module: ModuleType) -> None:
    vars(module).update(
        {
            f"make_{form}": functools.partial(make, env_type=form)
            for form in ("dm", "gym", "gymnasium")
        },
        make=make,
        make_spec=envpool.make_spec,
        list_all_envs=envpool.list_all_envs,
        __version__=TESTED[-1],
    )
