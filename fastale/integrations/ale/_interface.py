"""What ALE's compiled ALEVectorInterface does, on a VectorEnv."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale._ale.player import ACTIONS
from fastale._episode.continuous import Decoded
from fastale._episode.outcome import Field
from fastale.errors import ResetNeeded
from fastale.vector import VectorEnv
from fastale.vector._narrow import FINAL, Arrays, NarrowResults

_FIELDS = ("lives", "frame_number", "episode_frame_number")


def after_reset(arrays: Arrays) -> tuple[Any, Arrays]:
    return arrays["obs"], {name: arrays[name] for name in ("env_id", *_FIELDS)}


def after_step(arrays: Arrays) -> tuple[Any, ...]:
    obs, info = after_reset(arrays)
    if "final_obs" in arrays and (arrays["terminated"] | arrays["truncated"]).any():
        info["final_obs"] = arrays["final_obs"]
    return obs, arrays["reward"], arrays["terminated"], arrays["truncated"], info


class VectorInterface:
    """With `flags_lives`, a lost life sets `terminated` and play goes on."""

    def __init__(self, envs: VectorEnv, flags_lives: bool) -> None:
        for episode in envs._episodes:
            episode.imitate("ale")
        fields = {name: Field(envs._spec.dtype, name) for name in (*_FIELDS, "from_reset")}
        self.envs, self.results = envs, NarrowResults(envs, fields, {"reward": np.int32})
        self._flags_lives, self._lives = flags_lives, np.zeros(envs.num_envs, np.int32)

    # Each of these two fills the arrays, or new ones if that is None.

    def fill_reset(self, arrays: Arrays | None, env_ids: Any, seeds: Any) -> Arrays:
        envs = self.envs
        if is_partial := len(env_ids) < envs.num_envs:
            if envs.batch_size < envs.num_envs:
                raise ValueError("with a batch_size, reset_mask cannot leave envs out")
            if envs._locked(envs._batch.unready, envs._all) is not None:
                raise ResetNeeded("the first reset must be of all the envs")
        envs._send_resets(env_ids, seeds=[None if seed < 0 else int(seed) for seed in seeds])
        if is_partial and len(env_ids):
            self.results.recv(None)
        arrays = self.results.present(arrays) if is_partial else self.results.recv(arrays)
        self._lives[arrays["env_id"]] = arrays["lives"]
        return arrays

    def fill_step(self, arrays: Arrays | None, actions: Any, strengths: Any = None) -> Arrays:
        if self.envs.batch_size < self.envs.num_envs:
            self.send(actions, strengths)
            return self._flagged(self.results.recv(arrays))
        moves = actions if strengths is None else Decoded(actions, strengths)
        return self._flagged(self.results.step(arrays, moves))

    def _flagged(self, arrays: Arrays) -> Arrays:
        if self._flags_lives:
            ids, lives = arrays["env_id"], arrays.get(FINAL + "lives", arrays["lives"])
            stepped = ~arrays.get(FINAL + "from_reset", arrays["from_reset"])
            arrays["terminated"] |= stepped & (lives > 0) & (lives < self._lives[ids])
            self._lives[ids] = arrays["lives"]
        arrays["truncated"] &= ~arrays["terminated"]
        return arrays

    # ALE's methods

    def reset(self, env_ids: Any, seeds: Any) -> tuple[Any, Arrays]:
        return after_reset(self.fill_reset(None, env_ids, seeds))

    def send(self, actions: Any, strengths: NDArray[np.float32] | None) -> None:
        if strengths is not None and np.shape(strengths) != np.shape(actions):
            raise ValueError("there must be a paddle strength for each action")
        self.envs.send(actions if strengths is None else Decoded(actions, strengths))

    def recv(self) -> tuple[Any, ...]:
        return after_step(self._flagged(self.results.recv(None)))

    def get_action_set(self) -> list[Any]:
        codes = self.envs._episodes[0].rom.actions(self.envs.config.action_set)
        return [ACTIONS[code] for code in codes]

    def get_num_envs(self) -> int:
        return self.envs.num_envs

    def get_observation_shape(self) -> Any:
        return self.envs.single_observation_space.shape
