import copy
import pickle
import struct

import ale_py
import numpy as np
import pytest

import fastale
from fastale import Checkpoint
from fastale._ale.versions import serialized

from support import (
    EVERY_FRAME,
    PLAIN,
    assert_same,
    bare_ale,
    plain,
    play,
    random_actions,
    slow_after,
    started,
)


def assert_restores_anywhere(env, other, steps, every, ahead=6, hold=4):
    """`other` plays undisturbed first. Then it takes each of env's checkpoints, out of order."""
    actions = np.repeat(random_actions(env, steps + ahead, 3), hold)
    other.reset(seed=5)
    expected = [plain(play(other, [action])) for action in actions[: steps + ahead]]
    observation, info = env.reset(seed=5)
    del info["seeds"]
    saved, ended = [], False
    for step in range(steps):
        if step % every == 0 or step < 3 or ended:
            saved.append((step, env.clone_state(), observation, info))
        seen = play(env, actions[step : step + 1])
        assert plain(seen) == expected[step], f"cloning changed step {step}"
        ended, observation, info = len(seen) > 1, seen[-1][0][0], seen[-1][0][-1]
    for index in np.random.default_rng(0).permutation(len(saved)):
        step, checkpoint, observation, info = saved[index]
        assert_same(other.restore_state(checkpoint), (observation, info))
        for later in range(step, step + ahead):
            same = plain(play(other, actions[later : later + 1])) == expected[later]
            assert same, f"step {later} differs after a restore at step {step}"


@pytest.mark.parametrize(
    "game",
    [
        "tic_tac_toe_3d",
        "qbert",
        "tetris",
        "yars_revenge",
        "journey_escape",
        "amidar",
        "pitfall2",
        "air_raid",
    ],
)
def test_the_hardest_roms_at_every_frame(game, either_engine):
    options = EVERY_FRAME | {"noop_max": 0}
    assert_restores_anywhere(fastale.Env(game, **options), fastale.Env(game, **options), 260, 1, 4)


@pytest.mark.parametrize("preset", slow_after(5, fastale.PRESETS))
def test_every_preset_through_lost_lives_and_resets(preset):
    envs = [fastale.Env("breakout", preset) for _ in range(2)]
    assert_restores_anywhere(*envs, steps=260, every=9, ahead=8, hold=1)


@pytest.mark.parametrize(
    ("game", "options"), [("adventure", {"mode": 2}), ("double_dunk", {}), ("seaquest", {})]
)
def test_later_resets_are_the_same(game, options):
    envs = [fastale.Env(game, max_steps=5, **options) for _ in range(2)]
    assert_restores_anywhere(*envs, steps=12, every=4, ahead=12)


@pytest.mark.parametrize("game", ["breakout", "chopper_command", "atlantis2"])
def test_at_game_over(game, either_engine):
    env, other = started(game), fastale.Env(game)
    env.rollout(random_actions(env, 20_000), observations=False)
    observation, _, terminated, _, info = env.step(0)
    assert terminated
    assert_same(other.restore_state(env.clone_state()), (observation, info))
    assert other.ale.lives() == env.ale.lives()
    assert_same(play(other, [0, 1, 1]), play(env, [0, 1, 1]))


def test_miniature_golf_keeps_its_score_card():
    """ALE's own states give a reward of -177,998,520 at the end of a hole."""
    ale, env = bare_ale("miniature_golf"), started("miniature_golf", **PLAIN)
    other, rewards = fastale.Env("miniature_golf", **PLAIN), []
    ale.reset_game()
    for step, action in enumerate(np.repeat(random_actions(18, 4000, 2), 3)):
        if step % 97 == 0:
            other.restore_state(env.clone_state())
            env, other = other, env
        expected = sum(ale.act(int(action)) for _ in range(4))
        assert env.step(action)[1] == expected
        rewards += [expected] * (expected != 0)
        if len(rewards) == 2:
            return
    pytest.fail(f"the game finished too few holes: {rewards}")


def test_a_restore_shows_the_saved_screen_without_a_step(either_engine):
    env = started("seaquest", render_mode="rgb_array", cell_size=(8, 11))
    observation, *_, info = [env.step(0) for _ in range(50)][-1]
    checkpoint, saved = env.clone_state(), (env.render(), env.ram(), env.cell())
    play(env, [5] * 50)
    assert_same(env.restore_state(checkpoint), (observation, info))
    assert_same((env.render(), env.ram(), env.cell()), saved)
    assert env.ale.getFrameNumber() == info["frame_number"]


def test_the_held_sticky_action_is_restored():
    env = started("montezuma_revenge")
    right, left = map(env.get_action_meanings().index, ("RIGHT", "LEFT"))
    for _ in range(40):
        env.step(right)
        checkpoint, expected = env.clone_state(), play(env, [left])
        env.restore_state(checkpoint)
        assert_same(play(env, [left]), expected)


@pytest.mark.slow
def test_many_restores_of_a_mid_frame_state():
    env = started("qbert", noop_max=0)
    checkpoint, expected = env.clone_state(), plain(play(env, [2]))
    for _ in range(5000):
        env.restore_state(checkpoint)
        assert plain(play(env, [2])) == expected


