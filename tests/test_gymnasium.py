"""What Gymnasium's own tools and conventions expect of an env."""

import copy

import gymnasium
import numpy as np
import pygame
import pytest
from gymnasium.utils.play import play as keyboard_play

import fastale
from fastale import DemoRecorder, VectorEnv

import references
from support import assert_same, breakout_demo, history, plain, play, started

BREAKOUT = "fastale/Breakout-v5"


@pytest.mark.parametrize("keys", [None, {"d": 2}])
@pytest.mark.parametrize("frame_skip", [4, 7])
def test_keyboard_play(keys, frame_skip):
    actions = []

    def press_and_quit(_before, _after, action, *_):
        actions.append(action)
        kind = pygame.QUIT if action or len(actions) > 20 else pygame.KEYDOWN
        pygame.event.post(pygame.event.Event(kind, key=pygame.K_d))

    env = gymnasium.make(BREAKOUT, render_mode="rgb_array", frame_skip=frame_skip)
    keyboard_play(env, keys_to_action=keys, callback=press_and_quit)
    assert actions[0] == 0 and actions[-1] == 2


@pytest.mark.parametrize("game", ["breakout", "seaquest"])
def test_the_keys_are_ales(game):
    theirs = references.atari(game).unwrapped.get_keys_to_action()
    assert fastale.Env(game).get_keys_to_action() == theirs


@pytest.mark.parametrize("mode", gymnasium.vector.AutoresetMode)
@pytest.mark.parametrize("preset", ["gymnasium", "cleanrl"])
def test_max_episode_steps_is_a_time_limit(mode, preset):
    options = {"max_episode_steps": 30, "preset": preset, "episode_in_info": False}
    ours = gymnasium.make_vec(BREAKOUT, 2, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(BREAKOUT, 2, "sync", {"autoreset_mode": mode}, **options)
    seen = history(ours, 120)
    assert isinstance(ours, VectorEnv) and any(len(each) == 5 and each[3].any() for each in seen)
    expected = history(theirs, 120)
    expected[0][1]["seeds"] = np.array(list(expected[0][1]["seeds"]), np.int64)  # ours are numbers
    assert_same(seen, expected)


def test_a_recorders_spec_makes_another():
    again = gymnasium.make(DemoRecorder(gymnasium.make(BREAKOUT)).spec)
    again.reset(seed=0), again.step(1)
    assert len(again.demo()) == 4


@pytest.mark.parametrize("include_rng", [True, False])
def test_include_rng(include_rng):
    env, envs, actions = started("seaquest"), VectorEnv("seaquest", 1), [3, 4, 5, 2] * 10
    envs.reset(seed=0)
    for saved in (env.clone_state(include_rng), envs.clone_state(0, include_rng=include_rng)):
        saved, futures = fastale.Checkpoint.from_bytes(saved.to_bytes()), []
        for _ in range(2):
            env.restore_state(saved)
            futures.append(plain(play(env, actions)))
        assert (futures[0] == futures[1]) == include_rng


def test_call_and_attributes_equal_sync_vector_envs():
    seen = []
    for kind in ("vector_entry_point", "sync"):
        envs = gymnasium.make_vec(BREAKOUT, 2, kind, render_mode="rgb_array")
        history(envs, 5)
        envs.set_attr("label", ["a", "b"]), envs.set_attr("np_random", np.random.default_rng(1))
        names = ("ram", "render", "get_action_meanings", "game", "config", "label", "action_space")
        seen.append([envs.get_attr(name) for name in names])
        seen[-1].append(envs.call("restore_state", envs.call("clone_state")[1], seed=4))
        seen[-1].append([envs.step([1, 2]), [ale.lives() for ale in envs.get_attr("ale")]])
        with pytest.raises(AttributeError, match="nothing"):
            envs.call("nothing")
        with pytest.raises(ValueError):
            envs.set_attr("label", [1, 2, 3])
    assert_same(*seen)


def test_an_env_that_call_gave_out_cannot_race_the_pool():
    envs = VectorEnv("pong", 2)
    envs.async_reset()
    with pytest.raises(RuntimeError, match="still stepping"):
        envs.call("ram")
    envs.recv()
    member, before = envs.get_attr("unwrapped")[0], envs.ram()
    envs.send([0], [0])
    for call in (lambda: member.step(0), member.ram, member.clone_state):
        with pytest.raises(RuntimeError, match="in use until recv"):
            call()
    assert_same(envs.recv()[0][0], member.restore_state(member.clone_state())[0])
    member.step(0)
    assert_same(envs.ram(), np.stack([member.ram(), before[1]]))


def test_call_under_a_curriculum():
    envs = VectorEnv(curriculum=fastale.BackwardCurriculum(breakout_demo(), 2), frac_sample=0)
    assert envs.get_attr("starting_point") == tuple(envs.curriculum.starting_points)
    envs.set_attr("starting_point", [5, 9])
    assert envs.reset(seed=0)[1]["start"].tolist() == [5, 9]
    assert_same(np.stack(envs.call("ram")), envs.ram())
    with pytest.raises(AttributeError, match="clone_state"):
        envs.call("clone_state")


@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.MT19937])
@pytest.mark.parametrize("reset_first", [False, True])
def test_a_copy_draws_what_its_original_does(bits, reset_first):
    env = started("seaquest") if reset_first else fastale.Env("seaquest")
    env.np_random = np.random.Generator(bits(7))
    seen = [
        [each.np_random_seed, each.reset(), play(each, [3, 4] * 20), each.np_random.random()]
        for each in (copy.deepcopy(env), env)
    ]
    assert_same(*seen)
