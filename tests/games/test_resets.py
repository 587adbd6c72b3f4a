"""Loading and resets against ALE's, byte for byte, and the facts in each game's row."""

import itertools
import random

import pytest

from fastale._ale import catalog

from support import assert_same, lockstep_or_skip, slow_after

FACTS = ("getMinimalActionSet", "getLegalActionSet", "getAvailableModes", "getScreenDims")
FIRST = ["double_dunk", "pong", "qbert"]


@pytest.mark.parametrize("game", slow_after(3, dict.fromkeys([*FIRST, *catalog.names()])))
def test_every_mode_and_difficulty_after_different_play(game):
    pair, rng = lockstep_or_skip(catalog.named(game), seed=3), random.Random(game)
    _, _, modes, _ = map(pair.call, FACTS)  # the first of these compares what loading left
    for mode, difficulty in itertools.product(modes, pair.call("getAvailableDifficulties")):
        pair.call("setMode", mode), pair.call("setDifficulty", difficulty)
        pair.call("reset_game")
        pair.call("cloneState", True)
        for action in [rng.randrange(18), rng.randrange(18)]:
            for _ in range(rng.randrange(12)):
                pair.call("act", action)
    for getter in ("getScreenRGB", "getScreenGrayscale"):
        assert_same(getattr(pair.ours, getter)(), getattr(pair.theirs, getter)())
