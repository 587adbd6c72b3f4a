"""Options, and a Config in words."""

import ast
import contextlib
import copy
import dataclasses
import inspect
import pickle
import re

import gymnasium
import numpy as np
import pytest
from ale_py.vector_env import AtariVectorEnv

import fastale
from fastale._options.config import OPTIONS, PIXEL_OPTIONS
from fastale._options.describe import describe

from support import assert_same, started


def test_observation_shapes():
    shapes = {name: fastale.Env("pong", name).reset()[0].shape for name in fastale.PRESETS}
    assert shapes == dict.fromkeys(fastale.PRESETS, (4, 84, 84)) | {
        "dopamine": (84, 84, 1),
        "ram": (128,),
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
        {"noop_max": 3000, "frame_skip": 4, "noop_unit": "steps"},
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


@pytest.mark.parametrize(
    "change",
    [
        *({name: False} for name in ("count_last_life", "cut_steps")),
        *({name: True} for name in ("continuous", "presses_replace_noops")),
        *({"final_frame": name} for name in ("last", "envpool", "dopamine")),
        {"fire_reset": "FIRE, noops"},
        {"noop_unit": "steps"},
        {"max_screen_height": 200},
    ],
)
def test_the_words_tell_protocols_apart(change):
    config = fastale.Config(life_loss="restart", fire_reset="FIRE")
    assert describe(config) != describe(config.replace(**change))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("frame_skip", [0, -1, 2.5, "4", True, None, 10**9]),
        ("repeat_action_probability", [float("nan"), -1, 2, "0.25", None, 10**400]),
        ("full_action_space", ["yes", None, 18]),
        ("continuous", ["yes"]),
        ("continuous_action_threshold", [float("nan"), -0.1]),
        ("noop_unit", ["seconds"]),
        ("obs_type", ["rgb", "image", None]),
        ("max_screen_height", [0]),
        ("mode", [99, -2, 1.5]),
        ("difficulty", [99, "hard"]),
        ("noop_max", [-1, 10**9]),
        ("fire_reset", ["always", [1], 2, None, "noops", "FIRE step, noops", ["UP"] * 5]),
        ("life_loss", [True, "reset"]),
        ("max_num_frames_per_episode", [-1, False, 2**31]),
        ("max_steps", [0]),
        ("clip_reward", [0.0, -1, float("nan"), "sign"]),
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
    ("theirs", "ours"),
    [
        ({"frame_stack": 4}, "stack_size=4"),
        ({"seed": 4}, "reset(seed=4)"),
        ({"frameskip": 1}, "frame_skip=1"),
        ({"frameskip": 5}, "frame_skip=5"),
        ({"episodic_life": True}, "life_loss='continue' for EnvPool's"),
        ({"episodic_life": False}, "life_loss='ignore'"),
        ({"life_loss_info": True}, "life_loss='flag', cut_steps=False"),
        ({"img_width": 96, "img_height": 64}, "size=(64, 96)"),
        ({"screen_size": (96, 64)}, "size=(64, 96)"),
        (
            {"stack_num": 2, "maxpool": False},
            "stack_size=2\nunknown option 'maxpool'; pass pool_size=1",
        ),
    ],
)
def test_another_librarys_option_leads_to_ours(theirs, ours):
    for make in (fastale.Env, fastale.VectorEnv, lambda _, **options: fastale.Config(**options)):
        with pytest.raises(
            TypeError, match=f"unknown option '{next(iter(theirs))}'; .*{re.escape(ours)}"
        ):
            make("pong", **theirs)


def test_every_keyword_of_the_peers_is_ours_or_has_advice_that_works():
    peers = (AtariVectorEnv.__init__, gymnasium.wrappers.AtariPreprocessing.__init__)
    defaults = {
        name: parameter.default
        for peer in peers
        for name, parameter in inspect.signature(peer).parameters.items()
        if parameter.default is not parameter.empty
    }
    for name in defaults.keys() - {*OPTIONS, *inspect.signature(fastale.VectorEnv).parameters}:
        for value in (True, False) if isinstance(defaults[name], bool) else [defaults[name]]:
            with pytest.raises(TypeError, match=f"'{name}'; (pass|leave it out)") as error:
                fastale.Config(**{name: value})
            for option, text in re.findall(r"(\w+)=('.*?'|\(.*?\)|\w+)", str(error.value)):
                fastale.Config(**{option: ast.literal_eval(text)})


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
        lambda: dataclasses.replace(fastale.Config(), frame_skip=1, pool_size=2),
        lambda: fastale.Env("pong", fastale.Config(pool_size=3), frame_skip=1),
    ):
        with pytest.raises(ValueError, match="more than frame_skip=1"):
            make()
    assert fastale.PRESETS["sb3"].replace(pool_size=4).replace(frame_skip=1).pool_size == 4
    for again in (copy.copy, copy.deepcopy, lambda config: pickle.loads(pickle.dumps(config))):
        assert again(fastale.Config(final_frame="last")).replace(frame_skip=1).pool_size == 1
        asked = fastale.Config(final_frame="last", pool_size=2).replace(scale=True)
        assert again(asked).replace(frame_skip=1).pool_size == 2


def test_a_config_holds_built_in_values_alone():
    """Hyperparameters go into YAML and into torch.save, which refuse anything else."""
    for config in fastale.PRESETS.values():
        assert tuple(vars(config)) == OPTIONS and fastale.Config(**vars(config)) == config
        assert {type(value).__module__ for value in vars(config).values()} == {"builtins"}


ANOTHER_VALUE = {
    **{name: not value for name, value in vars(fastale.Config()).items() if type(value) is bool},
    **{"frame_skip": 3, "repeat_action_probability": 0, "continuous_action_threshold": 0.2},
    **{"mode": 4, "difficulty": 1, "noop_min": 2, "noop_max": 9, "noop_unit": "steps"},
    **{"life_loss": "flag", "resume": "frame", "max_num_frames_per_episode": 999, "max_steps": 99},
    **{"obs_type": "ram", "max_screen_height": 100, "gray_method": "gymnasium", "size": 20},
    **{"interpolation": "linear", "pool_size": 3, "pool": "mean", "order": "pool, resize, gray"},
    **{"stack_size": 2, "padding": "zero", "final_frame": "last", "cell_size": 4, "cell_depth": 3},
}


@pytest.mark.parametrize("name", OPTIONS)
def test_a_checkpoint_must_agree_on_each_option_that_shapes_the_observations(name):
    changed = fastale.Config(**{name: ANOTHER_VALUE[name]})

    def observations(config):
        ale = started("breakout").ale
        pipeline = fastale.Pipeline(ale, config)
        seen = [pipeline.reset()]
        for _ in range(4):
            ale.act(3), pipeline.capture()
        return [each.tolist() for each in (*seen, pipeline.observe())]

    shapes_them = observations(changed) != observations(fastale.Config())
    assert shapes_them == (name in PIXEL_OPTIONS)
    fits = not shapes_them and name not in ("frame_skip", "mode", "difficulty")
    with contextlib.nullcontext() if fits else pytest.raises(ValueError, match=name):
        fastale.Env("breakout", changed).restore_state(started("breakout").clone_state())
