"""Digests recorded on x86-64. They need no reference library, so they hold on any machine."""

import hashlib

import pytest

import fastale

from support import play, random_actions

DIGESTS = {
    "gymnasium": "1b173187bde72d37",
    "sb3": "08bb8d29b1d923c8",
    "cleanrl": "1015ba9957deee16",
    "dreamer": "4534d10fdc2d1125",
    "rainbow": "96bfdf5350be860f",
    "machado": "3bd315335d16d94f",
    "pi_iw": "247f69fc396c44df",
    "go_explore": "2ecf904983e64d6f",
}


def digest(preset):
    hasher = hashlib.sha256()
    for game in ("seaquest", "air_raid"):
        env = fastale.Env(game, preset, cell_size=(8, 11))
        env.reset(seed=0)
        for (observation, *_, info), ram in play(env, random_actions(env, 40)):
            hasher.update(observation.tobytes() + info["cell"] + ram.tobytes())
    return hasher.hexdigest()[:16]


@pytest.mark.parametrize("preset", fastale.PRESETS)
def test_a_game_looks_the_same_everywhere(preset, backend):
    assert digest(preset) == DIGESTS[preset]
