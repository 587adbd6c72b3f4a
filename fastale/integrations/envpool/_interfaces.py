"""EnvPool's results in Gymnasium's form, and in dm_env's."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from fastale._base import checks
from fastale._base.errors import import_extra
from fastale._envs.vector.arguments import reset_mask
from fastale._envs.vector.gymnasium_base import AutoresetMode, GymnasiumVectorEnv
from fastale.integrations.envpool._pool import EnvPool, info_of
from fastale.integrations.envpool._spec import EnvSpec, Players, State


def gym_results(obs: Any, state: dict[str, Any], old: bool) -> tuple[Any, ...]:
    """What `step` gives in Gymnasium, or in Gym before 0.26."""
    reward, truncated = state["reward"], state["truncated"]
    done = state["terminated"] | truncated
    info = info_of(state) | {"elapsed_step": state["steps"]}
    if old:
        return obs, reward, done, info | {"TimeLimit.truncated": truncated}
    return obs, reward, done & ~truncated, truncated, info


class GymnasiumEnvPool(EnvPool, GymnasiumVectorEnv, gymnasium.Env[Any, Any]):  # type: ignore[misc]
    """As in EnvPool, the spaces are one env's.

    With `gym_reset_return_info=False`, results have the form of Gym before 0.26.
    """

    is_vector_env = True

    def __init__(self, spec: EnvSpec) -> None:
        super().__init__(spec)
        self.num_envs, self.render_mode = spec.config.num_envs, spec.config.render_mode
        self.observation_space = self.single_observation_space = spec.observation_space
        self.action_space = self.single_action_space = spec.action_space
        self.metadata = {
            "render_modes": ["rgb_array", "human"],
            "autoreset_mode": AutoresetMode.NEXT_STEP,
        }
        self._made_by(GymnasiumEnvPool, {"spec": spec})

    def _present(self, state: dict[str, Any], reset: bool) -> Any:
        old = not self.spec.config.gym_reset_return_info
        results = gym_results(self._observations(state), state, old)
        if not reset:
            return results
        return results[0] if old else (results[0], results[-1])

    def reset(
        self,
        env_id: ArrayLike | None = None,
        *,
        seed: Any = None,
        options: dict[str, Any] | None = None,
    ) -> Any:
        for name in options or ():
            checks.choice("a reset option", name, ["reset_mask"])
        if (mask := (options or {}).get("reset_mask")) is not None:
            if env_id is not None:
                raise ValueError("pass env_id or a reset_mask, not both")
            env_id = np.flatnonzero(reset_mask(np.asarray(mask) != 0, len(self)))  # 0 and 1 too
        if seed is not None:
            self.seed(seed)
        return super().reset(env_id)


class DMEnvPool(EnvPool):
    def __init__(self, spec: EnvSpec) -> None:
        self._dm_env = import_extra("dm_env", "dm")
        self._dm_env.Environment.register(DMEnvPool)
        super().__init__(spec)
        self._made_by(DMEnvPool, {"spec": spec})

    def _present(self, state: dict[str, Any], reset: bool) -> Any:
        info, done = info_of(state), state["terminated"] | state["truncated"]
        info["players"] = Players(**info["players"])
        step_type, discount = self._step_type_and_discount(state, done)
        return self._dm_env.TimeStep(
            step_type=step_type,
            reward=state["reward"],
            discount=discount,
            observation=State(obs=self._observations(state), **info),
        )

    def observation_spec(self) -> Any:
        return self.spec.observation_spec()

    def action_spec(self) -> Any:
        return self.spec.action_spec()

    def reward_spec(self) -> Any:
        return self._dm_env.Environment.reward_spec(self)

    def discount_spec(self) -> Any:
        return self._dm_env.Environment.discount_spec(self)

    def __enter__(self) -> DMEnvPool:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
