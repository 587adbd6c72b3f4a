"""Helpers that several test files share."""

import functools
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import ale_py
import gymnasium
import numpy as np
import pytest

import fastale
from fastale._ale import builds, lockstep
from fastale._ale.interface import emulator_under
from fastale._emulator.emulator import has_jit
from fastale._envs.env import BaseEnv
from fastale._envs.vector.gymnasium_base import AutoresetMode
from fastale._episode import games
from fastale._episode.episode import Episode, GuardedEpisode
from fastale._options.presets import configure

TESTS = Path(__file__).parent
FIXTURES = TESTS / "fixtures"
PLAIN = {"repeat_action_probability": 0, "noop_max": 0}
# Every pixel of every frame, so that nothing can hide between two observations.
EVERY_FRAME = {
    "frame_skip": 1,
    "size": None,
    "grayscale": False,
    "stack_size": None,
    "final_frame": "last",
}
CPUS = ["translator", "interpreter"] if has_jit() else ["interpreter"]
# Other C++ libraries print a generator without its place, so ALE's states are only equivalent.
ALE_SAVES_OUR_BYTES = sys.platform == "linux"
PNG = b"\x89PNG"


def slow_after(count, values):
    """Parameters of which only the first few are in the quick tier. Tuples are unpacked."""
    cases = [each if isinstance(each, tuple) else (each,) for each in values]
    return [
        pytest.param(*case, marks=[pytest.mark.slow] * (index >= count))
        for index, case in enumerate(cases)
    ]


def lacks(what):
    """CI installs all the tools."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def require_tools(*tools):
    for tool in tools:
        if not shutil.which(tool):
            lacks(tool)


def require_linuxs_grays(game):
    if builds.last_gray(games.find(game)) != fastale.gray_palette(game)[builds.LAST_INDEX]:
        pytest.skip("this build of ALE has another gray")


def lockstep_or_skip(game, *arguments, **options):
    if reason := builds.why_different(game):
        pytest.skip(reason)
    return lockstep.lockstep_of(game, *arguments, **options)


def emulator_of(owner):
    """Of an Env; or of an ALEInterface, where it is None if ALE plays."""
    return owner._guarded.episode.emulator if isinstance(owner, BaseEnv) else emulator_under(owner)


def frames_run(owner):
    frames = emulator_of(owner).frames
    return frames["fast"] + frames["general"]


def bare_ale(game, stickiness=0.0, kind=ale_py.ALEInterface):
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    ale = kind()
    ale.setFloat("repeat_action_probability", stickiness)
    ale.loadROM(games.find(game).path)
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


def digest(value):
    """Equal only for results that are the same, dtypes included, on any machine."""
    hasher = hashlib.sha256()

    def add(part):
        if isinstance(part, (list, tuple)):
            hasher.update(f"[{len(part)}".encode())
            for each in part:
                add(each)
        elif isinstance(part, dict):
            add(sorted(part.items()))
        else:
            hasher.update(part if isinstance(part, bytes) else f"{part!r},".encode())

    add(plain(value))
    return hasher.hexdigest()[:16]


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


class SyncVectorEnv(gymnasium.vector.SyncVectorEnv):
    """Gymnasium's, but for the `seeds`, which it leaves as objects that no tensor can hold."""

    def reset(self, **arguments):
        observations, info = super().reset(**arguments)
        if "seeds" in info:
            info["seeds"] = np.array([each or (0, 0) for each in info["seeds"]], np.int64)
        return observations, info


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


def env_on(emulator, preset="gymnasium", **options):
    """An Env on an emulator that exists already. Only the one to reset or restore last can play."""
    env = fastale.Env.__new__(fastale.Env)
    episode = Episode(emulator.rom.game, configure(preset, options), emulator)
    BaseEnv.__init__(env, GuardedEpisode(episode), None)
    return env


class RamInInfo(gymnasium.Wrapper):
    def reset(self, **arguments):
        return self._with_ram(*self.env.reset(**arguments))

    def step(self, action):
        return self._with_ram(*self.env.step(action))

    def _with_ram(self, *result):
        return *result[:-1], result[-1] | {"ram": self.unwrapped.ale.getRAM()}


def assert_agree(ours, theirs, steps, **options):
    """In observations, rewards, flags, the infos that both give, and RAM."""
    difference = fastale.compare(RamInInfo(ours), RamInInfo(theirs), steps, **options)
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


def resident_kb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4


@functools.cache
def freeway_demo():
    """Two crossings, ending on the second."""
    rewards = fastale.Demo.record("freeway", [1] * 400).rewards
    return fastale.Demo.record("freeway", [1] * (np.flatnonzero(rewards)[1] + 1))


def tampered(demo, **changes):
    parts = {name: getattr(demo, name).copy() for name in ("actions", "rewards", "ram_hashes")}
    for name, step in changes.items():
        parts[name][step] = 0 if parts[name][step] else 1
    return fastale.Demo(demo.protocol, **parts)


@functools.cache
def breakout_demo():
    """A whole game with a few points."""
    return fastale.Demo.record("breakout", random_actions(4, 2000, seed=1))
