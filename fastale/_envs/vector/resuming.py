"""state_dict(), load_state_dict() and pickling, for VectorEnv and the adapters on it."""

from __future__ import annotations

import base64
import collections
import dataclasses
import enum
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastale._base import checks
from fastale._base.storage.container import Format
from fastale._base.storage.tagged import tagged, untagged
from fastale._emulator.stored import LAYOUT, check_layout
from fastale._envs.vector.core import Calls, VectorCore
from fastale._episode.episode import Episode, Resumption, suspended
from fastale._episode.stored import StoredEpisodeState, values_in
from fastale._options.config import Config, stored_config

FORMAT = Format("vector state", 1)
Apply = Callable[[], None]


class Extra(NamedTuple):
    """A part of the state that lies outside the episodes."""

    save: Callable[[], Any]  # gives what tagged() takes
    prepare: Callable[[Any], Apply]  # checks that and changes nothing; its result cannot refuse


def _require_same(saved: Mapping[str, Any], own: Mapping[str, Any]) -> None:
    if differences := [
        f"{name}={saved.get(name)!r} where these envs have {own[name]!r}"
        for name in own
        if saved.get(name) != own[name]
    ]:
        raise ValueError(f"it has {'; '.join(differences)}")


def generator_of(owner: Any) -> Extra:
    """The `np_random` of a Gymnasium space or vector env."""

    def prepare(generator: Any) -> Apply:
        if not isinstance(generator, np.random.Generator):
            raise TypeError("a generator is missing")
        return lambda: setattr(owner, "_np_random", generator)

    return Extra(lambda: owner.np_random, prepare)


def space_generators(envs: Any) -> dict[str, Extra]:
    """What `action_space.sample()` draws from."""
    names = ("action_space", "single_action_space")
    return {name: generator_of(getattr(envs, name)) for name in names if hasattr(envs, name)}


def _packed(episodes: list[Episode], calls: Calls, more: dict[str, Any]) -> bytes:
    envs: list[dict[str, Any]] = []
    parts: dict[str, bytes] = {}
    configs: dict[Config, int] = {}  # each one's number
    for env, episode in enumerate(episodes):
        stored, values = suspended(episode)
        counters, its_parts = stored.flattened()
        config = configs.setdefault(episode.config, len(configs))
        envs.append(
            {"game": episode.rom.game.name, "config": config, "counters": counters} | values
        )
        parts |= {f"{env}.{name}": part for name, part in its_parts.items()}
    parts |= {f"final.{env}": final for env, _, final in calls.in_flight}
    fields = {
        "layout": LAYOUT,
        "configs": list(map(dataclasses.asdict, configs)),
        "envs": envs,
        "in_flight": [[env, values_in(result)] for env, result, _ in calls.in_flight],
        "last_ids": calls.last_ids.tolist(),
        "sent_to_none": calls.sent_to_none,
    }
    return FORMAT.pack(tagged(fields | more), parts, level=1)


def _resumptions(
    episodes: list[Episode], fields: dict[str, Any], parts: dict[str, bytes]
) -> list[Resumption]:
    by_env: dict[str, dict[str, bytes]] = collections.defaultdict(dict)
    for name, part in parts.items():
        owner, _, own_name = name.partition(".")
        by_env[owner][own_name] = part
    configs, resumptions = list(map(stored_config, fields["configs"])), []
    for env, (episode, saved) in enumerate(zip(episodes, fields["envs"], strict=True)):
        _require_same(saved, {"game": episode.rom.game.name})
        if (config := configs[saved["config"]]) != episode.config:
            _require_same(dataclasses.asdict(config), dataclasses.asdict(episode.config))
        stored = StoredEpisodeState.from_flattened(saved["counters"], by_env[str(env)])
        resumptions.append(Resumption(episode, stored, saved))
    return resumptions


def _calls(core: VectorCore, fields: dict[str, Any], parts: dict[str, bytes]) -> Calls:
    envs = core.ids([env for env, _ in fields["in_flight"]]).tolist()
    results = [core.spec.record_from(result) for _, result in fields["in_flight"]]
    in_flight = list(zip(envs, results, [parts[f"final.{env}"] for env in envs], strict=True))
    sent_to_none = checks.flag("sent_to_none", fields["sent_to_none"])
    return Calls(in_flight, core.ids(fields["last_ids"]), sent_to_none)


