"""Past the highest score that a game can show, ours goes on. The rewards stay ALE's."""

import pickle
import re

import ale_py
import numpy as np
import pytest

import fastale
from fastale._ale.versions import serialized
from fastale._envs.demos import protocol as protocols
from fastale._envs.demos import seeking

from made_up_ram import hints, idling, rules_of
from support import PLAIN, bare_ale, random_actions, started

FRAME_BY_FRAME = {"preset": "ram", "frame_skip": 1, **PLAIN}
MILLION = """air_raid alien amidar asterix atlantis2 bank_heist battle_zone berzerk centipede
crazy_climber crossbow defender demon_attack donkey_kong elevator_action et frostbite galaxian
gopher gravitar jamesbond journey_escape kangaroo klax koolaid krull lost_luggage mario_bros
montezuma_revenge ms_pacman name_this_game pacman phoenix pitfall pitfall2 pooyan private_eye qbert
riverraid road_runner sir_lancelot star_gunner time_pilot trondead up_n_down venture video_pinball
yars_revenge zaxxon"""
TOPS = {
    game: top
    for top, games in {
        100: "flag_capture freeway",
        256: "entombed",
        1000: "breakout",
        3072: "robotank",
        10_000: "frogger keystone_kapers king_kong space_invaders tetris tutankham",
        100_000: "asteroids carnival darkchambers mr_do turmoil",
        200_000: "wizard_of_wor",
        10**6: MILLION,
        10**7: "solaris",
        10**8: "atlantis",
    }.items()
    for game in games.split()
}
# The bytes of the highest score, where they are not simply all nines.
HIGHEST = {
    "battle_zone": {30: 0x99, 29: 0x90},
    "breakout": {76: 9, 77: 0x99},
    "crazy_climber": dict.fromkeys((2, 3, 4, 5), 9),
    "entombed": {99: 255},
    "klax": {},
    "phoenix": {73: 0x99, 72: 0x99, 71: 0x90},
    "riverraid": dict.fromkeys(range(77, 88, 2), 72),
    "robotank": {54: 255, 53: 11},
    "wizard_of_wor": {8: 0x19, 6: 0x99},
}
ASTERIX_AT_999_900 = {94: 0x99, 95: 0x99, 96: 0}
ACTIONS = random_actions(9, 500).repeat(8)


def highest(game):
    if game in HIGHEST:
        return HIGHEST[game]
    kind, addresses = re.search(r"\b([dnp])\(([\d, ]+)\)", rules_of(game)).groups()
    return dict.fromkeys(map(int, addresses.split(",")), {"d": 0x99, "n": 9, "p": 72}[kind])


def poke(ale, values):
    for address, value in values.items():
        ale.setRAM(address, value)


def counter(game, *frames):
    """Shows the rules each of these in turn, while the game idles. Gives the rewards and scores."""
    env, ale = started(game, **FRAME_BY_FRAME), bare_ale(game)
    ale.reset_game()
    at = next(at for at in range(124) if set(hints(game)[0]).isdisjoint(range(at, at + 5)))
    seen = []
    for values, klax_digits in frames:
        extra = [klax_digits * (52 <= index <= 54) for index in range(128)]
        for each in (env.ale, ale):
            if not seen or game == "klax":  # its score is in the cartridge's RAM
                each.restoreState(ale_py.ALEState(idling(serialized(each.cloneState()), at, extra)))
            poke(each, values | dict(enumerate([0x85, 0x02, 0x4C, 0x80 + at, 0], at)))
        _, reward, *_, info = env.step(0)
        assert reward == ale.act(0)
        seen.append((info["score"], env._guarded.episode.emulator.points()))
    return seen


@pytest.mark.parametrize("game", TOPS)
def test_from_the_highest_score_to_zero(game):
    top = highest(game)
    (before, shown), (after, _) = counter(game, (top, 0x99), (dict.fromkeys(top, 0), 0))
    assert after - before == TOPS[game] - shown > 0


