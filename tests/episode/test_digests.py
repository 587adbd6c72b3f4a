"""Digests recorded on x86-64. They need no reference library, so they hold on any machine."""

import pytest

import fastale

from support import digest, play, random_actions

DIGESTS = {
    "gymnasium": "732ead539d235a1b",
    "sb3": "57df7e9800878bfb",
    "cleanrl": "fb019e7c622692fb",
    "dreamer": "587d38c69db253da",
    "rainbow": "bad9431f06724599",
    "machado": "39a05c0ae6930766",
    "pi_iw": "9fc7800b401e354c",
    "go_explore": "24ca32fd9402375c",
}
# Game: its steps, and its step limit. Between them they have points to clip and both endings.
GAMES = {"seaquest": (40, None), "air_raid": (130, 110), "breakout": (250, None)}


def history(preset):
    seen = []
    for game, (steps, limit) in GAMES.items():
        env = fastale.Env(game, preset, cell_size=(8, 11), max_steps=limit)
        env.reset(seed=0)
        seen += play(env, random_actions(env, steps))
    return seen


@pytest.mark.parametrize("preset", fastale.PRESETS)
def test_a_game_is_the_same_everywhere(preset, backend):
    seen = history(preset)
    scored = [result[1:4] for result, _ in seen if len(result) == 5]
    rewards, terminated, truncated = zip(*scored, strict=True)
    assert any(rewards) and any(terminated) and any(truncated)
    assert digest(seen) == DIGESTS[preset]