def _data_in(state: Any) -> bytes:
    if not isinstance(state, Mapping):
        raise TypeError(f"the state must be a dict from state_dict(), not {type(state).__name__}")
    try:
        checks.integer("its version", state["version"], 1, FORMAT.version)
        return base64.b64decode(state["data"], validate=True)
    except KeyError as key:
        raise ValueError(f"this dict is not from the envs' state_dict(): it lacks {key}") from None
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"this {FORMAT.kind} is damaged, or from a later release: {error}"
        ) from None


class Resumable(NamedTuple):
    """All that makes up the state of a VectorEnv, or of an adapter."""

    core: VectorCore
    identity: dict[str, Any]  # beside the games and their options, what a state must agree on
    extras: dict[str, Extra]

    def under(self, interface: str, extras: dict[str, Extra], **identity: Any) -> Resumable:
        """That of an adapter on this VectorEnv."""
        identity = self.identity | {"interface": interface} | identity
        return Resumable(self.core, identity, self.extras | extras)

    def state_dict(self) -> dict[str, Any]:
        def pack(episodes: list[Episode], calls: Calls) -> bytes:
            extras = {name: extra.save() for name, extra in self.extras.items()}
            return _packed(episodes, calls, {"identity": self.identity, "extras": extras})

        # Text, unlike bytes, passes through JSON and through every version of torch.load.
        data = base64.b64encode(self.core.while_settled(pack)).decode()
        return {"version": FORMAT.version, "data": data}

    def load_state_dict(self, state: Any) -> NDArray[Any]:
        data = _data_in(state)

        def prepare(episodes: list[Episode]) -> tuple[list[Resumption], Calls, list[Apply]]:
            with FORMAT.unpack(data) as (fields, parts):
                fields = untagged(fields)
                check_layout(FORMAT.kind, fields["layout"])
                _require_same(fields["identity"], self.identity)
                return (
                    _resumptions(episodes, fields, parts),
                    _calls(self.core, fields, parts),
                    [each.prepare(fields["extras"][name]) for name, each in self.extras.items()],
                )

        return self.core.resume(prepare)


def arguments_in(names: dict[str, Any]) -> dict[str, Any]:
    """A constructor's arguments, from the locals() on its first line."""
    given = {**names, **names.get("options", {})}
    if isinstance(mode := given.get("autoreset_mode"), enum.Enum):  # not every Gymnasium has it
        given["autoreset_mode"] = mode.value
    return {
        name: list(value) if checks.is_sequence(value) else value  # the caller may change a list
        for name, value in given.items()
        if name not in ("self", "__class__", "options")
    }


class Resumes:
    """Gives a vector env its state_dict(), load_state_dict() and pickling."""

    _never_pickled: tuple[str, ...] = ()  # attributes that are made on first use

    def _resumable(self) -> Resumable:
        raise NotImplementedError

    def _made_by(self, kind: type, arguments: dict[str, Any]) -> None:
        """Call it last in `kind.__init__`, which a pickle will call with these arguments."""
        self._recipe = kind, arguments, vars(self).copy()

    def state_dict(self) -> dict[str, Any]:
        """All that decides what comes next, as plain data. Steps in flight stay in flight."""
        return self._resumable().state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> NDArray[Any]:
        """Goes on from a state of envs with the same arguments. Gives each env's observation."""
        return self._resumable().load_state_dict(state)

    def __copy__(self) -> Any:
        """As with the peers' classes, a shallow copy plays the very same envs."""
        alias = object.__new__(type(self))
        vars(alias).update(vars(self))
        return alias

    def __getstate__(self) -> dict[str, Any]:
        kind, arguments, built = self._recipe
        changed = {
            name: value
            for name, value in vars(self).items()
            if name not in ("_recipe", *self._never_pickled)
            and not (name in built and built[name] is value)
        }
        state = Resumes.state_dict(self)  # a subclass may give its own another form
        return {"kind": kind, "arguments": arguments, "attributes": changed, "state": state}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        saved["kind"].__init__(self, **saved["arguments"])
        vars(self).update(saved["attributes"])
        Resumes.load_state_dict(self, saved["state"])