@pytest.mark.parametrize(
    ("game", "before", "after", "won"),
    [
        ("hero", [0x99, 0x99, 0x50], [0xBB] * 3, 50),
        ("kung_fu_master", [0x99, 0x99, 0], [0xFF] * 3, 100),
        ("laser_gates", [0x0F, 0x99, 0x90], [0x10, 0, 0x05], 15),
        ("pitfall", [0, 0x20, 0], [0, 0x19, 0], -100),
    ],
)
def test_counters_with_habits_of_their_own(game, before, after, won):
    frames = [(dict(zip(highest(game), each, strict=True)), 0) for each in (before, after, after)]
    assert np.diff([score for score, _ in counter(game, *frames)]).tolist() == [won, 0]


def test_asterix_played_past_a_million(either_engine):
    env = started("asterix", episode_in_info=True, **PLAIN)
    poke(env.ale, ASTERIX_AT_999_900)
    scores, rewards, info = set(), [], {}
    while "episode" not in info:
        _, reward, *_, info = env.step(ACTIONS[len(rewards)])
        scores.add(info["score"]), rewards.append(reward)
    assert {999_950, 1_000_000} <= scores and min(rewards) == -999_950
    assert info["episode"]["r"] == env.clone_state().score == sum(rewards) + 1_000_000


def test_the_last_frame_counts_once():
    env = started("darkchambers", **FRAME_BY_FRAME)
    poke(env.ale, highest("darkchambers")), env.step(0)
    poke(env.ale, dict.fromkeys(highest("darkchambers"), 0))
    assert [env.step(0)[4]["score"] for _ in range(3)] == [100_000] * 3


def test_evaluate(monkeypatch):
    reset = fastale.VectorEnv.reset

    def from_near_the_top(envs, **arguments):
        result = reset(envs, **arguments)
        poke(envs.get_attr("ale")[0], ASTERIX_AT_999_900)
        return result

    monkeypatch.setattr(fastale.VectorEnv, "reset", from_near_the_top)
    rng = np.random.default_rng(0)
    result = fastale.evaluate(lambda *_: rng.integers(9, size=1), "asterix", 1, progress=False)
    assert 1_000_000 <= result.scores["asterix"][0] < 1_010_000


def test_a_demo_and_the_episodes_that_start_from_it(monkeypatch):
    """No test can play that far, so here each replay begins near the top."""
    begin = protocols.begin

    def near_the_top(protocol):
        episode = begin(protocol)
        for address, value in ASTERIX_AT_999_900.items():
            episode.emulator.poke(address, value)
        return episode

    protocol = fastale.Demo.record("asterix", []).protocol
    for module in (protocols, seeking):
        monkeypatch.setattr(module, "begin", near_the_top)
    rewards, _, hashes = protocols.play(protocol, ACTIONS)
    actions = ACTIONS[: len(rewards)]
    demo = fastale.Demo.from_bytes(fastale.Demo(protocol, actions, rewards, hashes).to_bytes())
    assert demo.score == rewards.sum() + 1_000_000 and (np.diff(demo.returns) >= 0).all()
    info = fastale.Env("asterix").seek(demo, rewards.argmin() + 1)[1]
    assert (info["score"], info["raw_reward"]) == (1_000_000, -999_950)


def test_env_ale_keeps_the_score_or_refuses():
    env = started("asterix", **FRAME_BY_FRAME)
    poke(env.ale, ASTERIX_AT_999_900), env.step(0)
    state = env.ale.cloneState()
    poke(env.ale, dict.fromkeys(ASTERIX_AT_999_900, 0))
    assert env.step(0)[4]["score"] == 1_000_000
    with pytest.raises(ValueError, match="once it has rolled over"):
        env.ale.restoreState(pickle.loads(pickle.dumps(state)))
    with pytest.raises(TypeError, match="once it has rolled over"):
        pickle.dumps(env.ale.cloneState())
    env.ale.restoreState(state)
    assert env.step(0)[4]["score"] == 999_900
