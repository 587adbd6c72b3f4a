import errno
import functools
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

import fastale
from fastale import Archive, Demo, explore
from fastale.exploration import Settings, folder, loop
from fastale.exploration.entry import Entry

from support import PNG, TESTS, slow_after, started

SMALL = {"batch_size": 6, "rollout_steps": 40}
MONTEZUMA_RAM = {3: 1, 42: 8, 43: 8, 65: 1}


@functools.cache
def small_run(game="space_invaders", steps=1500, **settings):
    return explore(game, steps, **SMALL | settings)


def test_a_seed_gives_the_same_archive_however_it_is_run(either_engine):
    for threads in (1, 5):
        assert (
            explore("space_invaders", 1500, num_threads=threads, **SMALL).to_bytes()
            == small_run().to_bytes()
        )
    assert list(small_run(seed=1)) != list(small_run())
    assert 1500 <= small_run().steps < 1500 + 6 * 40


def plain_go_explore(game, batches, stop_on_life_loss):
    """The algorithm on Env's public calls. Gives cell: [score, actions, seen, checkpoint]."""
    settings = Settings(game, stop_on_life_loss=stop_on_life_loss, **SMALL)
    env = started(
        game, preset=settings.config, life_loss="restart" if stop_on_life_loss else "ignore"
    )
    cells = {env.cell().tobytes(): [0, [], 0, env.clone_state()]}
    for batch in range(batches):
        rng, entries = np.random.default_rng([0, batch]), list(cells.values())
        reach = np.cumsum([(entry[2] + 1) ** -0.5 for entry in entries])
        picks = [list(entries[i]) for i in np.searchsorted(reach, rng.random(6) * reach[-1])]
        for (_, path, _, state), plan in zip(
            picks, loop.random_plans(settings, int(env.action_space.n), rng), strict=True
        ):
            env.restore_state(state)
            touched = set()
            for action in plan:
                *_, terminated, truncated, info = env.step(action)
                if terminated or truncated:
                    break
                path, old = [*path, action], cells.get(info["cell"])
                if not old or (info["score"], -len(path)) > (old[0], -len(old[1])):
                    cells[info["cell"]] = [info["score"], path, 0, env.clone_state()]
                touched.add(info["cell"])
            for cell in touched:
                cells[cell][2] += 1
    return cells


@pytest.mark.parametrize(
    ("game", "stop"),
    [("space_invaders", True), ("montezuma_revenge", True), ("montezuma_revenge", False)],
)
def test_it_equals_a_plain_python_loop(game, stop):
    archive = small_run(game, stop_on_life_loss=stop)
    found = [
        (cell, [e.score, e.actions.tolist(), archive.times_seen(cell)])
        for cell, e in archive.items()
    ]
    assert found == [
        (cell, entry[:3])
        for cell, entry in plain_go_explore(game, len(archive.history), stop).items()
    ]


