"""fastale.ALEInterface and accelerate against ale-py's own."""

import copy
import pickle
import random
import shutil

import ale_py
import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers

import fastale
from fastale._ale.lockstep import Lockstep
from fastale._episode import games

from programs import COLUBK, VBLANK, WSYNC, block, forever, op, started_state, store
from support import assert_agree, assert_same, emulator_of, run_python, slow_after

SETTERS = {bool: "setBool", int: "setInt", float: "setFloat", str: "setString"}
GETTERS = ("getScreenRGB", "getScreenGrayscale", "getAudio", "lives", "game_over", "game_truncated")


def lockstep(game, **settings):
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    pair = ale_py.ALEInterface(), fastale.ALEInterface()
    for ale in pair:
        for name, value in ({"random_seed": 1} | settings).items():
            getattr(ale, SETTERS[type(value)])(name, value)
        ale.loadROM(games.find(game).path)
    return Lockstep(game, *pair)


def play(both, frames, seed=0):
    """Gives all that plain ALE showed."""
    rng, seen = random.Random(seed), []
    for _ in range(frames):
        reward = both.call("act", rng.randrange(18), rng.choice([1.0, rng.random()]))
        theirs, ours = (
            [getattr(ale, name)() for name in GETTERS] for ale in (both.theirs, both.ours)
        )
        assert_same(ours, theirs)
        seen.append((reward, theirs[0].tobytes(), theirs[2].tobytes()))
        if both.theirs.game_over():
            both.call("reset_game")
    return seen


def assert_on_the_engine(ale, frames):
    counts = ale._game_player.emulator.frames
    assert counts["fast"] >= frames and counts["general"] <= counts["fast"] / 20


@pytest.mark.parametrize(
    ("game", "settings"),
    slow_after(
        3,
        [
            ("seaquest", {"repeat_action_probability": 0.7}),
            ("seaquest", {"random_seed": 2}),
            ("asteroids", {"color_averaging": True}),
            ("yars_revenge", {"color_averaging": True, "frame_skip": 3}),
            ("assault", {"system_random_seed": -5}),
            ("pong", {"paddle_min": 900_000}),
            ("berzerk", {"frame_skip": 3}),  # its resets take steps
            ("breakout", {"paddle_min": 100_000, "paddle_max": 400_000}),
            ("breakout", {"frame_skip": 4, "truncate_on_loss_of_life": True}),
            ("skiing", {"frame_skip": 2, "reward_min": -1, "reward_max": 1}),
            ("pong", {"max_num_frames_per_episode": 150}),
        ],
    ),
    ids=str,
)
def test_ales_settings(game, settings):
    both = lockstep(game, **settings)
    seen = play(both, 200)
    assert_on_the_engine(both.ours, 200)
    assert seen != play(lockstep(game), 200), "the setting changed nothing"


@pytest.mark.parametrize(
    "settings", [{"cpu": "high"}, {"sound_obs": True}, {"palette": "z26"}], ids=str
)
def test_ale_itself_plays_what_we_lack(settings):
    both = lockstep("ms_pacman", **settings)
    seen = play(both, 100)
    assert emulator_of(both.ours) is None
    assert "sound_obs" not in settings or seen != play(lockstep("ms_pacman"), 100)


def test_ale_itself_records(tmp_path):
    ale = fastale.ALEInterface()
    ale.setString("record_screen_dir", str(tmp_path))
    ale.loadROM(games.find("pong").path), ale.act(0)
    assert list(tmp_path.glob("*.png"))


def test_settings_wait_for_the_next_load_and_a_games_own_paddles_stay():
    both = lockstep("backgammon", frame_skip=0, max_num_frames_per_episode=-4)
    both.call("setInt", "frame_skip", 3), both.call("setBool", "color_averaging", True)
    play(both, 20)
    both.call("loadROM", games.find("breakout").path)
    assert both.call("getInt", "paddle_max") == 1_000_000 and both.call("getString", "rom_file")
    for strength in (float("nan"), 1e30, -2.0, 0.7, 0.0):
        both.call("act", 3, strength), both.call("act", 4, strength), both.call("act", 40)
    play(both, 20)


@pytest.mark.parametrize("game", slow_after(1, ["amidar", "breakout", "riverraid", "adventure"]))
def test_truncation_at_a_lost_life(game):
    both = lockstep(game, truncate_on_loss_of_life=True, frame_skip=8)
    play(both, 150)
    assert_on_the_engine(both.ours, 60)


