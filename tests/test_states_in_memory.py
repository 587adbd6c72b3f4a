"""In memory a checkpoint is a copy of the machine. It must equal its stored form in every way."""

import copy
import gc
import pickle

import numpy as np
import pytest

import fastale
from fastale import Checkpoint
from fastale._emulator.emulator import EmulatorState
from fastale.exploration import storage

from support import (
    ALE_SAVES_OUR_BYTES,
    TESTS,
    assert_same,
    frames_run,
    play,
    random_actions,
    run_python,
    slow_after,
    started,
)

# Open frames, extra RAM, slices, a PAL screen, and rules that ALE does not save rightly.
AWKWARD = [
    "qbert",
    "elevator_action",
    "montezuma_revenge",
    "air_raid",
    "miniature_golf",
    "pitfall2",
]


def through_a_file(checkpoint):
    return Checkpoint.from_bytes(checkpoint.to_bytes())


def without_the_engine(monkeypatch, make):
    with monkeypatch.context() as patch:
        patch.setenv("FASTALE_ENGINE", "ale")
        return make()


@pytest.mark.parametrize("game", AWKWARD)
@pytest.mark.parametrize("preset", ["gymnasium", "ram"])
def test_the_stored_form_is_the_same_with_and_without_the_engine(game, preset, monkeypatch):
    options = {"preset": preset, "noop_max": 0, "render_mode": "rgb_array"}
    ours = started(game, **options)
    ales = without_the_engine(monkeypatch, lambda: started(game, **options))
    for actions in random_actions(ours, (4, 6)):
        plain, stored = ours.clone_state(), ales.clone_state()
        assert plain.to_bytes() == stored.to_bytes() or not ALE_SAVES_OUR_BYTES
        ours.reset(), ales.reset()
        assert_same(ours.restore_state(stored), ales.restore_state(plain))
        assert_same(ours.render(), ales.render())
        assert_same(play(ours, actions), play(ales, actions))


@pytest.mark.parametrize("game", ["qbert", "pong"])
def test_no_frame_is_played_for_a_clone_or_a_restore(game):
    env = started(game, noop_max=0)
    before = frames_run(env)
    env.restore_state(env.clone_state())
    env.restore_state(through_a_file(env.clone_state()))
    assert copy.deepcopy(saved := env.clone_state())._state is saved._state
    assert frames_run(env) == before


def test_a_ram_checkpoint_has_its_screen_without_holding_the_pixels():
    env, other = (started("seaquest", preset="ram", render_mode="rgb_array") for _ in range(2))
    play(env, [5] * 40)
    checkpoint, ale = env.clone_state(), other.ale
    other.restore_state(checkpoint)
    assert_same([ale.getScreenRGB(), other.render()], [env.render()] * 2)
    assert checkpoint._state.nbytes < 6000


def test_an_ale_that_was_kept_shows_the_restored_screen():
    env = started("seaquest", steps=40)
    ale = env.ale
    checkpoint, expected = env.clone_state(), (ale.getScreen(), ale.getRAM(), ale.lives())
    play(env, [5] * 40)
    env.restore_state(checkpoint)
    assert_same((ale.getScreen(), ale.getRAM(), ale.lives()), expected)


def test_a_checkpoint_outlives_its_env():
    env = started("boxing", steps=20)
    checkpoint, expected = env.clone_state(), play(env, [1] * 5)
    del env
    gc.collect()
    for saved in (checkpoint, through_a_file(checkpoint)):
        (env := fastale.Env("boxing")).restore_state(saved)
        assert_same(play(env, [1] * 5), expected)


@pytest.mark.parametrize("form", [lambda checkpoint: checkpoint, through_a_file])
def test_ram_score_and_lives(form, either_engine):
    env = started("ms_pacman")
    while (info := env.step(2)[4])["lives"] == 3:
        pass
    checkpoint = form(env.clone_state())
    assert (checkpoint.score, checkpoint.lives) == (info["score"], 2) and checkpoint.score > 0
    checkpoint.ram[:] = 0
    assert_same(checkpoint.ram, env.ram())


@pytest.mark.parametrize("game", slow_after(1, ["atlantis2", "montezuma_revenge", "robotank"]))
def test_ram_score_and_lives_of_an_earlier_release(game):
    checkpoint = Checkpoint.load(TESTS / "compat" / "0.1.0" / f"{game}.checkpoint")
    told = checkpoint.ram, checkpoint.score, checkpoint.lives
    env = fastale.Env(game, checkpoint.config)
    _, info = env.restore_state(checkpoint)
    assert_same(told, (env.ram(), info["score"], info["lives"]))


@pytest.mark.parametrize("draw", [lambda env: env.reset(), lambda env: env.np_random.random()])
def test_the_generator_is_saved_and_restored_whoever_drew_from_it(draw):
    def next_noops(env):
        return [env.reset()[1]["episode_frame_number"] for _ in range(4)]

    env, twin = started("pong"), started("pong")
    first = env.clone_state()
    draw(env), draw(twin)
    second = env.clone_state()
    env.restore_state(first)
    assert next_noops(env) == next_noops(started("pong"))
    env.restore_state(second)
    assert next_noops(env) == next_noops(twin)


def test_a_generator_that_the_user_kept():
    env = started("pong")
    generator, checkpoint = env.np_random, env.clone_state()
    drawn = generator.random()
    env.restore_state(checkpoint)
    assert generator.random() == drawn


def test_a_checkpoint_cannot_be_relabelled_to_get_past_the_check():
    env, other = started("pong"), started("breakout", preset="ram").clone_state()
    for name in ("game", "rom_md5", "config"):
        with pytest.raises(AttributeError):
            setattr(other, name, getattr(env.clone_state(), name))
    with pytest.raises(ValueError, match="another game: breakout"):
        env.restore_state(other)


def test_on_a_thread_with_a_small_stack():
    code = """
import threading, fastale
def work():
    env = fastale.Env("qbert", noop_max=0)
    env.reset(seed=0), env.rollout([1] * 30), env.restore_state(env.clone_state()), env.cell()
    print(env.clone_state().lives, len(env.clone_state().to_bytes()) > 0)
threading.stack_size(192 << 10)
threading.Thread(target=work).start()
"""
    assert run_python(code) == "4 True\n"


def contents(archive):
    with storage.FORMAT.unpack(archive.to_bytes()) as (fields, parts):
        return {"fields": fields, **{name: bytes(part) for name, part in parts.items()}}


@pytest.mark.parametrize("game", slow_after(2, AWKWARD))
def test_an_archive_keeps_plain_states_until_it_is_saved(game, monkeypatch):
    def explore():
        return fastale.explore(game, 600, batch_size=4, rollout_steps=50, cell_depth=40)

    archive, stored = explore(), without_the_engine(monkeypatch, explore)
    *_, last = archive.values()
    assert isinstance(last._state, EmulatorState)
    assert np.array_equal(pickle.loads(pickle.dumps(last)).actions, last.actions)
    ours, ales = contents(archive), contents(stored)
    # Each of ALE's states rounds pitfall2's music's clock, and the engine's do not.
    if game == "pitfall2" or not ALE_SAVES_OUR_BYTES:
        del ours["entries.state"], ales["entries.state"]
    if not ALE_SAVES_OUR_BYTES:
        del ours["root_state"], ales["root_state"]
    assert ours == ales
