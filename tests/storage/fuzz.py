"""Feeds mutated files to a reader under caps on memory and time. Only ValueError may come out.

Mutations go inside the container and get a fresh checksum, or they would never reach the reader.
"""

import base64
import contextlib
import json
import pickle
import random
import resource
import signal
import sys
import tempfile
from pathlib import Path

import numpy as np

import fastale
from fastale._base.storage.container import Format
from fastale._envs.demos import importing
from fastale.exploration.explorer import Explorer

from support import FIXTURES
from vector import test_resuming

ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    255,
    2**31,
    2**70,
    0.5,
    float("nan"),
    "",
    "pong",
    [],
    [[]],
    {},
    {"a": 1},
]
SPARE_MEMORY = 1 << 30
SECONDS_A_CASE = 20


def mutate_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        new = rng.choice([rng.randbytes(1), b"\xff\xff\xff\x7f", bytes(4), rng.randbytes(4)])
        data[at : at + rng.choice([len(new)] * 6 + [0, 50, len(data)])] = new
    return bytes(data)


def mutate_value(rng, value):
    if isinstance(value, list) and value and rng.random() < 0.8:
        at = rng.randrange(len(value))
        return [*value[:at], mutate_value(rng, value[at]), *value[at + 1 :]]
    if not (isinstance(value, dict) and value) or rng.random() < 0.05:
        return rng.choice(ODD_VALUES)
    key = rng.choice(list(value))
    others = {name: each for name, each in value.items() if name != key}
    return others if rng.random() < 0.1 else others | {key: mutate_value(rng, value[key])}


def container_cases(rng, fixture):
    kind, version = fixture.split("-v")
    container = Format(kind, int(version))
    if kind == "vector state":
        states = json.loads((FIXTURES / f"vector-states-v{version}.json").read_text())
        data = base64.b64decode(states["curriculum"]["data"])
    else:
        data = (FIXTURES / f"{fixture}.fastale").read_bytes()
    with container.unpack(data) as (fields, parts):
        pass
    while True:
        name = rng.choice(list(parts))
        if rng.random() < 0.4:
            yield container.pack(mutate_value(rng, fields), parts, level=0)
        else:
            yield container.pack(fields, parts | {name: mutate_bytes(rng, parts[name])}, level=0)


def pickle_cases(rng):
    content = {
        "actions": np.arange(3),
        "rewards": [np.float64(0), 0.0, 0],
        "env_id": "ALE/Pong-v5",
        "protocol": {"seed": 0},
    }
    while True:
        if rng.random() < 0.3:
            yield pickle.dumps(mutate_value(rng, content), rng.randint(2, 5))
        else:
            yield mutate_bytes(rng, pickle.dumps(content, rng.randint(2, 5)))


def reader(kind, folder):
    """Reads a file, and plays on from a checkpoint that passes our checks."""
    env = fastale.Env("breakout")
    episode = env._guarded.episode
    explorer = fastale.exploration.Settings("montezuma_revenge")._episode()

    def read_checkpoint(data):
        loaded = fastale.Checkpoint.from_bytes(data)
        env.restore_state(loaded)
        episode.save()
        env.step(0)

    def read_archive(data):
        archive = fastale.Archive.from_bytes(data)
        rollouts = Explorer([explorer], archive._root_state)
        for entry in archive.values():
            rollouts.check(entry._state)

    def read_pickle(data):
        (folder / "file").write_bytes(data)
        importing.read(folder / "file")

    envs = test_resuming.with_curriculum()

    def read_vector_state(data):
        envs.load_state_dict({"version": 1, "data": base64.b64encode(data).decode()})
        if envs._core.pool.pending:
            envs.recv()
        with contextlib.suppress(fastale.ResetNeeded):
            envs.rollout(np.zeros((3, 2), int), info=True)

    return {
        "vector state": read_vector_state,
        "checkpoint": read_checkpoint,
        "demo": fastale.Demo.from_bytes,
        "archive": read_archive,
        "pickle": read_pickle,
    }[kind.partition("-")[0]]


def main():
    kind, count = sys.argv[1], int(sys.argv[2])
    rng, refused = random.Random(0), 0
    cases = pickle_cases(rng) if kind == "pickle" else container_cases(rng, kind)
    with tempfile.TemporaryDirectory() as folder:
        read = reader(kind, Path(folder))
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_MEMORY,) * 2)
        for _ in range(count):
            signal.alarm(SECONDS_A_CASE)
            try:
                read(next(cases))
            except ValueError:
                refused += 1
    print(refused, count - refused)