@pytest.mark.parametrize("game", ["pong", "air_raid"])
def test_every_colour_and_every_average(game):
    """Two frames show their lines in turn in each even colour, with a shift between them."""
    both, rng = lockstep(game, color_averaging=True), random.Random(0)
    plain, unfinished = lockstep(game), both.theirs.cloneState().serialize()
    loop = op("STX", "ZP", WSYNC) + op("STX", "ZP", COLUBK) + op("INX") * 2
    scene = b"".join(store(port, 0) for port in (VBLANK, *range(13, 16), *range(27, 32), 27))
    for shift, odd_lines in [(shift, 0) for shift in range(0, 256, 2)] + [(0, 1)]:
        for pair, x in ((both, 0), (both, shift), (plain, shift))[2 * odd_lines :]:
            program = scene + forever(loop, 0x80 + len(scene))
            state = bytearray(started_state(pair.theirs, unfinished, rng, program, x=x).serialize())
            state[block(state, b"\3\0\0\0TIA") + 4 * 5] = odd_lines
            if pair is both and x == shift == 0:  # the frames before it may have had odd colours
                for ale in (pair.theirs, pair.ours) * 2:
                    ale.restoreState(ale_py.ALEState(bytes(state))), ale.act(0)
            pair.call("restoreState", ale_py.ALEState(bytes(state)))
            pair.call("act", 0)
            for getter in ("getScreenRGB", "getScreenGrayscale"):
                assert_same(getattr(pair.ours, getter)(), getattr(pair.theirs, getter)())
    assert len(np.unique(plain.ours.getScreen()[:, -1])) == 128


def test_buffers_and_bad_arguments():
    both = lockstep("seaquest")
    for getter in ("getScreen", "getScreenRGB", "getScreenGrayscale", "getRAM", "getAudio"):
        expected = getattr(both.theirs, getter)()
        buffer = np.ones_like(expected)
        assert getattr(both.ours, getter)(buffer) is None
        assert_same(buffer, expected)
        assert getattr(both.ours, getter)().flags.writeable
    for name, *arguments in [
        ("getScreen", np.zeros((5, 160), np.uint8)),
        ("getScreenRGB", np.zeros((210, 160, 3))),
        ("getRAM", np.zeros(5, np.uint8)),
        ("getRAM", None),
        ("setRAM", 128, 0),
        ("setRAM", -1, 0),
        ("setRAM", 0, 256),
        ("setMode", 9),
        ("setDifficulty", 9),
        ("act", 1.0),
        ("act", 1, "hard"),
        ("restoreState", b""),
    ]:
        with pytest.raises(Exception) as ales:
            getattr(both.theirs, name)(*arguments)
        with pytest.raises(ales.type):
            getattr(both.ours, name)(*arguments)
    state = both.theirs.cloneState().serialize()
    damaged = ale_py.ALEState(state.replace(b"TIASound", b"TIANoise"))
    for bad in (ale_py.ALEState(), damaged, lockstep("pong").theirs.cloneState()):
        with pytest.raises(ValueError, match="emulator state has a bad"):
            both.ours.restoreState(bad)
    play(both, 5)


@pytest.mark.parametrize(
    ("game", "key", "value", "error", "message"),
    [
        ("double_dunk", "max_num_frames_per_episode", 5, RuntimeError, "frame limit is too small"),
        ("pong", "frame_skip", -5, ValueError, "must not be negative"),
    ],
)
def test_settings_that_would_hang_ale(game, key, value, error, message):
    ale = fastale.ALEInterface()
    ale.setInt(key, value)
    with pytest.raises(error, match=message):
        ale.loadROM(games.find(game).path)


def test_modes_ram_and_another_rom():
    both = lockstep("breakout")
    both.call("setMode", 8), both.call("setDifficulty", 1), both.call("reset_game")
    play(both, 100)
    both.call("setRAM", 57, 2)
    play(both, 100)
    assert_on_the_engine(both.ours, 200)
    for rom in (games.find("klax").path, "", str(games.find("pong").path)):
        both.call("loadROM", rom)
        play(both, 50)
        assert_on_the_engine(both.ours, 50)


