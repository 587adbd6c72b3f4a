"""Races contenders in turns, so that a noisy machine slows them all alike, and keeps the rows."""

import dataclasses
import statistics
import time

import pytest

from fastale.evaluation import ATARI_57

GAMES = ["pong", "breakout", "seaquest", "ms_pacman", "montezuma_revenge", "space_invaders"]
TWELVE_GAMES = ATARI_57[::5]


@dataclasses.dataclass
class Row:
    work: str
    against: str
    ours: str
    theirs: str
    result: str
    target: str = ""
    met: bool | None = None
    heading: str = ""  # in docs/performance.md


ROWS = []
BY_GAME = {}  # for each of Atari-57, each CPU's speed-up over the bare emulator
INTERPRETER = "interpreter"


def timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def interpreted(make, *arguments, **options):
    """Makes envs that run without the JIT."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FASTALE_ENGINE", INTERPRETER)
        return make(*arguments, **options)


def as_ours(races, contender):
    return [times | {"fastale": times[contender]} for times in races]


def race(benchmark, ours, rivals, rounds):
    """Each contender does one round's work and returns its seconds for one unit of it.

    Gives every contender's times, ours under "fastale". pytest-benchmark runs the rounds.
    """
    times = {name: [] for name in ("fastale", *rivals)}

    def rivals_turn(*_):
        for name, rival in rivals.items():
            times[name].append(rival())

    benchmark.pedantic(lambda: times["fastale"].append(ours()), teardown=rivals_turn, rounds=rounds)
    benchmark.extra_info["seconds"] = times
    return times


def in_total(times):
    """A round's time depends on whether it had resets, so these compare sums, not medians."""
    return {name: [statistics.mean(each)] for name, each in times.items()}


def speedup(times, rival):
    return statistics.median(
        theirs / ours for ours, theirs in zip(times["fastale"], times[rival], strict=True)
    )


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def report(work, races, rival, at_least=None, at_most_slower=None):
    """Adds a row for the geometric mean over one or more races."""
    races = races if isinstance(races, list) else [races]
    ratio = statistics.geometric_mean(speedup(times, rival) for times in races)
    ours, theirs = (
        duration(statistics.geometric_mean(statistics.median(times[name]) for times in races))
        for name in ("fastale", rival)
    )
    row = Row(work, rival, ours, theirs, f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.1f}x")
    if at_most_slower is not None:
        row.result = f"{1 / ratio - 1:+.1%} time"
    if at_least is not None:
        row.target, row.met = f"≥ {at_least:g}x", ratio >= at_least
    if at_most_slower is not None:
        row.target, row.met = f"≤ {at_most_slower:+.0%}", 1 / ratio - 1 <= at_most_slower
    ROWS.append(row)


def note(work, ours, against="", theirs="", target="", met=None):
    """Adds a row that is not a ratio of times."""
    ROWS.append(Row(work, against, ours, theirs, "", target, met))


class Series:
    """Collects one race for each game, and reports once all have run."""

    def __init__(self):
        self.races = {}

    def add(self, key, times, count):
        self.races.setdefault(key, []).append(times)
        return self.races[key] if len(self.races[key]) == count else None
