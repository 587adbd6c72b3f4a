"""`info["episode"]`: each whole game's score and length."""

import gymnasium
import numpy as np
import pytest

import fastale

import references
from support import breakout_demo, history, play, random_actions, started


def reported(results):
    infos = [result[-1] for result in results]
    return [(info["episode"]["r"], info["episode"]["l"]) for info in infos if "episode" in info]


@pytest.mark.parametrize("preset", ["cleanrl", "sb3"])
@pytest.mark.parametrize(("game", "limit"), [("ms_pacman", 1500), ("breakout", 140)])
def test_they_are_the_originals(preset, game, limit, monkeypatch):
    """Both have a recorder right around ALE. Breakout's games also end within resets."""
    pytest.importorskip("stable_baselines3")
    atari, recorders = references.atari, []

    def recorded(*arguments, **options):
        recorders.append(gymnasium.wrappers.RecordEpisodeStatistics(atari(*arguments, **options)))
        return recorders[0]

    monkeypatch.setattr(references, "atari", recorded)
    theirs = references.cleanrl_chain(game, max_num_frames_per_episode=limit)
    ours = started(game, preset=preset, max_num_frames_per_episode=limit)
    theirs.reset(seed=0)
    actions = random_actions(ours, 600)
    for action in actions:
        if any(theirs.step(action)[2:4]):
            theirs.reset()
    expected = list(zip(recorders[0].return_queue, recorders[0].length_queue, strict=True))
    assert reported(result for result, _ in play(ours, actions)) == expected != []


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_env_reports_whole_games_unclipped(mode):
    envs = fastale.VectorEnv("ms_pacman", 3, "cleanrl", autoreset_mode=mode)
    scores = []
    for *_, outer in history(envs, 900):
        for info in (outer, outer.get("final_info", outer))[: 1 + ("final_info" in outer)]:
            assert ("episode" in info) == info["game_over"].any()
            if "episode" in info:
                assert np.array_equal(info["_episode"], info["game_over"])
                assert np.array_equal(info["episode"]["r"], info["score"] * info["game_over"])
                scores += info["episode"]["r"][info["_episode"]].tolist()
    assert len(scores) >= 3 and min(scores) >= 50


@pytest.mark.parametrize(
    ("make", "games"),
    [
        (lambda: fastale.Env("breakout", max_steps=10), 0),
        (lambda: fastale.Env("breakout", "sb3", max_steps=10, episode_in_info=False), 0),
        (lambda: fastale.Env("breakout", max_steps=10, episode_in_info=True), 6),
        (lambda: fastale.Env("breakout", life_loss="flag", episode_in_info=True), 0),
        (lambda: fastale.Env("breakout", life_loss="restart", episode_in_info=True), 2),
        (lambda: fastale.ReplayResetEnv(breakout_demo(), 0, max_steps=10, episode_in_info=True), 6),
    ],
)
def test_the_option_and_what_ends_a_game(make, games):
    env = make()
    env.reset(seed=0)
    assert len(reported(result for result, _ in play(env, [1] * 60))) == games


def test_a_recorder_passes_on_a_game_that_ends_in_a_reset():
    recorder = fastale.DemoRecorder(fastale.Env("breakout", "sb3", max_num_frames_per_episode=140))
    recorder.reset(seed=0)
    infos = []
    for _ in range(200):
        if any(recorder.step(1)[2:4]):
            infos.append(recorder.reset()[1])
    assert [info["game_over"] for info in infos] == ["episode" in info for info in infos]
    assert any(info["game_over"] for info in infos)
