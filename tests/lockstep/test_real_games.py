"""Real games in lockstep with plain ALE, each with its share of frames on the fast path."""

import random

import pytest

import fastale
from fastale._ale import catalog, lockstep
from fastale._episode import games

from support import emulator_of, lockstep_or_skip, slow_after

pytestmark = pytest.mark.usefixtures("cpu")

# The board games leave frames open while they think.
SHARES = {"tic_tac_toe_3d": 0.5, "video_checkers": 0.5}


@pytest.mark.slow
@pytest.mark.parametrize("game", catalog.names())
def test_every_rom(game, thorough):
    frames = 10_000 if thorough else 600
    tally = lockstep.play(lockstep_or_skip(games.find(game)), frames, seed=0)
    assert tally.share >= SHARES.get(game, 0.97)
    assert tally.on_fast_path + tally.on_general_path >= 0.99 * frames


@pytest.mark.parametrize("game", slow_after(2, ["breakout", "space_invaders", "air_raid", "qbert"]))
def test_whole_games(game):
    tally = lockstep.play(lockstep_or_skip(games.find(game), 1), 8000, seed=1)
    assert tally.finished_games > 0 and tally.share > 0.99


@pytest.mark.slow
@pytest.mark.parametrize("game", ["montezuma_revenge", "hero", "private_eye", "robotank"])
def test_the_deep_states_that_go_explore_reaches(game, thorough):
    archive = fastale.explore(game, 400_000 if thorough else 12_000, num_threads=1, batch_size=8)
    entries = sorted(archive.values(), key=lambda entry: (entry.score, entry.length))
    for entry in entries[:: -len(entries) // 12] if thorough else entries[-1:]:
        pair = lockstep_or_skip(games.find(game), stickiness=0)
        codes = pair.theirs.getMinimalActionSet()
        pair.call("reset_game")
        score = sum(pair.call("act", codes[action]) for action in entry.actions.repeat(4))
        assert score == entry.score
        assert lockstep.play(pair, 1000, seed=0).share > 0.99
    assert entries[-1].length > 100  # beyond any single rollout


@pytest.mark.parametrize(
    "game", slow_after(2, dict.fromkeys(["pitfall2", "qbert", *catalog.names()]))
)
def test_random_pokes(game, thorough):
    """They crash many games, which takes the engine where no play does."""
    pair, rng = lockstep_or_skip(games.find(game)), random.Random(game)
    for _ in range(40 if thorough else 3):
        for _ in range(60):
            if rng.random() < 0.4:
                pair.call("setRAM", rng.randrange(128), rng.randrange(256))
            pair.call("act", rng.randrange(18))
        pair.call("reset_game")
    assert emulator_of(pair.ours).frames["fast"] > 180


@pytest.mark.parametrize("game", ["pong", "montezuma_revenge", "klax"])
def test_any_ram_content(game):
    pair, rng = lockstep_or_skip(games.find(game)), random.Random(0)
    start = pair.theirs.cloneState()
    for _ in range(40):
        pair.call("restoreState", start)
        for address in range(128):
            value = rng.randrange(256)
            for ale in (pair.theirs, pair.ours):
                ale.setRAM(address, value)
        for _ in range(3):
            pair.call("act", rng.randrange(18))
    assert emulator_of(pair.ours).frames["fast"] > 30
