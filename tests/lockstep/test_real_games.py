"""Real games in lockstep with plain ALE. Each test also holds the engine to its share of the
frames, so that falling back to ALE cannot pass for agreeing with it."""

import random

import pytest

import fastale
from fastale import games
from fastale._ale import bridge, lockstep

from support import slow_after, started

pytestmark = pytest.mark.usefixtures("cpu")

# pitfall2's coprocessor is ALE's, and the board games leave frames open while they think.
SHARES = {"pitfall2": 0, "tic_tac_toe_3d": 0.5, "video_checkers": 0.5}


@pytest.mark.slow
@pytest.mark.parametrize("game", games.names())
def test_every_rom(game, thorough):
    frames = 10_000 if thorough else 600
    tally = lockstep.play(lockstep.lockstep_of(games.find(game)), frames, seed=0)
    assert tally.share >= SHARES.get(game, 0.97)
    assert tally.by_engine + tally.by_ale >= 0.99 * frames


@pytest.mark.parametrize("game", slow_after(2, ["breakout", "space_invaders", "air_raid", "qbert"]))
def test_whole_games(game):
    tally = lockstep.play(lockstep.lockstep_of(games.find(game), 1), 8000, seed=1)
    assert tally.finished_games > 0 and tally.share > 0.99


@pytest.mark.slow
@pytest.mark.parametrize("game", ["montezuma_revenge", "hero", "private_eye", "robotank"])
def test_the_deep_states_that_go_explore_reaches(game, thorough):
    archive = fastale.explore(game, 400_000 if thorough else 12_000, num_threads=1, batch_size=8)
    entries = sorted(archive.values(), key=lambda entry: (entry.score, entry.length))
    for entry in entries[:: -len(entries) // 12] if thorough else entries[-1:]:
        pair = lockstep.lockstep_of(games.find(game), stickiness=0)
        codes = pair.theirs.getMinimalActionSet()
        pair.call("reset_game")
        score = sum(pair.call("act", codes[action]) for action in entry.actions.repeat(4))
        assert score == entry.score
        assert lockstep.play(pair, 1000, seed=0).share > 0.99
    assert entries[-1].length > 100  # beyond any single rollout


def test_every_kind_of_cartridge_but_pitfall2s_is_on_the_engine():
    kinds = {
        "2K": "freeway",
        "4K": "seaquest",
        "F8": "ms_pacman",
        "F6": "road_runner",
        "F8SC": "elevator_action",
        "F6SC": "klax",
        "E0": "montezuma_revenge",
        "FE": "robotank",
    }
    for kind, game in kinds.items():
        assert bridge.engine_of(started(game).ale).cartridge == kind
    assert bridge.engine_of(started("pitfall2").ale) is None


@pytest.mark.parametrize("game", ["pong", "montezuma_revenge", "klax"])
def test_any_ram_content(game):
    pair, rng = lockstep.lockstep_of(games.find(game)), random.Random(0)
    start = pair.theirs.cloneState()
    for _ in range(40):
        pair.call("restoreState", start)
        for address in range(128):
            value = rng.randrange(256)
            for ale in (pair.theirs, pair.ours):
                ale.setRAM(address, value)
        for _ in range(3):
            pair.call("act", rng.randrange(18))
    assert bridge.engine_of(pair.ours).frames_run > 30