@pytest.mark.parametrize(
    ("game", "settings"),
    slow_after(
        2,
        [
            ("seaquest", {}),
            (
                "demon_attack",
                {"cell_size": (16, 12), "cell_depth": 20, "frame_skip": 3, "difficulty": 1},
            ),
            ("tic_tac_toe_3d", {"cell_size": (30, 30), "cell_depth": 255, "mode": 3}),
            ("montezuma_revenge", {"ram_cell": tuple(MONTEZUMA_RAM.items())}),
        ],
    ),
)
def test_every_path_replays_to_its_score_and_cell(game, settings):
    archive = small_run(game, **settings)
    env = fastale.Env(game, "go_explore", **{k: v for k, v in settings.items() if k != "ram_cell"})
    env.reset()
    start = env.clone_state()
    assert len(archive) > 5
    for cell, entry in archive.items():
        env.restore_state(start)
        rewards = env.rollout(entry.actions, observations=False).rewards
        ram_cell = bytes(env.ram()[address] // by for address, by in settings.get("ram_cell", ()))
        assert (rewards.sum(), len(rewards), ram_cell or env.cell().tobytes()) == (
            entry.score,
            entry.length,
            cell,
        )


def test_montezumas_position_bytes():
    env = started("montezuma_revenge", preset="go_explore")
    names, start = env.get_action_meanings(), env.clone_state()
    room, x, y, inventory = env.ram()[list(MONTEZUMA_RAM)]
    env.rollout([names.index("RIGHT")] * 2)
    assert (room, inventory) == (1, 0) and env.ram()[42] > x and env.ram()[43] == y
    env.restore_state(start), env.rollout([names.index("DOWN")] * 5)
    assert env.ram()[43] < y


def test_random_plans():
    def changes(probability):
        settings = Settings("pong", batch_size=200, keep_action_probability=probability)
        plans = np.array(
            [list(plan) for plan in loop.random_plans(settings, 6, np.random.default_rng(0))]
        )
        assert plans.shape == (200, 100) and set(plans[:, 0]) == set(range(6))
        return round(np.mean(plans[:, 1:] != plans[:, :-1]) * 6 / 5, 2)

    assert [changes(1), changes(0.95), changes(0)] == [0, 0.05, 1]


def test_selection_weights():
    archive = Archive(Settings("pong"))
    for length, seen in enumerate((0, 3, 15)):
        archive._put(bytes([length]), Entry(0, length, None), seen)
    picks = [entry.length for entry in archive._select(70_000, np.random.default_rng(0))]
    assert np.round(np.bincount(picks) / 10_000, 1).tolist() == [4, 2, 1]


def test_the_best_finished_game_is_kept():
    archive = small_run("breakout", 3000, stop_on_life_loss=False, rollout_steps=300)
    run = started("breakout", preset="go_explore").rollout(archive.finished.actions)
    assert run.terminated[-1] and (run.rewards.sum(), len(run.rewards)) == (
        archive.finished.score,
        archive.finished.length,
    )
    assert Archive.from_bytes(archive.to_bytes()) == archive


def test_the_best_demo_where_every_step_loses_points():
    unfinished = small_run("skiing")
    assert len(fastale.ReplayResetEnv(unfinished.best_demo()).demo) > 0
    archive = explore("skiing", 1, rollout_steps=5000, batch_size=1)  # its clock runs out
    assert archive.best_demo().score == archive.finished.score < 0


@pytest.mark.parametrize("game", ["space_invaders", "montezuma_revenge"])
@pytest.mark.filterwarnings("ignore:the demo never scores")
def test_the_best_demo_works_in_replay(game):
    archive = small_run(game)
    demo = archive.best_demo()
    assert demo.score == archive.best_score == max(entry.score for entry in archive.values())
    env = fastale.ReplayResetEnv(
        demo, 0, frac_sample=0, noop_max=0, repeat_action_probability=0, max_steps=len(demo)
    )
    env.reset()
    for action in demo.actions:
        if "end_reason" in (info := env.step(action)[4]):
            break
    assert info["as_good_as_demo"]


def test_the_run_folder(tmp_path):
    out = tmp_path / "deep" / "run"
    archive = explore("space_invaders", 700, out=out, **SMALL)
    assert sorted(path.name for path in out.iterdir() if path.name != ".lock") == sorted(
        folder.FILES
    )
    assert Archive.load(out / "archive.fastale") == archive
    assert Demo.load(out / "best.demo").score == archive.best_score
    assert (out / "progress.png").read_bytes().startswith(PNG) and Image.open(
        out / "best.gif"
    ).n_frames > 5

    before = (out / "archive.fastale").read_bytes()
    for error, message, arguments in (
        (FileExistsError, "already holds a run", {}),
        (ValueError, "has seed=0, not seed=1", {"resume": True, "seed": 1}),
        (ValueError, "has game='space_invaders'", {"resume": True, "game": "pong"}),
        (ValueError, "cannot be used together", {"resume": True, "overwrite": True}),
        (ValueError, "no mode 99", {"overwrite": True, "mode": 99}),
    ):
        with pytest.raises(error, match=message):
            explore(**{"game": "space_invaders", "out": out} | arguments)
    assert (out / "archive.fastale").read_bytes() == before

    assert (
        explore("space_invaders", 1500, out=out, resume=True).to_bytes() == small_run().to_bytes()
    )
    assert explore("pong", 1, out=out, overwrite=True, **SMALL) == Archive.load(
        out / "archive.fastale"
    )
    (out / "archive.fastale").write_bytes(before[:-9])
    with pytest.raises(ValueError, match="cut short"):
        explore("space_invaders", out=out, resume=True)


@pytest.mark.parametrize("arguments", slow_after(1, [{}, {"overwrite": True}, {"resume": True}]))
def test_a_second_run_is_kept_out_of_the_folder(tmp_path, monkeypatch, arguments):
    def intrude(*_):
        monkeypatch.undo()
        with pytest.raises(FileExistsError, match="another run is using"):
            explore("pong", 1, out=tmp_path, **SMALL | arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(Archive, "_select", intrude)
    with pytest.raises(KeyboardInterrupt):
        explore("pong", 1, out=tmp_path, **SMALL)
    assert explore("pong", 1, out=tmp_path, resume=True).steps


@pytest.mark.filterwarnings("ignore:flock")
def test_a_file_system_without_flock(tmp_path, monkeypatch):
    def fail_with(number):
        def flock(*_):
            raise OSError(number, os.strerror(number))

        monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)

    fail_with(errno.ENOLCK)
    with pytest.raises(OSError, match=r"cannot lock .*No locks available.*\.lock"):
        explore("pong", 1, out=tmp_path / "a", **SMALL)
    fail_with(errno.ENOSYS)
    (held := folder.RunFolder(tmp_path / "b")).claim()
    with pytest.raises(FileExistsError, match=r"if none is, delete .*\.lock"):
        explore("pong", 1, out=tmp_path / "b", **SMALL)
    held.release()
    assert explore("pong", 1, out=tmp_path / "b", **SMALL).steps


def test_a_cell_that_never_changes_gets_a_warning():
    with pytest.warns(UserWarning, match="never changed"):
        explore("pong", 1, cell_size=1, cell_depth=1, **SMALL)


def test_without_the_media_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.warns(UserWarning, match=r"no plot.*\[media\]"):
        explore("pong", 1, out=tmp_path, **SMALL)
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["archive.fastale", "best.demo"]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_resuming_after_an_interruption(tmp_path, name):
    code = """
import signal, sys
from fastale._cli import commands as cli
from fastale.exploration import folder
signal.signal(signal.SIGINT, signal.default_int_handler)
folder.SECONDS_BETWEEN_SAVES = 0
command = "explore space_invaders --batch-size 6 --rollout-steps 40 --out"
sys.exit(cli.main([*command.split(), sys.argv[1]]))
"""
    with subprocess.Popen(
        [sys.executable, "-c", code, tmp_path], stderr=subprocess.PIPE, text=True
    ) as run:
        saved = tmp_path / "archive.fastale"
        while run.poll() is None and not (saved.exists() and Archive.load(saved).steps):
            time.sleep(0.02)
        run.send_signal(getattr(signal, name))
        assert "Traceback" not in run.communicate()[1]
    assert run.returncode == (130 if name == "SIGINT" else -9)
    steps = Archive.load(saved).steps + 500
    assert (
        explore("space_invaders", steps, out=tmp_path, resume=True).to_bytes()
        == small_run(steps=steps).to_bytes()
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"max_steps": 0},
        {"max_steps": float("inf")},
        {"seed": -1},
        {"num_threads": -1},
        {"batch_size": 0},
        {"rollout_steps": 0},
        {"keep_action_probability": 2},
        {"cell_size": (0, 1)},
        {"cell_size": None},
        {"cell_depth": 0},
        {"ram_cell": {128: 1}},
        {"ram_cell": {3: 0}},
        {"ram_cell": "3"},
        {"ram_cell": 0},
        {"ram_cell": [3], "cell_depth": 4},
        {"bach_size": 1},
        {"stop_on_life_loss": "no"},
    ],
)
def test_bad_options_leave_no_trace(tmp_path, arguments):
    with pytest.raises((TypeError, ValueError), match=next(iter(arguments))):
        explore("pong", out=tmp_path / "run", **arguments)
    assert not (tmp_path / "run").exists()


def test_bad_folders(tmp_path):
    (tmp_path / "file").touch()
    for out in (tmp_path / "file", tmp_path / "file" / "run"):
        with pytest.raises(OSError, match="file"):
            explore("pong", out=out)
    with pytest.raises(FileNotFoundError, match="no run to resume"):
        explore("pong", out=tmp_path, resume=True)


@pytest.mark.slow
def test_on_ray(tmp_path):
    """Ray probes outside addresses as it starts, so it gets a network with only loopback."""
    if importlib.util.find_spec("ray") is None:
        pytest.skip("needs the ray extra")
    isolate = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*isolate, "true"]).returncode:
        pytest.skip("needs network namespaces")
    done = subprocess.run(
        [*isolate, sys.executable, TESTS / "exploration/ray_scenario.py", tmp_path],
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "actors were killed and came back" in done.stdout
    for name in ("killed", "command", "busy"):
        assert (tmp_path / name / "archive.fastale").read_bytes() == small_run().to_bytes()
