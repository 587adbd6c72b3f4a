"""ALE's vector env, with the keywords in the argument."""

import ast
import sys

import gymnasium
import numpy as np
from ale_py.vector_env import AtariVectorEnv

from shown import see, show

keywords = ast.literal_eval(sys.argv[1])
for envs in (
    gymnasium.make_vec("ALE/Breakout-v5", 2, **keywords),
    AtariVectorEnv("pong", 2, **keywords),
):
    see(envs.reset(seed=3), repr(envs.action_space))
    for actions in np.random.default_rng(0).integers(4, size=(80, 2)):
        see(envs.step(actions))
    envs.close()
    show("played")
