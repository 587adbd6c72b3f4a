"""The benchmarks' games, and the scores that results are normalised by.

The scores are from Wang et al. (2016), as DeepMind's DQN Zoo (Quan and Ostrovski, 2020) tabulates
them: a random agent's and a professional tester's, after 1 to 30 no-ops and within 108,000 frames.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastale._episode import games


class ReferenceScores(NamedTuple):
    random: float
    human: float


REFERENCE_SCORES: Mapping[str, ReferenceScores] = MappingProxyType(
    {
        "alien": ReferenceScores(227.8, 7127.7),
        "amidar": ReferenceScores(5.8, 1719.5),
        "assault": ReferenceScores(222.4, 742.0),
        "asterix": ReferenceScores(210.0, 8503.3),
        "asteroids": ReferenceScores(719.1, 47388.7),
        "atlantis": ReferenceScores(12850.0, 29028.1),
        "bank_heist": ReferenceScores(14.2, 753.1),
        "battle_zone": ReferenceScores(2360.0, 37187.5),
        "beam_rider": ReferenceScores(363.9, 16926.5),
        "berzerk": ReferenceScores(123.7, 2630.4),
        "bowling": ReferenceScores(23.1, 160.7),
        "boxing": ReferenceScores(0.1, 12.1),
        "breakout": ReferenceScores(1.7, 30.5),
        "centipede": ReferenceScores(2090.9, 12017.0),
        "chopper_command": ReferenceScores(811.0, 7387.8),
        "crazy_climber": ReferenceScores(10780.5, 35829.4),
        "defender": ReferenceScores(2874.5, 18688.9),
        "demon_attack": ReferenceScores(152.1, 1971.0),
        "double_dunk": ReferenceScores(-18.6, -16.4),
        "enduro": ReferenceScores(0.0, 860.5),
        "fishing_derby": ReferenceScores(-91.7, -38.7),
        "freeway": ReferenceScores(0.0, 29.6),
        "frostbite": ReferenceScores(65.2, 4334.7),
        "gopher": ReferenceScores(257.6, 2412.5),
        "gravitar": ReferenceScores(173.0, 3351.4),
        "hero": ReferenceScores(1027.0, 30826.4),
        "ice_hockey": ReferenceScores(-11.2, 0.9),
        "jamesbond": ReferenceScores(29.0, 302.8),
        "kangaroo": ReferenceScores(52.0, 3035.0),
        "krull": ReferenceScores(1598.0, 2665.5),
        "kung_fu_master": ReferenceScores(258.5, 22736.3),
        "montezuma_revenge": ReferenceScores(0.0, 4753.3),
        "ms_pacman": ReferenceScores(307.3, 6951.6),
        "name_this_game": ReferenceScores(2292.3, 8049.0),
        "phoenix": ReferenceScores(761.4, 7242.6),
        "pitfall": ReferenceScores(-229.4, 6463.7),
        "pong": ReferenceScores(-20.7, 14.6),
        "private_eye": ReferenceScores(24.9, 69571.3),
        "qbert": ReferenceScores(163.9, 13455.0),
        "riverraid": ReferenceScores(1338.5, 17118.0),
        "road_runner": ReferenceScores(11.5, 7845.0),
        "robotank": ReferenceScores(2.2, 11.9),
        "seaquest": ReferenceScores(68.4, 42054.7),
        "skiing": ReferenceScores(-17098.1, -4336.9),
        "solaris": ReferenceScores(1236.3, 12326.7),
        "space_invaders": ReferenceScores(148.0, 1668.7),
        "star_gunner": ReferenceScores(664.0, 10250.0),
        "surround": ReferenceScores(-10.0, 6.5),
        "tennis": ReferenceScores(-23.8, -8.3),
        "time_pilot": ReferenceScores(3568.0, 5229.2),
        "tutankham": ReferenceScores(11.4, 167.6),
        "up_n_down": ReferenceScores(533.4, 11693.2),
        "venture": ReferenceScores(0.0, 1187.5),
        "video_pinball": ReferenceScores(16256.9, 17667.9),
        "wizard_of_wor": ReferenceScores(563.5, 4756.5),
        "yars_revenge": ReferenceScores(3092.9, 54576.9),
        "zaxxon": ReferenceScores(32.5, 9173.3),
    }
)
ATARI_57 = tuple(REFERENCE_SCORES)
ATARI_26 = (  # the Atari-100k benchmark's
    *("alien", "amidar", "assault", "asterix", "bank_heist", "battle_zone", "boxing", "breakout"),
    *("chopper_command", "crazy_climber", "demon_attack", "freeway", "frostbite", "gopher", "hero"),
    *("jamesbond", "kangaroo", "krull", "kung_fu_master", "ms_pacman", "pong", "private_eye"),
    *("qbert", "road_runner", "seaquest", "up_n_down"),
)
# Aitchison et al. (2022) regress the median over Atari-57 on these five games. A least-squares fit
# to the data that they published gives the same weights.
ATARI_5_WEIGHTS = {
    "battle_zone": 0.3820,
    "double_dunk": 0.0679,
    "name_this_game": 0.3108,
    "phoenix": 0.1241,
    "qbert": 0.0805,
}
ATARI_5 = tuple(ATARI_5_WEIGHTS)


def human_normalized(game: str, score: ArrayLike) -> Any:
    """0 for random play and 1 for the human's. `score` may be an array."""
    if not isinstance(game, str):
        raise TypeError(f"game must be a name or an id, not {game!r}")
    if (name := games.name_in(game)) not in REFERENCE_SCORES:
        raise ValueError(f"{name} is not in Atari-57, so it has no human score")
    if (scores := np.asarray(score)).dtype.kind not in "fiu":
        raise TypeError(f"score must be a number or numbers, not {score!r}")
    random, human = REFERENCE_SCORES[name]
    return (scores.astype(np.float64) - random) / (human - random)
