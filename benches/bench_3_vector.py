"""VectorEnv beside its peers: the same protocol, envs and threads, with resets included."""

import functools
import multiprocessing
import statistics
import time
import zlib

import numpy as np
import pytest
from ale_py.vector_env import AtariVectorEnv
from gymnasium.vector import AsyncVectorEnv

import fastale
from fastale._episode import games
from fastale.evaluation import ATARI_57
from fastale.integrations import envpool as our_envpool

import references
from harness import (
    GAMES,
    INTERPRETER,
    TWELVE_GAMES,
    Series,
    as_ours,
    duration,
    in_total,
    interpreted,
    note,
    race,
    report,
    timed,
)
from support import random_actions, run_python

HEADING = "VectorEnv"
ENVS, THREADS, STEPS, ROUNDS = 16, 2, 25, 24
MANY_ENVS, MANY_STEPS, MANY_ROUNDS = 256, 10, 15
SCAN_ENVS, SCAN_STEPS, SCANS = 32, 128, 8  # the length of CleanRL's rollouts
ALE, FASTER = "ALE's AtariVectorEnv", "the faster of ALE's and EnvPool"
series = Series()


def ales(game, num_envs):
    return AtariVectorEnv(
        game,
        num_envs,
        num_threads=THREADS,
        repeat_action_probability=0.25,
        use_fire_reset=False,
        reward_clipping=False,
    )


def envpools(game, num_envs):
    import envpool

    return envpool.make_gymnasium(
        f"{games.title(game)}-v5",
        num_envs=num_envs,
        num_threads=THREADS,
        seed=0,
        repeat_action_probability=0.25,
        use_fire_reset=False,
    )


def seeded(envs, seed=0):
    envs.reset(seed=seed)
    return envs


def stepper(envs, actions, steps=STEPS):
    """Rounds of batch steps, timed for one env's step, and a digest of each round's last frames.

    As in a training loop, the last observations stay alive and no others. Otherwise the heap would
    grow and shrink between rounds, and the next one would pay for the pages.
    """
    rows, seen, observations = iter(actions), [], None

    def one_round():
        nonlocal observations
        began = time.perf_counter()
        for _ in range(steps):
            observations = envs.step(next(rows))[0]
        seconds = time.perf_counter() - began
        seen.append([(each.shape, zlib.crc32(each)) for each in observations])
        return seconds / steps / actions.shape[1]

    return one_round, seen


def same_shapes(digests):
    return len({tuple(shape for shape, _ in each) for each in digests}) == 1


def race_batches(benchmark, game, rivals):
    """Our envs against the rivals, which must see the same frames wherever they can."""
    envs = seeded(fastale.VectorEnv(game, ENVS, num_threads=THREADS))
    actions = random_actions(envs, (STEPS * ROUNDS, ENVS))
    ours, seen = stepper(envs, actions)
    rivals = {name: stepper(each, actions) for name, each in rivals.items()}
    times = race(benchmark, ours, {name: each[0] for name, each in rivals.items()}, ROUNDS)
    for name, (_, theirs) in rivals.items():
        assert same_shapes([seen[-1], theirs[-1]])
        assert theirs == seen or name in (ALE, "EnvPool")  # those two draw their own no-ops
    return in_total(times)


@pytest.mark.parametrize("game", ATARI_57)
def test_against_the_peers(benchmark, game):
    pytest.importorskip("envpool")
    rivals = {
        ALE: seeded(ales(game, ENVS)),
        "EnvPool": seeded(envpools(game, ENVS), None),
        INTERPRETER: seeded(interpreted(fastale.VectorEnv, game, ENVS, num_threads=THREADS)),
    }
    times = race_batches(benchmark, game, rivals)
    times[FASTER] = min(times[ALE], times["EnvPool"])
    if races := series.add("peers", times, len(ATARI_57)):
        for rival in (ALE, "EnvPool", FASTER):
            report("VectorEnv.step", races, rival, 11 if rival == FASTER else None)
        report("VectorEnv.step, interpreter", as_ours(races, INTERPRETER), FASTER)


@pytest.mark.parametrize("game", TWELVE_GAMES)
def test_against_gymnasiums(benchmark, game):
    rival = "AsyncVectorEnv"
    processes = seeded(AsyncVectorEnv([functools.partial(references.gymnasium_stack, game)] * ENVS))
    times = race_batches(benchmark, game, {rival: processes})
    processes.close()
    if races := series.add(rival, times, len(TWELVE_GAMES)):
        report("VectorEnv.step", races, rival)


class Elsewhere:
    """A stepper in a process of its own, which starts to build its envs at once."""

    def __init__(self, make_stepper):
        self.pipe, far = multiprocessing.Pipe()
        multiprocessing.Process(target=self.serve, args=(far, make_stepper), daemon=True).start()

    @staticmethod
    def serve(pipe, make_stepper):
        one_round, seen = make_stepper()
        pipe.send(None)
        while pipe.recv():
            pipe.send(one_round())
        pipe.send(seen[-1])

    def one_round(self):
        return together([self], True)[0]


