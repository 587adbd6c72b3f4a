import dataclasses
import itertools

import numpy as np
import pytest

import fastale
from fastale.config import ORDERS
from fastale.describe import describe

import references
from references import GRAYS, PILLOW, RESIZERS
from support import PLAIN, assert_agree, assert_same, bare_ale, random_actions, started

# Lives and several whole games; negative rewards; a tall screen; PAL with odd colours.
GAMES = [("breakout", 700), ("pong", 150), ("journey_escape", 150), ("air_raid", 300)]


def preset_env(game, preset, **options):
    if preset == "dreamer":
        options.setdefault("interpolation", PILLOW)
    return fastale.Env(game, preset, **options)


@pytest.mark.parametrize(("game", "steps"), GAMES)
@pytest.mark.parametrize("preset", references.SHORT)
def test_against_the_short_references(preset, game, steps, backend):
    steps = steps * 4 // fastale.PRESETS[preset].frame_skip // (4 if backend == "portable" else 1)
    assert_agree(preset_env(game, preset), references.SHORT[preset](game), steps)


@pytest.mark.parametrize(
    ("options", "upstream"),
    [
        ({"noop_max": 30}, {"noops": (0, 30)}),
        ({"fire_reset": "frames"}, {"autostart": True}),
        ({"interpolation": "area"}, {"resize": "area"}),
        ({"pool": "mean"}, {"mean": True}),
        ({"pool": "mean", "pool_size": 3}, {"mean": True, "pooling": 3}),
        ({"pool_size": 7}, {"pooling": 7}),
        ({"frame_skip": 1, "pool_size": 2}, {"skip": 1}),
        ({"grayscale": False, "size": (64, 64)}, {"gray": False, "size": (64, 64)}),
        ({"clip_reward": True}, {"bound": 1}),
        ({"life_loss": "flag"}, {"lives": "discount"}),
        ({"life_loss": "restart"}, {"lives": "reset"}),
        ({"full_action_space": False}, {"all_actions": False}),
        ({"repeat_action_probability": 0}, {"stickiness": 0.0}),
        ({"max_num_frames_per_episode": 22, "noop_max": 30}, {"length": 22, "noops": (0, 30)}),
    ],
)
def test_dreamers_options(options, upstream):
    ours, theirs = (
        preset_env("space_invaders", "dreamer", **options),
        references.Dreamer("space_invaders", **upstream),
    )
    assert_agree(ours, theirs, 330)


def assert_steps_agree(ours, theirs, steps):
    """Everything but the last observation of a step that the game's end cut short."""
    assert_same(ours.reset(seed=3)[0], theirs.reset(seed=3)[0])
    for action in random_actions(ours, steps):
        (*a, info), (*b, their_info) = ours.step(action), theirs.step(action)
        assert_same(a[info["game_over"] :], b[info["game_over"] :])
        assert their_info.items() <= info.items()
        if a[2] or a[3]:
            assert_same(ours.reset()[0], theirs.reset()[0])


SB3_GAMES = [*GAMES, ("ms_pacman", 600), ("qbert", 500), ("space_invaders", 500)]


@pytest.mark.parametrize(("game", "steps"), SB3_GAMES)
def test_cleanrl_against_the_real_wrappers(game, steps):
    pytest.importorskip("stable_baselines3")
    assert_steps_agree(fastale.Env(game, "cleanrl"), references.cleanrl_chain(game), steps)


def test_cleanrl_ported_to_gymnasium_1():
    pytest.importorskip("stable_baselines3")
    ours = fastale.Env("seaquest", "cleanrl", gray_method="gymnasium")
    assert_steps_agree(ours, references.cleanrl_chain("seaquest", gray="gymnasium"), 200)


