"""The default Env against Gymnasium's own wrappers, seed for seed."""

import pytest

import fastale

from references import gymnasium_stack
from support import assert_agree, assert_same, require_linuxs_grays, slow_after


@pytest.mark.parametrize("game", slow_after(2, ["breakout", "air_raid", "qbert"]))
def test_whole_games_and_reseeding(game, backend, either_engine):
    require_linuxs_grays(game)
    ours, theirs = fastale.Env(game), gymnasium_stack(game)
    assert_agree(ours, theirs, 500, seed=0)
    assert_agree(ours, theirs, 50, seed=2**70)


def test_it_has_all_of_ales_info_keys():
    ours, theirs = fastale.Env("pong"), gymnasium_stack("pong")
    for call in (
        lambda env: env.reset(seed=3)[1],
        lambda env: env.step(0)[4],
        lambda env: env.reset()[1],
    ):
        expected, info = call(theirs), call(ours)
        assert {key: info.pop(key) for key in expected} == expected
        assert set(info) == {"raw_reward", "score", "game_over"}
    assert ours.np_random.random() == theirs.np_random.random()


@pytest.mark.parametrize("limit", [7, 16, 41, 42, 43, 44])
def test_a_limit_on_any_frame_of_a_step_or_inside_the_no_ops(limit):
    options = {"max_num_frames_per_episode": limit}
    assert_agree(fastale.Env("seaquest", **options), gymnasium_stack("seaquest", **options), 60)


def test_stepping_past_the_end():
    options = {"max_num_frames_per_episode": 60}
    ours, theirs = fastale.Env("seaquest", **options), gymnasium_stack("seaquest", **options)
    for seed in (4, None, None):
        ours.reset(seed=seed), theirs.reset(seed=seed)
        for step in range(20):
            assert_same(ours.step(step % 18)[:4], theirs.step(step % 18)[:4])


@pytest.mark.parametrize(
    ("game", "options"),
    slow_after(
        5,
        [
            ("breakout", {"mode": 8, "difficulty": 1}),
            ("space_invaders", {"mode": 3, "difficulty": 1, "full_action_space": True}),
            ("skiing", {"full_action_space": True}),
            ("seaquest", {"repeat_action_probability": 0}),
            ("seaquest", {"repeat_action_probability": 1}),
            ("seaquest", {"repeat_action_probability": 0.123456789}),
            # These resets draw random numbers.
            ("berzerk", {"mode": 3}),
            ("double_dunk", {}),
            ("double_dunk", {"mode": 15, "repeat_action_probability": 0.6}),
            ("double_dunk", {"mode": 5, "repeat_action_probability": 0}),
            ("adventure", {"mode": 1}),
            ("adventure", {"mode": 2, "repeat_action_probability": 0}),
            ("video_cube", {"mode": 300}),
        ],
    ),
)
def test_ales_options(game, options, either_engine):
    options = options | {"max_num_frames_per_episode": 700}
    ours, theirs = fastale.Env(game, **options), gymnasium_stack(game, **options)
    for seed, steps in ((0, 190), (1, 30), (2, 30)):
        assert_agree(ours, theirs, steps, seed=seed)


@pytest.mark.parametrize(
    ("options", "preprocessing"),
    slow_after(
        4,
        [
            ({"frame_skip": 1}, {"frame_skip": 1}),
            ({"frame_skip": 2}, {"frame_skip": 2}),
            ({"frame_skip": 7, "noop_max": 5}, {"frame_skip": 7, "noop_max": 5}),
            ({"noop_max": 1}, {"noop_max": 1}),
            ({"size": (105, 80)}, {"screen_size": (80, 105)}),
            ({"size": (9, 12)}, {"screen_size": (12, 9)}),
            ({"size": (256, 256)}, {"screen_size": 256}),
            ({"grayscale": False}, {"grayscale_obs": False}),
            ({"scale": True}, {"scale_obs": True}),
            ({"life_loss": "restart"}, {"terminal_on_life_loss": True}),
            (
                {"life_loss": "restart", "frame_skip": 2},
                {"terminal_on_life_loss": True, "frame_skip": 2},
            ),
        ],
    ),
)
def test_the_wrappers_options(options, preprocessing):
    ours, theirs = fastale.Env("breakout", **options), gymnasium_stack("breakout", preprocessing)
    assert ours.observation_space == theirs.observation_space
    assert_agree(ours, theirs, 700 if options.get("frame_skip", 4) < 3 else 300)


def test_stack_size_and_padding():
    ours = fastale.Env("breakout", stack_size=7, padding="zero")
    assert_agree(ours, gymnasium_stack("breakout", stack=7, padding="zero"), 250)
