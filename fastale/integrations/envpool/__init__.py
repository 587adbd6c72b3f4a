"""EnvPool's interface to the Atari games: `from fastale.integrations import envpool`."""

from typing import Any

from fastale._ale import catalog
from fastale._base import checks
from fastale._base.public import publish
from fastale.integrations.envpool._interfaces import DMEnvPool, GymnasiumEnvPool
from fastale.integrations.envpool._pool import EnvPool
from fastale.integrations.envpool._spec import Config, EnvSpec, Players, State

__all__ = [
    "Config",
    "DMEnvPool",
    "EnvPool",
    "EnvSpec",
    "GymnasiumEnvPool",
    "Players",
    "State",
    "list_all_envs",
    "make",
    "make_dm",
    "make_gym",
    "make_gymnasium",
    "make_spec",
]


def make_spec(task_id: str, **keywords: Any) -> EnvSpec:
    return EnvSpec(task_id, **keywords)


def make_gymnasium(task_id: str, **keywords: Any) -> GymnasiumEnvPool:
    return GymnasiumEnvPool(EnvSpec(task_id, **keywords))


make_gym = make_gymnasium


def make_dm(task_id: str, **keywords: Any) -> DMEnvPool:
    return DMEnvPool(EnvSpec(task_id, **keywords))


def make(task_id: str, env_type: str, **keywords: Any) -> Any:
    is_dm = checks.choice("env_type", env_type, ("dm", "gym", "gymnasium")) == "dm"
    return (make_dm if is_dm else make_gymnasium)(task_id, **keywords)


def list_all_envs() -> list[str]:
    return ["".join(map(str.capitalize, name.split("_"))) + "-v5" for name in catalog.names()]


publish(globals())
