"""RAM as the observation and in infos, and the other optional info."""

import pickle

import numpy as np
import pytest

import fastale

from support import (
    SyncVectorEnv,
    assert_same,
    bare_ale,
    breakout_demo,
    emulator_of,
    history,
    play,
    random_actions,
    slow_after,
    started,
)


@pytest.mark.parametrize("preset", slow_after(2, ["sb3", "rainbow", "envpool", "atari100k"]))
def test_ram_is_stacked_under_a_presets_rules(preset):
    """It also shows that new_stack is enough to rebuild every observation from single frames."""
    options = {"preset": preset, "new_stack_in_info": True}
    pixels, ram = (fastale.Env("breakout", obs_type=kind, **options) for kind in ("pixels", "ram"))
    actions, stack, fresh = random_actions(ram, 250), fastale.FrameBuffer(4, 128), []
    ours, theirs = ([(env.reset(seed=0), env.ram()), *play(env, actions)] for env in (ram, pixels))
    for ((obs, *rest), _), ((_, *expected), memory) in zip(ours, theirs, strict=True):
        assert_same(rest, expected)
        if rest[-1]["new_stack"]:
            stack.fill(memory * (ram.config.padding == "reset"))
        if len(rest) == 1:
            fresh.append(rest[0]["new_stack"])
        if len(rest) > 1 or fresh[-1] or ram.config.life_loss != "flag":
            stack.append(memory)
        assert_same(obs, np.asarray(stack))
    assert len(fresh) > 1 and all(fresh) == (preset in ("sb3", "envpool"))


def test_a_restore_begins_a_new_stack():
    env = started("pong", new_stack_in_info=True)
    assert not env.step(0)[4]["new_stack"]
    assert env.restore_state(env.clone_state())[1]["new_stack"]


def test_layouts():
    stack = started("pong", steps=9, obs_type="ram").step(0)[0]
    for options, expected in [
        ({"stack_size": None}, stack[-1]),
        ({"channels_last": True}, stack.T),
        ({"scale": True}, stack.astype(np.float32) / 255),
    ]:
        env = started("pong", steps=9, obs_type="ram", **options)
        assert_same(env.step(0)[0], expected)
        assert expected in env.observation_space


def test_no_pixel_is_drawn_until_somebody_may_look():
    env, twin = (started("breakout", preset="ram", obs_type=kind) for kind in ("ram", "pixels"))
    before, actions = emulator_of(env).frames["drawn"], random_actions(env, 300)
    assert len(play(env, actions)) > 300
    assert emulator_of(env).frames["drawn"] == before
    play(twin, actions)
    kept = env.ale
    for action in (1, 2, 2):
        assert_same(kept.getScreen(), twin.ale.getScreen())
        env.step(action), twin.step(action)


def test_checkpoints_and_demos():
    env = started("qbert", steps=40, obs_type="ram")
    other, checkpoint = fastale.Env("qbert", obs_type="ram"), env.clone_state()
    other.restore_state(pickle.loads(pickle.dumps(checkpoint)))
    assert_same(*(play(each, [2, 3] * 30) for each in (env, other)))
    with pytest.raises(ValueError, match="obs_type='ram' where the env has 'pixels'"):
        fastale.Env("qbert").restore_state(checkpoint)

    demo, env = breakout_demo(), started("breakout", preset="go_explore", obs_type="ram")
    expected = env.rollout(demo.actions[:70]).observations[-1]
    assert_same(env.seek(demo, 70)[0], expected)
    replay = fastale.ReplayResetEnv(demo, 70, obs_type="ram", ram_in_info=True, frac_sample=0)
    obs, info = replay.reset()
    assert_same((obs, info["ram"]), (expected, expected[-1]))


def test_a_pipeline_takes_the_preset():
    ale = bare_ale("pong")
    assert_same(fastale.Pipeline(ale, "ram").reset(), ale.getRAM())


def test_ram_in_info():
    env = started("breakout", ram_in_info=True, max_steps=20)
    seen = play(env, [1] * 30)
    assert_same([result[-1]["ram"] for result, _ in seen], [ram for _, ram in seen])
    assert "ram" not in started("breakout").step(0)[4]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_vector_infos(mode):
    options = {"ram_in_info": True, "new_stack_in_info": True, "max_num_frames_per_episode": 60}
    ours = fastale.VectorEnv("breakout", 2, "ram", autoreset_mode=mode, **options)
    makers = [lambda: fastale.Env("breakout", "ram", **options)] * 2
    theirs = SyncVectorEnv(makers, autoreset_mode=ours.autoreset_mode)
    assert_same(history(ours, 40), history(theirs, 40))


def test_ram_after_recv():
    options = {"batch_size": 2, "autoreset_mode": "SameStep", "max_steps": 5}
    envs, endings = fastale.VectorEnv("breakout", 3, "ram", ram_in_info=True, **options), 0
    envs.async_reset(seed=0)
    for _ in range(30):
        obs, *_, info = envs.recv()
        assert_same(info["ram"], obs)
        for row in np.flatnonzero(info.get("_final_obs", False)):
            assert_same(info["final_info"]["ram"][row], info["final_obs"][row])
            endings += 1
        envs.send([1, 1])
    assert endings
