import signal
import threading
import warnings

import ale_py
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import fastale
from fastale._episode import games

import references
from support import (
    PLAIN,
    assert_same,
    bare_ale,
    plain,
    play,
    random_actions,
    run_python,
    slow_after,
    started,
)

PONG = games.find("pong").path


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", slow_after(4, fastale.PRESETS))
def test_check_env(preset):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pygame|pkg_resources")
        check_env(
            gymnasium.make("fastale/Pong-v5", preset=preset).unwrapped,
            skip_render_check=preset != "gymnasium",
        )


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("double_dunk", {"max_num_frames_per_episode": 5}, "leaves nothing to play"),
        ("video_cube", {"mode": 5000, "max_num_frames_per_episode": 500}, "leaves nothing to play"),
        *[
            ("demon_attack", {"mode": mode}, "over straight after every reset")
            for mode in (3, 5, 7)
        ],
    ],
)
def test_what_would_hang_ale(game, options, message):
    with pytest.raises(ValueError, match=message):
        fastale.Env(game, **options)


def test_double_dunks_menus_get_through_full_stickiness():
    assert not started("double_dunk", repeat_action_probability=1).step(1)[2]


def test_bad_calls_change_nothing(either_engine):
    env, untouched = started("seaquest"), started("seaquest")
    for action in (18, -1, 2**70, 1.0, "1", None, [1], np.array([1, 2])):
        with pytest.raises((TypeError, ValueError), match="action"):
            env.step(action)
    for actions in ([0, 18], [0.5], [[0]], 3, None, [2**70]):
        with pytest.raises((TypeError, ValueError), match="actions"):
            env.rollout(actions)
    for arguments in (
        {"seed": -1},
        {"seed": 0.5},
        {"options": {"noops": -1}},
        {"options": {"nops": 1}},
        {"options": 3},
    ):
        with pytest.raises((TypeError, ValueError), match=r"seed|noops|options"):
            env.reset(**arguments)
    good = [np.int8(3), np.array(4), 5]
    assert_same([play(env, good), env.reset()], [play(untouched, good), untouched.reset()])


def test_a_game_is_needed_first():
    env = fastale.Env("pong", render_mode="rgb_array")
    for call in (
        lambda: env.step(0),
        lambda: env.rollout([0]),
        env.ram,
        env.cell,
        env.render,
        env.clone_state,
    ):
        with pytest.raises(gymnasium.error.ResetNeeded):
            call()


def test_seeds():
    def game(seed, **options):
        env = fastale.Env("seaquest", **options)
        return plain([env.reset(seed=seed)[0], play(env, random_actions(env, 80))])

    assert game(0) == game(0) != game(1)
    assert game(None) != game(None)
    assert game(0, **PLAIN) == game(1, **PLAIN) == game(None, **PLAIN)


def test_a_generator_of_the_callers_draws_the_no_ops():
    env = fastale.Env("pong")
    env.np_random = np.random.default_rng(7)
    assert env.reset()[1]["episode_frame_number"] == np.random.default_rng(7).integers(1, 31)


@pytest.mark.parametrize("game", ["backgammon", "video_checkers"])
def test_no_ops_without_a_no_op_action(game):
    env = fastale.Env(game)
    assert "NOOP" not in env.get_action_meanings()
    full = started(game, full_action_space=True, frame_skip=1, **PLAIN)
    full.rollout([0] * 9)
    env.reset(seed=0, options={"noops": 9})
    assert_same(env.ram(), full.ram())


def test_returned_arrays_are_the_callers():
    env = started("seaquest", render_mode="rgb_array")
    arrays = [env.step(1)[0], env.ram(), env.cell(), env.render(), env.rollout([1]).observations]
    copies = plain(arrays)
    play(env, [5] * 30), env.ram(), env.cell(), env.render()
    assert plain(arrays) == copies


@pytest.mark.parametrize("observations", [True, False])
def test_rollout_equals_stepping(observations, either_engine):
    env, stepped = started("breakout"), started("breakout")
    actions = random_actions(env, 1000)
    run = env.rollout(actions, observations=observations)
    steps = [stepped.step(action) for action in actions[: len(run.rewards)]]
    assert 64 < len(steps) < 1000 and [step[2] for step in steps].index(True) == len(steps) - 1
    expected = [np.array([step[field] for step in steps]) for field in range(4)]
    assert_same(run, [expected[0] if observations else None, *expected[1:]])
    assert_same(env.step(0), stepped.step(0))
    assert env.rollout([]).observations.shape == (0, 4, 84, 84)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX signals")
def test_ctrl_c_stops_a_rollout():
    code = """
import signal, support
env = support.started("montezuma_revenge", max_num_frames_per_episode=None)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    env.rollout([0] * 3_000_000, observations=False)
except KeyboardInterrupt:
    print(env.step(0)[0].shape)
"""
    assert run_python(code) == "(4, 84, 84)\n"


@pytest.mark.parametrize("game", ["pong", "air_raid", "carnival"])
def test_ram_render_and_cell(game, either_engine):
    env = started(game, render_mode="rgb_array", cell_size=(6, 9), cell_depth=51)
    for action in random_actions(env, 40):
        info = env.step(action)[4]
        expected = references.cell(env.ale.getScreenGrayscale(), (6, 9), 51)
        assert_same(
            (env.ram(), env.render(), env.cell()),
            (env.ale.getRAM(), env.ale.getScreenRGB(), expected),
        )
        assert info["cell"] == expected.tobytes()
    default = started(game)
    assert_same(default.cell(), references.cell(default.ale.getScreenGrayscale(), (8, 11), 8))
    assert default.render() is None


def test_the_human_window_shows_the_screen():
    pygame = pytest.importorskip("pygame")
    env = started("pong", steps=2, render_mode="human")
    window = pygame.surfarray.array3d(pygame.display.get_surface())
    assert_same(window[::4, ::3].swapaxes(0, 1), env.ale.getScreenRGB())
    env.close(), env.close()
    assert not pygame.display.get_init()


def test_two_threads_on_one_env_get_an_error_not_a_crash():
    env, errors = started("montezuma_revenge"), []

    def use():
        for _ in range(100):
            try:
                env.rollout([0] * 5), env.restore_state(env.clone_state())
            except RuntimeError as error:
                errors.append(str(error))

    threads = [threading.Thread(target=use) for _ in range(3)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    assert set(errors) == {"this env is in use by another thread"}
    assert env.step(0)[0].any()


def test_build_info(either_engine):
    info = fastale.build_info()
    assert info["kernels"] == info["available_kernels"][0]
    assert info["calls"] == ("portable" if either_engine == "ale" else "native")
    assert info["ale_py"] == ale_py.__version__


def test_it_is_quiet_and_needs_no_reference_library():
    code = """
import fastale
fastale.Env("pong").reset()
print({"cv2", "PIL", "matplotlib", "torch", "pygame", "ray"} & set(sys.modules))
"""
    assert run_python(code) == "set()\n"


@pytest.mark.parametrize("frames", [1, 2, 3, 4])
def test_ales_own_screen_is_current_wherever_a_step_ends(frames, either_engine):
    env = started("freeway", max_num_frames_per_episode=40 + frames, **PLAIN)
    ale = bare_ale("freeway")
    assert env.rollout([0] * 11).truncated[-1]
    ale.reset_game()
    for _ in range(40 + frames - ale.getEpisodeFrameNumber()):
        before = ale.getScreen()
        ale.act(0)
    assert (before != ale.getScreen()).any()
    assert_same(env.ale.getScreen(), ale.getScreen())
