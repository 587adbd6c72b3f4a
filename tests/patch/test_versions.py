"""What has to work beside every ale-py, Gymnasium and Gym. .ci/versions runs it on old ones."""

import copy
import os
import pickle
import shutil

import ale_py
import numpy as np
import pytest

import fastale
from fastale._episode import games

from support import assert_same, emulator_of, frames_run, random_actions, run_python

PONG = games.find("pong").path


def test_our_interface_takes_the_call_forms_of_every_version():
    ale = fastale.ALEInterface()
    ale.setInt(b"random_seed", np.int64(7))
    ale.setInt("frame_skip", np.float32(2))
    ale.setFloat(b"repeat_action_probability", 0)
    ale.setBool(b"send_rgb", np.True_)
    ale.setBool("clipvol", 0)
    ale.setString(b"palette", b"standard")
    ale.loadROM(os.fsencode(PONG))
    assert (ale.getInt(b"random_seed"), ale.getString(b"palette")) == (7, "standard")
    assert (ale.getBool(b"send_rgb"), ale.getBool("clipvol")) == (True, False)
    for action in (np.int32(1), np.array(1), np.float32(1), True, ale_py.Action(1)):
        ale.act(action)
    assert ale.getEpisodeFrameNumber() == 10 and emulator_of(ale)
    for call in (lambda: ale.act(1.0), lambda: ale.act("1"), lambda: ale.setBool("clipvol", "no")):
        with pytest.raises(TypeError):
            call()
    assert fastale.Env("pong").ale.getFloat(b"repeat_action_probability") == 0.25


@pytest.mark.parametrize("library", ["gymnasium", "gym"])
def test_accelerate(library):
    gym = pytest.importorskip(library, "0.26")  # ale-py 0.8's env does not fit an older Gym
    plain, fast = (gym.wrappers.TimeLimit(gym.make("ALE/Pong-v5"), 99) for _ in range(2))
    assert fastale.accelerate(fast) is fast
    seen = []
    for env in (plain, fast, pickle.loads(pickle.dumps(fast.unwrapped))):
        seen.append([env.reset(seed=0), *map(env.step, random_actions(6, 30))])
    assert_same(seen[:2], seen[1:])
    assert frames_run(fast.unwrapped.ale) > 120 and frames_run(env.ale) > 120


def test_an_envs_own_ale_and_its_states():
    env = fastale.Env("pong")
    env.reset(seed=0)
    state, ram = pickle.loads(pickle.dumps(env.ale.cloneState())), env.ram()
    env.step(2)
    env.ale.restoreState(state)
    assert_same(env.ale.getRAM(), ram)


@pytest.mark.parametrize("game", ["qbert", "berzerk", "pong"])
def test_envs_on_ale_itself(game, monkeypatch):
    seen = []
    for engine in ("interpreter", "ale"):
        monkeypatch.setenv("FASTALE_ENGINE", engine)
        env = fastale.Env(game, ram_in_info=True)
        env.reset(seed=0)
        start = env.clone_state()
        seen.append([*map(env.step, random_actions(6, 30)), env.restore_state(start), env.ram()])
        seen[-1] += [copy.deepcopy(env).step(1), env.reset()]
    assert_same(*seen)


def test_beside_an_untested_ale(monkeypatch):
    gymnasium = pytest.importorskip("gymnasium")
    expected = fastale.Env("pong").reset(seed=0)
    monkeypatch.setattr(ale_py, "__version__", "0.13.0")
    assert_same(fastale.Env("pong").reset(seed=0), expected)
    with pytest.warns(RuntimeWarning, match=r"stays on ALE.*0\.13\.0"):
        fastale.accelerate(gymnasium.make("ALE/Pong-v5"))
    (ale := fastale.ALEInterface()).loadROM(PONG)
    assert emulator_of(ale) is None and ale.act(0) == 0
    monkeypatch.setenv("FASTALE_ENGINE", "ale")
    with pytest.raises(ValueError, match=r"0\.13\.0"):
        fastale.Env("pong")


ONLY_OURS = """
import pathlib, fastale._ale.folders as folders
folders.SHIPPED = pathlib.Path(sys.argv[1], "empty")
sys.path[:0] = [sys.argv[1]]
sys.modules.pop("AutoROM", None)
import fastale
try:
    fastale.Env("pong").reset()
    print(fastale._episode.games.find("pong").path)
except OSError as error:
    print(error)
"""


@pytest.mark.parametrize(
    "place", ["AutoROM/roms/pong.bin", "plugin/games/Video Olympics.a26", "variable/pong.bin", ""]
)
def test_roms_are_found_by_content_wherever_they_are_kept(tmp_path, place):
    for package in ("AutoROM/roms", "plugin/games", "variable", "plugin-1.dist-info"):
        (tmp_path / package).mkdir(parents=True)
    for package in ("AutoROM", "plugin"):
        (tmp_path / package / "__init__.py").write_text("raise SystemExit")
    (tmp_path / "plugin-1.dist-info/METADATA").write_text("Name: plugin")
    (tmp_path / "plugin-1.dist-info/entry_points.txt").write_text("[ale_py.roms]\na=plugin.games:f")
    (tmp_path / "AutoROM/roms/pong.bin").write_bytes(b"something else")
    if place:
        shutil.copy(PONG, tmp_path / place)
    env = os.environ | {"ALE_PY_ROM_DIR": str(tmp_path / "variable")}
    said = run_python(ONLY_OURS, tmp_path, env=env).strip()
    assert said == str(tmp_path / place) if place else "install ale-py 0.9 or later" in said
