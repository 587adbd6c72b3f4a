"""Env.seek."""

import numpy as np
import pytest

import fastale
from fastale import Demo, DemoRecorder
from fastale._envs.demos import seek_cache, seeking

from support import (
    PLAIN,
    assert_same,
    breakout_demo,
    plain,
    play,
    random_actions,
    slow_after,
    started,
    tampered,
)


@pytest.mark.parametrize(
    "options",
    slow_after(
        3,
        [
            {},
            {"preset": "go_explore"},
            {"preset": "dreamer", "pool_size": 9, "full_action_space": False},
            {"preset": "rainbow", "life_loss": "ignore"},
            {"stack_size": 11, "padding": "zero"},
            {"preset": "sb3", "life_loss": "ignore"},
            {"preset": "sb3", "life_loss": "ignore", "frame_skip": 2, "pool_size": 4},
        ],
    ),
)
def test_seek_equals_playing_there(options, either_engine):
    options = options | PLAIN
    demo = Demo.record(
        "breakout", random_actions(4, 2000, seed=1), **{"preset": "gymnasium"} | options
    )
    live, seeker = fastale.Env("breakout", **options), fastale.Env("breakout", **options)
    moments = [live.reset()] + [live.step(action)[::4] for action in demo.actions]
    for step in [len(demo), 0, *np.random.default_rng(0).permutation(len(demo))]:
        assert_same(seeker.seek(demo, step), moments[step])
        if step < len(demo):
            assert_same(seeker.step(demo.actions[step])[::4], moments[step + 1])


def test_seek_in_a_demo_of_single_frames():
    actions = random_actions(4, 90)
    demo = Demo.record("breakout", np.repeat(actions, 4), frame_skip=1)
    live, seeker = started("breakout", **PLAIN), fastale.Env("breakout")
    for step, action in enumerate(actions, 1):
        assert_same(seeker.seek(demo, 4 * step), live.step(action)[::4])
    assert [seeker.seek(demo, frame)[1]["episode_frame_number"] for frame in (1, 6, 203)] == [
        1,
        6,
        203,
    ]


@pytest.mark.parametrize("final_frame", slow_after(1, ["gymnasium", "last"]))
def test_seek_to_a_game_over_in_the_middle_of_a_step(final_frame):
    played_frames = set()
    for seed in range(8):
        live = DemoRecorder(fastale.Env("breakout", final_frame=final_frame))
        live.reset(seed=seed)
        for action in random_actions(4, 2000, seed):
            if (last := live.step(action))[2]:
                break
        demo = live.demo()
        played_frames.add(len(demo) % 4)
        seeker = fastale.Env("breakout", final_frame=final_frame)
        assert_same(seeker.seek(demo, len(demo)), last[::4])
    assert played_frames >= {1, 2, 3}


def test_seek_leaves_the_randomness_to_the_env():
    demo, env = Demo.record("seaquest", [0] * 60), fastale.Env("seaquest")

    def future(**seed):
        env.seek(demo, 50, **seed)
        return plain(play(env, random_actions(env, 30)))

    assert future() != future()
    assert future(seed=1) == future(seed=1)


def test_the_cache_spares_replays_and_is_bounded(monkeypatch):
    demo, env = Demo.record("pong", [0] * 700), fastale.Env("pong")
    played = []
    codes = seeking._codes
    monkeypatch.setattr(
        seeking, "_codes", lambda *span: played.append(span[2] - span[1]) or codes(*span)
    )
    env.seek(demo, 650)
    played.clear()
    for step in (650, 649, 645, 653):
        env.seek(demo, step)
    assert not played
    monkeypatch.setattr(seek_cache, "MOST_STATE_BYTES", 200_000)
    env.seek(demo, 300)
    assert sum(played) < 32 and 0 < demo._cache.state_bytes <= 200_000


@pytest.mark.parametrize(
    ("game", "options", "step", "message"),
    [
        ("pong", {}, 5, "another game"),
        ("breakout", {"mode": 4}, 5, "mode=0"),
        ("breakout", {"frame_skip": 6}, 5, "frame_skip=6"),
        ("breakout", {"max_steps": 20}, 21, "max_steps"),
        ("breakout", {"max_num_frames_per_episode": 80}, 21, "max_num_frames_per_episode"),
        ("breakout", {}, -1, "step must be"),
        ("breakout", {}, 10**6, "step must be"),
        ("breakout", {}, 61, "does not replay"),
    ],
)
def test_a_bad_seek_leaves_the_game_as_it_was(game, options, step, message):
    env, untouched = started(game, steps=5, **options), started(game, steps=5, **options)
    with pytest.raises(ValueError, match=message):
        env.seek(tampered(breakout_demo(), ram_hashes=60), step)
    with pytest.raises(TypeError, match="Demo"):
        env.seek("file.demo", 0)
    assert_same(play(env, [1, 2, 3] * 3), play(untouched, [1, 2, 3] * 3))
