import csv

import numpy as np
import pytest

import fastale
from fastale.integrations.dreamer import DreamerEnv

import references
from support import PLAIN, assert_same, breakout_demo, random_actions

RESET = {"action": np.int32(0), "reset": np.True_}


def dreamer_steps(env, actions):
    return [env.step({"action": np.int32(action), "reset": np.False_}) for action in actions]


def flags(step):
    return step["is_first"], step["is_last"], step["is_terminal"]


@pytest.mark.parametrize(
    "options", [{}, {"grayscale": False, "size": (64, 64), "full_action_space": False}]
)
def test_dreamer_fits_the_real_spaces(options):
    pytest.importorskip("elements")
    env = DreamerEnv("pong", max_steps=4, **options)
    assert env.act_space["action"].classes == (6 if options else 18)
    for _ in range(12):
        step = env.step({name: space.sample() for name, space in env.act_space.items()})
        assert step.keys() == env.obs_space.keys()
        assert all(step[name] in space for name, space in env.obs_space.items())


def test_dreamer_follows_env_and_resets_itself():
    adapter, env = (
        DreamerEnv("skiing", seed=4, max_steps=3),
        fastale.Env("skiing", "dreamer", max_steps=3),
    )
    steps = dreamer_steps(adapter, [3] * 5)
    expected = [env.reset(seed=4), *(env.step(3) for _ in range(3)), env.reset()]
    assert_same([step["image"] for step in steps], [each[0] for each in expected])
    assert [step["reward"] for step in steps] == [0, *(each[1] for each in expected[1:4]), 0]
    first, plain, timed_out = (True, False, False), (False, False, False), (False, True, False)
    assert [flags(step) for step in steps] == [first, plain, plain, timed_out, first]
    assert flags(adapter.step(RESET)) == first


@pytest.mark.parametrize(
    ("life_loss", "lost_lives"), [("ignore", []), ("flag", [(False, False, True)] * 4)]
)
def test_dreamers_lives(life_loss, lost_lives):
    adapter = DreamerEnv("breakout", life_loss=life_loss, **PLAIN)
    events = [flags(step) for step in dreamer_steps(adapter, [1] * 126) if any(flags(step))]
    assert events[: len(lost_lives) + 2] == [(True, False, False), *lost_lives, (False, True, True)]


def test_dreamers_reset_after_a_flagged_life_is_a_real_one():
    adapter = DreamerEnv("breakout", life_loss="flag")
    while not dreamer_steps(adapter, [1])[0]["is_terminal"]:
        pass
    adapter.step(RESET)
    assert adapter.env.ale.lives() == 5


@pytest.fixture
def sb3():
    pytest.importorskip("stable_baselines3")
    from fastale.integrations import sb3

    return sb3


def test_a_game_that_restarts_at_a_lost_life_has_statistics(sb3):
    envs = sb3.VecEnv("breakout", 1, seed=0, life_loss="restart")
    envs.reset()
    steps = [envs.step(np.array([1])) for _ in range(100)]
    dones = [done.item() for _, _, done, _ in steps]
    assert any(dones) and ["episode" in infos[0] for *_, infos in steps] == dones


def test_the_monitor_file_has_whole_games(sb3, tmp_path):
    envs = sb3.VecEnv("space_invaders", 2, seed=0, max_steps=250, monitor_dir=tmp_path / "new")
    envs.reset()
    infos = [info for _ in range(260) for info in envs.step(np.ones(2, int))[3]]
    envs.close()
    scores = [info["score"] for info in infos if info["game_over"]]
    rows = csv.DictReader((tmp_path / "new/monitor.csv").read_text().splitlines()[1:])
    assert [float(row["r"]) for row in rows] == scores and min(scores) > 20


def test_a_curriculum_keeps_the_replay_defaults(sb3):
    envs = sb3.VecEnv(curriculum=fastale.BackwardCurriculum(breakout_demo(), 2))
    assert envs.vector_env.config == fastale.ReplayResetEnv(breakout_demo()).config


def test_the_vec_env_equals_sb3s_own(sb3):
    limit = {"max_num_frames_per_episode": 750}
    ours, theirs = (
        sb3.VecEnv("breakout", 2, seed=5, **limit),
        references.sb3_stack("breakout", 2, **limit),
    )
    theirs.seed(5)
    assert_same(ours.reset(), theirs.reset())
    endings = set()
    for actions in random_actions(4, (500, 2)):
        (*a, infos), (*b, their_infos) = ours.step(actions), theirs.step(actions)
        assert_same(a, b)
        for info, expected in zip(infos, their_infos, strict=True):
            for key in ("lives", "frame_number", "TimeLimit.truncated"):
                assert info[key] == expected[key]
            assert ("terminal_observation" in info) == ("terminal_observation" in expected)
            if "episode" in info or "episode" in expected:
                assert_same(*[[each["episode"][key] for key in "rl"] for each in (info, expected)])
                endings.add(info["TimeLimit.truncated"])
            else:
                assert_same(info.get("terminal_observation"), expected.get("terminal_observation"))
    assert endings == {True, False}
    assert_same(ours.render(), theirs.render())
    assert ours.env_method("get_action_meanings", indices=1) == [["NOOP", "FIRE", "RIGHT", "LEFT"]]


def test_ppo_trains_on_it(sb3):
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.evaluation import evaluate_policy

    torch.set_num_threads(1)
    envs = sb3.VecEnv("breakout", 4, max_steps=40)
    model = PPO("CnnPolicy", envs, n_steps=32, batch_size=64, n_epochs=1, seed=0)
    before = model.policy.action_net.weight.detach().clone()
    model.learn(3 * 4 * 32)
    assert not torch.equal(before, model.policy.action_net.weight)
    assert len(model.ep_info_buffer) >= 8
    assert min(evaluate_policy(model, envs, 4, return_episode_rewards=True)[1]) > 4 * 40
