import shutil

import gymnasium
import numpy as np
import pytest

import fastale
from fastale.integrations import envpool

from support import assert_same, random_actions, run_python

ACTIONS = random_actions(4, (300, 3))


@pytest.fixture
def real():
    return pytest.importorskip("envpool")


def pair(real, task="Breakout-v5", env_type="gymnasium", **keywords):
    return [each.make(task, env_type, **{"num_envs": 3} | keywords) for each in (envpool, real)]


def assert_both(pools, method, *arguments, **keywords):
    ours, theirs = (getattr(pool, method)(*arguments, **keywords) for pool in pools)
    assert_same(ours, theirs)
    return ours


@pytest.mark.slow
@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"episodic_life": True, "reward_clip": True, "seed": 1, "task": "Qbert-v5"},
        {"episodic_life": True, "max_episode_steps": 77, "repeat_action_probability": 0.25},
        {"episodic_life": True, "use_fire_reset": False, "noop_max": 7, "seed": [5, -9, 5]},
        {"task": "AirRaid-v5", "img_height": 64, "img_width": 96, "stack_num": 2},
        {"gray_scale": False, "full_action_space": True, "frame_skip": 3},
        {"use_inter_area_resize": False, "frame_skip": 1, "env_seed": [3, 2, 1]},
        {"task": "SpaceInvaders-v5", "mode": 3, "difficulty": 1, "frame_skip": 8},
        {"task": "Skiing-v5", "full_action_space": True, "num_threads": 1},
        {"env_type": "dm", "episodic_life": True},
        {"env_type": "dm", "zero_discount_on_life_loss": True, "max_episode_steps": 200},
    ],
    ids=str,
)
def test_it_equals_envpool_seed_for_seed(real, keywords):
    pools = pair(real, **keywords)
    for name in ("observation_space", "action_space"):
        assert getattr(pools[0].spec, name) == getattr(pools[1].spec, name)
    assert_both(pools, "reset")
    for actions in random_actions(int(pools[0].spec.action_space.n), (500, 3)):
        assert_both(pools, "step", actions)


@pytest.mark.slow
def test_env_ids_as_in_envpool(real):
    pools, rng = pair(real, episodic_life=True), np.random.default_rng(0)
    assert_both(pools, "step", np.array([1]), np.array([2]))  # before any reset
    forced = 0
    for actions in ACTIONS:
        ids = rng.permutation(3)[: rng.integers(1, 4)]
        if rng.random() < 0.5:
            *_, ended, _, info = assert_both(pools, "step", actions[: len(ids)], ids)
        else:
            assert_both(pools, "send", {"action": np.int32(actions[ids]), "env_id": np.int32(ids)})
            *_, ended, _, info = assert_both(pools, "recv")
        if ended.any() and rng.random() < 0.5:
            forced += (info["lives"][ended] > 0).any()
            assert (assert_both(pools, "reset", ids)[1]["lives"] == 5).all()
    assert forced
    assert_both(pools, "reset", options={"reset_mask": np.array([True, False, True])})


@pytest.mark.slow
def test_attributes_and_pictures_as_in_envpool(real):
    ours, theirs = pools = pair(real, "Carnival-v5", render_mode="rgb_array", render_env_id=1)
    for name in (
        *("observation_space", "action_space", "single_observation_space", "single_action_space"),
        *("num_envs", "is_async", "is_vector_env", "all_env_ids", "metadata", "render_mode"),
    ):
        assert_same(getattr(ours, name), getattr(theirs, name))
    assert (
        ours.config | {"base_path": theirs.config["base_path"]}
    ).items() >= theirs.config.items()
    assert (len(ours), ours.spec.reward_threshold) == (3, theirs.spec.reward_threshold)
    assert set(envpool.list_all_envs()) <= set(real.list_all_envs())
    for each in (pools, pair(real, render_mode="rgb_array", render_width=80, render_height=60)):
        assert_both(each, "reset")
        assert_both(each, "render")
        assert_both(each, "render", [2, 0])


@pytest.mark.slow
def test_dm_specs(real):
    import dm_env

    ours, theirs = pools = pair(real, env_type="dm")
    assert isinstance(ours, dm_env.Environment)
    for name in ("action_spec", "reward_spec", "discount_spec"):
        assert_both(pools, name)
    # EnvPool's least reward is the smallest float above 0, which its own rewards do not keep to.
    a, b = (pool.observation_spec()._replace(reward=None) for pool in pools)
    assert a == b and a._fields == b._fields
    assert ours.reset().observation._fields == theirs.reset().observation._fields


def test_it_is_the_preset_and_needs_no_envpool():
    code = """
sys.modules["envpool"] = None
from fastale.integrations import envpool
print(envpool.make("Pong-v5", env_type="gym").reset()[0].shape, "jax" in sys.modules)
"""
    assert run_python(code) == "(1, 4, 84, 84) False\n"
    assert envpool.make_spec("Pong-v5").preset == fastale.PRESETS["envpool"].replace(
        ram_in_info=True
    )


