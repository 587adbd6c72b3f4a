"""Files cross between machines whose C++ libraries print ALE's generators differently.

The two libc++ fixtures are from commit e129e32, run under libcxx.py.
"""

import shutil
import sys

import ale_py
import pytest

import fastale
from fastale import Checkpoint
from fastale._emulator.emulator import DIALECTS
from fastale.exploration import storage

from support import FIXTURES, digest, play, random_actions, run_python, slow_after, started

SMALL = {"batch_size": 2, "rollout_steps": 20}


def future(env):
    return digest(play(env, random_actions(env, 70)))


def restored(game, path):
    (env := fastale.Env(game, max_steps=30)).restore_state(Checkpoint.load(path))
    return future(env)


def test_a_checkpoint_from_libcxx():
    path, env = (
        FIXTURES / "checkpoint-v1-libcxx.fastale",
        started("seaquest", steps=40, max_steps=30),
    )
    assert Checkpoint.load(path)._stored().state != env.clone_state()._stored().state
    assert restored("seaquest", path) == future(env)


@pytest.mark.parametrize("with_root", [True, False])
def test_an_archive_from_libcxx_goes_on_here(tmp_path, with_root):
    path = shutil.copy(FIXTURES / "archive-v2-libcxx.fastale", tmp_path / "archive.fastale")
    if not with_root:  # as in version 1
        path.write_bytes(storage.pack(storage.unpack(path.read_bytes())._replace(root_state=b"")))
    resumed = fastale.explore("montezuma_revenge", 400, out=tmp_path, resume=True)
    assert resumed == fastale.explore("montezuma_revenge", 400, **SMALL)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_state_in_each_dialect(dialect):
    env, twin = (started("double_dunk", steps=40, max_steps=30) for _ in range(2))
    state = ale_py.ALEState(env._guarded.episode.emulator.serialize(True, dialect))
    env.ale.reset_game(), twin.ale.restoreState(twin.ale.cloneState())
    env.ale.restoreState(state)
    env.ale.reset_game(), twin.ale.reset_game()
    assert digest(env.ram()) == digest(twin.ram()) and future(env) == future(twin)


@pytest.mark.skipif(sys.platform != "linux", reason="libc++ is simulated on libstdc++")
@pytest.mark.parametrize("game", slow_after(1, ["seaquest", "double_dunk", "berzerk"]))
def test_an_env_on_an_ale_with_libcxx(tmp_path, game):
    env = started(game, steps=40, max_steps=30)
    env.clone_state().save(tmp_path / "saved")
    code = """
from ale import libcxx, test_other_libraries as here
print(here.restored(*sys.argv[1:]), here.future(here.started(sys.argv[1], steps=40, max_steps=30)))
"""
    assert run_python(code, game, tmp_path / "saved").split() == [future(env)] * 2
