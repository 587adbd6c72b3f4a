"""The presses and no-ops that start a game, and how a step ends."""

import numpy as np
import pytest

import fastale

from scripted import scripted_env, shown
from support import assert_same, started

NOOP, FIRE, RIGHT, LEFT = 0, 1, 3, 4


@pytest.mark.parametrize(
    ("options", "codes", "pooled"),
    [
        ({"fire_reset": "FIRE"}, [NOOP] * 3 + [FIRE], [4]),
        ({"fire_reset": "left, fire, noops"}, [LEFT, FIRE] + [NOOP] * 3, [5]),
        ({"fire_reset": ["FIRE", "noops"], "presses_replace_noops": True}, [FIRE, NOOP, NOOP], [3]),
        ({"fire_reset": "FIRE, noops, RIGHT step"}, [FIRE] + [NOOP] * 3 + [RIGHT] * 4, [7, 8]),
        (
            {"fire_reset": "FIRE, UP", "presses_replace_noops": True},
            [NOOP] * 3,
            [3],
        ),  # it has no UP
        ({"noop_unit": "steps"}, [NOOP] * 12, [11, 12]),
        ({"noop_unit": "steps", "fire_reset": "FIRE"}, [NOOP] * 12 + [FIRE], [13]),
    ],
)
def test_what_a_start_plays(options, codes, pooled):
    env = scripted_env(noop_min=3, noop_max=3, **options)
    observation, _ = env.reset()
    assert (env.script.codes, shown(observation)) == (codes, [pooled] * 4)


def test_a_life_lost_in_noop_steps_starts_the_game_again():
    env = scripted_env({0: 3, 6: 2}, life_loss="flag", noop_unit="steps")
    env.reset(options={"noops": 3})
    assert env.script.frame == 4


def test_going_on_with_a_start_keeps_the_stack():
    options = {"life_loss": "continue", "resume": "start", "fire_reset": "FIRE"}
    env = scripted_env({0: 3, 5: 2}, noop_min=2, noop_max=2, **options)
    env.reset()
    assert env.step(2)[2]
    assert shown(env.reset()[0]) == [[3], [3], [6, 7], [10]]
    assert env.script.codes[7:] == [NOOP, NOOP, FIRE]


@pytest.mark.parametrize("life_loss", ["flag", "restart"])
def test_a_lost_life_need_not_cut_the_step(life_loss):
    for cut_steps, frame in ((True, 2), (False, 4)):
        env = scripted_env({0: 1, 2: 0}, life_loss=life_loss, cut_steps=cut_steps)
        env.reset()
        assert (env.step(0)[2], env.script.frame) == (True, frame)


@pytest.mark.parametrize(
    ("final_frame", "pooled"),
    [
        ("last", [[6], [7], [7, 8]]),
        ("envpool", [[3, 4], [7], [7, 8]]),
        ("dopamine", [[3, 4], [4, 7], [7, 8]]),
        ("gymnasium", [[3, 4], [3, 4], [3, 4, 7]]),
    ],
)
def test_whose_ending(final_frame, pooled):
    for frame, expected in zip((6, 7, 8), pooled, strict=True):
        env = scripted_env({0: 3, frame: 2}, life_loss="flag", final_frame=final_frame)
        env.reset()
        assert shown(env.rollout([0, 0]).observations[-1])[-1] == expected


@pytest.mark.parametrize("rows", [1, 83, 210, 999])
def test_only_the_top_rows_are_read(rows):
    options = {"size": None, "grayscale": False, "steps": 5}
    whole, top = started("pooyan", **options), started("pooyan", max_screen_height=rows, **options)
    top.restore_state(top.clone_state())
    assert_same(top.step(0)[0], whole.step(0)[0][:, :rows])


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "atari100k"},
        {"preset": "envpool"},
        {"preset": "ale"},
        {"preset": "go_explore", "noop_max": 9, "noop_unit": "steps", "fire_reset": "FIRE step"},
        {"preset": "atari100k", "fire_reset": "FIRE, noops", "full_action_space": "all"},
    ],
    ids=str,
)
def test_a_seek_shows_what_the_start_showed(options):
    recorder = fastale.DemoRecorder(fastale.Env("seaquest", **options))
    seen = [recorder.reset(seed=1)[0], *(recorder.step(action)[0] for action in (1, 3, 3))]
    demo, env = fastale.Demo.from_bytes(recorder.demo().to_bytes()), recorder.unwrapped
    assert_same([env.seek(demo, step)[0] for step in range(4)], seen)


def test_noop_steps_have_the_limit_of_noop_frames():
    env = started("pong", noop_unit="steps")
    frame = env.ale.getFrameNumber()
    with pytest.raises(ValueError, match="noops=2501 steps of frame_skip=4"):
        env.reset(seed=1, options={"noops": 2501})
    assert (env.ale.getFrameNumber(), env.np_random_seed) == (frame, 0)


def test_all_18_actions_in_a_game_with_fewer():
    nine, eighteen = (started("skiing", full_action_space=each) for each in (True, "all"))
    assert (nine.action_space.n, eighteen.action_space.n) == (9, 18)
    right, right_fire = (eighteen.get_action_meanings().index(n) for n in ("RIGHT", "RIGHTFIRE"))
    runs = nine.rollout(np.repeat([2, 0], 9)), eighteen.rollout(np.repeat([right, right_fire], 9))
    assert_same(*runs)
