"""fastale.ALEInterface and accelerate against ale-py's own."""

import copy
import pickle
import random

import ale_py
import gymnasium
import pytest
from gymnasium import wrappers

import fastale
from fastale import games
from fastale._ale import bridge
from fastale._ale.lockstep import Lockstep

from support import assert_agree, assert_same, run_python, slow_after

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
    engine = bridge.engine_of(ale)
    assert engine.frames_run >= frames and engine.frames_declined <= engine.frames_run / 20


@pytest.mark.parametrize(
    ("game", "settings"),
    slow_after(
        3,
        [
            ("seaquest", {"repeat_action_probability": 0.7}),
            ("seaquest", {"random_seed": 2}),
            ("asteroids", {"color_averaging": True}),
            ("yars_revenge", {"color_averaging": True, "frame_skip": 3}),
            ("ms_pacman", {"sound_obs": True}),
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


def test_ales_other_cpu_stays_with_ale():
    both = lockstep("pong", cpu="high")
    play(both, 50)
    assert bridge.engine_of(both.ours) is None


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


@pytest.mark.parametrize("game", ["qbert", "yars_revenge", "montezuma_revenge", "amidar", "klax"])
@pytest.mark.parametrize(
    ("clone", "restore"),
    [("cloneState", "restoreState"), ("cloneSystemState", "restoreSystemState")],
)
def test_ales_states_are_as_inexact_as_ever(game, clone, restore):
    both, rng = lockstep(game, sound_obs=game == "amidar"), random.Random(0)
    states = []
    for turn in range(25):
        states.append(getattr(rng.choice([both.theirs, both.ours]), clone)())
        play(both, rng.randrange(12), turn)
        both.call(restore, rng.choice(states[-3:]))
        play(both, 3)
    assert bridge.engine_of(both.ours).frames_run > 100


def test_a_changed_rom_under_a_games_name(tmp_path):
    image = bytearray(games.find("pong").path.read_bytes())
    image[-5] ^= 1  # in a vector that the game never uses
    (tmp_path / "Pong.bin").write_bytes(image)
    both = lockstep("seaquest")
    both.call("loadROM", bytes(tmp_path / "Pong.bin"))
    play(both, 50)
    assert_on_the_engine(both.ours, 50)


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
    ale = fast.unwrapped.ale
    assert fastale.accelerate(fast) is fast and fast.unwrapped.ale is ale
    for seed in (0, 1):
        assert_agree(fast, plain, 100, seed=seed)
        assert_on_the_engine(ale, 200)
    assert bridge.engine_of(plain.unwrapped.ale) is None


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
    for step in range(60):
        if step in (20, 40):
            fastale.accelerate(fast)
        assert_same(fast.step(step % 18), plain.step(step % 18))
    assert bridge.engine_of(fast.unwrapped.ale).frames_run == 160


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
