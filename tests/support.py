"""Helpers that several test files share."""

import functools
import subprocess
import sys
from pathlib import Path

import ale_py
import numpy as np
from gymnasium.vector import AutoresetMode

import fastale

TESTS = Path(__file__).parent
FIXTURES = TESTS / "fixtures"
PLAIN = {"repeat_action_probability": 0, "noop_max": 0}
PNG = b"\x89PNG"


def bare_ale(game, stickiness=0.0):
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    ale = ale_py.ALEInterface()
    ale.setFloat("repeat_action_probability", stickiness)
    ale.loadROM(ale_py.roms.get_rom_path(game))
    return ale


@functools.cache
def game_screens(game, count=4):
    """RGB screens from random play."""
    ale, screens = bare_ale(game), []
    legal = ale.getMinimalActionSet()
    for frame, index in enumerate(random_actions(len(legal), 40 * count), 1):
        ale.act(legal[index])
        if frame % 40 == 0:
            screens.append(ale.getScreenRGB())
    return np.stack(screens)


def random_actions(count, shape, seed=0):
    """`count` may be an env."""
    if not isinstance(count, int):
        count = getattr(count, "single_action_space", count.action_space).n
    return np.random.default_rng(seed).integers(count, size=shape)


def plain(value):
    """Results in a form that == compares exactly, dtypes included."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        return [plain(each) for each in value]
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, value.tobytes()
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    return value


def assert_same(a, b):
    same = plain(a) == plain(b)  # pytest would take minutes to print how the bytes differ
    assert same, f"{a!r:.1500}\ndiffers from\n{b!r:.1500}"


def play(env, actions):
    """Everything that an env shows while it plays, through resets."""
    seen = []
    for action in actions:
        result = env.step(action)
        seen.append((result, env.ram()))
        if result[2] or result[3]:
            seen.append((env.reset(), env.ram()))
    return seen


def history(envs, steps, seed=3):
    """Everything that a vector env shows in random play."""
    seen = [envs.reset(seed=seed)]
    for actions in random_actions(envs, (steps, envs.num_envs)):
        seen.append(envs.step(actions))
        ended = seen[-1][2] | seen[-1][3]
        if envs.metadata["autoreset_mode"] is AutoresetMode.DISABLED and ended.any():
            seen.append(envs.reset(options={"reset_mask": ended}))
    return seen


def started(game, seed=0, steps=0, **options):
    env = fastale.Env(game, **options)
    env.reset(seed=seed)
    play(env, random_actions(env, steps, seed))
    return env


def assert_agree(ours, theirs, steps, **options):
    difference = fastale.compare(ours, theirs, steps, **options)
    assert difference is None, str(difference)


def run_python(code, *arguments, timeout=240, **options):
    """Runs code in a new interpreter that can import the tests' helpers, and gives its output."""
    code = f"import sys; sys.path.insert(0, {str(TESTS)!r})\n{code}"
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=timeout,
        **options,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@functools.cache
def breakout_demo():
    """A whole game with a few points."""
    return fastale.Demo.record("breakout", random_actions(4, 2000, seed=1))
