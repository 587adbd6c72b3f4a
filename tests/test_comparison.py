import itertools

import gymnasium
import numpy as np
import pytest
from PIL import Image

import fastale
from fastale import compare


class Flaw(gymnasium.Wrapper):
    """Changes one field of one step."""

    def __init__(self, env, step, field, change):
        super().__init__(env)
        self.left, self.field, self.change = step, field, change

    def step(self, action):
        result = list(self.env.step(action))
        self.left -= 1
        if not self.left:
            result[self.field] = self.change(result[self.field])
        return tuple(result)


def one_pixel(observation):
    observation[3, 10, 20] += 1
    return observation


@pytest.mark.parametrize(
    ("field", "change", "name"),
    [
        (0, one_pixel, "observation"),
        (0, lambda observation: observation.astype(int), "observation"),
        (1, lambda reward: reward + 1, "reward"),
        (2, lambda _: True, "terminated"),
        (3, lambda _: True, "truncated"),
        (4, lambda info: info | {"lives": 9}, "info['lives']"),
    ],
)
def test_it_names_the_step_and_the_field(field, change, name):
    difference = compare(
        fastale.Env("pong", max_steps=5), Flaw(fastale.Env("pong", max_steps=5), 12, field, change)
    )
    assert (difference.step, difference.field, difference.at_reset) == (12, name, False)
    assert str(difference).startswith(f"{name} differs at step 12: ")


def test_its_options():
    def flawed(**options):
        return compare(
            fastale.Env("pong"),
            Flaw(fastale.Env("pong"), 4, 4, lambda info: info | {"lives": 9}),
            **options,
        )

    assert (
        flawed(steps=3)
        is flawed(actions=iter([0] * 3))
        is flawed(steps=9, info_keys=["score"])
        is None
    )
    assert flawed(actions=[0] * 4).b == 9
    frames = {
        compare(
            fastale.Env("pong"), fastale.Env("pong", noop_max=0), seed=seed, info_keys=[]
        ).a.tobytes()
        for seed in range(6)
    }
    assert len(frames) > 1


def test_resets_and_action_spaces():
    assert compare(fastale.Env("pong"), fastale.Env("breakout")).field == "action_space"
    difference = compare(
        fastale.Env("breakout", "sb3"), fastale.Env("breakout", "sb3", resume="frame")
    )
    assert difference.at_reset and difference.step > 0


@pytest.mark.parametrize("name", ["CartPole-v1", "Blackjack-v1", "Pendulum-v1"])
def test_any_gymnasium_env(name):
    assert compare(gymnasium.make(name), gymnasium.make(name), 100) is None


def test_the_picture(tmp_path):
    compare(
        fastale.Env("pong"), Flaw(fastale.Env("pong"), 2, 0, one_pixel), picture=tmp_path / "a.png"
    )
    marked = np.asarray(Image.open(tmp_path / "a.png"))[::4, -336::4]
    assert np.argwhere(marked[..., 0] > marked[..., 1]).tolist() == [[10, 20]]
    for preset in ("sb3", "dreamer", "rainbow", "go_explore"):
        other = fastale.Env("pong", preset, full_action_space=False)
        assert (
            compare(fastale.Env("pong", grayscale=False), other, picture=tmp_path / "b.png").step
            == 0
        )
        assert Image.open(tmp_path / "b.png").size == (3 * 336 + 8, 336)


def test_vector_envs_are_refused():
    with pytest.raises(TypeError, match="single envs"):
        fastale.compare(fastale.Env("pong"), fastale.VectorEnv("pong", 1))


def cartpole_with(value):
    return Flaw(gymnasium.make("CartPole-v1"), 1, 4, lambda _: {"x": value})


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ([np.zeros(2), np.zeros(3)], [np.zeros(2), np.ones(3)], "info['x'][1] differs"),
        ([{"y": np.zeros(2)}], [{"z": np.zeros(2)}], "info['x'][0] differs"),
        (np.array([np.nan, 1]), np.array([np.nan, 2]), "1 of 2 values, first at (1,)"),
        (b"a", b"a\0", "info['x'] differs"),
    ],
)
def test_awkward_values(a, b, words):
    assert compare(cartpole_with(a), cartpole_with(a), 2) is None
    assert words in str(compare(cartpole_with(a), cartpole_with(b), 2))


def test_a_comparison_of_nothing_is_refused():
    a, b = cartpole_with(1), cartpole_with(2)
    with pytest.raises(TypeError, match="list of keys"):
        compare(a, b, info_keys="x")
    with pytest.raises(ValueError, match=r"neither env ever gave .*'y'"):
        compare(a, b, 3, actions=itertools.repeat(0), info_keys=["y"])
    with pytest.raises(ValueError, match="separate"):
        compare(a, a.env)


def test_without_images_the_difference_still_comes(tmp_path):
    with pytest.warns(UserWarning, match="not images"):
        assert compare(cartpole_with(1), cartpole_with(2), picture=tmp_path / "a.png").step == 1


def test_the_picture_marks_a_rounding_error(tmp_path):
    def nudge(observation):
        observation[3, 10, 20] = np.nextafter(observation[3, 10, 20], np.float32(1))
        return observation

    a, b = (fastale.Env("pong", scale=True) for _ in range(2))
    compare(a, Flaw(b, 2, 0, nudge), picture=tmp_path / "a.png")
    marked = np.asarray(Image.open(tmp_path / "a.png"))[::4, -336::4]
    assert np.argwhere(marked[..., 0] > marked[..., 1]).tolist() == [[10, 20]]


@pytest.mark.parametrize(
    ("machine", "levels", "hinted"),
    [("arm64", 2, True), ("aarch64", 3, False), ("x86_64", 1, False)],
)
def test_a_hint_at_opencvs_rounding_on_arm64(monkeypatch, machine, levels, hinted):
    monkeypatch.setattr("platform.machine", lambda: machine)
    flawed = Flaw(fastale.Env("pong"), 2, 0, lambda frames: frames + np.uint8(levels))
    assert ("OpenCV on arm64" in str(compare(fastale.Env("pong"), flawed))) == hinted
