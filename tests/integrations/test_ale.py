"""integrations.ale against ALE's own vector env, seed for seed."""

import inspect

import numpy as np
import pytest
from ale_py import vector_env

import fastale
from fastale._ale import catalog
from fastale.integrations.ale import AtariVectorEnv

from support import assert_same, random_actions, slow_after


def pair(game="breakout", num_envs=2, **keywords):
    return [
        kind(game, num_envs, **keywords) for kind in (AtariVectorEnv, vector_env.AtariVectorEnv)
    ]


def assert_both(both, method, *arguments, **keywords):
    ours, theirs = (getattr(envs, method)(*arguments, **keywords) for envs in both)
    if theirs and "final_obs" in theirs[-1] and "final_obs" in ours[-1]:
        # ALE leaves the rows of the envs that go on uninitialised.
        restarted = ~theirs[0][:, 0].reshape(len(theirs[0]), -1).any(1) & (theirs[2] | theirs[3])
        for results in (ours, theirs):
            results[-1]["final_obs"] = results[-1]["final_obs"][restarted]
    assert_same(ours, theirs)
    return ours


def play(both, steps):
    space, endings = both[1].action_space, 0
    space.seed(0)
    for _ in range(steps):
        _, _, terminated, truncated, _ = assert_both(both, "step", space.sample())
        endings += (terminated | truncated).sum()
    return endings


SAME_STEP = {"autoreset_mode": "SameStep"}


