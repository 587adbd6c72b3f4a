import copy
import functools
import os
import signal
import threading
import time
import tracemalloc

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import fastale
from fastale import Demo, ReplayResetEnv
from fastale._envs.curriculum.env import lowest_ahead
from fastale._envs.demos import seeking

from support import assert_same, breakout_demo, freeway_demo, random_actions, slow_after, started

EXACT = {"repeat_action_probability": 0, "noop_max": 0, "frac_sample": 0}


@functools.cache
def pong_demo():
    """A point won, then points lost: the score peaks in the middle and ends below zero."""
    env = started("pong", preset="go_explore")
    start = env.clone_state()
    for seed in range(500):
        env.restore_state(start)
        actions = np.repeat(random_actions(env, 90, seed), 2)
        rewards = env.rollout(actions[:100], observations=False).rewards
        if rewards.sum() > 0:
            return Demo.record("pong", [*actions[:100], *[0] * 130])
    raise AssertionError("no random start won a point")


def finish(env, policy):
    """Plays an episode, and gives each step's (reward, terminated, truncated, info)."""
    position, steps = env.reset()[1]["start"], []
    while not (steps and (steps[-1][1] or steps[-1][2])):
        steps.append(env.step(policy(position + len(steps)))[1:])
    return steps


def following(demo):
    return lambda step: demo.actions[step] if step < len(demo) else 0


@pytest.mark.parametrize(
    "make_demo", slow_after(2, [breakout_demo, freeway_demo, pong_demo, freeway_demo])
)
def test_the_demos_own_actions_succeed_from_every_start(make_demo):
    demo = make_demo()
    env = ReplayResetEnv(demo, allowed_lag=0, max_steps=len(demo), **EXACT)
    assert make_demo is not pong_demo or demo.returns.max() > 0 > demo.score
    for start in range(len(demo)):
        env.starting_point = start
        assert env.reset()[1]["score"] == demo.rewards[:start].sum()
        run = env.rollout(demo.actions[start:-1], observations=False)
        assert_same(run.rewards, np.clip(demo.rewards[start:][: len(run.rewards)], -1, 1))
        assert not run.terminated.any()
        if run.truncated.any():  # only success truncates this early
            assert demo.returns[start : start + len(run.rewards)].max() == demo.returns.max()
        elif start % 10 == 0:
            *_, (_, _, _, info) = finish(env, following(demo))
            assert info["as_good_as_demo"] and info["start"] == start
        else:
            assert env.step(demo.actions[-1])[4].get("as_good_as_demo", True)


@pytest.mark.parametrize("lag", [0, 7, 50])
def test_doing_nothing_lags_behind(lag):
    demo = freeway_demo()
    steps = finish(ReplayResetEnv(demo, 3, allowed_lag=lag, **EXACT), lambda _: 0)
    _, terminated, truncated, info = steps[-1]
    assert 3 + len(steps) - 1 == np.flatnonzero(demo.rewards)[0] + lag
    assert (terminated, truncated, info["end_reason"], info["as_good_as_demo"]) == (
        True,
        False,
        "lag",
        False,
    )
    assert not any("end_reason" in step[3] for step in steps[:-1])


def test_doing_nothing_fails_where_rewards_are_negative():
    env = ReplayResetEnv(pong_demo(), 0, allowed_lag=5, **EXACT)
    info = finish(env, lambda _: 0)[-1][3]
    assert info["end_reason"] == "lag" and not info["random_reset"]


def test_a_deficit_and_the_test_past_the_demos_end():
    demo = freeway_demo()
    steps = finish(ReplayResetEnv(demo, 3, allowed_score_deficit=1, **EXACT), lambda _: 0)
    assert 3 + len(steps) - 1 == len(demo) - 1 + 50
    env = ReplayResetEnv(demo, len(demo) - 20, allowed_score_deficit=1, max_steps=30, **EXACT)
    assert finish(env, lambda _: 0)[-1][3]["as_good_as_demo"]


