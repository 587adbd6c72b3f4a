import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import fastale
from fastale._cli.commands import _parser, main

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
        ("rollout pong --seed 1.5", 2, "whole number"),
        ("rollout pong --set repeat_action_probability=0,25", 1, "not '0,25'"),
        ("rollout pong --set max_steps=1e999", 1, "max_steps"),
        ("rollout ALE/Pong", 1, "nearest are pong"),
        ("rollout pong --seed -1", 1, "seed"),
        ("rollout pong --set frameskip=1", 1, "frame_skip"),
        ("rollout pong --video a.avi", 1, "must end in .gif"),
        ("rollout pong --video missing/a.gif", 1, "cannot write"),
        ("presets dqn", 1, "preset must be"),
        ("demo info missing", 1, "'missing'"),
        ("demo info .", 1, "not a regular file"),
        ("explore pong --cell-size 8", 2, "HEIGHTxWIDTH"),
        ("explore pong --ram-cell room", 2, "3,42/8"),
        ("", 2, "COMMAND"),
    ],
)
def test_errors(run, command, status, message):
    assert message in run(command, status).err


@pytest.mark.parametrize(
    ("name", "value", "spellings"),
    [
        ("max_steps", 10**6, ["1e6", "1E6", "1,000,000", "1_000_000", "1 000 000", " 1000000.0 "]),
        ("max_steps", None, ["None", "NONE", "null"]),
        ("size", (210, 160), ["210X160", "210 x 160", "210\xd7160", "210,160", "(210, 160)"]),
        ("size", (64, 64), ["64"]),
        ("grayscale", False, ["FALSE", "False", "0", "no", "off"]),
        ("clip_reward", 0.5, [".5", "5e-1"]),
        ("interpolation", "linear", ["LINEAR", "'linear'"]),
        ("order", ("pool", "gray", "resize"), ["pool,gray,resize", "Pool, Gray, Resize"]),
    ],
)
def test_options_as_people_type_them(name, value, spellings):
    for text in (f"{key}={each}" for each in spellings for key in (name, name.replace("_", "-"))):
        given = dict(_parser().parse_args(["presets", "--set", text]).set)
        assert getattr(fastale.Config(**given), name) == value, text


def test_every_flag_reads_values_alike(monkeypatch):
    def parsed(command):
        return vars(_parser().parse_args(command.split()))

    numbers = "steps threads seed batch-size rollout-steps cell-depth frame-skip mode difficulty"
    typed, clean = (" ".join(f"--{n}={v}" for n in numbers.split()) for v in ("1e3", "1000"))
    assert parsed(f"explore pong --cell-size 8X11 --ram-cell 0x2A/8,3, {typed}") == parsed(
        f"explore pong --cell-size 8x11 --ram-cell 42/8,3 {clean}"
    )
    optional = "--mode none --difficulty None --threads NONE --ram-cell null"
    assert parsed(f"explore pong {optional}") == parsed("explore pong")
    assert parsed("explore pong --threads 0")["threads"] == 0
    assert parsed("verify --frames 2,000 --seed 0.0") == parsed("verify")
    monkeypatch.setenv("HOME", "/home/someone"), monkeypatch.setenv("USERPROFILE", "/home/someone")
    assert parsed("rollout pong --seed 1e1 --preset Go-Explore --video=~/a.gif") == parsed(
        "rollout pong --seed 10 --preset go_explore --video=/home/someone/a.gif"
    )


def test_running_out_of_memory(run, monkeypatch):
    monkeypatch.setattr("fastale._base.resources.free_memory", lambda: 0)
    assert "out of memory: 500 envs" in run("explore pong --threads 500 --batch-size 500", 1).err


def test_as_a_module():
    done = subprocess.run(
        [sys.executable, "-m", "fastale", "--version"], capture_output=True, text=True
    )
    assert done.stdout.strip() == fastale.__version__
