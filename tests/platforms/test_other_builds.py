"""ALEInterface follows the installed ALE, and `fastale verify` says where that is not Linux's."""

import sys

import ale_py
import numpy as np
import pytest

import fastale
from fastale._ale import builds, catalog, lockstep, primers
from fastale._cli import commands as cli

from support import assert_same, bare_ale, emulator_of, slow_after

PADDLE_GAMES = ["pong", "backgammon", "blackjack", "breakout", "casino", "kaboom"]


@pytest.mark.parametrize("game", slow_after(1, PADDLE_GAMES))
def test_paddles(game):
    pair = lockstep.lockstep_of(catalog.named(game), stickiness=0.0)
    for frame, strength in enumerate([0.7, 0.7, *np.arange(0, 1, 0.01)]):
        pair.call("act", (ale_py.Action.LEFT, ale_py.Action.RIGHT)[frame % 2], strength)
    assert emulator_of(pair.ours)


@pytest.mark.parametrize(("single", "move"), [(False, 16_099), (True, 16_100)])
def test_each_precision(single, move):
    ale = bare_ale("pong", kind=fastale.ALEInterface)
    emulator_of(ale).set_paddle_precision(single)
    before = builds._paddle_of(ale)
    ale.act(ale_py.Action.LEFT, 0.7)
    assert builds._paddle_of(ale) - before == move


def test_the_gray_of_the_last_index():
    pair, shown = lockstep.lockstep_of(catalog.named("air_raid"), stickiness=0.0), 0
    for frame in range(1500):
        for ale in (pair.theirs, pair.ours):
            ale.act(ale.getLegalActionSet()[frame // 7 % 18])
        if builds.LAST_INDEX in pair.ours.getScreen():
            assert_same(pair.ours.getScreenGrayscale(), pair.theirs.getScreenGrayscale())
            shown += 1
    assert shown and emulator_of(pair.ours)


def test_verify_says_what_differs_here(capsys):
    assert cli.main(["verify", "pong", "air_raid", "qbert", "--frames", "100"]) == 0
    output = capsys.readouterr().out
    if sys.platform == "win32":
        assert "ALE itself moves a paddle in single precision here" in output
    elif builds.PLATFORM == ("linux", "aarch64"):
        assert "qbert: left out, because ALE itself counts" in output
    elif builds.PLATFORM == builds.REFERENCE:
        assert "ALE itself" not in output


def test_verify_goes_on_without_what_ale_plays_otherwise(monkeypatch, capsys):
    monkeypatch.setattr(builds, "PLATFORM", ("linux", "aarch64"))
    assert cli.main(["verify", "qbert", "alien", "et", "--frames", "50"]) == 0
    output = capsys.readouterr().out
    assert output.count("left out, because ALE itself counts") == 2 and ": 50 frames" in output
    assert cli.main(["verify", "qbert"]) == 1
    assert "nothing to verify here, because ALE itself" in capsys.readouterr().err
    assert emulator_of(bare_ale("qbert", kind=fastale.ALEInterface)) is None


@pytest.mark.parametrize("in_order", [True, False])
def test_an_ale_that_reads_addresses_otherwise_is_left_alone(in_order, monkeypatch, capsys):
    """A read from another mirror stands in for such an ALE: it too leaves another byte."""
    prime = primers.ExactAle._prime

    def reordered(self, target, code, loop):
        at = code.index(0xB9) + 2
        prime(self, target, code if in_order else [*code[:at], 0, *code[at + 1 :]], loop)

    monkeypatch.setattr(builds, "PLATFORM", ("darwin", "arm64"))
    monkeypatch.setattr(builds, "_found_in_order", None)
    monkeypatch.setattr(primers.ExactAle, "_prime", reordered)
    assert bool(emulator_of(bare_ale("boxing", kind=fastale.ALEInterface))) == in_order
    assert cli.main(["verify", "boxing", "--frames", "20"]) == (not in_order)
    assert ("ALE itself emulates the CPU otherwise" in capsys.readouterr().err) != in_order


def test_which_batches_are_left_on_windows(monkeypatch):
    monkeypatch.setattr(builds, "PLATFORM", ("win32", "amd64"))
    pong, air_raid = catalog.named("pong"), catalog.named("air_raid")
    assert builds.why_no_batches() is None
    builds.refuse_other_batches(pong, True), builds.refuse_other_batches(air_raid, False)
    with pytest.raises(ValueError, match="grays for air_raid"):
        builds.refuse_other_batches(air_raid, True)
    with pytest.raises(ValueError, match="continuous"):
        builds.refuse_other_batches(pong, True, True)
    monkeypatch.setattr(builds, "PLATFORM", ("darwin", "arm64"))
    assert "otherwise" in builds.why_no_batches()