def test_success_plays_on_for_a_random_time():
    env, twin = ReplayResetEnv(freeway_demo(), **EXACT), np.random.default_rng(3)
    env.np_random = np.random.default_rng(3)
    for _ in range(6):
        steps = finish(env, lambda _: 1)
        _, terminated, truncated, info = steps[-1]
        assert len(steps) == 1 + int(np.exp(7 * twin.random(2)[1]))
        assert (terminated, truncated, info["random_reset"], info["end_reason"]) == (
            False,
            True,
            True,
            "success",
        )


def test_the_other_endings():
    demo = breakout_demo()

    def ending(start, **options):
        steps = finish(ReplayResetEnv(demo, start, **EXACT | options), following(demo))
        return len(steps), *steps[-1][1:3], steps[-1][3]["end_reason"]

    assert ending(len(demo) - 1) == (1, True, False, "game_over")
    assert ending(20, max_steps=3) == (3, False, True, "limit")
    assert ending(0, life_loss="restart")[1:] == (True, False, "life_lost")


def test_warm_up_and_entropy():
    demo = breakout_demo()
    env = ReplayResetEnv(demo, 30, reset_steps_ignored=10, inc_entropy_threshold=4, frac_sample=0)
    seeker = fastale.Env("breakout", "go_explore")
    assert_same(env.reset(seed=0)[0], seeker.seek(demo, 20)[0])
    steps = [env.step(3) for _ in range(16)]
    assert_same(
        [step[0] for step in steps[:10]], [seeker.seek(demo, at)[0] for at in range(21, 31)]
    )
    assert [step[4]["invalid_transition"] for step in steps] == [True] * 10 + [False] * 6
    assert [step[4]["increase_entropy"] for step in steps] == [True] * 14 + [False] * 2
    env.starting_point = 4
    assert env.reset()[1]["episode_frame_number"] == 0


def test_sampled_starts_and_no_ops():
    demo = breakout_demo()
    env = ReplayResetEnv(demo, len(demo) - 5)
    env.reset(seed=0)
    starts = np.array([env.reset()[1]["start"] for _ in range(500)])
    assert set(starts) == set(range(len(demo) - 5, len(demo)))
    assert 55 < (starts != len(demo) - 5).sum() < 105
    env = ReplayResetEnv(demo, 0, frac_sample=0, noop_max=3)
    env.reset(seed=0)
    assert {env.reset()[1]["episode_frame_number"] for _ in range(60)} == {0, 1, 2, 3}


def test_defaults_and_check_env():
    env = ReplayResetEnv(breakout_demo())
    config = env.config
    assert env.starting_point == len(env.demo) - 1
    assert (config.repeat_action_probability, config.clip_reward, config.size) == (
        0.25,
        True,
        (105, 80),
    )
    check_env(ReplayResetEnv(breakout_demo(), 40), skip_render_check=True)
    assert ReplayResetEnv(breakout_demo(), preset="sb3").reset()[0].shape == (84, 84, 4)


def test_counts_are_demo_steps_at_a_longer_frame_skip():
    demo = Demo.record("freeway", np.repeat(freeway_demo().actions, 4), frame_skip=1)
    env = ReplayResetEnv(demo, 41, frame_skip=4, reset_steps_ignored=10, max_steps=20, **EXACT)
    steps = finish(env, lambda _: 1)
    assert [step[3]["episode_frame_number"] for step in steps] == list(range(37, 62, 4))
    assert [step[3]["invalid_transition"] for step in steps] == [True] * 2 + [False] * 5


