"""What `rollout` gives, for Env and VectorEnv alike."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastale._base import checks
from fastale._envs.vector.batch import add_objects, scored, vector_info
from fastale._episode.episode import OutcomeSpec
from fastale._options.config import Config

Info = dict[str, Any]
Finals = dict[int, tuple[Any, Any]]  # by row: the observation and the cell before a same-step reset


class _Steps(NamedTuple):
    observations: NDArray[Any] | None
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]


class Rollout(_Steps):
    """One entry for each step that was played. `info` is an attribute beside the tuple's four."""

    info: Info | None = None


def wants_info(info: bool | None, config: Config) -> bool:
    """No preset sets these two options, so whoever sets one wants the infos."""
    asked_for = config.ram_in_info or config.new_stack_in_info
    return asked_for if info is None else checks.flag("info", info)


def rollout_of(observations: Any, outcomes: NDArray[Any], info: Info | None) -> Rollout:
    run = Rollout(observations, *scored(outcomes))
    if info is not None:
        run.info = _unflattened(info, outcomes.shape)
    return run


def _unflattened(info: Info, shape: tuple[int, ...]) -> Info:
    return {
        key: _unflattened(each, shape)
        if isinstance(each, dict)
        else each.reshape(shape + each.shape[1:])
        for key, each in info.items()
    }


def flat_info(spec: OutcomeSpec, records: NDArray[Any], cells: NDArray[np.uint8] | None) -> Info:
    """The infos of all the steps, in one row. An env that only waits for its reset has none."""
    records = records.ravel()
    common = records["played"] if "played" in (records.dtype.names or ()) else records
    played = common["repeated"] == 0
    as_bytes = None
    if cells is not None:
        each_step = cells.reshape(-1, *cells.shape[-2:])
        as_bytes = [cell.tobytes() for cell in itertools.compress(each_step, played)]
    info = vector_info(spec, records, as_bytes, played, True)
    return info | {"first": played & (common["from_reset"] != 0), "_first": played}


def add_finals(
    info: Info, spec: OutcomeSpec, outcomes: NDArray[Any], finals: Finals, every_key: bool = False
) -> None:
    """Adds what same-step resets have replaced. `finals` is in the order of the rows."""
    ended = np.zeros(len(outcomes), bool)
    ended[list(finals)] = True
    add_objects(info, "final_obs", [observation for observation, _ in finals.values()], ended)
    cells = [cell for _, cell in finals.values()] if "cell" in info else None
    info["final_info"] = vector_info(spec, outcomes, cells, ended, every_key)
    info["_final_info"] = ended
