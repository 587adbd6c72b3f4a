"""Videos show the sprites that a game draws on only some frames."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fastale
from fastale._cli.commands import main
from fastale._envs import media

from support import assert_same, play, started

SHIP = np.s_[95:115, 75:92]  # where it waits in asteroids


def pictures_with_the_ship(path):
    frames = [np.asarray(each.convert("L")) for each in ImageSequence.Iterator(Image.open(path))]
    return np.mean([frame[SHIP].any() for frame in frames])


@pytest.mark.parametrize("noops", [1, 2])
def test_asteroids_ship_is_in_every_picture(tmp_path, noops):
    media.write_demo_video(
        tmp_path / "a.gif", fastale.Demo.record("asteroids", [0] * 50, noops=noops)
    )
    assert pictures_with_the_ship(tmp_path / "a.gif") == 1
    fixed = [f"--set=noop_{end}={noops}" for end in ("min", "max")]
    assert main(["rollout", "asteroids", "--steps=4", f"--video={tmp_path / 'b.gif'}", *fixed]) == 0
    assert pictures_with_the_ship(tmp_path / "b.gif") == 1


def test_render_stays_ales_and_filming_moves_nothing():
    env, twin = (
        started("asteroids", noop_max=1, render_mode="rgb_array", repeat_action_probability=0.5)
        for _ in range(2)
    )
    for _ in range(5):
        assert media.panels(env, env.step(0)[0])[SHIP].any() and not env.render()[SHIP].any()
        assert_same(env.render(), env.ale.getScreenRGB())
        twin.step(0)
    assert_same(play(env, [1, 2, 3] * 9), play(twin, [1, 2, 3] * 9))


def test_dark_sprites_on_a_light_ground_are_kept():
    env = started("skiing", steps=30, render_mode="rgb_array")
    picture = media.panels(env, env.step(0)[0])[:, :160]
    assert (picture.sum(2) < 450).sum() >= (env.render().sum(2) < 450).sum()
