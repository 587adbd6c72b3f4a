"""The presets of EnvPool and of ALE's own envs, against those packages, over whole games."""

import ast
import re

import gymnasium
import numpy as np
import pytest
from ale_py.vector_env import AtariVectorEnv

import fastale
from fastale._episode import games

import references
from support import assert_agree, assert_same, random_actions, slow_after

# Lives; none and no FIRE; a tall screen; a reset that draws random numbers.
PLAYED = [("breakout", 700), ("qbert", 900), ("freeway", 2100), ("air_raid", 900), ("berzerk", 700)]


def follow_ale(ours, theirs, steps):
    """Steps an Env beside ALE's vector env of one, with the no-ops that that one drew."""
    episode, endings = ours._guarded.episode, 0
    presses = "FIRE" in ours.get_action_meanings() and bool(ours.config.fire_reset)

    def reset(observations, info, seed=None):
        noops = info["episode_frame_number"][0] - episode.reset_frames - presses
        assert_same(ours.reset(seed=seed, options={"noops": noops})[0], observations[0])

    reset(*theirs.reset(seed=0), seed=0)
    for action in random_actions(ours, steps):
        (*a, info), (*b, their_info) = ours.step(action), theirs.step(np.array([action]))
        assert_same(a[0], b[0][0])
        assert a[1:] == [each[0] for each in b[1:]]
        for key in ("lives", "frame_number", "episode_frame_number"):
            assert info[key] == their_info[key][0]
        endings += a[2] or a[3]
        if info["game_over"] or (a[2] and ours.config.life_loss == "restart"):
            observations, *_, their_info = theirs.step(np.array([0]))
            reset(observations, their_info)
    assert endings


@pytest.mark.parametrize(("game", "steps"), slow_after(1, PLAYED))
def test_ale(game, steps):
    follow_ale(fastale.Env(game, "ale"), AtariVectorEnv(game, 1), steps)


@pytest.mark.parametrize(
    ("options", "keywords"),
    slow_after(
        2,
        [
            ({"life_loss": "restart"}, {"episodic_life": True}),
            ({"life_loss": "flag", "cut_steps": False}, {"life_loss_info": True}),
            ({"pool_size": 1}, {"maxpool": False}),
            ({"fire_reset": False}, {"use_fire_reset": False}),
            ({"clip_reward": False, "frame_skip": 3}, {"reward_clipping": False, "frameskip": 3}),
            ({"max_num_frames_per_episode": 203}, {"max_num_frames_per_episode": 203}),
            (
                {"grayscale": False, "size": (64, 96), "stack_size": 2},
                {"grayscale": False, "img_height": 64, "img_width": 96, "stack_num": 2},
            ),
        ],
    ),
    ids=",".join,
)
def test_ales_keywords(options, keywords):
    ours, theirs = (
        fastale.Env("breakout", "ale", **options),
        AtariVectorEnv("breakout", 1, **keywords),
    )
    follow_ale(ours, theirs, 400)


@pytest.mark.parametrize(
    ("preset", "game", "frames"),
    [
        ("ale", "breakout", range(1, 30)),
        ("ale", "freeway", range(30)),
        ("envpool", "breakout", range(1, 31)),
        ("envpool", "freeway", range(1, 31)),
        ("atari100k", "breakout", range(0, 120, 4)),
    ],
)
def test_the_lengths_of_a_start(preset, game, frames):
    env = fastale.Env(game, preset)
    env.reset(seed=0)
    assert {env.reset()[1]["episode_frame_number"] for _ in range(200)} == set(frames)


@pytest.mark.slow
@pytest.mark.parametrize("episodic_life", [False, True])
@pytest.mark.parametrize(("game", "steps"), PLAYED)
def test_envpool(game, steps, episodic_life):
    """With noop_max=1, both start alike. integrations/test_envpool.py has drawn no-ops."""
    theirs = pytest.importorskip("envpool").make_gymnasium(
        f"{games.title(game)}-v5", noop_max=1, episodic_life=episodic_life
    )
    life_loss = "continue" if episodic_life else "ignore"
    ours, games_over = fastale.VectorEnv(game, 1, "envpool", noop_max=1, life_loss=life_loss), 0
    assert_same(ours.reset()[0], theirs.reset()[0])
    for actions in random_actions(ours, (steps, 1)):
        (*a, info), (*b, their_info) = ours.step(actions), theirs.step(actions)
        assert_same(a[0], b[0])
        assert [*a[1:], info["lives"]] == [*b[1:], their_info["lives"]]
        games_over += info["game_over"][0]
    assert games_over


@pytest.mark.parametrize(("game", "steps"), slow_after(1, [*PLAYED, ("double_dunk", 300)]))
def test_ram_seed_for_seed(game, steps):
    ours, theirs = fastale.Env(game, "ram"), references.ram_env(game)
    assert ours.observation_space == theirs.observation_space
    assert_agree(ours, theirs, steps)


@pytest.mark.parametrize("obs_type", ["rgb", "grayscale"])
def test_the_advice_for_ales_screens_gives_its_env(obs_type):
    with pytest.raises(ValueError, match="obs_type must be") as error:
        fastale.Env("breakout", obs_type=obs_type)
    advice = {
        key: ast.literal_eval(text) for key, text in re.findall(r"(\w+)=([\w']+)", str(error.value))
    }
    limit = {"max_num_frames_per_episode": 101}
    theirs = gymnasium.make("ALE/Breakout-v5", obs_type=obs_type, **limit)
    assert_agree(fastale.Env("breakout", **advice | limit), theirs, 80)


def test_ram_goes_on_drawing_sticky_actions_after_a_games_end():
    limit = {"max_num_frames_per_episode": 101}
    theirs = references.ram_env("breakout", **limit)
    assert_agree(fastale.Env("breakout", "ram", **limit), theirs, 150)
    assert fastale.compare(fastale.Env("breakout", "ram", cut_steps=True, **limit), theirs, 150)


@pytest.mark.parametrize("preset", ["dopamine", "atari100k"])
def test_dopamines_step_limit(preset):
    theirs = references.SHORT[preset]("breakout", most_steps=70)
    assert_agree(fastale.Env("breakout", preset, max_steps=70), theirs, 160)
