"""Checkpoints on the pool: cloning, restoring and expanding."""

import _thread
import collections
import threading

import numpy as np
import pytest

import fastale
from fastale import Checkpoint, VectorEnv

from support import assert_same, freeway_demo, play, random_actions, slow_after, started


def along_a_game(game, count, every, **options):
    env, parents = started(game, **options), []
    for actions in random_actions(env, (count, every)):
        play(env, actions)
        parents.append(env.clone_state())
    return parents


def assert_as_on_an_env(children, parents, actions, **options):
    """Gives how many of the children ended their episode."""
    assert children.checkpoints.shape == (len(parents), len(actions))
    for row, parent in enumerate(parents):
        env = fastale.Env(parent.game, **options)
        for column, action in enumerate(actions):
            env.restore_state(parent)
            expected = env.step(action)[:4]
            child, *seen = (each[row, column] for each in children)
            assert_same((seen[0], *(each.item() for each in seen[1:])), expected)
            assert child.to_bytes() == env.clone_state().to_bytes()
    return (children.terminated | children.truncated).sum()


@pytest.mark.filterwarnings("ignore:fastale cannot call ALE natively")
@pytest.mark.parametrize(
    ("preset", "threads"), slow_after(2, [("ram", 3), ("sb3", 2), ("gymnasium", 1), ("dreamer", 2)])
)
def test_a_child_is_a_restore_a_step_and_a_clone(preset, threads, either_engine):
    options = {"preset": preset, "max_steps": 16}
    parents = along_a_game("breakout", 5, 5, **options)
    parents[1] = Checkpoint.from_bytes(parents[1].to_bytes())
    envs = VectorEnv("breakout", threads, num_threads=threads, **options)
    actions = range(envs.single_action_space.n)
    assert assert_as_on_an_env(envs.expand(parents), parents, actions, **options) == len(actions)


def test_rewards_and_endings():
    env, parents = started("breakout", preset="ram"), []
    for action in random_actions(env, 2000):
        before, (_, reward, terminated, *_) = env.clone_state(), env.step(action)
        parents += [before] * bool(reward or terminated)
        if terminated:
            break
    parents.append(env.clone_state())  # the game is over
    children = VectorEnv("breakout", 2, "ram").expand(parents, [3, 0, 3])
    assert assert_as_on_an_env(children, parents, [3, 0, 3], preset="ram") >= 4
    assert children.rewards.any()


def test_the_envs_stay_where_they_are():
    envs, untouched = VectorEnv("pong", 3), VectorEnv("pong", 3)
    envs.reset(seed=0), untouched.reset(seed=0)
    children = envs.expand(envs.clone_state())
    assert_same(envs.step([2, 3, 4]), untouched.step([2, 3, 4]))
    shown, _ = envs.restore_state(children.checkpoints[:, 1])
    assert_same(shown, children.observations[:, 1])
    assert envs.expand(children.checkpoints[0], [1]).rewards.shape == (6, 1)


def test_where_the_observations_go():
    envs, parent = VectorEnv("pong", 2), started("pong", steps=30).clone_state()
    out = np.zeros((1, 6, 4, 84, 84), np.uint8)
    assert envs.expand(parent, out=out).observations is out
    assert_same(out, envs.expand([parent]).observations)
    assert envs.expand(parent, observations=False).observations is None
    assert_same(out, envs.expand(collections.deque([parent])).observations)
    assert envs.expand([]).checkpoints.shape == (0, 6)
    assert envs.expand(parent, []).observations.shape == (1, 0, 4, 84, 84)


def test_several_games_and_an_episode_limit():
    parents = [started(game, steps=9).clone_state() for game in ("breakout", "pong", "breakout")]
    envs = VectorEnv(["pong", "breakout"], 2)
    assert_as_on_an_env(envs.expand(parents, [1, 3]), parents, [1, 3])
    with pytest.raises(ValueError, match="differ between these games"):
        envs.expand(parents)
    assert VectorEnv("pong", 1, max_episode_steps=10).expand(parents[1]).truncated.all()


def test_continuous_actions():
    options = {"preset": "ram", "continuous": True}
    env, actions = fastale.Env("breakout", **options), [[0.6, 0, 0], [1, 0, 0], [1, 3, 1]]
    env.reset(seed=0)
    envs, parents = VectorEnv("breakout", 2, **options), [env.clone_state()]
    children = envs.expand(parents, actions)
    assert_as_on_an_env(children, parents, actions, **options)
    assert len({child.ram.tobytes() for child in children.checkpoints[0]}) == 3
    with pytest.raises(ValueError, match="are continuous"):
        envs.expand(parents)
    with pytest.raises(ValueError, match=r"shape \(actions, 3\)"):
        envs.expand(parents, actions[0])