def test_a_seed_gives_fresh_randomness():
    env = started("seaquest", steps=60)
    checkpoint, actions = env.clone_state(), random_actions(env, 40)

    def future(seed):
        return plain([env.restore_state(checkpoint, seed=seed), play(env, actions), env.reset()])

    saved, zero, one = future(None), future(0), future(1)
    assert saved[0] == zero[0] == one[0]
    assert saved[1] != zero[1] != one[1]
    assert (future(1), future(None)) == (one, saved)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_carry_on(duplicate):
    env = started("pong", steps=25, preset="machado", render_mode="rgb_array")
    env.action_space.seed(1)
    twin, actions = duplicate(env), random_actions(env, 100)
    assert_same(twin.render(), env.render())
    assert_same(play(twin, actions), play(env, actions))
    assert twin.action_space.sample() == env.action_space.sample()
    assert_same(duplicate(fastale.Env("pong")).reset(seed=1), fastale.Env("pong").reset(seed=1))


def test_save_and_load(tmp_path):
    env = started("pong", steps=25)
    env.clone_state().save(tmp_path / "saved")
    expected = play(env, [2, 3, 2])
    env.restore_state(Checkpoint.load(str(tmp_path / "saved")))
    assert_same(play(env, [2, 3, 2]), expected)
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]


def test_rules_may_differ_between_the_two_envs():
    source = started("breakout", steps=30, **PLAIN)
    target = fastale.Env("breakout", mode=0, max_steps=31, clip_reward=True, cell_size=(8, 11))
    assert_same(target.restore_state(source.clone_state())[1]["cell"], source.cell().tobytes())
    assert target.step(0)[3]


def at_a_lost_life(life_loss):
    env = started("breakout", life_loss=life_loss)
    while env.step(1)[4]["lives"] == 5:
        pass
    return env


@pytest.mark.parametrize("life_loss", ["restart", "continue", "flag"])
def test_a_life_lost_before_the_checkpoint_is_not_lost_again(life_loss):
    env = fastale.Env("breakout", life_loss=life_loss)
    env.restore_state(at_a_lost_life("ignore").clone_state())
    assert not env.step(0)[2]


def test_an_ending_under_other_rules_is_none_here():
    env = fastale.Env("breakout")
    env.restore_state(at_a_lost_life("continue").clone_state())
    assert env.reset()[1]["lives"] == 5

    limited = started("breakout", max_steps=20)
    limited.rollout([1] * 20)
    with fastale.VectorEnv("breakout", 1) as envs:
        frame = envs.restore_state(limited.clone_state())[1]["episode_frame_number"]
        assert envs.step([0])[4]["episode_frame_number"] == frame + 4


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("seaquest", {}, "another game: seaquest"),
        ("pong", {"mode": 1}, "mode=1"),
        ("pong", {"difficulty": 1}, "difficulty=1"),
        ("pong", {"size": (64, 64)}, r"incompatible Config: size=\(64, 64\)"),
        ("pong", {"frame_skip": 3}, "frame_skip=3"),
        ("pong", {"preset": "dreamer"}, "stack_size=None"),
    ],
)
def test_a_foreign_checkpoint_is_refused_and_the_env_plays_on(game, options, message):
    env, untouched = started("pong", steps=5), started("pong", steps=5)
    with pytest.raises(ValueError, match=message):
        env.restore_state(started(game, **options).clone_state())
    with pytest.raises(TypeError, match="Checkpoint"):
        env.restore_state(env.ale.cloneState())
    with pytest.raises(ValueError, match="seed"):
        env.restore_state(env.clone_state(), seed=-1)
    assert_same(play(env, [2, 3] * 5), play(untouched, [2, 3] * 5))


@pytest.mark.parametrize(("mode", "reward"), [(1, 1), (11, -1)])
def test_video_checkers_knows_who_wins_in_a_fresh_emulator(mode, reward):
    """Modes from 11 play to lose, which ALE notes only during a reset."""
    env, fresh = started("video_checkers", mode=mode), fastale.Env("video_checkers", mode=mode)
    for square in np.flatnonzero(env.ram()[:35] == 0x90):  # the white pieces
        env.ale.setRAM(int(square), 0)
    fresh.restore_state(env.clone_state())
    assert fresh.step(0)[1:3] == env.step(0)[1:3] == (reward, True)


@pytest.mark.parametrize("counters", [1, 2])
def test_past_two_to_the_31_frames(counters, either_engine):
    """The count of all frames wraps around, as in ALE. In an endless game, so does the game's."""
    options = {"max_num_frames_per_episode": None}
    env, other = started("pitfall", **options), fastale.Env("pitfall", **options)
    state = bytearray(serialized(env.ale.cloneState()))
    struct.pack_into(f"<{counters}i", state, 8, *[2**31 - 6] * counters)
    env.ale.restoreState(ale_py.ALEState(bytes(state)))
    assert env.rollout([0] * 5).rewards.size == 5
    info = other.restore_state(fastale.Checkpoint.from_bytes(env.clone_state().to_bytes()))[1]
    assert info["frame_number"] == 14 - 2**31
    assert_same(play(other, [1, 2, 3] * 5), play(env, [1, 2, 3] * 5))