def together(processes, play):
    """Each one's time for a round, or without `play`, its last digest."""
    for process in processes:
        process.pipe.send(play)
    return [process.pipe.recv() for process in processes]


def built(*makers):
    processes = [Elsewhere(make_stepper) for make_stepper in makers]
    for process in processes:
        process.pipe.recv()
    return processes


def stepper_from_a_reset(make, game, actions):
    """Few of so many games end in time, so the first round pays for a reset of them all."""
    envs = make(game, MANY_ENVS)
    one_round, seen = stepper(envs, actions, MANY_STEPS)
    return lambda: (0 if seen else timed(envs.reset) / MANY_STEPS / MANY_ENVS) + one_round(), seen


@pytest.mark.parametrize("game", TWELVE_GAMES)
def test_many_envs_against_the_peers(benchmark, game):
    """Each game takes a minute, much of it in building the peers' envs."""
    pytest.importorskip("envpool")
    actions = random_actions(fastale.Env(game), (MANY_STEPS * MANY_ROUNDS, MANY_ENVS))
    ours, *peers = built(
        *(
            functools.partial(stepper_from_a_reset, make, game, actions)
            for make in (functools.partial(fastale.VectorEnv, num_threads=THREADS), ales, envpools)
        )
    )
    rivals = {ALE: peers[0].one_round, "EnvPool": peers[1].one_round}
    times = in_total(race(benchmark, ours.one_round, rivals, MANY_ROUNDS))
    assert same_shapes(together([ours, *peers], False))
    times[FASTER] = min(times[ALE], times["EnvPool"])
    if races := series.add("many", times, len(TWELVE_GAMES)):
        report("VectorEnv.step, 256 envs", races, FASTER, 10)


def stepper_of_some(game, actions, steps, first, count, threads):
    envs = seeded(fastale.VectorEnv(game, count, num_threads=threads), first)
    return stepper(envs, actions[:, first : first + count], steps)


@pytest.mark.parametrize("game", TWELVE_GAMES)
@pytest.mark.parametrize(
    ("count", "steps", "rounds"), [(ENVS, STEPS, ROUNDS), (MANY_ENVS, MANY_STEPS, MANY_ROUNDS)]
)
def test_two_threads_against_two_processes(benchmark, game, count, steps, rounds):
    actions, half = random_actions(fastale.Env(game), (steps * rounds, count)), count // 2
    # Envs built before a fork would pay, on the clock, for copying each page that they write.
    ours, *halves = built(
        *(
            functools.partial(stepper_of_some, game, actions, steps, *share)
            for share in ((0, count, 2), (0, half, 1), (half, half, 1))
        )
    )
    rival = "two one-thread processes"
    times = race(benchmark, ours.one_round, {rival: lambda: together(halves, True)}, rounds)
    times[rival] = [1 / sum(1 / np.mean(times[rival], axis=0))]  # each one's own rate, added up
    whole, first, second = together([ours, *halves], False)
    assert whole == first + second
    work = f"scaling: 2 threads, {count} envs"
    if races := series.add(work, in_total(times), len(TWELVE_GAMES)):
        report(work, races, rival, 0.95)


@pytest.mark.parametrize("game", TWELVE_GAMES)
@pytest.mark.parametrize("count", [ENVS, 64])
def test_two_threads_against_one(benchmark, game, count):
    actions, rival = random_actions(fastale.Env(game), (STEPS * ROUNDS, count)), "one thread"
    (ours, seen), (alone, expected) = (
        stepper(seeded(fastale.VectorEnv(game, count, num_threads=threads)), actions)
        for threads in (THREADS, 1)
    )
    times = race(benchmark, ours, {rival: alone}, ROUNDS)
    assert seen == expected
    work = f"scaling: 2 threads, {count} envs"
    if races := series.add((work, rival), in_total(times), len(TWELVE_GAMES)):
        report(work, races, rival, 1.7)


def test_many_envs(benchmark):
    """One step of 256 envs against sixteen of 16, all in the middle of a game."""
    many, few = (
        seeded(fastale.VectorEnv("pong", count, num_threads=THREADS)) for count in (256, 16)
    )
    for envs in (many, few):
        envs.rollout(random_actions(envs, (30, envs.num_envs)), observations=False)
    ours, theirs = (
        stepper(many, random_actions(many, (40, 256)), 1)[0],
        stepper(few, random_actions(few, (640, 16)), 16)[0],
    )
    report(
        "scaling: 256 envs of pong in mid-game",
        race(benchmark, ours, {"16 envs": theirs}, 40),
        "16 envs",
        at_most_slower=0.10,
    )