@pytest.mark.parametrize(("game", "steps"), SB3_GAMES)
def test_sb3_against_the_real_wrappers(game, steps):
    pytest.importorskip("stable_baselines3")
    limit = {"max_num_frames_per_episode": 501 if steps < 200 else 108_000}
    ours, theirs = fastale.Env(game, "sb3", **limit), references.sb3_stack(game, **limit)
    assert ours.observation_space == theirs.observation_space
    theirs.seed(3)
    assert_same(ours.reset(seed=3)[0], theirs.reset()[0])
    for action in random_actions(ours, steps):
        observation, reward, terminated, truncated, info = ours.step(action)
        (expected,), (their_reward,), (done,), (their_info,) = theirs.step([action])
        assert (reward, terminated or truncated, info["lives"]) == (
            their_reward,
            done,
            their_info["lives"],
        )
        assert info["game_over"] == ("episode" in their_info)
        if info["game_over"]:
            assert info["score"] == their_info["episode"]["r"]
        elif done:
            assert_same(observation, their_info["terminal_observation"])
        assert_same(ours.reset()[0] if done else observation, expected)


def expected_frame(ale_screens, config):
    """Applies a Config's stages one by one, to (RGB, gray) screens."""
    frames = [rgb for rgb, _ in ale_screens]
    for stage in config.order:
        if stage == "pool":
            frames = [getattr(np, config.pool)(frames, axis=0).astype(np.uint8)]
        elif stage == "resize" and config.size:
            frames = [RESIZERS[config.interpolation](frame, config.size) for frame in frames]
        elif stage == "gray" and config.grayscale:
            if config.gray_method in ("auto", "ale") and config.order[0] == "gray":
                frames = [gray for _, gray in ale_screens]
            else:
                frames = [GRAYS.get(config.gray_method, GRAYS["opencv"])(frame) for frame in frames]
    return frames[0]


def pixel_options(seed):
    """Every order, gray and filter with every other, and the remaining options at random."""
    rng = np.random.default_rng(seed)
    choices = {
        "size": [None, (84, 84), (64, 96), (125, 80), (105, 80), (7, 9), (42, 32), (260, 170)],
        "pool_size": [1, 2, 3, 4],
        "pool": ["max", "mean"],
        "stack_size": [None, 1, 3, 4],
        "channels_last": [False, True],
        "scale": [False, True],
    }
    for order, gray, interpolation in itertools.product(ORDERS, [None, "auto", *GRAYS], RESIZERS):
        options = {name: values[rng.integers(len(values))] for name, values in choices.items()}
        yield options | {
            "order": order,
            "grayscale": bool(gray),
            "gray_method": gray or "auto",
            "interpolation": interpolation,
        }


@pytest.mark.parametrize(("seed", "game"), [(0, "ms_pacman"), (1, "air_raid")])
def test_every_combination_of_pixel_options(seed, game, backend):
    ale = bare_ale(game)
    for options in pixel_options(seed):
        pipeline = fastale.Pipeline(ale, **options)
        config, screens = pipeline.config, []
        pipeline.reset()
        first = (ale.getScreenRGB(), ale.getScreenGrayscale())
        frames = [expected_frame([first] * config.pool_size, config)] * 4
        for action in random_actions(18, 3, seed):
            for _ in range(4):
                ale.act(int(action))
                pipeline.capture()
                screens.append((ale.getScreenRGB(), ale.getScreenGrayscale()))
            frames.append(expected_frame(screens[-config.pool_size :], config))
            stack = frames[-(config.stack_size or 1) :]
            expected = (
                np.dstack(stack)
                if config.channels_last
                else np.array(stack if config.stack_size else stack[0])
            )
            expected = expected.astype(np.float32) / 255 if config.scale else expected
            observation = pipeline.observe()
            assert observation.dtype == expected.dtype and np.array_equal(observation, expected), (
                options
            )


def test_observation_shapes():
    shapes = {name: fastale.Env("pong", name).reset()[0].shape for name in fastale.PRESETS}
    assert shapes == dict.fromkeys(["gymnasium", "cleanrl", "rainbow", "pi_iw"], (4, 84, 84)) | {
        "sb3": (84, 84, 4),
        "machado": (84, 84, 4),
        "dreamer": (84, 84, 1),
        "go_explore": (4, 105, 80),
    }
    assert fastale.Env("pong", grayscale=False).reset()[0].shape == (4, 84, 84, 3)
    assert fastale.Env("pong", grayscale=False, channels_last=True).reset()[0].shape == (84, 84, 12)


