"""Env.step against the wrappers and against the bare emulator, and replay resets."""

import statistics
import time

import ale_py
import gymnasium
import pytest

import fastale
from fastale._episode import games
from fastale.evaluation import ATARI_57

import references
from harness import (
    BY_GAME,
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
    speedup,
    timed,
)
from support import assert_same, bare_ale, random_actions

HEADING = "One env"
STEPS, ROUNDS = 20, 40
HEADLINE_ROUNDS = 150  # long enough for most games to end
WARMING_RESETS, STEPS_BEFORE_A_RESET = 100, 300
BARE, WRAPPERS = "its bare ale.act calls", "Gymnasium's wrappers"
series = Series()


class Sb3AsEnv:
    """SB3's VecEnv resets inside step."""

    def __init__(self, game):
        self.envs = references.sb3_stack(game)

    def reset(self, seed=None):
        if seed is not None:
            self.envs.seed(seed)
            self.envs.reset()

    def step(self, action):
        observations, rewards, dones, _ = self.envs.step([action])
        return observations[0], rewards[0], dones[0], False


REFERENCES = {
    "sb3": ("AtariWrapper, VecFrameStack", Sb3AsEnv),
    "cleanrl": ("CleanRL's chain", references.cleanrl_chain),
    **{name: ("a Python reference", make) for name, make in references.SHORT.items()},
    "ram": ("ALE's own env", references.ram_env),
}


def stepper(env, actions, after_call=lambda new_game: None):
    """Rounds of steps, resets included, and the observations that they saw."""
    env.reset(seed=0)
    after_call(True)
    actions, seen, clock = iter(actions.tolist()), [], time.perf_counter

    def one_round():
        seconds = 0
        for _ in range(STEPS):
            action, began = next(actions), clock()
            result = env.step(action)
            seconds += clock() - began
            after_call(False)
            if result[2] or result[3]:
                seconds += timed(env.reset)
                after_call(True)
        seen.append(None if result[2] or result[3] else result[0].copy())
        return seconds / STEPS

    return one_round, seen


class Shadow:
    """A plain ale_py.ALEInterface that plays the very frames and resets that an env has played."""

    def __init__(self, game, env):
        self.ale, self.env, self.episode = bare_ale(game), env, env._guarded.episode
        self.script, self.copied = [], 0
        self.resets_differ = game == "double_dunk"  # they draw from the sticky actions' generator
        self.episode.start_log()

    def note(self, after_reset):
        log, new_game = self.episode.log, after_reset and self.episode.new_game
        start = self.env.ale.cloneState() if new_game and self.resets_differ else None
        self.script.append((new_game, list(log[0 if new_game else self.copied :]), start))
        self.copied = len(log)

    def one_round(self):
        act, began = self.ale.act, time.perf_counter()
        for new_game, codes, start in self.script:
            if new_game:
                self.ale.reset_game()
            for code in codes:
                act(code)
            if start is not None:
                began += timed(self.ale.restoreState, start)
        self.script.clear()
        return (time.perf_counter() - began) / STEPS


def race_steps(benchmark, game, preset, rivals, rounds):
    """Our env against its shadow and the rival envs, which must all see the same."""
    env = fastale.Env(
        game, preset, **({"interpolation": references.PILLOW} if preset == "dreamer" else {})
    )
    actions, shadow = random_actions(env, STEPS * rounds), Shadow(game, env)
    ours, seen = stepper(env, actions, shadow.note)
    shadow.one_round()  # the first reset, which no contender is timed on
    rivals = {name: stepper(rival, actions) for name, rival in rivals.items()}
    turns = {name: one_round for name, (one_round, _) in rivals.items()}
    times = race(benchmark, ours, {BARE: shadow.one_round, **turns}, rounds)
    assert_same(env.ram(), shadow.ale.getRAM())
    for _, expected in rivals.values():
        assert_same(seen, expected)
    return in_total(times)


@pytest.mark.parametrize("game", ATARI_57)
def test_step(benchmark, game):
    rivals = {
        WRAPPERS: references.gymnasium_stack(game),
        INTERPRETER: interpreted(fastale.Env, game),
    }
    times = race_steps(benchmark, game, "gymnasium", rivals, HEADLINE_ROUNDS)
    BY_GAME[game] = [times[BARE][0] / times[cpu][0] for cpu in ("fastale", INTERPRETER)]
    if races := series.add("gymnasium", times, len(ATARI_57)):
        for rival, at_least in ((BARE, 6), (WRAPPERS, 10)):
            report("Env.step", races, rival, at_least)
            report("Env.step, interpreter", as_ours(races, INTERPRETER), rival)
        slowest = min(races, key=lambda times: speedup(times, BARE))
        report("Env.step, the game that gains least", slowest, BARE, 6)