def test_observations_that_are_left_out_need_no_memory(monkeypatch):
    envs, parent = VectorEnv("pong", 2, scale=True), started("pong", scale=True).clone_state()
    monkeypatch.setattr("fastale._base.resources.free_memory", lambda: 60 << 20)
    assert envs.expand([parent] * 110, observations=False).rewards.size == 660
    with pytest.raises(MemoryError, match="observations"):
        envs.expand([parent] * 110)


def test_without_randomness_each_child_has_sticky_actions_of_its_own():
    options = {"preset": "ram", "repeat_action_probability": 0.7}
    env = started("breakout", steps=10, **options)

    def rams(parent, threads, seed):
        envs = VectorEnv("breakout", threads, num_threads=threads, **options)
        envs.reset(seed=seed)
        return [ram.tobytes() for ram in envs.expand(parent, [2, 3] * 20).observations[0]]

    fixed, fresh = env.clone_state(), env.clone_state(include_rng=False)
    assert len(set(rams(fixed, 2, 0))) <= 2 < len(set(rams(fresh, 2, 0)))
    assert rams(fresh, 1, 0) == rams(fresh, 3, 0) != rams(fresh, 1, 1)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (lambda c: ([c, None],), TypeError, "expected a Checkpoint"),
        (lambda c: (iter([c]),), TypeError, "in a list"),
        (lambda c: (np.array([[c]]),), ValueError, "one axis"),
        (lambda c: (started("breakout").clone_state(),), ValueError, "another game: breakout"),
        (lambda c: (started("pong", preset="ram").clone_state(),), ValueError, "incompatible"),
        (lambda c: (c, [0, 6]), ValueError, r"actions\[1\] must be from 0 to 5"),
        (lambda c: (c, [0.5]), TypeError, "integers"),
        (lambda c: (c, [[0]]), ValueError, "one axis"),
        (lambda c: (c, 0), ValueError, "one axis"),
        (lambda c: (c, None, 2), TypeError, "observations"),
        (lambda c: ([c] * 4000, [0] * 4000), ValueError, "16,000,000 children"),
        (lambda c: ([c] * 3000, [0] * 3000), MemoryError, "9,000,000 children would need"),
    ],
)
def test_bad_arguments(arguments, error, message, monkeypatch):
    monkeypatch.setattr("fastale._base.resources.free_memory", lambda: 1 << 32)
    with pytest.raises(error, match=message):
        VectorEnv("pong", 2).expand(*arguments(started("pong").clone_state()))


def test_not_under_a_curriculum_or_while_stepping():
    parent = started("freeway").clone_state()
    with pytest.raises(RuntimeError, match="curriculum"):
        VectorEnv(curriculum=fastale.BackwardCurriculum(freeway_demo(), 2)).expand(parent)
    envs = VectorEnv("freeway", 2)
    envs.reset(seed=0)
    idle = envs.clone_state(1)
    envs.send([1], [0])
    assert envs.clone_state(1).to_bytes() == idle.to_bytes()
    with pytest.raises(RuntimeError, match="still stepping"):
        envs.expand(parent)


def test_ctrl_c_stops_a_large_expansion():
    options = {"preset": "ram", "frame_skip": 200}
    envs, parent = VectorEnv("pong", 2, **options), started("pong", **options).clone_state()
    expected = envs.expand(parent).observations
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        envs.expand([parent] * 5000)  # a minute's work
    assert_same(envs.expand(parent).observations, expected)


@pytest.mark.parametrize("threads", [1, 4])
def test_cloning_and_restoring_equal_single_envs(threads):
    envs = VectorEnv("seaquest", 6, num_threads=threads)
    singles = [started("seaquest", seed=seed) for seed in range(6)]
    envs.reset(seed=0)
    envs.rollout(actions := random_actions(envs, (20, 6)))
    saved = envs.clone_state()
    for env, column, checkpoint in zip(singles, actions.T, saved, strict=True):
        env.rollout(column)
        assert checkpoint.to_bytes() == env.clone_state().to_bytes()
    envs.restore_state(saved[::-1])
    expected = [env.rollout(actions[:, 0]).observations for env in singles[::-1]]
    assert_same(envs.rollout(actions[:, [0] * 6]).observations, np.stack(expected, 1))
