"""`env.ale`: ALE's methods on an env's own game."""

import copy
import gc
import pickle
import threading
import time

import ale_py
import gymnasium
import pytest

import fastale
from fastale._ale import versions
from fastale._episode import games

from support import PLAIN, assert_same, bare_ale, play, random_actions, run_python, started


def test_it_stays_current_and_outlives_its_env(either_engine):
    env, plain = fastale.Env("seaquest", **PLAIN), bare_ale("seaquest")
    kept = env.ale
    assert isinstance(kept, ale_py.ALEInterface) and kept is env.ale
    env.reset(seed=0), plain.reset_game()
    for action in random_actions(env, 30):
        env.step(action)
        for _ in range(4):
            plain.act(int(action))
        assert_same((kept.getScreen(), kept.getRAM()), (plain.getScreen(), plain.getRAM()))
    del env
    gc.collect()
    assert kept.act(1) == plain.act(1) and kept.cloneState() == plain.cloneState()
    assert_same(kept.getScreenRGB(), plain.getScreenRGB())


def through_a_pickle(state):
    return pickle.loads(pickle.dumps(state))


@pytest.mark.parametrize("carry", [lambda state: state, copy.deepcopy, through_a_pickle])
@pytest.mark.parametrize("by_step", [False, True])
def test_a_planner_leaves_the_true_score_and_limits(carry, by_step, either_engine):
    env, twin = (started("ms_pacman", preset="atari100k", max_steps=150) for _ in range(2))
    for action in random_actions(env, 150):
        state = carry(env.ale.cloneState())
        for _ in range(6):
            env.step(3) if by_step else env.ale.act(3)
        env.ale.restoreState(state)
        assert_same(env.step(action)[1:], (result := twin.step(action))[1:])
    assert result[3] and result[4]["score"] > 0


