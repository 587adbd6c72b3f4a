"""A VectorEnv's results as flat arrays of at most 32 bits, which JAX and EnvPool's interface give.

They are written straight from the outcome records, without Gymnasium's infos in between.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastale._episode.outcome import Field
from fastale.vector import _columns as columns
from fastale.vector._base import AutoresetMode

Arrays = dict[str, NDArray[Any]]
Layout = Mapping[str, tuple[tuple[int, ...], DTypeLike]]  # each array's shape and dtype
FINAL = "final_info."
_NARROWER = {"int64": np.int32, "float64": np.float32}


class NarrowResults:
    """Gives `obs`, `env_id`, the reward, the flags and the chosen fields, in `dtypes` or 32 bits.

    Each call fills the `arrays` of layout(), or new ones if that is None.
    """

    def __init__(
        self, envs: Any, fields: Mapping[str, Field], dtypes: Mapping[str, DTypeLike]
    ) -> None:
        self._envs = envs
        self._scored = {field.name: field for field in columns.SCORED}
        self._info = dict(fields)
        space = envs.single_observation_space
        self._rows = {"obs": (space.shape, space.dtype), "env_id": ((), np.int32)}
        self._has_finals = envs.autoreset_mode is AutoresetMode.SAME_STEP
        if self._has_finals:
            self._scored |= {FINAL + name: field for name, field in self._info.items()}
            self._rows["final_obs"] = self._rows["obs"]
        for name, field in (self._scored | self._info).items():
            usual = _NARROWER.get(field.dtype.name, field.dtype.base)
            self._rows[name] = field.dtype.shape, dtypes.get(name, usual)

    def layout(self, count: int) -> Layout:
        return {name: ((count, *shape), dtype) for name, (shape, dtype) in self._rows.items()}

    def step(self, arrays: Arrays | None, actions: Any, env_ids: Any = None) -> Arrays:
        return self._envs._locked(self._fill, arrays, self._envs._step, actions, env_ids)  # type: ignore[no-any-return]

    def recv(self, arrays: Arrays | None) -> Arrays:
        return self._envs._locked(self._fill, arrays, self._envs._recv)  # type: ignore[no-any-return]

    def present(self, arrays: Arrays | None) -> Arrays:
        """Every env's latest observation and fields, again. No flag is set."""

        def shown(out: Any) -> Any:
            ids = self._envs._all
            observations = self._envs._shown(*self._envs._output(out, len(ids)), None)[0]
            records = self._envs._batch.outcomes(ids)
            plain = records["played"] if "played" in records.dtype.names else records  # a replay's
            plain["terminated"] = plain["truncated"] = False
            return ids, observations, records

        return self._envs._locked(self._fill, arrays, shown)  # type: ignore[no-any-return]

    def _fill(self, arrays: Arrays | None, play: Callable[..., Any], *arguments: Any) -> Arrays:
        batch = self._envs._batch
        ids, observations, results = play(*arguments, arrays and arrays["obs"])
        if arrays is None:
            layout = self.layout(len(ids)).items()
            arrays = {
                name: observations if name == "obs" else np.empty(*row) for name, row in layout
            }
        arrays["env_id"][...] = ids
        columns.narrow(self._scored, results, arrays)
        columns.narrow(self._info, batch.outcomes(ids) if self._has_finals else results, arrays)
        if self._has_finals:
            arrays["final_obs"][...] = observations
            for row in np.flatnonzero(arrays["terminated"] | arrays["truncated"]):
                arrays["final_obs"][row] = batch.take_final(ids[row])[0]
        return arrays
