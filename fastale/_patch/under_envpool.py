"""Takes the place of the compiled pool under an installed EnvPool's Atari classes.

The keywords, the spaces and the form of the results stay those of that version's own Python.
"""

from __future__ import annotations

import abc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from fastale import _notices as notices
from fastale.integrations.envpool import EnvPool, EnvSpec
from fastale.integrations.envpool._pool import XlaCalls

# Each of these has been compared with, seed for seed.
TESTED = (
    *("0.6.6", "0.8.4", "0.9.0", "1.0.0", "1.0.1", "1.1.1"),
    *("1.2.0", "1.2.2", "1.2.3", "1.2.4", "1.2.5"),
)


class _Pool(EnvPool):
    """Gives lists of arrays, in the order of `keys`."""

    def __init__(self, config: dict[str, Any], keys: list[str], version: str) -> None:
        def before(later: str) -> bool:
            return TESTED.index(version) < TESTED.index(later)

        if config["noop_max"] < 1:
            raise ValueError("it has no defined start with noop_max=0")
        if config["frame_skip"] == 1 and before("1.1.1"):
            raise ValueError("with frame_skip=1, that version pools each frame with all before it")
        rom = Path(config["base_path"], "atari", "roms", f"{config['task']}.bin")
        spec = EnvSpec(f"{config['task']}-v5", **config | {"task": rom})
        super().__init__(spec, divides_draws=before("0.9.0"), resets_go_on=before("1.0.0"))
        self._keys, self._truncates_lives = keys, before("0.8.4")

    def _present(self, state: dict[str, Any], reset: bool) -> list[Any]:
        ids, done = state["env_id"], state["terminated"] | state["truncated"]
        truncated = state["truncated"]
        if self._truncates_lives:  # the limit still ends a game, but is flagged by the episode's
            truncated = done & (state["episode_steps"] >= self.spec.config.max_episode_steps)
        step_type, discount = self._step_type_and_discount(state, done)
        named = {
            "obs": self._observations(state),
            "reward": state["reward"],
            "done": done,
            "trunc": truncated,
            "discount": discount,
            "step_type": step_type,
            "elapsed_step": state["steps"],
            "info:env_id": ids,
            "info:players.env_id": ids.copy(),
            "info:lives": state["lives"],
            "info:reward": state["raw_reward"],
            "info:terminated": state["over"],
            "info:ram": state["ram"],
        }
        return [named[key] for key in self._keys]


class _OnTheEngine:
    """EnvPool's class follows this one in the MRO. Its compiled base stays unbuilt."""

    _spec: Any = None
    _pool: _Pool
    _theirs: Any
    _version: str
    _from: Callable[..., list[Any]]
    _to: Callable[..., Any]

    def __new__(cls, spec: Any) -> Any:
        try:
            pool = _Pool(spec.config._asdict(), cls._theirs._state_keys, cls._version)
        except (OSError, TypeError, ValueError) as error:
            notices.left("an EnvPool", str(error))
            return cls._theirs(spec)
        notices.taken(f"the Atari envs of EnvPool {cls._version}")
        self = cls._theirs.__new__(cls)
        self._pool = pool
        return self

    def __init__(self, spec: Any) -> None:
        self.spec = self._spec = spec

    def _send(self, arguments: list[Any]) -> None:
        env_ids, _, actions = arguments
        self._pool.send(actions, env_ids)

    def _recv(self) -> Any:
        return self._pool.recv()

    def _reset(self, env_ids: Any) -> None:
        self._pool._send_resets(env_ids)

    def _render(self, env_ids: Any, width: int, height: int, _camera: int) -> Any:
        return np.stack(self._pool._screens(env_ids, height, width))

    def step(self, action: Any, env_id: Any = None) -> Any:
        """In one call, so that this thread can work too."""
        env_ids, _, actions = self._from(action, env_id)
        return self._to(self._pool.step(actions, env_ids), False, True)

    def xla(self) -> XlaCalls:
        return self._pool._xla(
            lambda state: self._to(self._pool._present(state, False), False, True)
        )


def in_place_of(theirs: type, version: str) -> type:
    """A subclass. EnvPool's own metaclass would put its methods back over ours."""
    names = {"__module__": __name__, "_theirs": theirs, "_version": version}
    return abc.ABCMeta.__new__(type(theirs), theirs.__name__, (_OnTheEngine, theirs), names)
