"""EnvPool: the way to step, the id, the form, the count of steps, and then keywords."""

import ast
import sys

import envpool
import numpy as np

from shown import see, show


def plain(result):
    """Some versions have trees of their own."""
    if type(result).__name__ == "TreeValue":
        return {name: plain(value) for name, value in result._detach().dump().items()}
    if isinstance(result, dict):
        return {name: plain(value) for name, value in result.items()}
    return [plain(each) for each in result] if isinstance(result, tuple) else result


def play(way, task, form, steps, keywords):
    envs = envpool.make(task, env_type=form, **{"num_envs": 2} | keywords)
    space, count, rng = envs.spec.action_space, len(envs), np.random.default_rng(0)
    see(repr(space), type(space).__module__, type(envs).__name__, plain(envs.reset()))
    actions = rng.integers(space.n, size=(steps, count), dtype=np.int32)
    if way == "xla":
        import jax

        handle, _, _, step = envs.xla()
        results = jax.jit(lambda start: jax.lax.scan(step, start, actions))(handle)[1]
        for turn in range(steps):
            see(jax.tree.map(lambda rows, turn=turn: rows[turn], results))
    for row in () if way == "xla" else actions:
        ids = rng.permutation(count)[: rng.integers(1, count + 1)].astype(np.int32)
        if way != "mixed" or (draw := rng.random()) < 0.7:
            see(plain(envs.step(row)))
        elif draw < 0.99:
            envs.send(row[ids], ids)
            see(plain(envs.recv()))
        else:
            see(plain(envs.reset(ids)))
    if keywords.get("render_mode"):
        see(envs.render([1, 0]))
    show(task)


for argument in sys.argv[1:]:
    play(*ast.literal_eval(argument))
