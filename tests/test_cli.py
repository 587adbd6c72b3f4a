import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import fastale
from fastale.cli import main

from support import breakout_demo


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        try:
            assert main(command.split()) == status
        except SystemExit as stop:
            assert stop.code == status
        return capsys.readouterr()

    return run


def test_rollout(run):
    output = run("rollout breakout --steps 6e2")
    assert re.search(r"600 steps at [\d,]+ steps/s", output.out) and "600/600" in output.err

    def scores(options):
        return run(f"rollout skiing --steps 30 --set max_steps=10 {options}").out.splitlines()[1]

    assert "3 finished game(s): mean -66" in scores("")
    assert scores("--seed 1") == scores("--seed 1") != scores("--preset machado")


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--preset sb3",
        "--preset dreamer --set grayscale=false",
        "--preset rainbow --set size=64x48",
    ],
)
def test_rollouts_video(run, options):
    run(
        f"rollout seaquest --steps 12 --video out.gif --set noop_min=30 --set noop_max=30 {options}"
    )
    video = Image.open("out.gif")
    assert video.size == (3 * 160 + 8, 210) and video.n_frames > 3
    screen, observation, cell = np.split(
        np.asarray(video.convert("L"))[:, [80, 244, 408]], 3, axis=1
    )
    assert min(np.corrcoef(screen.T, other.T)[0, 1] for other in (observation, cell)) > 0.5


def test_presets_and_options(run):
    assert re.findall(r"^\w+$", run("presets").out, re.M) == list(fastale.PRESETS)
    assert "held for 9 frames" in " ".join(run("presets sb3 --set frame_skip=9").out.split())
    assert "frame_skip = 4\n    Frames in a step." in run("options").out


def test_demo(run):
    demo = breakout_demo()
    demo.save("a.demo")
    assert (
        f"steps: {len(demo)}\nscore: {demo.score:g}\ngame: breakout" in run("demo info a.demo").out
    )
    assert "replays exactly" in run("demo verify a.demo").out
    run("demo convert a.demo b.demo"), run("demo video a.demo")
    assert fastale.Demo.load("b.demo").to_bytes() == demo.to_bytes()
    assert Image.open("a.gif").n_frames > len(demo) / 2
    fastale.Demo(demo.protocol, demo.actions, demo.rewards + 1, demo.ram_hashes).save("c.demo")
    assert "at step 0" in run("demo verify c.demo", 1).err
    assert "at step 0" in run("demo video c.demo", 1).err
    run("demo verify c.demo --truncate", 2)


def test_explore(run):
    output = run(
        "explore montezuma_revenge --steps 2e2 --batch-size 4 --ram-cell 3,42/8 "
        "--no-stop-on-life-loss --seed 2"
    )
    assert re.search(r"steps/s, \d+ cells, best score 0", output.err)
    settings = fastale.Archive.load("run/archive.fastale").settings
    assert (settings.ram_cell, settings.stop_on_life_loss, settings.seed) == (
        ((3, 1), (42, 8)),
        False,
        2,
    )
    assert "already holds a run" in run("explore montezuma_revenge", 1).err
    assert "after 800 steps" in run("explore montezuma_revenge --steps 500 --resume").out


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("rollout pnog", 1, "nearest are pong"),
        ("rollout pong --steps 0", 2, "above 0"),
        ("rollout pong --steps 1e30", 2, "up to"),
        ("rollout ALE/Pong", 1, "nearest are pong"),
        ("rollout pong --seed -1", 1, "seed"),
        ("rollout pong --set frameskip=1", 1, "frame_skip"),
        ("rollout pong --video a.avi", 1, "must end in .gif"),
        ("rollout pong --video missing/a.gif", 1, "cannot write"),
        ("presets dqn", 1, "preset must be"),
        ("demo info missing", 1, "No such file"),
        ("demo info .", 1, "not a regular file"),
        ("explore pong --cell-size 8", 2, "HEIGHTxWIDTH"),
        ("explore pong --ram-cell room", 2, "3,42/8"),
        ("", 2, "COMMAND"),
    ],
)
def test_errors(run, command, status, message):
    assert message in run(command, status).err


def test_as_a_module():
    done = subprocess.run(
        [sys.executable, "-m", "fastale", "--version"], capture_output=True, text=True
    )
    assert done.stdout.strip() == fastale.__version__