@pytest.mark.parametrize(
    "game",
    ["qbert", "yars_revenge", "montezuma_revenge", "amidar", "klax", "pitfall2", "miniature_golf"],
)
@pytest.mark.parametrize(
    ("clone", "restore"),
    [("cloneState", "restoreState"), ("cloneSystemState", "restoreSystemState")],
)
def test_ales_states_are_as_inexact_as_ever(game, clone, restore):
    both, rng = lockstep(game), random.Random(0)
    states = []
    for turn in range(25):
        states.append(getattr(rng.choice([both.theirs, both.ours]), clone)())
        play(both, rng.randrange(12), turn)
        both.call(restore, rng.choice(states[-3:]))
        play(both, 3)
    assert emulator_of(both.ours).frames["fast"] > 100


def test_a_changed_rom_under_a_games_name(tmp_path):
    image = bytearray(games.find("pong").path.read_bytes())
    image[-5] ^= 1  # in a vector that the game never uses
    (tmp_path / "Pong.bin").write_bytes(image)
    both = lockstep("seaquest")
    both.call("loadROM", bytes(tmp_path / "Pong.bin"))
    play(both, 50)
    assert emulator_of(both.ours) is None


def test_pictures_and_pipelines(tmp_path):
    both = lockstep("seaquest")
    play(both, 30)
    for name in ("theirs", "ours"):
        getattr(both, name).saveScreenPNG(str(tmp_path / name))
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    assert_same(fastale.Pipeline(both.ours).reset(), fastale.Pipeline(both.theirs).reset())


@pytest.mark.slow
def test_what_would_end_or_hang_ales_process_raises(tmp_path):
    roms = {"pong.bin": bytes(1000), "space_invaders.bin": bytes(4096), "homebrew.bin": bytes(4096)}
    for name, content in roms.items():
        (tmp_path / name).write_bytes(content)
    code = """
import ale_py, fastale, pathlib, pytest
ale, folder = fastale.ALEInterface(), pathlib.Path(sys.argv[1])
for name in dir(ale):
    is_safe = name[3:] in ("Bool", "Float", "Int", "String", "RAMSize")
    if name.startswith(("get", "clone", "game", "reset")) and not is_safe:
        with pytest.raises(RuntimeError, match="ROM not set"):
            getattr(ale, name)()
with pytest.raises(RuntimeError, match="ROM not set"):
    ale.act(0)
with pytest.raises(ValueError, match="path is empty"):
    ale.loadROM("")
ale.loadROM(ale_py.roms.get_rom_path("seaquest"))
for rom in (folder, folder / "gone.bin", *folder.iterdir(), ale_py.roms.get_rom_path("joust")):
    with pytest.raises(ValueError):
        ale.loadROM(rom)
with pytest.raises(TypeError):
    ale.loadROM(None)
for action in (18, -1, 2**40):
    with pytest.raises(ValueError, match="from 0 to 17"):
        ale.act(action)
ale.act(ale_py.Action.FIRE, paddle_strength=0.5)
print(ale.getFrameNumber())
"""
    assert run_python(code, tmp_path) == "1\n"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ALE/Pong-v5", {}),
        ("Seaquest-v4", {"mode": 0, "difficulty": 1}),  # random frame skips
        ("ALE/Breakout-v5", {"continuous": True, "obs_type": "grayscale"}),
        ("ALE/Qbert-v5", {"obs_type": "ram", "max_num_frames_per_episode": 300}),
        ("ALE/MsPacman-v5", {"sound_obs": True}),
    ],
)
def test_accelerate(name, options):
    plain, fast = gymnasium.make(name, **options), gymnasium.make(name, **options)
    assert fastale.accelerate(fast) is fast
    for seed in (0, 1):
        assert_agree(fast, plain, 100, seed=seed)
        assert "sound_obs" in options or emulator_of(fast.unwrapped.ale).frames["fast"] > 200


class CountingEnv(ale_py.AtariEnv):
    loads = 0

    def load_game(self):
        super().load_game()
        self.loads += 1


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("kind", [ale_py.AtariEnv, CountingEnv])
def test_a_copy_is_accelerated_too(duplicate, kind):
    twin = duplicate(fastale.accelerate(wrappers.TimeLimit(kind("pong"), 20)))
    assert_agree(twin, wrappers.TimeLimit(kind("pong"), 20), 10)
    assert_on_the_engine(twin.unwrapped.ale, 40)
    assert isinstance(twin.unwrapped, kind) and getattr(twin.unwrapped, "loads", 2) == 2


