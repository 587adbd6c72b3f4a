"""What ALE's compiled ALEVectorInterface does, on a VectorEnv's core."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale._ale.player import ACTIONS
from fastale._base.errors import ResetNeeded
from fastale._envs.vector.core import VectorCore
from fastale._envs.vector.host_calls import Arrays
from fastale._envs.vector.narrow import FINAL, NarrowResults
from fastale._envs.vector.resuming import Apply, Extra
from fastale._episode.continuous import Decoded
from fastale._episode.episode import Episode, Field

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

    def __init__(self, core: VectorCore, flags_lives: bool) -> None:
        for episode in core.episodes:
            episode.imitate("ale")
        fields = {name: Field(core.spec.dtype, name) for name in (*_FIELDS, "from_reset")}
        self.core, self.results = core, NarrowResults(core, fields, {"reward": np.int32})
        self._count = len(core.all_ids)
        self._flags_lives, self._lives = flags_lives, np.zeros(self._count, np.int32)

    def lives_seen(self) -> Extra:
        def prepare(saved: Any) -> Apply:
            lives = np.array(saved, np.int32).reshape(self._count)
            return lambda: np.copyto(self._lives, lives)

        return Extra(self._lives.tolist, prepare)

    # Each of these two fills the arrays, or new ones if that is None.

    def fill_reset(self, arrays: Arrays | None, env_ids: Any, seeds: Any) -> Arrays:
        core, ids = self.core, self.core.ids(env_ids)
        if len(seeds) != len(ids):
            raise ValueError(f"{len(ids)} envs are reset, and there are {len(seeds)} seeds")

        def prepare(episodes: dict[int, Episode]) -> None:
            for episode, seed in zip(episodes.values(), seeds, strict=True):
                episode.choose_reset(False)
                if seed >= 0:
                    episode.seed_as_peers(int(seed))

        if len(ids) == self._count:
            core.send_resets(ids, prepare)
            arrays = self.results.recv(arrays)
        elif core.batch_size < self._count:
            raise ValueError("with a batch_size, reset_mask cannot leave envs out")
        elif not all(episode.started for episode in core.episodes):
            raise ResetNeeded("the first reset must be of all the envs")
        else:
            played = core.reset(ids, prepare, arrays and arrays["obs"])
            arrays = self.results.after_reset(arrays, played)
        self._lives[arrays["env_id"]] = arrays["lives"]
        return arrays

    def fill_step(self, arrays: Arrays | None, actions: Any, strengths: Any = None) -> Arrays:
        if self.core.batch_size < self._count:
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
        self.core.send(actions if strengths is None else Decoded(actions, strengths))

    def recv(self) -> tuple[Any, ...]:
        return after_step(self._flagged(self.results.recv(None)))

    def get_action_set(self) -> list[Any]:
        codes = self.core.episodes[0].rom.actions(self.core.config.action_set)
        return [ACTIONS[code] for code in codes]

    def get_num_envs(self) -> int:
        return self._count

    def get_observation_shape(self) -> Any:
        return self.core.observation_shape
