"""A VectorEnv's results as flat arrays of at most 32 bits, which JAX and EnvPool's interface give.

They are written straight from the outcome records, without Gymnasium's infos in between.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fastale._envs.vector.batch import SCORED, narrow
from fastale._envs.vector.core import Played, VectorCore
from fastale._envs.vector.host_calls import Arrays, Layout
from fastale._episode.episode import Field

FINAL = "final_info."
_NARROWER = {"int64": np.int32, "float64": np.float32}


class NarrowResults:
    """Gives `obs`, `env_id`, the reward, the flags and the chosen fields, in `dtypes` or 32 bits.

    Each call fills the `arrays` of layout(), or new ones if that is None.
    """

    def __init__(
        self, core: VectorCore, fields: Mapping[str, Field], dtypes: Mapping[str, DTypeLike]
    ) -> None:
        self._core = core
        self._scored = {field.name: field for field in SCORED}
        self._info = dict(fields)
        self._rows: dict[str, tuple[tuple[int, ...], DTypeLike]] = {
            "obs": (core.observation_shape, core.observation_dtype),
            "env_id": ((), np.int32),
        }
        if core.same_step:
            self._scored |= {FINAL + name: field for name, field in self._info.items()}
            self._rows["final_obs"] = self._rows["obs"]
        for name, field in (self._scored | self._info).items():
            usual = _NARROWER.get(field.dtype.name, field.dtype.base)
            self._rows[name] = field.dtype.shape, dtypes.get(name, usual)

    def layout(self, count: int) -> Layout:
        return {name: ((count, *shape), dtype) for name, (shape, dtype) in self._rows.items()}

    def step(self, arrays: Arrays | None, actions: Any, env_ids: Any = None) -> Arrays:
        return self._fill(arrays, self._core.step(actions, env_ids, arrays and arrays["obs"]))

    def recv(self, arrays: Arrays | None) -> Arrays:
        return self._fill(arrays, self._core.recv(arrays and arrays["obs"]))

    def after_reset(self, arrays: Arrays | None, played: Played) -> Arrays:
        """For what the core's reset() gave. Neither flag is set for any env."""
        arrays = self._fill(arrays, played)
        arrays["terminated"][...] = arrays["truncated"][...] = False
        return arrays

    def _fill(self, arrays: Arrays | None, played: Played) -> Arrays:
        if arrays is None:
            arrays = {
                name: played.observations if name == "obs" else np.empty(*row)
                for name, row in self.layout(len(played.ids)).items()
            }
        arrays["env_id"][...] = played.ids
        narrow(self._scored, played.outcomes, arrays)
        narrow(self._info, played.latest, arrays)
        if self._core.same_step:
            arrays["final_obs"][...] = played.observations
            for row, (observation, _) in played.finals.items():
                arrays["final_obs"][row] = observation
        return arrays
