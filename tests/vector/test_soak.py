"""Steps, resets, clones and restores at random: memory stays flat, and a repeat is the same."""

import sys
import zlib

import numpy as np
import pytest

import fastale

from support import resident_kb, run_python

GAMES = [
    "breakout",
    "qbert",
    "montezuma_revenge",
    "berzerk",
    "yars_revenge",
    "air_raid",
    "tic_tac_toe_3d",
    "seaquest",
]


# One frame a step, so that the time goes to our code rather than to the emulator.
OPTIONS = {"frame_skip": 1, "pool_size": 2, "final_frame": "last", "cell_size": (8, 11)}


def soak(steps, threads):
    """Prints the digest, and the memory in use after a quarter of the run and at its end."""
    envs = fastale.VectorEnv(GAMES, 16, num_threads=threads, autoreset_mode="SameStep", **OPTIONS)
    rng, digest, memory = np.random.default_rng(0), 0, []
    envs.reset(seed=0)
    saved, batches = envs.clone_state(), steps // 16
    for batch in range(batches):
        actions, env, luck = (
            rng.integers(envs.action_space.nvec),
            int(rng.integers(16)),
            rng.random(),
        )
        if batch % 5:
            observations, rewards, *_ = envs.step(actions)
        else:
            envs.send(actions, range(16))
            observations, rewards, *_, info = envs.recv()
            observations, rewards = (
                each[np.argsort(info["env_id"])] for each in (observations, rewards)
            )
        digest = zlib.crc32(rewards, zlib.crc32(observations, digest))
        if luck < 0.02:
            envs.reset(
                seed=batch if luck < 0.01 else None, options={"reset_mask": np.arange(16) == env}
            )
        elif luck < 0.2:
            saved[env] = envs.clone_state(env)
        elif luck < 0.3:
            envs.restore_state(saved[env], [(env + 8) % 16])
        if batch in (batches // 4, batches - 1):
            memory.append(resident_kb())
    print(digest, *memory)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_soak(thorough):
    steps = 2_000_000 if thorough else 30_000
    runs = [
        run_python(
            f"from vector.test_soak import soak; soak({steps}, {threads})", timeout=3600
        ).split()
        for threads in (2, 3)
    ]
    print(runs)
    assert runs[0][0] == runs[1][0]
    assert all(int(end) - int(early) < 4000 for _, early, end in runs)