def players(jax, envs, plain, storing):
    """A scan and a loop. Each gives its rewards, and its last observations or all of them."""
    handle, *_, step = envs.xla()
    shape = (SCAN_ENVS, *envs.single_observation_space.shape)

    def body(carry, actions):
        handle, (obs, rewards, *_) = step(carry[0], actions)
        return (handle, None if storing else obs), (obs if storing else None, rewards)

    def scan(rows):
        first = None if storing else jax.numpy.zeros(shape, np.uint8)
        (_, last), (every, rewards) = jax.lax.scan(body, (handle, first), rows)
        return every if storing else last, rewards

    every = np.ones((SCAN_STEPS * storing, *shape), np.uint8)  # a trainer keeps its buffer

    def loop(rows):
        rewards = np.empty(rows.shape)
        for index, actions in enumerate(rows):
            obs, rewards[index], *_ = plain.step(actions)
            if storing:
                every[index] = obs
        return every if storing else obs, rewards

    compiled = jax.jit(scan).lower(np.zeros((SCAN_STEPS, SCAN_ENVS), int)).compile()
    return lambda rows: jax.block_until_ready(compiled(rows)), loop


def scan_rounds(play, actions):
    batches, seen = iter(actions), []

    def one_round():
        rows, began = next(batches), time.perf_counter()
        observations, rewards = play(rows)
        seconds = time.perf_counter() - began
        seen.append((zlib.crc32(np.asarray(observations)), np.asarray(rewards).tolist()))
        return seconds / rows.size

    return one_round, seen


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(("form", "storing"), [("ALE", False), ("EnvPool", False), ("ALE", True)])
def test_a_scan_against_a_loop(benchmark, form, storing, game):
    def make():
        sizes = {"num_envs": SCAN_ENVS, "num_threads": THREADS}
        if form == "ALE":
            return seeded(fastale.VectorEnv(game, **sizes))
        return seeded(our_envpool.make_gym(f"{games.title(game)}-v5", **sizes), None)

    envs, rival = make(), "a Python loop"
    actions = random_actions(envs, (SCANS, SCAN_STEPS, SCAN_ENVS))
    (ours, seen), (theirs, expected) = (
        scan_rounds(play, actions)
        for play in players(pytest.importorskip("jax"), envs, make(), storing)
    )
    times = race(benchmark, ours, {rival: theirs}, SCANS)
    assert seen == expected
    work = f"lax.scan over {SCAN_ENVS} envs, {form}'s form{', storing observations' * storing}"
    if races := series.add(work, times, len(GAMES)):
        report(work, races, rival, at_most_slower=0.10)


def test_building(benchmark):
    ours = functools.partial(
        timed, lambda: seeded(fastale.VectorEnv("pong", 128, num_threads=THREADS))
    )
    times = race(
        benchmark, ours, {ALE: functools.partial(timed, lambda: seeded(ales("pong", 128)))}, 2
    )
    report("building and seeding 128 envs", times, ALE, 20)


MEMORY = """
import numpy as np, fastale
from support import resident_kb
sys.path.insert(0, sys.argv[1])
from bench_3_vector import ales, seeded
def ours(game, count):
    return fastale.VectorEnv(game, count, num_threads=2)
make = ales if sys.argv[2] == "ale" else ours
def used(count):
    envs = seeded(make("seaquest", count))
    for _ in range(20):
        envs.step(np.zeros(count, int))
    return envs
first, before = used(2), resident_kb()
second = used(1024)
print((resident_kb() - before) / 1024)
"""


def test_memory(request):
    ours, theirs = (
        float(run_python(MEMORY, request.path.parent, name, timeout=900))
        for name in ("fastale", "ale")
    )
    note(
        "memory for each of 1,024 envs",
        f"{ours:.0f} KiB",
        ALE,
        f"{theirs:.0f} KiB",
        "≤ 302 KiB",
        ours <= 302,
    )


@pytest.mark.parametrize("count", [16, 256])
def test_serial_part(benchmark, count, monkeypatch):
    """Times whole `step` calls on envs that have nothing to emulate: they have ended, and wait."""
    envs = seeded(
        fastale.VectorEnv(
            "pong", count, num_threads=THREADS, autoreset_mode="Disabled", max_steps=1
        )
    )
    actions = np.zeros(count, int)
    envs.step(actions)
    batch = envs._core.pool

    class WithoutPixels:
        def __getattr__(self, name):
            return getattr(batch, name)

        def unready(self, _):
            return None

        def play_all(self, ids, actions, strengths, *_):
            return batch.play_all(ids, actions, strengths, None)

    monkeypatch.setattr(envs._core, "pool", WithoutPixels())

    def after_a_pause():
        time.sleep(0.005)
        return timed(envs.step, actions)

    times = race(
        benchmark,
        lambda: statistics.median(timed(envs.step, actions) for _ in range(20)),
        {"asleep": after_a_pause},
        100,
    )
    awake, asleep = (duration(statistics.median(each)) for each in times.values())
    note(
        f"serial part of a step of {count} envs, back to back / after a 5 ms pause",
        f"{awake} / {asleep}",
    )
