"""Takes the place of the compiled pool under an installed EnvPool's Atari classes.

The keywords, the spaces and the form of the results stay those of that version's own Python.
"""

import abc
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from fastale._ale import builds
from fastale._base import notices
from fastale._base.threads.pool import THREAD_NAME
from fastale._episode import games
from fastale.integrations.envpool import EnvPool, EnvSpec
from fastale.integrations.envpool._pool import XlaCalls, info_of

# The versions that our pool has been compared with, seed for seed.
TESTED = (
    *("0.6.6", "0.8.4", "0.9.0", "1.0.0", "1.0.1", "1.1.1"),
    *("1.2.0", "1.2.2", "1.2.3", "1.2.4", "1.2.5"),
)
_SECONDS_BETWEEN_LOOKS = 0.1  # recv stops waiting once no other thread is left to send


def _another_could_send() -> bool:
    return sum(thread.name != THREAD_NAME for thread in threading.enumerate()) > 1


class _Pool(EnvPool):
    """Gives lists of arrays, in the order of `keys`."""

    def __init__(self, config: dict[str, Any], keys: list[str], version: str) -> None:
        def before(later: str) -> bool:
            return TESTED.index(version) < TESTED.index(later)

        if config["noop_max"] < 1:
            raise ValueError("it has no defined start with noop_max=0")
        if config["frame_skip"] == 1 and before("1.1.1"):
            raise ValueError("with frame_skip=1, that version pools each frame with all before it")
        spec = EnvSpec(f"{config['task']}-v5", **config)
        builds.refuse_other_batches(games.find(spec.rom_file), config["gray_scale"])
        super().__init__(spec, divides_draws=before("0.9.0"), resets_go_on=before("1.0.0"))
        self._keys, self._truncates_lives = keys, before("0.8.4")

    def _present(self, state: dict[str, Any], reset: bool) -> list[Any]:
        info, done = info_of(state), state["terminated"] | state["truncated"]
        truncated = state["truncated"]
        if self._truncates_lives:  # 0.6.6 sets the flag by the steps of the life, not of the game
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
            "info:players.env_id": info.pop("players")["env_id"],
            **{f"info:{key}": values for key, values in info.items()},
        }
        return [named[key] for key in self._keys]

    # What the compiled pool's methods need, beyond EnvPool's public ones.

    def send_resets(self, env_ids: Any) -> None:
        self._send_resets(env_ids)

    def has_a_batch(self) -> bool:
        return self._core.pool.pending >= self._core.batch_size

    def screens(self, env_ids: Any, height: int, width: int) -> Any:
        return np.concatenate([self._screens(env, height, width) for env in env_ids])

    def xla_giving(self, form: Callable[[list[Any]], Any]) -> XlaCalls:
        return self._xla(lambda state: form(self._present(state, False)))


class _OnTheEngine:
    """EnvPool's class follows this one in the MRO. Its compiled base stays unbuilt."""

    _spec: Any = None
    _pool: _Pool
    _turn: threading.Condition
    _theirs: Any
    _version: str
    _from: Callable[..., list[Any]]
    _to: Callable[..., Any]

    def __new__(cls, spec: Any, *threads: Any, **named_threads: Any) -> Any:
        """EnvPool 1.0.1 also passes a pool of threads to share, of which ours has no need."""
        try:
            pool = _Pool(spec.config._asdict(), cls._theirs._state_keys, cls._version)
        except (OSError, TypeError, ValueError) as error:
            notices.left("an EnvPool", str(error))
            return cls._theirs(spec, *threads, **named_threads)
        notices.taken(f"the Atari envs of EnvPool {cls._version}")
        self = cls._theirs.__new__(cls)
        self._pool, self._turn = pool, threading.Condition()
        return self

    def __init__(self, spec: Any, *_: Any, **__: Any) -> None:
        self.spec = self._spec = spec

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        """A pool that was left to EnvPool still passes for one of the class's name."""
        return other is vars(cls).get("_theirs") or NotImplemented

    def _send(self, arguments: list[Any]) -> None:
        env_ids, _, actions = arguments
        with self._turn:
            self._pool.send(actions[: len(env_ids)], env_ids)  # EnvPool ignores any more
            self._turn.notify_all()

    def _reset(self, env_ids: Any) -> None:
        with self._turn:
            self._pool.send_resets(env_ids)
            self._turn.notify_all()

    def _recv(self) -> Any:
        """EnvPool waits for a whole batch, which another thread may have yet to send."""
        pool = self._pool
        with self._turn:
            while pool.is_async and not pool.has_a_batch() and _another_could_send():
                self._turn.wait(_SECONDS_BETWEEN_LOOKS)
            return pool.recv()

    def _render(self, env_ids: Any, width: int, height: int, _camera: int) -> Any:
        return self._pool.screens(env_ids, height, width)

    def step(self, action: Any, env_id: Any = None) -> Any:
        """In one call where that is possible, because the calling thread then steps envs too."""
        if self._pool.is_async or any(
            getattr(getattr(self, name), "__func__", None) is not getattr(self._theirs, name)
            for name in ("send", "recv")  # the program may have wrapped them
        ):
            return self._theirs.step(self, action, env_id)
        env_ids, _, actions = self._from(action, env_id)
        with self._turn:
            return self._to(self._pool.step(actions[: len(env_ids)], env_ids), False, True)

    def xla(self) -> XlaCalls:
        return self._pool.xla_giving(lambda arrays: self._to(arrays, False, True))


def in_place_of(theirs: type, version: str) -> type:
    """A subclass. EnvPool's own metaclass would put its methods back over ours."""
    names = {"__module__": __name__, "_theirs": theirs, "_version": version}
    return abc.ABCMeta.__new__(type(theirs), theirs.__name__, (_OnTheEngine, theirs), names)
