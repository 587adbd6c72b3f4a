"""Gymnasium ids: fastale/Pong-v5 and so on."""

import gymnasium

from fastale import games


def register_envs() -> None:
    for name in games.names():
        env_id = games.registered_id(name)
        gymnasium.register(
            env_id,
            entry_point="fastale.env:Env",
            vector_entry_point="fastale.vector:VectorEnv",
            kwargs={"game": env_id},
        )