def test_each_env_plays_the_same_when_they_are_not_in_step():
    in_step = envpool.make_gym("Breakout-v5", num_envs=3, episodic_life=True)
    expected = [in_step.reset()[0], *(in_step.step(actions)[0] for actions in ACTIONS[:60])]
    envs = envpool.make_gym("Breakout-v5", num_envs=3, batch_size=2, episodic_life=True)
    envs.async_reset()
    played, (obs, *_, info) = np.zeros(3, int), envs.recv()
    while played.max() < 59:
        ids = info["env_id"]
        assert_same(list(obs), [expected[played[env]][env] for env in ids])
        obs, *_, info = envs.step(ACTIONS[played[ids], ids], ids)
        played[ids] += 1
    assert envs.is_async and len(obs) == 2


def test_the_form_of_old_gym():
    keywords = {"num_envs": 3, "max_episode_steps": 9}
    new = envpool.make_gym("Breakout-v5", **keywords)
    old = envpool.make_gym("Breakout-v5", gym_reset_return_info=False, **keywords)
    assert_same(old.reset(), new.reset()[0])
    for actions in ACTIONS[:9]:
        obs, reward, terminated, truncated, info = new.step(actions)
        info["TimeLimit.truncated"] = truncated
        assert_same(old.step(actions), (obs, reward, terminated | truncated, info))
    assert truncated.all()


def test_gymnasiums_vector_wrappers_and_a_window():
    envs = envpool.make_gymnasium("Pong-v5", num_envs=2, max_episode_steps=3, render_mode="human")
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    with pytest.warns(UserWarning, match="seed is ignored"):
        envs.reset(seed=0)
    assert [envs.step(np.ones(2, int)) for _ in range(3)][-1][4]["episode"]["l"].tolist() == [3, 3]
    assert envs.render() is None
    envs.close()
    with pytest.raises(RuntimeError, match="closed"):
        envs.step(np.ones(2, int))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"task_id": "CartPole-v1"}, "Atari id"),
        ({"task_id": "ALE/Pong-v5"}, "Atari id"),
        ({"task_id": "Pog-v5"}, "unknown game .* pong"),
        ({"env_type": "numpy"}, "env_type"),
        ({"stack_size": 4}, "no keyword 'stack_size'.*stack_num"),
        ({"stack_num": 0}, "stack_num"),
        ({"img_height": 8.4}, "img_height"),
        ({"episodic_life": "no"}, "episodic_life"),
        ({"num_envs": 2, "batch_size": 3}, "batch_size"),
        ({"num_envs": 2, "seed": [1]}, "2 seeds"),
        ({"seed": [1], "env_seed": [1]}, "not as both"),
        ({"seed": 2**31}, "seed"),
        ({"max_num_players": 2}, "max_num_players"),
        ({"render_mode": "ansi"}, "render_mode"),
    ],
)
def test_bad_keywords_are_named(keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        envpool.make(**{"task_id": "Pong-v5", "env_type": "gym"} | keywords)


def test_bad_calls_move_nothing():
    envs = envpool.make_gym("Breakout-v5", num_envs=2)
    envs.reset()
    for call, message in [
        (lambda: envs.step(np.array([0, 4])), "from 0 to 3"),
        (lambda: envs.step(np.array([0]), np.array([2])), "env_ids"),
        (lambda: envs.send(np.array([0, 0]), np.array([1, 1])), "without repeats"),
        (lambda: envs.step({"actions": [0, 0]}), "the key 'action'"),
        (lambda: envs.reset([0], options={"reset_mask": [True, False]}), "not both"),
        (lambda: envs.reset(options={"reset_mask": [False]}), "reset_mask"),
        (envs.recv, "no env is stepping"),
        (envs.render, "render_mode"),
    ]:
        with pytest.raises((RuntimeError, ValueError), match=message):
            call()
    assert envs.step([0, 0])[4]["elapsed_step"].tolist() == [1, 1]


def test_base_path_says_where_the_roms_are(tmp_path):
    (folder := tmp_path / "atari/roms").mkdir(parents=True)
    for name in ("pong", "breakout"):
        shutil.copy(fastale._episode.games.find("pong").path, folder / f"{name}.bin")
    given = envpool.make_gym("Pong-v5", base_path=str(tmp_path))
    assert_same(given.reset(), envpool.make_gym("Pong-v5").reset())
    for task, message in [("Alien-v5", "does not exist"), ("Breakout-v5", "is the ROM of pong")]:
        with pytest.raises(ValueError, match=message):
            envpool.make_gym(task, base_path=str(tmp_path))


@pytest.mark.parametrize("batch_size", [1, 2])
def test_an_empty_selection_gives_an_empty_batch(batch_size):
    envs = envpool.make_gym("Pong-v5", num_envs=2, batch_size=batch_size, render_mode="rgb_array")
    none = np.array([], int)
    for _ in range(2):  # before any reset, and after
        envs.send(none, none)
        batches = [envs.recv(), envs.reset(none), envs.reset([]), envs.step(none, none)]
        batches.append(envs.reset(options={"reset_mask": [False, False]}))
        assert {(each[0].shape, each[-1]["ram"].shape) for each in batches} == {
            ((0, 4, 84, 84), (0, 128))
        }
        assert envs.render(none).shape == (0, 210, 160, 3)
        envs.reset([0])
