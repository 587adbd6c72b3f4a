"""Exploration: its speed, its cost for each cell, and how soon it finds Montezuma's first key."""

import time

import numpy as np
import pytest

import fastale
from fastale.exploration import Archive, Settings
from fastale.exploration.loop import random_plans

import references
from harness import Series, note, report
from support import bare_ale, run_python

HEADING = "Exploration"
GAME = "montezuma_revenge"
SEEDS = range(5)
series = Series()


class PlainLoop:
    """The same algorithm on ale-py and OpenCV, with the same random numbers."""

    def __init__(self, settings):
        self.settings, self.ale = settings, bare_ale(settings.game)
        self.ale.reset_game()
        self.codes = self.ale.getMinimalActionSet()
        self.cells = {self.cell(): [0, 0, 0, self.ale.cloneState()]}  # score, length, seen, state
        self.played = []

    def cell(self):
        return references.cell(self.ale.getScreenGrayscale(), (8, 11), 8).tobytes()

    def batch(self, number):
        ale, cells, rng = self.ale, self.cells, np.random.default_rng([self.settings.seed, number])
        entries = list(cells.values())
        reach = np.cumsum([(entry[2] + 1) ** -0.5 for entry in entries])
        picks = [
            list(entries[i])
            for i in np.searchsorted(reach, rng.random(self.settings.batch_size) * reach[-1])
        ]
        for (score, length, _, state), plan in zip(
            picks, random_plans(self.settings, len(self.codes), rng), strict=True
        ):
            ale.restoreState(state)
            touched, frames, lives = set(), [], ale.lives()
            self.played.append((state, frames))
            for action in plan:
                for _ in range(4):
                    score += ale.act(self.codes[action])
                    frames.append(self.codes[action].value)
                    if lost := ale.lives() < lives:
                        break
                if lost:
                    break
                length, cell = length + 1, self.cell()
                if cell not in cells or (score, -length) > (cells[cell][0], -cells[cell][1]):
                    cells[cell] = [score, length, 0, ale.cloneState()]
                touched.add(cell)
            for cell in touched:
                cells[cell][2] += 1

    def bare_seconds(self):
        """Plays the same frames again, timing only the act calls."""
        seconds, act = 0, self.ale.act
        while self.played:
            state, frames = self.played.pop()
            self.ale.restoreState(state)
            began = time.perf_counter()
            for code in frames:
                act(code)
            seconds += time.perf_counter() - began
        return seconds


@pytest.mark.parametrize("seed", SEEDS)
def test_speed(benchmark, monkeypatch, seed):
    """The rivals take their turn after each of explore's batches, and all else is on its clock."""
    batches, plain, merge = 12, PlainLoop(Settings(GAME, seed=seed)), Archive._merge
    rival, bare = "a Python and OpenCV loop", "its bare ale.act calls"
    totals = dict.fromkeys(("fastale", rival, bare), 0.0)
    clock = {"since": None}

    def merge_and_take_turns(archive, *batch):
        changed, began = merge(archive, *batch), time.perf_counter()
        plain.batch(len(archive.history) - 1)
        turn = {rival: time.perf_counter() - began, bare: plain.bare_seconds()}
        if clock["since"] is not None:  # the first batch includes loading the ROM
            for name, seconds in (turn | {"fastale": began - clock["since"]}).items():
                totals[name] += seconds
        clock["since"] = time.perf_counter()
        return changed

    monkeypatch.setattr(Archive, "_merge", merge_and_take_turns)
    archive = benchmark.pedantic(
        lambda: fastale.explore(GAME, batches * 2000, num_threads=1, seed=seed), rounds=1
    )
    assert [(cell, e.score, e.length) for cell, e in archive.items()] == [
        (cell, *e[:2]) for cell, e in plain.cells.items()
    ]
    times = {
        name: [seconds / (archive.steps - archive.history[0].steps)]
        for name, seconds in totals.items()
    }
    if races := series.add("speed", times, len(SEEDS)):
        report("an exploration step, one thread", races, rival, 4)
        report("an exploration step, one thread", races, bare)


LARGE_ARCHIVE = """
import time, fastale
from fastale.exploration import Archive
from fastale.exploration.workers import Worker
from support import resident_kb

play, marks = Worker.learn_and_play, []
def watched(worker, tasks, records, complete):
    began = time.perf_counter()
    worker.rollouts.learn(records)
    playing = time.perf_counter()
    results = play(worker, tasks, [], complete)
    marks.append((began, time.perf_counter() - playing, resident_kb()))
    return results
Worker.learn_and_play = watched

merge = Archive._merge
def merge_until_large(archive, *batch):
    changed = merge(archive, *batch)
    if archive.history[-11:][0].cells >= 100_000:
        share = 1 - sum(mark[1] for mark in marks[-11:-1]) / (marks[-1][0] - marks[-11][0])
        print(len(archive), (marks[-1][2] - marks[0][2]) * 1024 / len(archive), share)
        sys.exit()
    return changed
Archive._merge = merge_until_large
fastale.explore(sys.argv[1], 10**7, cell_depth=255, num_threads=2)
"""


def test_a_large_archive():
    """At depth 255 most steps find a new cell, which is the worst case for merging."""
    cells, size, share = map(float, run_python(LARGE_ARCHIVE, "ms_pacman", timeout=900).split())
    note(
        f"memory for each of {cells:,.0f} cells",
        f"{size / 1000:.1f} KB",
        target="≤ 10 KB",
        met=size <= 10_000,
    )
    note(
        "selection and merging at that size, 2 threads",
        f"{share:.1%} of the time",
        target="< 5%",
        met=share < 0.05,
    )


def test_the_first_key(monkeypatch):
    merge = Archive._merge

    def merge_until_the_key(archive, *batch):
        changed = merge(archive, *batch)
        if archive.best_score:
            raise StopIteration(archive.steps)
        return changed

    monkeypatch.setattr(Archive, "_merge", merge_until_the_key)
    steps = []
    for seed in SEEDS:
        with pytest.raises(StopIteration) as found:
            fastale.explore(GAME, 1_000_000, seed=seed)
        steps.append(found.value.value)
    thousands = ", ".join(f"{each / 1000:.0f}" for each in steps)
    note(
        "steps to Montezuma's first key, seeds 0 to 4",
        f"{thousands} thousand",
        target="≤ 300,000",
        met=max(steps) <= 300_000,
    )