@pytest.mark.parametrize(
    "keywords",
    slow_after(
        3,
        [
            {"repeat_action_probability": 0.25},
            {"life_loss_info": True, "max_num_frames_per_episode": 403} | SAME_STEP,
            {"continuous": True, "continuous_action_threshold": 0.3, "episodic_life": True},
            {"life_loss_info": True},
            {"episodic_life": True, "life_loss_info": True, "frameskip": 7} | SAME_STEP,
            {"maxpool": False, "use_fire_reset": False, "noop_max": 0, "full_action_space": True},
            {"frameskip": 1, "max_num_frames_per_episode": 77, "noop_max": 2, "stack_num": 1},
            {"frameskip": 2, "max_num_frames_per_episode": 77, "num_threads": 1},
            {"grayscale": False, "img_height": 64, "img_width": 96, "stack_num": 2},
            {"img_height": 210, "img_width": 160, "thread_affinity_offset": 0},
            {"img_height": 224, "img_width": 224, "episodic_life": True},
            {"game": "qbert", "reward_clipping": False, "episodic_life": True},
            {"game": "berzerk", "repeat_action_probability": 0.25, "life_loss_info": True},
            {"game": "double_dunk", "repeat_action_probability": 0.25, "frameskip": 40},
            # A life is won and lost within one step, and ALE misses that.
            {"game": "demon_attack", "num_envs": 1, "episodic_life": True, "frameskip": 1000},
            {"game": "seaquest", "noop_max": 9000, "frameskip": 16},  # it ends in the no-ops
        ],
    ),
    ids=str,
)
def test_it_equals_ales(keywords):
    both = pair(**keywords)
    for name in (
        *("observation_space", "action_space", "single_observation_space", "single_action_space"),
        *("num_envs", "batch_size", "metadata", "autoreset_mode", "continuous", "grayscale"),
    ):
        assert getattr(both[0], name) == getattr(both[1], name)
    for name in ("get_action_set", "get_num_envs", "get_observation_shape"):
        assert getattr(both[0].ale, name)() == getattr(both[1].ale, name)()
    assert_both(both, "reset", seed=5)
    assert play(both, min(330, 20_000 // keywords.get("frameskip", 4)))


@pytest.mark.slow
def test_every_game(thorough):
    for game in catalog.names() if thorough else catalog.names()[3::17]:
        both = pair(game, 1, episodic_life=True, frameskip=12, repeat_action_probability=0.25)
        assert_both(both, "reset", seed=1)
        play(both, 400 if thorough else 100)


def test_the_keywords_are_ales():
    ours, theirs = (
        [
            (each.name, each.kind, each.default)
            for each in inspect.signature(kind).parameters.values()
        ]
        for kind in (AtariVectorEnv, vector_env.AtariVectorEnv)
    )
    assert ours == theirs
    assert AtariVectorEnv("pong", 1).preset == fastale.PRESETS["ale"]


def test_seeds_and_masks():
    both = pair(num_envs=3, life_loss_info=True, repeat_action_probability=0.25)
    assert_both(both, "reset", seed=np.array([4, 0, 2**31 - 1]))
    for seed, mask in [
        (None, [1, 0, 0]),
        (9, [0, 1, 1]),
        (np.array([-1, 3]), [1, 0, 1]),
        (None, [0, 0, 0]),
        (-1, [1, 1, 1]),
    ]:
        play(both, 30)
        assert_both(both, "reset", seed=seed, options={"reset_mask": np.array(mask, bool)})
    assert_both(both, "send", np.ones(3, np.int32))
    assert_both(both, "recv")


def test_each_env_plays_the_same_in_batches():
    in_step, actions = AtariVectorEnv("breakout", 3), random_actions(4, (60, 3))
    expected = [in_step.reset(seed=0)[0], *(in_step.step(row)[0] for row in actions)]
    envs, played = AtariVectorEnv("breakout", 3, batch_size=2), np.zeros(3, int)
    obs, info = envs.reset(seed=0)
    assert envs.observation_space.shape == obs.shape == (2, 4, 84, 84)
    while played.max() < 59:
        ids = info["env_id"]
        assert_same(list(obs), [expected[played[env]][env] for env in ids])
        obs, *_, info = envs.step(actions[played[ids], ids])
        played[ids] += 1


@pytest.mark.slow
@pytest.mark.parametrize("keywords", [{"life_loss_info": True}, {"continuous": True}], ids=str)
def test_xla(keywords):
    jax, _ = pytest.importorskip("jax"), pytest.importorskip("chex")
    both, results = pair(**keywords), []
    both[1].action_space.seed(0)
    actions = np.stack([both[1].action_space.sample() for _ in range(200)])
    for envs in both:
        handle, reset, step = envs.xla()
        handle, first = reset(handle, 3)
        handle, played = jax.jit(lambda start, step=step: jax.lax.scan(step, start, actions))(
            handle
        )
        handle, again = reset(handle, np.array([8]), np.array([False, True]))
        results.append(
            jax.tree.map(np.asarray, (first, played, again, step(handle, actions[0])[1]))
        )
    assert_same(*results)
    assert results[0][1][2].any()


@pytest.mark.parametrize(
    "keywords",
    [
        {"frameskip": 0},
        {"autoreset_mode": "Disabled"},
        {"batch_size": 3},
        {"img_width": 0},
        {"noop_max": -1},
        {"max_num_frames_per_episode": 0},
        {"episodic_life": "no"},
    ],
    ids=str,
)
def test_bad_keywords_are_named(keywords):
    with pytest.raises((TypeError, ValueError), match=next(iter(keywords))):
        AtariVectorEnv("pong", 2, **keywords)


def test_bad_calls_move_nothing():
    both, one = pair(), {"reset_mask": np.array([True, False])}
    ours = both[0]
    for call in (lambda: ours.step(np.zeros(2, int)), lambda: ours.reset(options=one)):
        with pytest.raises(RuntimeError, match="reset"):
            call()
    assert_both(both, "reset", seed=0)
    for call, message in [
        (lambda: ours.step(np.array([0, 4])), "from 0 to 3"),
        (lambda: ours.reset(seed=np.array([1, 2]), options=one), "seed has shape"),
        (lambda: ours.reset(seed=2**31 - 1), "seed"),
        (lambda: ours.reset(options={"reset_mask": np.array([1, 0])}), "reset_mask"),
        (lambda: AtariVectorEnv("pong", 2, batch_size=1).reset(options=one), "batch_size"),
        (AtariVectorEnv("pong", 2, **SAME_STEP).xla, "NextStep"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    play(both, 3)
