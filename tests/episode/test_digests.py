"""Digests recorded on x86-64. They need no reference library, so they hold on any machine."""

import numpy as np
import pytest

import fastale
from fastale import _core, ops

from support import TESTS, digest, play, random_actions, run_python

DIGESTS = {
    "gymnasium": "732ead539d235a1b",
    "sb3": "57df7e9800878bfb",
    "cleanrl": "fb019e7c622692fb",
    "dreamer": "587d38c69db253da",
    "rainbow": "bad9431f06724599",
    "machado": "39a05c0ae6930766",
    "pi_iw": "9fc7800b401e354c",
    "go_explore": "24ca32fd9402375c",
    "envpool": "ab9ac0ffc4c3984f",
    "ale": "8e14eb3a7f7052ba",
    "atari100k": "d539db77fe1f1c3e",
    "dopamine": "950d7f71f7b3ef83",
    "ram": "dfbbdb32a40030dd",
}
# Game: its steps, and its step limit. Between them they have points to clip and both endings.
GAMES = {"seaquest": (40, None), "air_raid": (130, 110), "breakout": (250, None)}
LONGER = {("dopamine", "breakout"): 2, ("ram", "breakout"): 2}  # to reach a game over


def history(preset):
    seen = []
    for game, (steps, limit) in GAMES.items():
        env = fastale.Env(game, preset, cell_size=(8, 11), max_steps=limit, episode_in_info=False)
        env.reset(seed=0)
        seen += play(env, random_actions(env, steps * LONGER.get((preset, game), 1)))
    return seen


@pytest.mark.parametrize("preset", fastale.PRESETS)
def test_a_game_is_the_same_everywhere(preset, backend):
    seen = history(preset)
    scored = [result[1:4] for result, _ in seen if len(result) == 5]
    rewards, terminated, truncated = zip(*scored, strict=True)
    assert any(rewards) and any(terminated) and any(truncated)
    assert digest(seen) == DIGESTS[preset]


def test_the_operations_are_the_same_everywhere(backend):
    rgb = np.random.default_rng(0).integers(256, size=(210, 160, 3), dtype=np.uint8)
    made = [ops.grayscale(rgb), ops.cell(rgb)]
    for interpolation in ("area", "linear", "pillow", "pillow12"):
        for size in ((84, 84), (64, 64), (105, 80), (8, 11), (250, 200), (300, 40)):
            made += [ops.resize(image, size, interpolation) for image in (rgb, made[0])]
    assert digest(made) == "193a352a17278dd8"


@pytest.mark.slow
def test_off_x86_nothing_is_compared_with_opencv():
    code = """
import platform, pytest
platform.machine = lambda: "arm64"
pytest.main(["-q", "-k", "every_colour or ties or (operations and everywhere)", *sys.argv[1:]])
"""
    output = run_python(code, __file__, TESTS / "test_ops.py")
    count = len(_core.backends())
    assert f"{count} passed, {2 * count} skipped" in output
