"""Gymnasium's or Gym's env under the usual wrapper, alone or in child processes."""

import importlib
import sys

import numpy as np

from shown import see, show

gym = importlib.import_module(sys.argv[1])


def make():
    import ale_py  # noqa: F401

    env = gym.make("ALE/Breakout-v5", frameskip=1)
    return gym.wrappers.AtariPreprocessing(env, terminal_on_life_loss=True)


if __name__ == "__main__":
    actions = np.random.default_rng(0).integers(4, size=(120, 2))
    if context := sys.argv[2:]:
        envs = gym.vector.AsyncVectorEnv([make, make], context=context[0])
        see(envs.reset(seed=0)[0])
        for row in actions:
            see(envs.step(row)[:-1])
        envs.close()
    else:
        env = make()
        see(env.reset(seed=0))
        for action in actions[:, 0]:
            see(result := env.step(action))
            if result[2]:
                see(env.reset())
    show("played")
