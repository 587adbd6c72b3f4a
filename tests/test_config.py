"""Options, and a Config in words."""

import copy
import dataclasses
import pickle

import numpy as np
import pytest

import fastale
from fastale.describe import describe

from support import assert_same, started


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


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("frame_skip", [0, -1, 2.5, "4", True, None, 10**9]),
        ("repeat_action_probability", [float("nan"), -1, 2, "0.25", None, 10**400]),
        ("full_action_space", ["yes", None]),
        ("mode", [99, -1, 1.5]),
        ("difficulty", [99, "hard"]),
        ("noop_max", [-1, 10**9]),
        ("fire_reset", ["always", [1]]),
        ("life_loss", [True, "reset"]),
        ("max_num_frames_per_episode", [0, 2**31]),
        ("max_steps", [0]),
        ("clip_reward", [0, -1, float("nan"), "sign"]),
        ("size", [(0, 84), (84,), (84, 84, 3), (84, 1025), "84", (8.4, 84)]),
        ("interpolation", ["cubic", 3]),
        ("pool_size", [0, 65]),
        ("order", ["resize, gray, pool", 7, [np.zeros(2)] * 3]),
        ("stack_size", [0, 257]),
        ("cell_size", [(0, 1)]),
        ("cell_depth", [0]),
        ("preset", ["dqn", None, {}]),
        ("render_mode", ["ansi"]),
        ("frameskip", [4]),
    ],
)
def test_bad_options_are_named(name, values):
    for value in values:
        with pytest.raises((TypeError, ValueError), match=name):
            fastale.Env("pong", **{name: value})


@pytest.mark.parametrize(
    ("name", "ours"),
    [("frame_stack", "stack_size"), ("seed", "reset"), ("frameskip", "frame_skip")],
)
def test_another_librarys_option_leads_to_ours(name, ours):
    with pytest.raises(TypeError, match=f"unknown option '{name}'; .*{ours}"):
        fastale.Env("pong", **{name: 4})


def test_a_pickle_from_before_an_option_existed_gets_its_default():
    old = fastale.Config(frame_skip=3)
    for field in dataclasses.fields(old)[1:]:
        del vars(old)[field.name]
    assert b"padding" not in pickle.dumps(old)
    loaded = pickle.loads(pickle.dumps(old))
    assert loaded == fastale.Config(frame_skip=3) == loaded.replace()
    assert_same(*(started("pong", preset=each).step(0) for each in (loaded, loaded.replace())))


def test_a_pool_that_was_asked_for_is_never_dropped():
    for make in (
        lambda: fastale.Config(frame_skip=1, pool_size=2),
        lambda: fastale.Env("pong", frame_skip=1, pool_size=fastale.Config().pool_size),
        lambda: fastale.Config(pool_size=2).replace(frame_skip=1),
        lambda: fastale.Env("pong", fastale.Config(pool_size=3), frame_skip=1),
    ):
        with pytest.raises(ValueError, match="more than frame_skip=1"):
            make()
    assert fastale.PRESETS["sb3"].replace(pool_size=4).replace(frame_skip=1).pool_size == 4
    assert dataclasses.replace(fastale.Config(), frame_skip=1).pool_size == 1
    for again in (copy.copy, copy.deepcopy, lambda config: pickle.loads(pickle.dumps(config))):
        assert again(fastale.Config(final_frame="last")).replace(frame_skip=1).pool_size == 1
        asked = fastale.Config(final_frame="last", pool_size=2).replace(scale=True)
        assert again(asked).replace(frame_skip=1).pool_size == 2


def test_a_config_holds_plain_options_alone():
    """Hyperparameters go into YAML and into torch.save, which refuse anything else."""
    for config in fastale.PRESETS.values():
        assert vars(config) == dataclasses.asdict(config)
        assert {type(value).__module__ for value in vars(config).values()} == {"builtins"}
