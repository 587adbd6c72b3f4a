"""Values as configs hold them, and as other libraries spell their defaults."""

import numpy as np
import pytest
from omegaconf import OmegaConf

import fastale
from fastale import Config, VectorEnv
from fastale.exploration import Settings
from fastale.integrations import envpool

from support import assert_same, history, started

each_sequence = pytest.mark.parametrize("listed", [tuple, np.array, OmegaConf.create])


@each_sequence
def test_any_sequence_will_do(listed):
    def made(listed):
        order, presses = listed(["pool", "gray", "resize"]), listed(["FIRE", "noops"])
        options = {"order": order, "size": listed([20, 30]), "fire_reset": presses}
        envs = VectorEnv(listed(["pong", "alien"]), **options)
        return [
            (envs.games, repr(envs.config), envs.reset(seed=listed([3, 4]))),
            envs.step(listed([1]), listed([1])),
            Settings("pong", ram_cell=listed([[1, 2], [3, 4]])),
            fastale.FrameBuffer(2, listed([3, 4])).shape,
            fastale.ops.resize(np.zeros((9, 9), np.uint8), listed([3, 4])),
            envpool.make_gym("Pong-v5", num_envs=2, seed=listed([5, 6])).reset(),
            fastale.evaluate(
                lambda *_: [0, 0], listed(["pong", "alien"]), 1, max_steps=2, progress=False
            ).games,
        ]

    assert_same(made(listed), made(list))


def test_a_whole_config_from_omegaconf():
    text = "{game: [pong, alien], num_envs: 2, size: [20, 30], clip_reward: 1, grayscale: 0}"
    expected = Config(size=(20, 30), clip_reward=True, grayscale=False)
    assert repr(VectorEnv(**OmegaConf.create(text)).config) == repr(expected)


def test_games_in_no_order_are_refused():
    with pytest.raises(TypeError, match="game must be"):
        VectorEnv({"pong", "alien"})


@pytest.mark.parametrize("value", [0, 1, np.int64(0), np.int64(1), np.uint8(1), np.True_])
def test_a_flag_may_be_0_or_1(value):
    names = ("grayscale", "full_action_space", "fire_reset", "clip_reward", "scale")
    given, plain = (Config(**dict.fromkeys(names, each)) for each in (value, bool(value)))
    assert repr(given) == repr(plain)
    assert (started("pong").rollout([0], value).observations is None) == (not value)
    assert envpool.make_spec("Pong-v5", reward_clip=value).preset.clip_reward is bool(value)


def test_numpys_text_becomes_pythons():
    assert type(Config(pool=np.str_("mean")).pool) is str


def test_the_peers_defaults():
    theirs = {"num_threads": 0, "batch_size": 0, "thread_affinity_offset": -1}
    theirs |= {"max_num_frames_per_episode": 0, "mode": -1, "difficulty": -1}
    given, plain = VectorEnv("pong", 3, **theirs), VectorEnv("pong", 3)
    assert (given.num_threads, given.batch_size) == (plain.num_threads, 3)
    assert given.config == Config(max_num_frames_per_episode=None)
    assert_same(history(given, 3), history(plain, 3))
    assert fastale.explore("pong", 100, num_threads=0) == fastale.explore("pong", 100)


def test_envpools_other_defaults():
    keywords = {"from_pixels": False, "episodic_life": None, "use_fire_reset": None}
    plain = envpool.make_spec("Pong-v5", use_fire_reset=False)
    assert envpool.make_spec("Pong-v5", **keywords).config == plain.config
    with pytest.raises(ValueError, match="from_pixels=True"):
        envpool.make_spec("Pong-v5", from_pixels=True)