@pytest.mark.parametrize("game", ATARI_57)
def test_reset(benchmark, game):
    env = fastale.Env(game, max_steps=STEPS_BEFORE_A_RESET)
    plans = iter(random_actions(env, (WARMING_RESETS + ROUNDS, STEPS_BEFORE_A_RESET)))

    def play():
        actions = iter(next(plans).tolist())
        steps, began = 1, time.perf_counter()
        while not any(env.step(next(actions))[2:4]):
            steps += 1
        return (time.perf_counter() - began) / steps

    env.reset(seed=0)
    for _ in range(WARMING_RESETS):
        play(), env.reset()
    times = in_total(race(benchmark, play, {"reset": lambda: timed(env.reset)}, ROUNDS))
    if races := series.add("reset", times, len(ATARI_57)):
        cost = statistics.mean(speedup(times, "reset") for times in races)
        note("Env.reset, warm", f"{cost:.1f} steps", target="≤ 5 steps", met=cost <= 5)


def test_the_game_with_a_coprocessor(benchmark):
    times = race_steps(benchmark, "pitfall2", "gymnasium", {}, HEADLINE_ROUNDS)
    report("Env.step, pitfall2", times, BARE, 4)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("preset", REFERENCES)
def test_other_presets(benchmark, preset, game):
    rival, make = REFERENCES[preset]
    times = race_steps(benchmark, game, preset, {rival: make(game)}, ROUNDS // 2)
    if races := series.add(preset, times, len(GAMES)):
        report(f"Env.step, {preset}", races, rival)


@pytest.mark.parametrize("game", TWELVE_GAMES)
def test_accelerate(benchmark, game):
    plain, fast = (gymnasium.make(f"ALE/{games.title(game)}-v5") for _ in range(2))
    actions, rival = random_actions(plain, STEPS * HEADLINE_ROUNDS), "the same env without it"
    ours, seen = stepper(fastale.accelerate(fast), actions)
    theirs, expected = stepper(plain, actions)
    times = race(benchmark, ours, {rival: theirs}, HEADLINE_ROUNDS)
    assert_same(seen, expected)
    if races := series.add("accelerate", in_total(times), len(TWELVE_GAMES)):
        report('accelerate(gym.make("ALE/..."))', races, rival, 7)


LOOP_GAMES = {"getScreenGrayscale": ATARI_57, "getScreenRGB": TWELVE_GAMES}


@pytest.mark.parametrize(
    ("getter", "game"), [(getter, game) for getter in LOOP_GAMES for game in LOOP_GAMES[getter]]
)
def test_a_loop_of_ones_own(benchmark, getter, game):
    """`fastale run` puts this very class in the place of ale-py's."""

    def looper(kind, seen):
        ale = bare_ale(game, kind=kind)
        legal, act, screen = ale.getMinimalActionSet(), ale.act, getattr(ale, getter)
        indices = random_actions(len(legal), (HEADLINE_ROUNDS, STEPS)).tolist()

        def one_round():
            for action in [legal[index] for index in indices.pop()]:
                for _ in range(4):
                    act(action)
                last = screen()
                if ale.game_over():
                    ale.reset_game()
            seen.append(last)

        return lambda: timed(one_round) / STEPS

    seen, expected, rival = [], [], "the same loop on ALE"
    ours, theirs = looper(fastale.ALEInterface, seen), looper(ale_py.ALEInterface, expected)
    times = race(benchmark, ours, {rival: theirs}, HEADLINE_ROUNDS)
    assert_same(seen, expected)
    if races := series.add(getter, in_total(times), len(LOOP_GAMES[getter])):
        report(f"four ale.act calls and {getter}", races, rival, 7)


@pytest.mark.filterwarnings("ignore:the demo never scores")
def test_replay_reset(benchmark):
    demo = fastale.Demo.record("enduro", random_actions(9, 3072))
    ale, states = bare_ale("enduro"), []
    codes = [ale.getMinimalActionSet()[action] for action in demo.actions]
    ale.reset_game()
    for step, code in enumerate(codes):
        if step % 512 == 0:
            states.append(ale.cloneState())
        for _ in range(4):
            ale.act(code)

    env, starts = fastale.ReplayResetEnv(demo, 1280), []  # midway between two of those states
    cold = timed(lambda: env.reset(seed=0))
    for _ in range(1000):
        env.reset()

    def ours():
        starts.clear()
        return timed(lambda: starts.extend(env.reset()[1]["start"] for _ in range(10))) / 10

    def replay_in_python():
        for start in starts:
            ale.restoreState(states[start // 512])
            for code in codes[start // 512 * 512 : start]:
                for _ in range(4):
                    ale.act(code)

    rival = "every 512th state, replayed in Python"
    times = race(benchmark, ours, {rival: lambda: timed(replay_in_python) / 10}, 10)
    assert_same(env.ram(), ale.getRAM())
    report("ReplayResetEnv.reset, warm", in_total(times), rival, 20)  # so cache misses count
    note("ReplayResetEnv.reset, the first, at step 1,280", duration(cold))
