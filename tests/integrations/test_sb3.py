import csv

import numpy as np
import pytest

import fastale

import references
from support import assert_same, breakout_demo, random_actions, slow_after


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


def logged(folder):
    rows = [row for path in folder.glob("*.csv") for row in path.read_text().splitlines()[2:]]
    return [(float(score), int(frames)) for score, frames, _ in csv.reader(rows)]


@pytest.mark.parametrize(
    ("game", "limit"),
    [("skiing", 300), ("berzerk", 600), ("breakout", 140), ("double_dunk", 500)],
)
def test_the_statistics_are_monitors(sb3, tmp_path, game, limit):
    """Skiing loses points in its no-ops, berzerk's reset has frames, breakout ends in a reset."""
    options = {"max_num_frames_per_episode": limit}
    ours = sb3.VecEnv(game, 1, seed=0, monitor_dir=tmp_path / "ours", **options)
    theirs = references.sb3_stack(game, seed=0, monitor_dir=tmp_path / "theirs", **options)
    ours.reset(), theirs.reset()
    in_resets = 0
    for _ in range(400):
        action = ours.action_space.sample()
        assert action == theirs.action_space.sample()
        (*_, done, (info,)), (*_, (expected,)) = ours.step([action]), theirs.step([action])
        assert [info.get("episode", {}).get(key) for key in "rl"] == [
            expected.get("episode", {}).get(key) for key in "rl"
        ]
        in_resets += done.item() and "episode" in ours.reset_infos[0]
    ours.close(), theirs.close()
    assert logged(tmp_path / "ours") == logged(tmp_path / "theirs") != []
    assert in_resets or game != "breakout"


def test_the_envs_attributes_and_methods(sb3):
    envs = sb3.VecEnv("breakout", 2, seed=0, max_episode_steps=3)
    envs.reset()
    infos = [envs.step([0, 0])[3][0] for _ in range(3)]
    assert ["episode" in info for info in infos] == [False, False, True]
    assert [ale.lives() for ale in envs.get_attr("ale")] == [5, 5] and not envs.has_attr("nothing")
    assert envs.get_attr("np_random_seed") == [0, 1]
    assert_same(envs.env_method("ram", indices=[1, 1]), [envs.vector_env.ram()[1]] * 2)


@pytest.mark.slow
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


def test_a_second_run_keeps_the_first_ones_log(sb3, tmp_path):
    from stable_baselines3.common.monitor import load_results

    pytest.importorskip("pandas")
    for steps in (3, 4, 5):  # none is closed, as after a pre-emption
        envs = sb3.VecEnv("pong", 1, max_steps=steps, noop_max=0, monitor_dir=tmp_path)
        envs.reset()
        for _ in range(steps):
            envs.step([0])
    assert load_results(tmp_path)["l"].tolist() == [8 + 4 * steps for steps in (3, 4, 5)]


def test_attributes_are_those_of_dummy_vec_env_over_monitor(sb3):
    limit, seen = {"max_num_frames_per_episode": 300}, []
    for envs in (
        sb3.VecEnv("breakout", 2, seed=5, **limit),
        references.sb3_stack("breakout", 2, seed=5, **limit),
    ):
        envs.reset()
        for actions in random_actions(4, (160, 2)):
            envs.step(actions)
        for _ in range(90):  # a game, past the VecEnv
            if any(envs.env_method("step", 0, indices=0)[0][2:4]):
                envs.env_method("reset", indices=0)
        envs.set_attr("label", "last", indices=-1), envs.set_attr("label", "first", [0])
        unwrapped, specs = envs.get_attr("unwrapped"), envs.get_attr("spec")
        seen.append(
            [
                [(env.ale.getRAM(), env.get_action_meanings(), env.render()) for env in unwrapped],
                [(spec.name, spec.version) for spec in specs],
                [envs.env_method(f"get_episode_{each}") for each in ("rewards", "lengths")],
                [len(times) for times in envs.env_method("get_episode_times")],
                [envs.env_method("get_total_steps", indices=each) for each in (-1, None)],
                (envs.get_attr("total_steps", []),),
                (envs.get_attr("label"), envs.has_attr("num_envs"), envs.get_attr("render_mode")),
                envs.envs[1].unwrapped is unwrapped[1],
            ]
        )
    assert_same(*seen)
    assert min(seen[0][3]) > 1


def test_an_envs_spec_makes_another_and_its_options_are_fixed(sb3):
    envs = sb3.VecEnv("ALE/Pong-v5", 1, frame_skip=3)
    assert envs.get_attr("unwrapped")[0].spec.make().unwrapped.config == envs.vector_env.config
    for each in (envs, envs.vector_env):
        for name in ("frame_skip", "max_episode_steps"):
            with pytest.raises(AttributeError, match=f"cannot set {name}"):
                each.set_attr(name, 2)


def test_the_total_counts_games_that_a_reset_cut_short(sb3):
    envs = sb3.VecEnv("pong", 1, noop_max=0, fire_reset=False)
    for _ in range(2):
        envs.reset(), envs.step([0])
    assert envs.get_attr("total_steps") == [8]


def dqn(sb3, buffer=None, **options):
    from stable_baselines3 import DQN

    small = {"features_extractor_kwargs": {"features_dim": 16}}
    envs = sb3.VecEnv("breakout", 2, size=36, max_steps=30)
    options = {"buffer_size": 90, "learning_starts": 20, "batch_size": 8, "seed": 0} | options
    options |= {"exploration_initial_eps": 0.3, "exploration_final_eps": 0.3}
    return DQN("CnnPolicy", envs, replay_buffer_class=buffer, policy_kwargs=small, **options)


def weights(model):
    return [each.numpy() for each in model.policy.state_dict().values()]


ONE_ARRAY = {
    "optimize_memory_usage": True,
    "replay_buffer_kwargs": {"handle_timeout_termination": False},
}


@pytest.mark.parametrize("options", slow_after(1, [{}, ONE_ARRAY]))
def test_dqn_learns_the_same_weights_with_either_buffer(sb3, options):
    untrained = weights(dqn(sb3))
    ours, theirs = (dqn(sb3, buffer, **options).learn(240) for buffer in (sb3.ReplayBuffer, None))
    assert_same(weights(ours), weights(theirs))
    assert not np.array_equal(weights(ours)[0], untrained[0])
    assert_same(np.asarray(ours.replay_buffer.observations), theirs.replay_buffer.observations)


@pytest.mark.slow
def test_the_buffer_mixes_with_n_step_returns(sb3):
    from stable_baselines3.common.buffers import NStepReplayBuffer

    class Mixed(sb3.ReplayBuffer, NStepReplayBuffer):
        pass

    ours = dqn(sb3, Mixed, replay_buffer_kwargs={"n_steps": 3, "gamma": 0.99}).learn(200)
    assert_same(weights(ours), weights(dqn(sb3, n_steps=3).learn(200)))


def test_a_buffer_of_ten_million_starts_small(sb3):
    envs = sb3.VecEnv("pong", 1)
    buffer = sb3.ReplayBuffer(10**7, envs.observation_space, envs.action_space)
    assert buffer.next_observations.nbytes < 5e8 and buffer.obs_shape == (84, 84, 4)
    with pytest.raises(TypeError, match="Box"):
        sb3.ReplayBuffer(10, envs.action_space, envs.action_space)