@pytest.mark.parametrize(
    "options",
    [
        {"starting_point": -1},
        {"starting_point": 10**6},
        {"frac_sample": 2},
        {"allowed_lag": -1},
        {"allowed_score_deficit": float("nan")},
        {"reset_steps_ignored": 0.5},
        {"frame_skip": 3},
        {"mode": 4},
        {"alowed_lag": 1},
        {"max_num_frames_per_episode": 50},
    ],
)
def test_bad_options(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        ReplayResetEnv(breakout_demo(), **options)


def test_an_interrupted_reset_has_to_be_repeated(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    env = ReplayResetEnv(Demo.record("freeway", [1] * 100), 0, frac_sample=0)
    env.reset()
    env.starting_point = 90
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(seeking, "play_watched", interrupt)
        env.reset()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    assert env.reset()[1]["episode_frame_number"] == 4 * 90


def test_it_is_not_copied_without_its_episode():
    with pytest.raises(TypeError, match="make another from its demo"):
        copy.deepcopy(ReplayResetEnv(freeway_demo()))


def test_a_demo_without_points_gets_a_warning():
    with pytest.warns(UserWarning, match="never scores"):
        ReplayResetEnv(Demo.record("freeway", [0] * 5))


def test_an_empty_demo():
    with pytest.raises(ValueError, match="no steps"):
        ReplayResetEnv(Demo.record("pong", []))


def test_lowest_ahead():
    values = np.random.default_rng(0).normal(size=40)
    for width in (1, 2, 3, 11, 39, 40, 41, 10**9):
        assert lowest_ahead(values, width).tolist() == [
            values[i : i + width].min() for i in range(40)
        ]


def assert_matched_only_at_its_end(demo, start):
    left = len(demo) - start
    for steps in (3, left - 1, left):
        env = ReplayResetEnv(demo, start, max_steps=steps, **EXACT)
        played = finish(env, following(demo))
        assert (len(played), played[-1][3]["as_good_as_demo"]) == (steps, steps == left)


@pytest.mark.parametrize("start", [0, 150])
def test_a_demo_that_only_loses_points_is_matched_at_its_end(start):
    assert_matched_only_at_its_end(Demo.record("skiing", [0] * 300), start)


def test_a_start_at_the_peak_has_to_hold_it():
    assert_matched_only_at_its_end(pong_demo(), int(pong_demo().returns.argmax()) + 1)


def test_the_step_limit_ends_the_game():
    steps = finish(ReplayResetEnv(freeway_demo(), 0, max_steps=3, **EXACT), lambda _: 0)
    assert [info["game_over"] for *_, info in steps] == [False, False, True]


def test_envs_share_what_is_as_long_as_the_demo():
    short = freeway_demo()
    demo = Demo(short.protocol, np.zeros(90_000, int), np.ones(90_000), np.zeros(90_000))
    curriculum = fastale.BackwardCurriculum(demo, 8)
    fastale.VectorEnv(curriculum=fastale.BackwardCurriculum(demo, 1))
    tracemalloc.start()
    envs = fastale.VectorEnv(curriculum=curriculum)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert envs.num_envs == 8 and held < 2 * demo.returns.nbytes


def count_replayed_frames(monkeypatch, before_each=lambda frames: None):
    play_blind, counts = seeking.play_blind, []

    def counted(episode, codes):
        before_each(sum(counts))
        play_blind(episode, codes)
        counts.append(len(codes))

    monkeypatch.setattr(seeking, "play_blind", counted)
    return counts


def test_threads_replay_a_demo_once_between_them(monkeypatch):
    demo = Demo.record("enduro", [1] * 2000)
    envs = fastale.VectorEnv(curriculum=fastale.BackwardCurriculum(demo, 4), num_threads=4)
    counts = count_replayed_frames(monkeypatch)
    envs.reset(seed=0)
    assert 0.9 < sum(counts) / (4 * len(demo)) < 1.3


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_stops_the_replay_on_every_thread(monkeypatch):
    demo, sent = Demo.record("enduro", [1] * 3000), threading.Lock()
    envs = fastale.VectorEnv(curriculum=fastale.BackwardCurriculum(demo, 4), num_threads=4)

    def interrupt(frames):
        if frames > 500 and sent.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            if threading.current_thread() is not threading.main_thread():
                time.sleep(0.5)  # for the caller to notice, however busy the machine

    counts = count_replayed_frames(monkeypatch, interrupt)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        envs.reset(seed=0)
    signal.signal(signal.SIGINT, previous)
    assert sum(counts) < len(demo)  # a quarter of its frames
    assert (envs.reset(seed=0)[1]["start"] > 2900).all()
