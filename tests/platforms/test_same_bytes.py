"""What a platform plays and writes is what x86-64 Linux does, where these digests were recorded.

Files with equal contents come back, since compat/ opens those of Linux on every platform.
A new option or field changes the contents, and then the digests are recorded again on x86-64 Linux.
"""

import pickle
import platform

import numpy as np
import pytest

import fastale
from fastale._envs import checkpoint
from fastale._envs.demos import demo
from fastale.exploration import storage

from support import digest, freeway_demo, play, random_actions, started


def test_the_fast_paths_are_built():
    kernels = {"x86_64": "avx2", "amd64": "avx2", "aarch64": "neon", "arm64": "neon"}
    info = fastale.build_info()
    assert (info["engine"], info["kernels"]) == ("translator", kernels[platform.machine().lower()])


def contents(data, module):
    """Unpacked, because zlib's versions compress differently."""
    with module.FORMAT.unpack(data) as (fields, parts):
        return fields, {name: bytes(part) for name, part in parts.items()}


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        ("qbert", "9cd3b5ca56886eba"),
        ("pitfall2", "462ac389b02f5be2"),
        ("air_raid", "e57a58607a242772"),
    ],
)
def test_a_checkpoint(game, expected):
    saved = started(game, steps=150).clone_state().to_bytes()
    assert digest(contents(saved, checkpoint)) == expected


def test_a_demo():
    assert digest(contents(freeway_demo().to_bytes(), demo)) == "c4e8de3e8f0eeae4"


def test_an_archive():
    archive = fastale.explore("montezuma_revenge", 2000, batch_size=4, rollout_steps=50)
    assert digest(contents(archive.to_bytes(), storage)) == "9ddf1d8c98dc5183"


def test_continuous_actions():
    env, rng = fastale.Env("breakout", continuous=True), np.random.default_rng(0)
    env.reset(seed=0)
    actions = rng.uniform(env.action_space.low, env.action_space.high, (400, 3)).astype(np.float32)
    seen = play(env, [(0.7, 0, 1), *actions])
    assert digest([seen, contents(env.clone_state().to_bytes(), checkpoint)]) == "15236e0519ccc9a3"


def test_observations_that_are_kept_do_not_change():
    envs = fastale.VectorEnv("seaquest", 8, num_threads=2)
    envs.reset(seed=0)
    kept, copies = [], []
    for step, row in enumerate(random_actions(envs, (9, 8))):
        kept.append(envs.step(row)[0][step % 8])
        copies.append(kept[-1].copy())
    before = digest(copies)
    for row in random_actions(envs, (9, 8)):
        envs.step(row)
    assert digest(kept) == before and len({digest(each) for each in kept}) == 9


def test_threads_and_a_replay_memory():
    envs = fastale.VectorEnv("seaquest", 4, num_threads=2)
    first = envs.reset(seed=0)
    played = envs.rollout(random_actions(envs, (60, 4))).observations
    kept = fastale.ObservationArray(played.shape[:2], envs.single_observation_space)
    kept[:] = played
    step = envs.step(np.zeros(4, np.int64))
    assert digest([first, np.asarray(pickle.loads(pickle.dumps(kept))), step]) == "d2c905102d9a373f"