def test_frame_limits():
    limits = {name: config.max_num_frames_per_episode for name, config in fastale.PRESETS.items()}
    assert limits == dict.fromkeys(["gymnasium", "sb3", "cleanrl", "dreamer"], 108_000) | {
        "rainbow": None,
        "machado": None,
        "pi_iw": None,
        "go_explore": 400_000,
    }


def test_dreamers_first_frames_show_the_reset_screen():
    env = preset_env("pong", "dreamer", max_steps=30)
    for seed in (0, None):
        observation, _ = env.reset(seed=seed)
        assert_same(
            observation[..., 0],
            GRAYS["dreamer"](references.pillow(env.ale.getScreenRGB(), (84, 84))),
        )
        env.rollout([0] * 30)


def test_the_ending_frame_is_shown():
    env = started("breakout", final_frame="last", **PLAIN)
    run = env.rollout([1] * 200)
    assert env.ale.getEpisodeFrameNumber() == 485
    assert_same(
        run.observations[-1, -1], references.opencv_area(env.ale.getScreenGrayscale(), (84, 84))
    )


def test_lost_lives_do_not_restart_the_game_but_a_real_reset_does():
    env, lives = started("breakout", life_loss="continue"), []
    for _ in range(5):
        env.rollout([1] * 1000, observations=False)
        lives.append(env.ale.lives())
        env.reset()
    assert lives == [4, 3, 2, 1, 0]
    env.rollout([1] * 1000, observations=False)
    env.reset()
    assert env.step(1)[4]["lives"] == 4
    assert env.reset()[1]["lives"] == 5


def test_fire_is_pressed_only_where_the_game_has_it():
    frames = {
        game: started(game, fire_reset=True, **PLAIN).ale.getEpisodeFrameNumber()
        for game in ("pong", "freeway")
    }
    assert frames == {"pong": 8, "freeway": 0}


@pytest.mark.parametrize(
    "options",
    [
        {"noop_min": 20, "noop_max": 10},
        {"pool_size": 5, "frame_skip": 4},
        {"gray_method": "ale", "order": "pool, gray, resize"},
        {"size": (1024, 1024), "stack_size": 256},
    ],
)
def test_contradictions_name_both_options(options):
    with pytest.raises(ValueError) as error:
        fastale.Env("pong", **options)
    assert all(name in str(error.value) for name in options)


def test_a_config_is_frozen_documented_and_usable_as_a_preset():
    config = fastale.Config(order="pool, gray, resize", size=64, fire_reset=True)
    assert (config.order, config.size, config.fire_reset) == (
        ("pool", "gray", "resize"),
        (64, 64),
        "steps",
    )
    assert fastale.Env("pong", config).config == config
    assert all(field.metadata["help"].endswith(".") for field in dataclasses.fields(config))
    with pytest.raises(dataclasses.FrozenInstanceError):
        config.frame_skip = 1


def test_descriptions():
    assert len({describe(config) for config in fastale.PRESETS.values()}) == len(fastale.PRESETS)
    words = describe(fastale.PRESETS["rainbow"])
    for phrase in (
        "0 to 29 no-op frames",
        "bilinear interpolation, then pooled",
        "[-1, 1]",
        "float32",
    ):
        assert phrase in words


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noop_min": 10, "noop_max": 0}, "noop_min=10 is above noop_max=0"),
        ({"frame_skip": 1, "pool_size": 2}, "pool_size=2 is more than frame_skip=1"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        fastale.Env("pong", **options)


def test_gymnasiums_wrapper_pools_only_where_it_skips():
    assert fastale.Config(frame_skip=1).pool_size == 1


def test_other_spellings_of_options():
    spelt = fastale.Config(order="Pool, Gray, Resize", fire_reset=np.True_, clip_reward=np.True_)
    assert spelt == fastale.Config(order="pool,gray,resize", fire_reset="steps", clip_reward=True)


@pytest.mark.parametrize("change", [{"count_last_life": False}, {"final_frame": "last"}])
def test_the_words_tell_endings_apart(change):
    config = fastale.Config(life_loss="restart")
    assert describe(config) != describe(config.replace(**change))
