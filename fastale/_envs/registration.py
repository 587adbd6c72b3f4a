"""Gymnasium ids: fastale/Pong-v5 and so on."""

import gymnasium

from fastale._ale import catalog
from fastale._episode import games


def register_envs() -> None:
    for name in catalog.names():
        env_id = games.registered_id(name)
        gymnasium.register(
            env_id,
            entry_point="fastale:Env",
            vector_entry_point="fastale:VectorEnv",
            kwargs={"game": env_id},
        )
