import numpy as np
import pytest

import fastale
from fastale import evaluation
from fastale.evaluation import ATARI_5, ATARI_26, ATARI_57, Evaluation, human_normalized

from support import assert_same, slow_after


def by_the_picture(observations, games):
    """It depends on nothing else, so a plain loop must get the same scores."""
    assert len(observations) == len(games)
    return observations.reshape(len(games), -1).sum(axis=1, dtype=int) % 4


def whole_game(env, seed):
    obs, info = env.reset(seed=seed)
    while not info["game_over"]:
        obs, _, terminated, _, info = env.step(by_the_picture(obs[None], [env.game])[0])
        if terminated and not info["game_over"]:
            obs, info = env.reset()
    return info["score"]


@pytest.mark.parametrize("preset", slow_after(1, ["cleanrl", "dopamine", "atari100k"]))
def test_scores_are_those_of_whole_games_in_a_plain_loop(preset):
    titles, options = ["breakout", "alien"], {"preset": preset, "max_steps": 300}
    envs = [fastale.Env(title, **options) for title in titles]
    expected = {env.game: np.array([whole_game(env, 6 + k) for k in range(3)]) for env in envs}
    assert len({*expected["alien"]}) > 1 and min(expected["alien"] % 10) == 0  # not clipped
    for num_envs in (1, 4, 64):
        result = fastale.evaluate(by_the_picture, titles, 3, seed=2, num_envs=num_envs, **options)
        assert_same(result.scores, expected)


def test_a_game_that_ends_in_the_reset_after_a_lost_life():
    env = fastale.Env("breakout", "cleanrl", noop_max=0)
    env.reset(seed=0)
    env.rollout([0] * 200)
    limit, steps = env.ale.getEpisodeFrameNumber() + 3, []
    options = {"noop_max": 0, "max_num_frames_per_episode": limit}
    fastale.evaluate(lambda *_: steps.append(0) or [0], "breakout", 1, "cleanrl", **options)
    assert len(steps) == (limit - 3 - 8) // 4


def test_a_lost_life_does_not_restart_the_game():
    a, b = (
        fastale.evaluate(by_the_picture, "qbert", 2, "ram", life_loss=each).scores
        for each in ("restart", "ignore")
    )
    assert_same(a, b)


def test_a_policy_that_stalls_is_stopped(monkeypatch):
    monkeypatch.setattr(evaluation._playing, "_FRAME_LIMIT", 50)
    steps = []
    fastale.evaluate(lambda *_: steps.append(0) or [0], "breakout", 1, "machado")
    assert len(steps) == 10


def test_the_policy_sees_only_games_in_progress_and_a_bar_counts_them(capsys):
    batches = []

    def policy(observations, games):
        batches.append(games)
        return np.ones(len(games), int)

    options = {"preset": "ram", "max_steps": 300, "num_envs": 2}
    fastale.evaluate(policy, ["ALE/Breakout-v5", "Freeway"], 2, **options)
    assert set(batches) == {("breakout", "freeway"), ("freeway",)} and len(batches) == 600
    assert "4/4" in capsys.readouterr().err
    fastale.evaluate(policy, "pong", 1, max_steps=1, progress=False)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "titles", slow_after(1, [["skiing", "lost_luggage"], [*ATARI_57]]), ids=len
)
def test_one_policy_of_18_actions(titles):
    rng = np.random.default_rng(0)
    result = fastale.evaluate(
        lambda _, games: rng.integers(18, size=len(games)), titles, 1, "machado", max_steps=40
    )
    assert result.games == tuple(titles)


def test_skiings_actions():
    def score(action, actions):
        options = {"max_steps": 1500, "full_action_space": actions}
        return fastale.evaluate(lambda *_: [action], "skiing", 1, "ram", **options).scores["skiing"]

    right = score(1, False)
    assert right == score(2, "legal") == score(3, True) != score(11, True) == score(0, True)
    with pytest.raises(ValueError, match=r"policy's actions.*'skiing': 3.*full_action_space=True"):
        score(3, False)


def test_the_lists_and_their_scores():
    assert [len(set(each)) for each in (ATARI_5, ATARI_26, ATARI_57)] == [5, 26, 57]
    assert {*ATARI_5, *ATARI_26} < set(ATARI_57) < set(fastale._ale.catalog.names())
    assert human_normalized("ALE/Pong-v5", -20.7) == 0 and human_normalized("Pong-v5", 14.6) == 1
    assert human_normalized("enduro", [0, 1721]).tolist() == [0, 2]
    with pytest.raises(ValueError, match="tetris is not in Atari-57"):
        human_normalized("tetris", 1)


def test_summaries():
    shares = np.array([[0, 1, 8], [0.25, 2, 0], [0.5, 4, 0.5], [0.25, 1, 0.5]])
    titles = ("enduro", "venture", "montezuma_revenge")  # whose random scores are 0
    humans = [evaluation.REFERENCE_SCORES[title].human for title in titles]
    result = Evaluation(dict(zip(titles, (shares * humans).T, strict=True)))
    assert_same(result.runs_by_games, shares)
    assert_same(result.normalized["venture"], shares[:, 1])
    assert (result.mean, result.median, result.iqm) == (1.5, 2, 3.75 / 6)
    assert str(result).endswith("mean 1.500, median 2.000, IQM 0.625")

    result = Evaluation(result.scores | {"tetris": np.ones(4)})
    assert tuple(result.normalized) == titles and "tetris" in str(result)
    with pytest.raises(ValueError, match="tetris"):
        result.mean  # noqa: B018


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"policy": None}, "policy"),
        ({"policy": lambda *_: 0}, "policy's actions must have shape"),
        ({"games": []}, "at least one"),
        ({"games": ["pong", "Pong"]}, "each once"),
        ({"games": ["pong", "pang"]}, "unknown game"),
        ({"episodes": 0}, "episodes"),
        ({"seed": -1}, "seed"),
        ({"num_threads": -1}, "num_threads"),
        ({"autoreset_mode": "SameStep"}, "unknown option"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fastale.evaluate(**{"policy": by_the_picture, "games": "pong", "episodes": 1} | arguments)
