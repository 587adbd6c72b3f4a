"""Files cross between machines whose C++ libraries print ALE's generators differently."""

import shutil
import sys
from pathlib import Path

import pytest

import fastale
from fastale import Archive, Checkpoint
from fastale.exploration import storage

from support import FIXTURES, digest, play, random_actions, run_python, slow_after, started

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="libc++ is simulated on libstdc++")
SMALL = {"batch_size": 2, "rollout_steps": 20}


def on_libcxx(function, *arguments):
    """What a function of this file returns there, as text."""
    code = f"""
from ale import libcxx, test_other_libraries as here
print(here.{function.__name__}(*sys.argv[1:]))
"""
    return run_python(code, *arguments).strip()


def future(game, path):
    env = fastale.Env(game, max_steps=30)
    return digest([env.restore_state(Checkpoint.load(path)), play(env, random_actions(env, 70))])


def save_and_go_on(game, path):
    env = started(game, steps=40, max_steps=30)
    env.clone_state().save(path)
    return digest(play(env, random_actions(env, 70))), future(game, path)


@pytest.mark.parametrize("game", slow_after(1, ["seaquest", "double_dunk", "berzerk"]))
def test_checkpoints_cross_both_ways(tmp_path, game):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    unbroken, restored = save_and_go_on(game, ours)
    assert on_libcxx(save_and_go_on, game, theirs) == str((unbroken, restored))
    assert Checkpoint.load(ours)._moment.state != Checkpoint.load(theirs)._moment.state
    assert future(game, theirs) == on_libcxx(future, game, ours) == restored


def explore_until(steps, folder):
    resume = Path(folder, "archive.fastale").exists()
    return fastale.explore(
        "montezuma_revenge", int(steps), out=folder, resume=resume, **SMALL
    ).steps


def drop_the_root(folder):
    """Version 1 has none."""
    contents = storage.unpack((folder / "archive.fastale").read_bytes())
    (folder / "archive.fastale").write_bytes(storage.pack(contents._replace(root_state=b"")))


def resumed_here(folder):
    return fastale.explore("montezuma_revenge", 400, out=folder, resume=True)


@pytest.mark.parametrize("with_root", slow_after(1, [True, False]))
def test_an_archive_from_libcxx_goes_on_here(tmp_path, with_root):
    on_libcxx(explore_until, 100, tmp_path)
    if not with_root:
        drop_the_root(tmp_path)
    assert resumed_here(tmp_path) == fastale.explore("montezuma_revenge", 400, **SMALL)


@pytest.mark.parametrize("version", slow_after(1, [1, 2]))
def test_an_archive_from_here_goes_there_and_back(tmp_path, version):
    shutil.copy(FIXTURES / f"archive-v{version}.fastale", tmp_path / "archive.fastale")
    on_libcxx(explore_until, 250, tmp_path)
    assert 250 <= Archive.load(tmp_path / "archive.fastale").steps < 300
    assert resumed_here(tmp_path) == fastale.explore("montezuma_revenge", 400, **SMALL)