@pytest.mark.parametrize("include_rng", [False, True])
def test_it_plays_as_gymnasiums_with_sticky_actions_and_a_limit(include_rng):
    limit = {"max_num_frames_per_episode": 700}
    ours = fastale.Env("seaquest", "ram", repeat_action_probability=0.25, **limit)
    theirs = gymnasium.make("ALE/Seaquest-v5", obs_type="ram", **limit).unwrapped

    def seen(env):
        env.reset(seed=1)
        ale, results = env.ale, []
        for turn, action in enumerate(random_actions(18, 200).tolist()):
            state = ale.cloneState(include_rng=include_rng)
            results.append([ale.act(action // 2) for _ in range(3)])
            if turn % 2:
                ale.restoreState(state)
            if turn == 30:
                ale.reset_game()
            results.append(
                (env.step(action)[:4], ale.game_over(), versions.serialized(ale.cloneState()))
            )
        return results

    assert_same(seen(ours), expected := seen(theirs))
    assert expected[-1][0][3]


def test_what_act_scores_counts():
    env = started("freeway", **PLAIN)
    won = sum(env.ale.act(2) for _ in range(900))
    assert env.step(0)[4]["score"] == won > 0
    env.ale.reset_game()
    assert env.step(0)[4]["score"] == 0


@pytest.mark.parametrize("game", ["miniature_golf", "qbert", "montezuma_revenge"])
def test_its_restores_are_exact_where_ales_are_not(game):
    env, twin = (started(game, render_mode="rgb_array", **PLAIN) for _ in range(2))
    for actions in random_actions(env, (8, 40)):
        state = env.ale.cloneState()
        for action in actions:
            env.ale.act(action)
        env.ale.restoreState(state)
        assert_same(env.render(), twin.render())
        assert_same(play(env, actions), play(twin, actions))


def test_getters_tell_the_truth_and_setters_work_or_raise():
    env = started("breakout", mode=4, repeat_action_probability=0.3, max_num_frames_per_episode=900)
    theirs = gymnasium.make(
        "ALE/Breakout-v5", max_num_frames_per_episode=900, repeat_action_probability=0.3
    )
    theirs.reset(seed=0)
    ale, before = env.ale, env.clone_state().to_bytes()
    for kind, key, other in [
        ("Float", "repeat_action_probability", 0.0),
        ("Int", "max_num_frames_per_episode", 0),
        ("Int", "random_seed", 1),
        ("Int", "frame_skip", 2),
        ("Bool", "color_averaging", True),
        ("String", "rom_file", "pong.bin"),
    ]:
        value = getattr(ale, f"get{kind}")(key)
        assert value == getattr(theirs.unwrapped.ale, f"get{kind}")(key)
        getattr(ale, f"set{kind}")(key, value)
        with pytest.raises(RuntimeError, match=f"cannot change {key}"):
            getattr(ale, f"set{kind}")(key, other)
    ale.setFloat("repeat_action_probability", 0.3), ale.setMode(4), ale.setDifficulty(0)
    for call, error, message in [
        (lambda: ale.setMode(8), RuntimeError, "cannot change the mode"),
        (lambda: ale.setDifficulty(1), RuntimeError, "cannot change the difficulty"),
        (lambda: ale.loadROM(games.find("pong").path), RuntimeError, "cannot change the ROM"),
        (lambda: ale.act(20), ValueError, "from 0 to 17"),
        (lambda: ale.act(3, float("nan")), ValueError, "must be finite"),
        (lambda: ale.act(3, 1e300), ValueError, "must be finite"),
        (lambda: ale.restoreState(bare_ale("breakout").cloneState()), ValueError, "mode"),
        (lambda: ale.restoreState(env.clone_state()), TypeError, "ALEState"),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert env.clone_state().to_bytes() == before


@pytest.mark.filterwarnings("ignore:nanobind")
@pytest.mark.skipif(versions.IS_BEFORE_0_12, reason="there they reach an ALE that has no ROM")
def test_the_base_classs_own_methods_raise_instead_of_crashing():
    for ale in (started("pong").ale, fastale.ALEInterface()):
        with pytest.raises(TypeError):
            ale_py.ALEInterface.getRAM(ale)


def test_states_that_it_cannot_take():
    with pytest.raises(ValueError, match="from another game"):
        started("alien").ale.restoreState(started("seaquest").ale.cloneState())
    with pytest.raises(ValueError, match="do not tell the score"):
        started("tennis").ale.restoreState(bare_ale("tennis").cloneState())


def test_a_read_from_another_thread_gets_a_whole_screen_or_an_error():
    env, twin = started("seaquest"), started("seaquest")
    pipeline, actions, results = fastale.Pipeline(env.ale), random_actions(env, 3000), []

    def read():
        return pipeline.capture(), env.ale.getScreenRGB().shape

    def try_until_free(call):
        while True:
            time.sleep(0.0001)  # or one thread may never find it free
            try:
                return call()
            except RuntimeError as error:
                assert "in use by another thread" in str(error)

    thread = threading.Thread(
        target=lambda: results.append(try_until_free(lambda: env.rollout(actions)))
    )
    thread.start()
    while thread.is_alive():
        assert try_until_free(read) == (None, (210, 160, 3))
    assert_same(results, [twin.rollout(actions)])


def test_a_vector_envs_is_in_use_from_send_to_recv():
    with fastale.VectorEnv("seaquest", 2, **PLAIN) as envs:
        envs.reset(seed=0)
        ales = envs.get_attr("ale")
        pipeline = fastale.Pipeline(ales[0])
        envs.send([1], [0])
        for read in (ales[0].getScreenRGB, pipeline.capture):
            with pytest.raises(RuntimeError, match="in use"):
                read()
        assert ales[1].getEpisodeFrameNumber() == 0
        envs.recv()
        assert [ale.getEpisodeFrameNumber() for ale in ales] == [4, 0]


def test_no_marker_shows_after_a_restore(either_engine):
    env = started("journey_escape", steps=20, preset="ram")
    env.restore_state(env.clone_state()), env.step(0)
    assert not env.ale.getScreen()[-1].any()


def test_nothing_else_builds_an_ale():
    code = """
import ale_py, fastale, support
def refuse(*_): raise AssertionError
ale_py.ALEInterface.__init__ = refuse
env = support.started("double_dunk", steps=5)
env.restore_state(fastale.Checkpoint.from_bytes(env.clone_state().to_bytes()))
fastale.VectorEnv("pitfall2", 2).reset(seed=0)
demo = fastale.explore("pong", 300).best_demo()
fastale.Env("pong").seek(demo, 1)
fastale.ReplayResetEnv(support.freeway_demo(), 5).reset()
print("none")
"""
    assert run_python(code) == "none\n"
