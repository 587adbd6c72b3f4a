import os
import shutil
import signal
import threading
import warnings

import ale_py
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import fastale
from fastale import _emulator, games

import references
from support import PLAIN, assert_same, bare_ale, plain, play, random_actions, run_python, started

PONG = games.find("pong").path


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", fastale.PRESETS)
def test_check_env(preset):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pygame|pkg_resources")
        check_env(
            gymnasium.make("fastale/Pong-v5", preset=preset).unwrapped,
            skip_render_check=preset != "gymnasium",
        )


def test_registration():
    assert sum(spec.namespace == "fastale" for spec in gymnasium.registry.values()) == 104
    made = gymnasium.make("fastale/MsPacman-v5", size=(64, 64))
    assert_same(made.reset(seed=1), fastale.Env("ms_pacman", size=(64, 64)).reset(seed=1))


@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("Pong", "pong"),
        ("PONG", "pong"),
        ("MsPacman", "ms_pacman"),
        ("james_bond", "jamesbond"),
        ("ale/pong-V5", "pong"),
        ("ALE/TicTacToe3D-v5", "tic_tac_toe_3d"),
        ("ale_py:ALE/UpNDown-v5", "up_n_down"),
        ("PongNoFrameskip-v4", "pong"),
        (PONG, "pong"),
        (str(PONG), "pong"),
    ],
)
def test_names(name, game):
    assert games.find(name).name == game


def test_a_keyword_beats_the_id_which_beats_the_preset():
    def stickiness(game, preset, **options):
        return games.resolve(game, preset, options)[1].repeat_action_probability

    assert stickiness("pong", "sb3") == stickiness("PongNoFrameskip-v4", "gymnasium") == 0
    assert stickiness("ALE/Pong-v5", "sb3") == stickiness("PongNoFrameskip-v0", "sb3") == 0.25
    assert stickiness("ALE/Pong-v5", "sb3", repeat_action_probability=0.5) == 0.5


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("brekout", "nearest are breakout"),
        ("Pong-v5", "EnvPool; pass 'ALE/Pong-v5'"),
        ("Pong-v4", "at random.*PongNoFrameskip-v4"),
        ("PongDeterministic-v4", "PongNoFrameskip-v4"),
        ("ALE/Pong-ram-v5", "env.ram"),
        ("ALE/Pong-v7", "unknown id"),
        ("", "unknown game"),
        ("missing.bin", "does not exist"),
        ("nul\0.bin", "does not exist"),
        (os.devnull, "not a file"),
        (PONG.parent, "not a file"),
        (PONG.with_name("combat.bin"), "two-player"),
        *[(name, "two-player") for name in games.TWO_PLAYER_ONLY],
    ],
)
def test_bad_games(game, message):
    with pytest.raises(ValueError, match=message):
        fastale.Env(game)


def test_a_roms_content_decides_not_its_name(tmp_path):
    assert fastale.Env(shutil.copy(PONG, tmp_path / "breakout.bin")).game == "pong"
    for content in (b"", bytes(2048), PONG.read_bytes()[:-1]):
        (tmp_path / "pong.bin").write_bytes(content)
        with pytest.raises(ValueError, match="not a ROM that ALE supports"):
            fastale.Env(tmp_path / "pong.bin")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("frame_skip", [0, -1, 2.5, "4", True, None, 10**9]),
        ("repeat_action_probability", [float("nan"), -1, 2, "0.25", None, 10**400]),
        ("full_action_space", ["yes", None]),
        ("mode", [99, -1, 1.5]),
        ("difficulty", [99, "hard"]),
        ("noop_max", [-1, 10**9]),
        ("fire_reset", ["always", [1]]),
        ("life_loss", [True, "reset"]),
        ("max_num_frames_per_episode", [0, 2**31]),
        ("max_steps", [0]),
        ("clip_reward", [0, -1, float("nan"), "sign"]),
        ("size", [(0, 84), (84,), (84, 84, 3), (84, 1025), "84", (8.4, 84)]),
        ("interpolation", ["cubic", 3]),
        ("pool_size", [0, 65]),
        ("order", ["resize, gray, pool", 7, [np.zeros(2)] * 3]),
        ("stack_size", [0, 257]),
        ("cell_size", [(0, 1)]),
        ("cell_depth", [0]),
        ("preset", ["dqn", None, {}]),
        ("render_mode", ["ansi"]),
        ("frameskip", [4]),
    ],
)
def test_bad_options_are_named(name, values):
    for value in values:
        with pytest.raises((TypeError, ValueError), match=name):
            fastale.Env("pong", **{name: value})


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


def test_bad_calls_change_nothing(calls):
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
def test_rollout_equals_stepping(observations, calls):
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
def test_ram_render_and_cell(game, calls):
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


def test_loading_another_rom_behind_the_envs_back():
    env = started("air_raid")
    env.ale.loadROM(PONG)
    with pytest.raises(RuntimeError):
        env.step(0)


def test_build_info(calls):
    info = fastale.build_info()
    assert info["kernels"] == info["available_kernels"][0]
    assert info["calls"] == (calls if os.name == "posix" else "portable")
    assert info["ale_py"] == ale_py.__version__


def test_an_untested_ale_py_gets_portable_calls(monkeypatch):
    monkeypatch.setattr(ale_py, "__version__", "0.13.0")
    assert "0.13.0" in _emulator._native_fault.__wrapped__()


def test_it_is_quiet_and_needs_no_reference_library():
    code = """
import fastale
fastale.Env("pong").reset()
print({"cv2", "PIL", "matplotlib", "torch", "pygame", "ray"} & set(sys.modules))
"""
    assert run_python(code) == "set()\n"


@pytest.mark.parametrize("frames", [1, 2, 3, 4])
def test_ales_own_screen_is_current_wherever_a_step_ends(frames, calls):
    env = started("freeway", max_num_frames_per_episode=40 + frames, **PLAIN)
    ale = bare_ale("freeway")
    assert env.rollout([0] * 11).truncated[-1]
    ale.reset_game()
    for _ in range(40 + frames - ale.getEpisodeFrameNumber()):
        before = ale.getScreen()
        ale.act(0)
    assert (before != ale.getScreen()).any()
    assert_same(env.ale.getScreen(), ale.getScreen())


@pytest.mark.parametrize(
    ("name", "ours"),
    [("frame_stack", "stack_size"), ("seed", "reset"), ("frameskip", "frame_skip")],
)
def test_another_librarys_option_leads_to_ours(name, ours):
    with pytest.raises(TypeError, match=f"unknown option '{name}'; .*{ours}"):
        fastale.Env("pong", **{name: 4})
