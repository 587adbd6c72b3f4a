"""Checkpoints against ALE's states, alone and inside a planner."""

import runpy
import time
import types
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest

import fastale
from fastale import Expansion
from fastale.evaluation import ATARI_57

from harness import GAMES, Series, in_total, note, race, report
from support import bare_ale, random_actions, run_python, started

HEADING = "Checkpoints"
STEPS, ROUNDS, SEARCHES, BUDGET = 20, 40, 8, 400
PLANNER = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "planner.py"))
series = Series()


def two_lines_of_play(step, clone, restore, actions):
    """Rounds in which each step is followed by a clone, and a restore of the other line."""
    actions, other = iter(actions), [clone()]

    def one_round():
        seconds = 0
        for _ in range(STEPS):
            step(next(actions))
            began = time.perf_counter()
            state = clone()
            restore(other[0])
            other[0] = state
            seconds += time.perf_counter() - began
        return seconds / STEPS

    return one_round


@pytest.mark.parametrize("game", ATARI_57)
@pytest.mark.parametrize(("preset", "target"), [("gymnasium", 2.5), ("ram", 15)])
def test_clone_and_restore(benchmark, preset, target, game):
    env = started(game, preset=preset, repeat_action_probability=0, noop_max=0)
    ale, rival = bare_ale(game), "ALE's cloneState and restoreState"
    ale.reset_game()
    codes, actions = ale.getMinimalActionSet(), random_actions(env, ROUNDS * STEPS)

    def ales_step(action):
        for _ in range(4):
            ale.act(codes[action])

    ours = two_lines_of_play(env.step, env.clone_state, env.restore_state, actions)
    theirs = two_lines_of_play(ales_step, ale.cloneState, ale.restoreState, actions)
    times = race(benchmark, ours, {rival: theirs}, ROUNDS)
    assert np.array_equal(env.ram(), ale.getRAM())
    if races := series.add(preset, times, len(ATARI_57)):
        report("a clone and a restore" + ", ram" * (preset == "ram"), races, rival, target)


MEMORY = """
import fastale
from support import bare_ale, random_actions, resident_kb, started
game, preset, count = sys.argv[1], sys.argv[2], 4000
if preset == "ale":
    ale = bare_ale(game)
    step, clone = lambda _: ale.act(0), ale.cloneState
else:
    env = started(game, preset=preset)
    step, clone = lambda action: any(env.step(action)[2:4]) and env.reset(), env.clone_state
kept, before = [], resident_kb()
for action in random_actions(4, count):
    step(action)
    kept.append(clone())
print((resident_kb() - before) * 1.024 / count)
"""


def test_sizes():
    def largest(preset):
        return max(float(run_python(MEMORY, game, preset)) for game in GAMES)

    pixels, ram, ales = map(largest, ("gymnasium", "ram", "ale"))
    rival, theirs = "ALE's state", f"{ales:.1f} KB"
    note("memory for a checkpoint", f"{pixels:.1f} KB", rival, theirs)
    note("memory for a checkpoint, ram", f"{ram:.1f} KB", rival, theirs, "≤ 7.7 KB", ram <= 7.7)
    saved = max(len(started(game, steps=450).clone_state().to_bytes()) for game in GAMES) / 1000
    note("a checkpoint's file", f"{saved:.1f} KB", target="< 16 KB", met=saved < 16)


class AlesCheckpoint(NamedTuple):
    state: Any
    ram: Any
    lives: int


class OnPlainAle:
    """What the planner needs of a VectorEnv, with ALE's own states."""

    def __init__(self, game):
        self.ale = bare_ale(game)
        self.ale.reset_game()
        self.codes = self.ale.getMinimalActionSet()
        self.single_action_space = types.SimpleNamespace(n=len(self.codes))

    def step(self, action):
        act, code = self.ale.act, self.codes[action]
        return sum([act(code) for _ in range(PLANNER["FRAME_SKIP"])])

    def clone_state(self):
        return AlesCheckpoint(self.ale.cloneState(), self.ale.getRAM(), self.ale.lives())

    def expand(self, parents, actions):
        shape = (len(parents), len(actions))
        rams, rewards = np.empty((*shape, 128), np.uint8), np.empty(shape)
        children, ended = [[] for _ in parents], np.empty(shape, bool)
        for row, parent in enumerate(parents):
            for column, action in enumerate(actions):
                self.ale.restoreState(parent.state)
                rewards[row, column], ended[row, column] = self.step(action), self.ale.game_over()
                children[row].append(child := self.clone_state())
                rams[row, column] = child.ram
        return Expansion(children, rams, rewards, ended, np.zeros(shape, bool))


def searcher(envs, roots):
    roots, found, rng = iter(roots), [], np.random.default_rng(0)

    def one_round():
        root, began = next(roots), time.perf_counter()
        found.append(PLANNER["search"](envs, root, BUDGET, rng))
        return time.perf_counter() - began

    return one_round, found


@pytest.mark.parametrize("game", GAMES)
def test_a_planners_node(benchmark, game):
    options = {"frame_skip": PLANNER["FRAME_SKIP"], "repeat_action_probability": 0}
    env, plain = started(game, preset="ram", **options), OnPlainAle(game)
    roots = {env: [], plain: []}
    for actions in random_actions(env, (SEARCHES, 12)):
        for player, kept in roots.items():
            for action in actions:
                player.step(action)
            kept.append(player.clone_state())

    rival = "the same planner on ALE"
    ours, found = searcher(fastale.VectorEnv(game, 1, "ram", **options), roots[env])
    theirs, expected = searcher(plain, roots[plain])
    times = race(benchmark, ours, {rival: theirs}, SEARCHES)
    assert found == expected
    nodes = np.mean([count for _, count in found])
    times = {name: [seconds / nodes] for name, (seconds,) in in_total(times).items()}
    if races := series.add("planner", times, len(GAMES)):
        report("a planner's node on RAM, one thread", races, rival, 5)
