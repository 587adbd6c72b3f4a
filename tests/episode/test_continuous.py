import pickle

import numpy as np
import pytest
from ale_py.vector_env import AtariVectorEnv

import fastale
from fastale._cli import commands as cli

import references
from support import SyncVectorEnv, assert_agree, assert_same, breakout_demo, play, slow_after


def random_moves(*shape):
    """Some lie outside the space, as an unclipped policy's do."""
    return np.random.default_rng(0).uniform([-0.3, -4, 0], [1.4, 4, 1], (*shape, 3)).astype("f4")


def continuous(game="breakout", preset="ram", **options):
    env = fastale.Env(game, preset, continuous=True, **options)
    env.reset(seed=0)
    return env


@pytest.mark.parametrize("game", slow_after(1, ["breakout", "kaboom", "seaquest", "skiing"]))
def test_it_equals_ales_env(game, either_engine):
    options = {"continuous": True, "continuous_action_threshold": 0.3}
    ours, theirs = fastale.Env(game, "ram", **options), references.ram_env(game, **options)
    assert ours.action_space == theirs.action_space
    assert_agree(ours, theirs, 500, actions=random_moves(500))


def test_pushes_on_the_very_threshold():
    angles = np.random.default_rng(0).uniform(-3, 3, 600).astype("f4")
    radii = np.float32(0.1) / np.abs(np.where(np.arange(600) % 2, np.cos(angles), np.sin(angles)))
    actions = np.stack([radii, angles, np.full(600, 0.1, "f4")], axis=1)
    options = {"continuous": True, "continuous_action_threshold": 0.1}
    ours, theirs = fastale.Env("boxing", "ram", **options), references.ram_env("boxing", **options)
    assert_agree(ours, theirs, 600, actions=actions)


def test_it_equals_ales_vector_env():
    options = {"continuous": True, "noop_max": 0}
    ours, theirs = (
        fastale.VectorEnv("pong", 2, "ale", **options),
        AtariVectorEnv("pong", 2, **options),
    )
    assert ours.action_space == theirs.action_space
    assert_same(ours.reset()[0], theirs.reset()[0])
    for actions in random_moves(150, 2):
        assert_same(ours.step(actions)[0], theirs.step(actions)[0])


def test_every_way_to_step_agrees():
    moves, options = random_moves(120, 5), {"preset": "ram", "continuous": True}
    oracle = SyncVectorEnv([lambda: fastale.Env("breakout", **options)] * 5)
    envs = fastale.VectorEnv("breakout", 5, num_threads=2, **options)
    assert envs.action_space == oracle.action_space
    assert_same(envs.reset(seed=0), oracle.reset(seed=0))
    start, expected = envs.clone_state(), np.array([oracle.step(row)[0] for row in moves])
    assert_same(np.array([envs.step(row.astype(np.float64))[0] for row in moves]), expected)
    envs.restore_state(start)
    assert_same(envs.rollout(moves).observations, expected)
    envs.restore_state(start)
    for row, observations in zip(moves, expected, strict=True):
        envs.send(row)
        assert_same(envs.recv()[0], observations)
    assert_same(continuous().rollout(moves[:50, 0].tolist()).observations, expected[:50, 0])


def test_a_checkpoint_holds_the_sticky_strength():
    env, other = (continuous(repeat_action_probability=0.9) for _ in range(2))
    for _ in range(15):
        env.step([0.6, 0, 0])
        other.restore_state(pickle.loads(pickle.dumps(env.clone_state())))
        assert_same(*(play(each, [[1, np.pi, 1]] * 3) for each in (env, other)))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ([0.5, np.nan, 0], r"1\] must be a finite"),
        ([np.inf, 0, 0], "finite"),
        ([1e39, 0, 0], "finite float32"),
        ([0.5, 0], "shape"),
        (1, "shape"),
        ([[0.5, 0, 0]], "shape"),
        (["0", "0", "0"], "numbers"),
        ([None, 0, 0], "numbers"),
    ],
)
def test_a_bad_action_moves_nothing(action, message):
    env, envs = continuous(), fastale.VectorEnv("breakout", 1, "ram", continuous=True)
    envs.reset(seed=0)
    for call, argument in [
        *[(env.step, action), (env.rollout, [action])],
        *[(envs.step, [action]), (envs.send, [action]), (envs.rollout, [[action]])],
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call(argument)
    assert env.step([0, 0, 0])[4]["frame_number"] == envs.step([[0, 0, 0]])[4]["frame_number"] == 4


def test_demos_say_that_they_cannot_hold_them():
    with pytest.raises(ValueError, match="cannot hold continuous"):
        fastale.DemoRecorder(continuous())
    with pytest.raises(ValueError, match="cannot hold continuous"):
        fastale.Demo.record("breakout", random_moves(3), continuous=True)


def test_a_continuous_agent_can_start_from_a_demo():
    demo, options = breakout_demo(), {"frac_sample": 0, "reset_steps_ignored": 20}
    env = fastale.ReplayResetEnv(demo, 60, continuous=True, obs_type="ram", **options)
    env.reset(seed=0)
    env.rollout(random_moves(20))
    assert_same(env.ram(), continuous().seek(demo, 60)[0])


def test_the_command_line(tmp_path, capsys):
    video = tmp_path / "out.gif"
    options = ["--preset=ram", "--set=continuous=true", f"--video={video}"]
    assert cli.main(["rollout", "pong", "--steps=5", *options]) == 0
    assert video.read_bytes().startswith(b"GIF")


def test_an_ale_without_paddle_strengths_is_refused_before_play(monkeypatch):
    monkeypatch.setenv("FASTALE_ENGINE", "ale")
    monkeypatch.setattr("fastale._ale.calls.HAS_STRENGTH", False)
    with pytest.raises(ValueError, match=r"need ale-py 0\.10"):
        fastale.Env("breakout", continuous=True)
