"""ObservationArray against a plain array, and our replay buffer against Stable-Baselines3's."""

import statistics
import time

import numpy as np
import pytest
import torch
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.vec_env import VecTransposeImage

import fastale
from fastale.integrations import sb3

from harness import TWELVE_GAMES, Series, note, race, report, timed
from support import random_actions, run_python

HEADING = "Replay memory"
ENVS, ROWS, BATCH = 64, 1600, 256  # 102,400 transitions
THEIRS = "Stable-Baselines3's ReplayBuffer"
series = Series()


@pytest.mark.parametrize("game", TWELVE_GAMES)
@pytest.mark.parametrize("preset", ["cleanrl", "sb3"])
def test_sampling(benchmark, preset, game):
    with fastale.VectorEnv(game, ENVS, preset) as envs:
        envs.reset(seed=0)
        plain = envs.rollout(random_actions(envs, (ROWS, ENVS))).observations
    store = fastale.ObservationArray((ROWS, ENVS), envs.single_observation_space)
    store[:] = plain

    def sampler(array):
        rng = np.random.default_rng(0)
        return lambda: array[rng.integers(ROWS, size=BATCH), rng.integers(ENVS, size=BATCH)]

    ours, theirs, rival = sampler(store), sampler(plain), "NumPy's indexing of a plain array"
    times = race(benchmark, lambda: timed(ours), {rival: lambda: timed(theirs)}, 200)
    assert np.array_equal(ours(), theirs())
    if races := series.add(preset, times, len(TWELVE_GAMES)):
        work = f"sampling {BATCH} stacks from {ROWS * ENVS:,}" + ", channels last" * (
            preset == "sb3"
        )
        report(work, races, rival, 1)
        slowest = min(races, key=lambda each: np.median(each[rival]) / np.median(each["fastale"]))
        report(f"{work}, in the slowest game", slowest, rival)


class Learner:
    """The data path of Stable-Baselines3's DQN. With `plain`, VectorEnv takes VecEnv's place."""

    def __init__(self, game, kind, plain):
        self.plain = plain
        if plain:
            self.envs = fastale.VectorEnv(game, ENVS, "cleanrl", autoreset_mode="SameStep")
            spaces = self.envs.single_observation_space, self.envs.single_action_space
            self.observations, _ = self.envs.reset(seed=0)
        else:
            self.envs = VecTransposeImage(sb3.VecEnv(game, ENVS, seed=0))
            spaces = self.envs.observation_space, self.envs.action_space
            self.observations = self.envs.reset()
        self.buffer = kind(ROWS * ENVS, *spaces, "cpu", n_envs=ENVS)
        self.rng, self.action_count = np.random.default_rng(0), spaces[1].n

    def step_and_add(self):
        actions = self.rng.integers(self.action_count, size=ENVS)
        following, rewards, dones, *_, infos = self.envs.step(actions)
        infos = [{}] * ENVS if self.plain else infos
        self.buffer.add(self.observations, following, actions, rewards, dones, infos)
        self.observations = following

    def one_round(self):
        began = time.perf_counter()
        for _ in range(10):
            self.step_and_add()
            self.buffer.sample(BATCH)
        return (time.perf_counter() - began) / 10

    def nbytes(self):
        names = ("actions", "rewards", "dones", "timeouts", "observations")
        names += ("next_observations",) * (type(self.buffer) is ReplayBuffer)  # ours are shared
        return sum(getattr(self.buffer, name).nbytes for name in names)


@pytest.mark.parametrize("game", TWELVE_GAMES)
@pytest.mark.parametrize("plain", [False, True])
def test_step_add_and_sample(benchmark, plain, game):
    """Both buffers are full, so neither is still waiting for the system to give it memory."""
    ours, theirs = (Learner(game, kind, plain) for kind in (sb3.ReplayBuffer, ReplayBuffer))
    for _ in range(ROWS):
        ours.step_and_add(), theirs.step_and_add()
    times = race(benchmark, ours.one_round, {THEIRS: theirs.one_round}, 20)
    samples = []
    for each in (ours, theirs):
        np.random.seed(0)
        samples.append(each.buffer.sample(BATCH)[:5])
        each.envs.close()
    assert all(map(torch.equal, *samples))
    times["bytes"] = [each.nbytes() / (ROWS * ENVS) for each in (ours, theirs)]
    if races := series.add(plain, times, len(TWELVE_GAMES)):
        report(f"step, add and sample, on {'VectorEnv' if plain else 'VecEnv'}", races, THEIRS, 1.5)
        if not plain:
            sizes, full = [each["bytes"][0] for each in races], times["bytes"][1]
            usual = statistics.geometric_mean(sizes)
            shown = f"{usual:,.0f} B ({min(sizes):,.0f} to {max(sizes):,.0f})"
            work = f"memory for each of {ROWS * ENVS:,} transitions"
            note(work, shown, THEIRS, f"{full:,.0f} B", "≥ 50x smaller", full / usual >= 50)


MEMORY = """
import numpy as np, fastale
from support import resident_kb
game, rows, laps = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
envs = fastale.VectorEnv(game.replace("noise", "pong"), 64, "cleanrl")
rng = np.random.default_rng(0)
now, _ = envs.reset(seed=0)
for _ in range(20):
    envs.step(envs.action_space.sample())
before = resident_kb()
store = fastale.ObservationArray((2, rows, 64), envs.single_observation_space)
for lap in range(laps):
    for row in range(rows):
        if game == "noise":
            now, following = rng.integers(256, size=(2, *now.shape), dtype=np.uint8)
        else:
            following = envs.step(rng.integers(envs.single_action_space.n, size=64))[0]
        store[0, row], store[1, row] = now, following
        now = following
    print(store.nbytes, 1024 * (resident_kb() - before))
"""


def memory_by_lap(game, rows, laps):
    """The process's growth, and `nbytes` if that is more."""
    lines = run_python(MEMORY, game, rows, laps, timeout=1200).splitlines()
    return [max(map(int, line.split())) for line in lines]


def test_a_million_transitions():
    sizes = sorted(memory_by_lap(game, 10**6 // ENVS, 1)[0] / 1e9 for game in TWELVE_GAMES)
    shown = f"{statistics.geometric_mean(sizes):.2f} GB ({sizes[0]:.2f} to {sizes[-1]:.2f})"
    work, plain = "memory for a million observations and their next ones", 2e6 * 4 * 84 * 84 / 1e9
    met = plain / statistics.geometric_mean(sizes) >= 50
    note(work, shown, "two plain arrays", f"{plain:.1f} GB", "≥ 50x smaller", met)


def test_noise():
    rows = 400
    size, plain = max(memory_by_lap("noise", rows, 3)), 2 * rows * ENVS * 4 * 84 * 84
    shown = f"{size / 1e9:.2f} GB", "two plain arrays", f"{plain / 1e9:.2f} GB"
    note(f"memory for {rows * ENVS:,} such pairs of noise", *shown, "≤ 1.1x", size <= 1.1 * plain)


def test_ten_laps():
    laps = [memory_by_lap(game, 800, 11) for game in TWELVE_GAMES]
    growth = sorted(each[-1] / each[1] - 1 for each in laps)
    shown = f"{statistics.median(growth):+.0%} ({growth[0]:+.0%} to {growth[-1]:+.0%})"
    note(f"the growth in memory from the 2nd to the 11th filling of {800 * ENVS:,}", shown)
