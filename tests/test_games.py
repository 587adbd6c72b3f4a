"""Names, ids and paths of games."""

import os
import shutil
import subprocess
import sys

import gymnasium
import pytest

import fastale
from fastale._ale import catalog
from fastale._episode import games

from support import assert_same, run_python

PONG = games.find("pong").path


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
        ("Pong-v5", "pong"),  # Env refuses these three for what they imply
        ("Pong-v4", "pong"),
        ("ALE/Pong-ram-v5", "pong"),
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
        ("ALE/Pong-ram-v5", "preset='ram'"),
        ("ALE/Pong-v7", "unknown id"),
        ("PongNoFrameskip-v5", "unknown id"),
        ("", "unknown game"),
        ("missing.bin", "does not exist"),
        ("nul\0.bin", "does not exist"),
        (os.path.abspath(os.devnull), "not a file"),
        (PONG.parent, "not a file"),
        (PONG.with_name("combat.bin"), "two-player"),
        *[(name, "two-player") for name in catalog.TWO_PLAYER_ONLY],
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


def test_there_are_104_games():
    assert len(catalog.names()) == 104


def test_a_rom_folder_with_one_game(tmp_path, monkeypatch):
    expected = f"{fastale.build_info()}\n"
    shutil.copy(PONG, tmp_path)
    monkeypatch.setenv("ALE_ROMS_DIR", str(tmp_path))
    code = """
import os, fastale
for game in ("pong", os.path.join(os.environ["ALE_ROMS_DIR"], "pong.bin")):
    fastale.VectorEnv(game, 2).reset()
    assert fastale._episode.games.find(game).path.parent.samefile(os.environ["ALE_ROMS_DIR"])
print(fastale.build_info())
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (expected, "")
    output = run_python("from fastale._cli.commands import main; main(['verify', '--frames=50'])")
    assert output.startswith("pong: ") and output.count("on the fast path") == 2
    with pytest.raises(AssertionError, match=r"no breakout\.bin in .* ALE_ROMS_DIR"):
        run_python("import fastale; fastale.Env('breakout')")
