import csv
import dataclasses
import json
import pickle

import numpy as np
import pytest
from PIL import Image

import fastale
from fastale import evaluation
from fastale.evaluation import ATARI_5, ATARI_26, ATARI_57, Evaluation, human_normalized

from support import FIXTURES, assert_same, slow_after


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


def test_the_batch_never_changes_and_a_bar_counts_the_games(capsys):
    batches = []

    def policy(observations, games):
        batches.append((observations.shape, games))
        return np.ones(len(games), int)

    options = {"preset": "ram", "max_steps": 300, "num_envs": 2}
    fastale.evaluate(policy, ["ALE/Breakout-v5", "Freeway"], 2, **options)
    assert set(batches) == {((2, 128), ("breakout", "freeway"))} and len(batches) == 600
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
        ({"policy": lambda *_: [0.5]}, "policy's actions must be integers"),
        ({"games": []}, "at least one"),
        ({"games": ["pong", "Pong"]}, "each once"),
        ({"games": ["pong", "pang"]}, "unknown game"),
        ({"episodes": 0}, "episodes"),
        ({"seed": -1}, "seed"),
        ({"num_threads": -1}, "num_threads"),
        ({"videos": 2, "episodes": 2}, "video_dir"),
        ({"videos": -1}, "videos"),
        ({"autoreset_mode": "SameStep"}, "unknown option"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fastale.evaluate(**{"policy": by_the_picture, "games": "pong", "episodes": 1} | arguments)


class Recurrent:
    """Its action depends on all that it has seen in the game."""

    def __init__(self):
        self.memory, self.starts = 0, 0

    def __call__(self, observations, games, first):
        seen = observations.reshape(len(games), -1).sum(axis=1, dtype=int)
        self.memory = (np.where(first, 0, self.memory) * 31 + seen) % 1009
        self.starts += first.sum()
        observations[:], first[:] = 0, True  # they are the policy's own
        return self.memory % 4


def test_a_recurrent_policy_scores_as_in_a_plain_loop():
    titles, scores, lengths = ["breakout", "alien"], {}, {}
    for title in titles:
        env = fastale.Env(title, "cleanrl", max_steps=250)
        for seed in range(5):
            policy, (obs, info), steps = Recurrent(), env.reset(seed=seed), 0
            while not info["game_over"]:
                action = policy(obs[None], [title], np.array([steps == 0]))[0]
                obs, _, terminated, _, info = env.step(action)
                steps += 1
                if terminated and not info["game_over"]:
                    obs, info = env.reset()
            scores.setdefault(title, []).append(info["score"])
            lengths.setdefault(title, []).append(steps)
    assert len({*lengths["breakout"]}) > 2
    for num_envs in (1, 4, 64):
        policy = Recurrent()
        result = fastale.evaluate(policy, titles, 5, "cleanrl", num_envs=num_envs, max_steps=250)
        assert {title: each.tolist() for title, each in result.scores.items()} == scores
        assert {title: each.tolist() for title, each in result.lengths.items()} == lengths
        assert policy.starts == 10


def test_who_is_given_first():
    seen = []

    class Module:
        def __call__(self, *arguments, **keywords):
            return self.forward(*arguments, **keywords)

        def forward(self, observations, games, first=None):
            return seen.append(first.tolist()) or [0]

    class OwnCall(Module):
        def __call__(self, observations, games):
            return [0]

    for policy in (
        OwnCall(),
        lambda _, __, first, /: seen.append(first.tolist()) or [0],
        lambda _, __, other=0, *, first: seen.append(first.tolist()) or [0],
        Module(),
        lambda _, __, **keywords: [len(keywords) * 99],
    ):
        fastale.evaluate(policy, "pong", 1, max_steps=2, progress=False)
    assert seen == [[True], [False]] * 3


def test_the_actions_of_idle_rows_are_ignored():
    def policy(_, games, first):
        policy.steps += 1
        return [0, 0 if policy.steps <= 5 else -1]

    policy.steps = 0
    assert fastale.evaluate(policy, "pong", 3, num_envs=2, max_steps=5).lengths["pong"].sum() == 15


@pytest.mark.slow
def test_a_jitted_policy_compiles_once():
    jax, traces = pytest.importorskip("jax"), []

    def policy(observations, games, first):
        traces.append(games)
        return (observations.sum(axis=1) + first) % 4

    fastale.evaluate(jax.jit(policy, static_argnums=1), ["breakout", "qbert"], 9, "ram", num_envs=8)
    assert len(traces) == 1


def test_the_table_tells_when_all_games_were_the_same():
    rng, options = np.random.default_rng(0), {"noop_max": 0, "max_steps": 30}
    same = fastale.evaluate(by_the_picture, "pong", 3, "cleanrl", **options)
    assert same.distinct == {"pong": 1} and "all 3 games were the same" in str(same)
    varied = fastale.evaluate(lambda *_: rng.integers(6, size=3), "pong", 3, "cleanrl", **options)
    assert_same([varied.scores, varied.lengths], [same.scores, same.lengths])
    assert varied.distinct == {"pong": 3} and "same" not in str(varied)
    single = str(fastale.evaluate(by_the_picture, "pong", 1, **options))
    assert "same" not in single and "interval" not in single


@pytest.mark.parametrize("options", slow_after(1, [{"preset": "cleanrl"}, {"continuous": True}]))
def test_a_video_shows_the_game_that_was_scored(tmp_path, monkeypatch, options):
    rng, shown = np.random.default_rng(0), []
    real = evaluation._playing.media.steady_screen

    def steady_screen(env):
        shown.append(env.clone_state().score)
        return real(env)

    def policy(_, games):
        return (
            rng.random((3, 3)) * [1, -3, 1] if "continuous" in options else rng.integers(6, size=3)
        )

    monkeypatch.setattr(evaluation._playing.media, "steady_screen", steady_screen)
    monkeypatch.setattr(evaluation._playing.media, "MOST_VIDEO_FRAMES", 20)
    folder = tmp_path / "new" / "videos"
    result = fastale.evaluate(policy, "qbert", 3, video_dir=folder, videos=2, **options)
    assert sorted(path.name for path in folder.iterdir()) == ["qbert-0.gif", "qbert-1.gif"]
    ends = [score for score, then in zip(shown, [*shown[1:], -1], strict=True) if then < score]
    assert ends == result.scores["qbert"][:2].tolist()
    with Image.open(folder / "qbert-1.gif") as video:
        assert video.size == (160, 210) and 10 < video.n_frames <= 22


def test_a_video_that_cannot_be_written_fails_before_any_play(tmp_path):
    (tmp_path / "pong-0.gif").mkdir()
    with pytest.raises(IsADirectoryError):
        fastale.evaluate(pytest.fail, "pong", video_dir=tmp_path)


def test_the_atari_5_estimate():
    """MuZero's published scores. Its median over all 57 games is 20.4."""
    raw = dict(zip(ATARI_5, (848_623, 23.94, 157_177.85, 955_137.84, 72_276), strict=True))
    result = Evaluation({title: np.array([score]) for title, score in raw.items()})
    assert round(result.atari5_median, 1) == 20.9 and "Atari-5 estimate" in str(result)
    poor = Evaluation({title: np.array([-30.0]) for title in (*ATARI_5, "tetris")})
    assert poor.atari5_median == 0
    with pytest.raises(ValueError, match="also needs scores for battle_zone"):
        Evaluation({"qbert": np.ones(1)}).atari5_median  # noqa: B018


def test_intervals():
    rng = np.random.default_rng(0)
    result = Evaluation({title: rng.normal(5000, 1000, 400) for title in ATARI_5})
    wide, narrow = result.intervals(), result.intervals(0.5)
    assert wide == result.intervals() != result.intervals(resamples=500)
    assert [*wide] == [*ATARI_5, "mean", "median", "iqm", "atari5_median"]
    for name, (low, high) in wide.items():
        value = result.scores[name].mean() if name in ATARI_5 else getattr(result, name)
        assert low < narrow[name][0] < value < narrow[name][1] < high
    assert 180 < np.ptp(wide["qbert"]) < 215  # 1.96 standard errors of 50, either way
    assert "{:,.1f} to {:,.1f}".format(*wide["qbert"]) in str(result)
    for arguments in ({"confidence": 95}, {"confidence": 1}, {"resamples": 0}):
        with pytest.raises(ValueError, match=next(iter(arguments))):
            result.intervals(**arguments)
    with pytest.raises(ValueError, match="two games"):
        Evaluation({"pong": np.ones(1)}).intervals()


def two_titles(seed=3):
    titles = ["ALE/Qbert-v5", "tetris"]
    return fastale.evaluate(by_the_picture, titles, 2, "cleanrl", seed=seed, max_steps=150)


def test_a_saved_result_has_what_is_needed_to_repeat_it(tmp_path):
    result = two_titles(seed=None)
    result.save(tmp_path / "scores.json")
    loaded = Evaluation.load(tmp_path / "scores.json")
    assert_same(vars(loaded), vars(result))
    assert loaded.versions["fastale"] == fastale.__version__ and loaded.preset == "cleanrl"
    assert loaded.protocol["qbert"] != loaded.protocol["tetris"]  # the id brings sticky actions
    again = fastale.evaluate(by_the_picture, "qbert", 2, loaded.protocol["qbert"], seed=loaded.seed)
    assert_same(again.scores["qbert"], result.scores["qbert"])


def test_csv(tmp_path):
    result = dataclasses.replace(two_titles(), preset="=1+1")
    result.scores["qbert"][1] = -5
    result.save(tmp_path / "scores.CSV")
    rows = list(csv.DictReader((tmp_path / "scores.CSV").read_text().splitlines()))
    assert [(row["game"], row["seed"], row["length"]) for row in rows[:2]] == [
        ("qbert", str(6 + k), str(result.lengths["qbert"][k])) for k in range(2)
    ]
    assert (rows[1]["score"], rows[1]["preset"], rows[3]["normalized"]) == ("-5.0", "'=1+1", "")
    assert float(rows[0]["normalized"]) == result.normalized["qbert"][0]
    assert fastale.Config(**json.loads(rows[3]["protocol"])) == result.protocol["tetris"]
    with pytest.raises(ValueError, match="suffix"):
        result.save(tmp_path / "scores.txt")
    with pytest.raises(ValueError, match="not JSON"):
        Evaluation.load(tmp_path / "scores.CSV")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_result_of_version_1(tmp_path, encoding):
    (tmp_path / "copy").write_text((FIXTURES / "evaluation-v1.json").read_text(), encoding)
    loaded = Evaluation.load(tmp_path / "copy")
    assert_same(vars(loaded), vars(two_titles()) | {"versions": loaded.versions})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "later release"),
        ({"format": None}, "not a fastale evaluation"),
        ({"games": {}}, "at least one title"),
        ({"games": {"pong": {}}}, "lacks 'scores'"),
        ({"games": {"pong": {"scores": [np.nan]}}}, "list of numbers"),
        ({"games": {"pong": {"scores": ["1"]}}}, "list of numbers"),
        ({"games": {"pong": {"scores": [1], "lengths": [1, 2]}}}, "a length for each"),
    ],
)
def test_a_damaged_result(tmp_path, change, message):
    saved = json.loads((FIXTURES / "evaluation-v1.json").read_text())
    (tmp_path / "bad.json").write_text(json.dumps(saved | change))
    with pytest.raises(ValueError, match=message):
        Evaluation.load(tmp_path / "bad.json")


def test_a_pickle_that_has_scores_alone(tmp_path):
    """As those of earlier releases do."""
    old = object.__new__(Evaluation)
    vars(old)["scores"] = {"pong": np.array([1.0, 2.0])}
    result = pickle.loads(pickle.dumps(old))
    result.save(tmp_path / "a.csv"), result.save(tmp_path / "a.json")
    assert str(Evaluation.load(tmp_path / "a.json")) == str(result) and result.lengths is None


@pytest.mark.parametrize(("typed", "meant"), [("atari5", "ATARI_5"), ("Atari-57", "ATARI_57")])
def test_a_suites_name_leads_to_the_suite(typed, meant):
    with pytest.raises(ValueError, match=rf"fastale\.evaluation\.{meant}$"):
        fastale.evaluate(lambda observations, games: [0], typed)