def test_accelerate_twice_under_wrappers_in_the_middle_of_a_game():
    def stack():
        env = wrappers.AtariPreprocessing(gymnasium.make("ALE/Alien-v5", frameskip=1))
        env = wrappers.FrameStackObservation(env, 4)
        env.reset(seed=0)
        return env

    plain, fast = stack(), stack()
    fast.kept = fast.unwrapped.ale
    for step in range(90):
        if step in (20, 40):
            fastale.accelerate(fast)
        if step == 60:
            plain.unwrapped.np_random = copy.deepcopy(fast.unwrapped.np_random)
            assert_same(fast.reset(), plain.reset())
        assert_same(fast.step(step % 18), plain.step(step % 18))
    assert fast.kept is fast.unwrapped.ale
    assert_on_the_engine(fast.kept, 120)


def test_accelerate_takes_over_without_a_seed():
    plain, fast = (gymnasium.make("ALE/DoubleDunk-v5", mode=3) for _ in range(2))
    plain.unwrapped.restore_state(fast.unwrapped.clone_state(include_rng=True))
    assert_same(fastale.accelerate(fast).reset(), plain.reset())
    for step in range(50):
        assert_same(fast.step(step % 18), plain.step(step % 18))
    assert_on_the_engine(fast.unwrapped.ale, 200)


def test_a_setting_that_ale_has_not_read_yet_waits_for_a_seeded_reset():
    plain, fast = (gymnasium.make("ALE/Pong-v5") for _ in range(2))
    for env in (plain, fast):
        env.reset(seed=0)
        env.unwrapped.ale.setInt("frame_skip", 2)
    fastale.accelerate(fast)
    for seed in (None, 1):
        assert_same((fast.reset(seed=seed), fast.step(2)), (plain.reset(seed=seed), plain.step(2)))
    assert_on_the_engine(fast.unwrapped.ale, 8)


def test_an_ale_that_was_taken_before_stays_the_envs():
    env = gymnasium.make("ALE/Pong-v5")
    kept = env.unwrapped.ale
    with pytest.warns(RuntimeWarning, match="stays on ALE"):
        fastale.accelerate(env)
    env.reset(seed=0), env.step(0)
    assert kept is env.unwrapped.ale and kept.getEpisodeFrameNumber() == 4


@pytest.mark.parametrize(
    ("make", "hint"),
    [
        (lambda: gymnasium.make("CartPole-v1"), "not CartPoleEnv"),
        (lambda: "ALE/Pong-v5", "not str"),
        (lambda: ale_py.AtariEnv, "not type"),
        (lambda: None, "not NoneType"),
        (lambda: fastale.Env("pong"), "on the engine already"),
        (lambda: fastale.VectorEnv("pong", 1), "on the engine already"),
        (ale_py.ALEInterface, "make a fastale.ALEInterface"),
        (lambda: gymnasium.make_vec("ALE/Pong-v5", 1), "fastale.VectorEnv"),
    ],
)
def test_accelerate_refuses_what_is_not_ales_env(make, hint):
    with pytest.raises(TypeError, match=hint):
        fastale.accelerate(make())


def test_an_accelerated_env_leaves_quietly():
    code = """
import os, fastale, gymnasium
os.dup2(1, 2)
env = fastale.accelerate(gymnasium.make("ALE/Pong-v5"))
env.reset(seed=0)
print("done", flush=True)
"""
    assert run_python(code).endswith("done\n")


@pytest.mark.slow
def test_another_games_rom_under_a_games_name(tmp_path):
    with pytest.raises(ValueError, match="not the ROM of that name"):
        fastale.ALEInterface().loadROM(
            shutil.copy(games.find("pong").path, tmp_path / "breakout.bin")
        )


def test_bad_input_is_refused_while_ale_itself_plays(monkeypatch):
    monkeypatch.setenv("FASTALE_ENGINE", "ale")
    ale = fastale.ALEInterface()
    ale.setInt("max_num_frames_per_episode", 5)
    with pytest.raises(RuntimeError, match="frame limit is too small"):
        ale.loadROM(games.find("double_dunk").path)
    ale.loadROM(games.find("video_cube").path)
    ale.setMode(4000)
    with pytest.raises(RuntimeError, match="frame limit is too small"):
        ale.reset_game()
    for restore in (ale.restoreState, ale.restoreSystemState):
        restore(ale.cloneSystemState())
        with pytest.raises(ValueError, match="emulator state has a bad"):
            restore(ale_py.ALEState())
    assert emulator_of(ale) is None
