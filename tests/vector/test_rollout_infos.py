import pickle

import numpy as np
import pytest

import fastale

from support import assert_same, breakout_demo, random_actions, started

EVERYTHING = {"ram_in_info": True, "new_stack_in_info": True, "cell_size": 5, "max_steps": 45}


def at(info, *index):
    """The values that are present there."""
    return {
        key: at(values, *index) if isinstance(values, dict) else values[index]
        for key, values in info.items()
        if not key.startswith("_") and info[f"_{key}"][index]
    }


def pair(*arguments, **options):
    both = [fastale.VectorEnv(*arguments, **options) for _ in range(2)]
    for envs in both:
        envs.reset(seed=1)
    return both


def assert_equals_steps(ours, theirs, actions):
    run, same_step = ours.rollout(actions, info=True), ours.autoreset_mode.value == "SameStep"
    began = np.zeros(ours.num_envs, bool)
    for t, row in enumerate(actions):
        *results, info = theirs.step(row)
        assert_same([each[t] for each in run], results)
        ended = results[2] | results[3]
        for env, first in enumerate(ended if same_step else began):
            assert_same(at(run.info, t, env), at(info, env) | {"first": first})
        began = ended
    assert_same(ours.step(actions[0]), theirs.step(actions[0]))
    return run


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_infos_are_those_of_steps(mode):
    ours, theirs = pair(["breakout", "qbert"], 4, "cleanrl", autoreset_mode=mode, **EVERYTHING)
    run = assert_equals_steps(ours, theirs, random_actions(4, (150, 4)))
    assert run.info["first"].sum(axis=0).min() >= 3 and run.info["ram"].shape == (150, 4, 128)
    assert run.info.get("final_info", run.info)["_episode"].sum() >= 12


def test_a_curriculums_infos():
    ours, theirs = (
        fastale.VectorEnv(
            curriculum=fastale.BackwardCurriculum(breakout_demo(), 2), autoreset_mode="SameStep"
        )
        for _ in range(2)
    )
    ours.reset(seed=0), theirs.reset(seed=0)
    run = assert_equals_steps(ours, theirs, random_actions(4, (100, 2)))
    assert run.info["final_info"]["_end_reason"].any()


@pytest.mark.parametrize("steps", [0, 1])
def test_the_keys_do_not_depend_on_what_happens(steps):
    envs, _ = pair("pong", 2, "cleanrl", autoreset_mode="SameStep", **EVERYTHING)
    short, long = (envs.rollout(np.zeros((n, 2), int), info=True).info for n in (steps, 50))
    assert short.keys() == long.keys() and short["final_info"].keys() == long["final_info"].keys()
    assert short["final_obs"].shape == short["final_info"]["episode"]["r"].shape == (steps, 2)


def test_without_observations():
    ours, theirs = pair("breakout", 2, "cleanrl", autoreset_mode="SameStep", **EVERYTHING)
    actions = random_actions(4, (100, 2))
    expected = theirs.rollout(actions, info=True).info
    del expected["final_obs"], expected["_final_obs"]
    assert_same(ours.rollout(actions, False, info=True).info, expected)


def test_an_env_that_waits_reports_its_game_once():
    envs, _ = pair("pong", 2, "cleanrl", autoreset_mode="Disabled", **EVERYTHING)
    info = envs.rollout(np.zeros((60, 2), int), info=True).info
    assert info["_episode"].sum() == 2 and info["_lives"].sum() == info["_cell"].sum() == 90


@pytest.mark.parametrize("option", ["ram_in_info", "new_stack_in_info"])
def test_an_option_for_the_infos_is_not_dropped(option):
    for env, actions in (
        (pair("pong", 1, **{option: True})[0], [[0]]),
        (started("pong", **{option: True}), [0]),
    ):
        _, _, _, _ = run = env.rollout(actions)
        assert option.removesuffix("_in_info") in run.info
        assert env.rollout(actions, info=False).info is None
    assert started("pong").rollout([0]).info is None


def test_a_single_env():
    ours, theirs = (
        started("breakout", preset="gymnasium", episode_in_info=True, **EVERYTHING)
        for _ in range(2)
    )
    run = pickle.loads(pickle.dumps(ours.rollout([1] * 60, info=True)))
    assert len(run.rewards) == 45 and run.info["_episode"][-1]
    for t in range(45):
        np.testing.assert_equal(at(run.info, t), theirs.step(1)[-1] | {"first": False})
    with pytest.raises(TypeError, match="info"):
        ours.rollout([0], info="yes")
