"""What commit e129e32 stored that the first release could not. Every later release must agree.

That commit wrote the files in e129e32/ by running this file as a script. They are never recorded
again, so this file uses only the public interface.
"""

import json
import pickle
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import fastale
from fastale.exploration import Settings
from fastale.integrations.dreamer import DreamerEnv

import test_released as first
from test_released import actions, archive_contents, digest, shown, started

STORED = Path(__file__).parent / "e129e32"
RAM, CONTINUOUS = {"preset": "ram"}, {"continuous": True, "size": (12, 12)}
# A checkpoint's name: its game, the steps before it, and its options.
CHECKPOINTS = {
    "qbert-ram": ("qbert", 0, RAM),  # in the middle of a frame
    "tic_tac_toe_3d-ram": ("tic_tac_toe_3d", 45, RAM),
    "air_raid-ram": ("air_raid", 61, RAM),
    "chopper_command-ram": ("chopper_command", 80, RAM),  # rules that ALE's states hold in part
    "hangman-ram": ("hangman", 50, RAM),
    "miniature_golf-ram": ("miniature_golf", 300, RAM),
    "video_cube-ram": ("video_cube", 30, RAM | {"mode": 301}),
    "pitfall2-ram": ("pitfall2", 70, RAM),
    "seaquest-ram-stack": ("seaquest", 40, {"obs_type": "ram", "stack_size": 3}),
    "breakout-continuous": ("breakout", 40, CONTINUOUS),
    "pong-continuous": ("pong", 40, CONTINUOUS | {"repeat_action_probability": 0.9}),
    "ms_pacman-continuous": ("ms_pacman", 90, CONTINUOUS),
}
RUNS = {
    "montezuma_revenge": {},
    "miniature_golf": {"cell_depth": 40},
    "pitfall2": {"ram_cell": [(97, 8), (105, 8)]},
}


def play(env, steps):
    if not env.config.continuous:
        return first.play(env, steps)
    # Directions that lie far from the thresholds, where a sine's last bit would count.
    moves = [(0.6 + n / 100, n % 4 * np.pi / 2 - np.pi, n % 3 / 2.5) for n in actions(40, steps)]
    return [shown(env, env.step(move)) for move in np.array(moves, np.float32)]


def played(game, steps, options):
    env = fastale.Env(game, **options)
    env.reset(seed=1)
    play(env, steps)
    return env


def checkpoint_play(name):
    game, _, options = CHECKPOINTS[name]
    env = fastale.Env(game, render_mode="rgb_array", **options)
    saved = fastale.Checkpoint.load(STORED / f"{name}.checkpoint")
    restored = [saved.ram, saved.lives, shown(env, env.restore_state(saved)), env.render()]
    return [restored, play(env, 200), shown(env, env.reset()), play(env, 20), env.render()]


def resumed_run(game, folder):
    shutil.copytree(STORED / game, folder)
    before = archive_contents(fastale.Archive.load(folder / "archive.fastale"))
    return [before, archive_contents(fastale.explore(game, 3000, out=folder, resume=True))]


def gymnasium_play(env):
    return [env.reset(seed=2)[0], [env.step(action)[:4] for action in actions(4, 50)]]


def expansion_contents(expansion):
    env = fastale.Env("pong", "ram")
    children = np.ravel(np.array(expansion.checkpoints, object))
    return [expansion.rewards, [shown(env, env.restore_state(child)) for child in children]]


PICKLES = first.PICKLES | {
    "Env-ram": lambda env: play(env, 100),
    "Env-continuous": lambda env: play(env, 100),
    "Expansion": expansion_contents,
    "accelerated": gymnasium_play,
}


def pickle_contents(name):
    return PICKLES[name](pickle.loads((STORED / f"{name}.pickle").read_bytes()))


def expected(name):
    return json.loads((STORED / "digests.json").read_text())[name]


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint_plays_on(name):
    assert digest(checkpoint_play(name)) == expected(f"{name}.checkpoint")


@pytest.mark.parametrize("name", PICKLES)
def test_a_pickle_opens(name):
    assert digest(pickle_contents(name)) == expected(f"{name}.pickle")


@pytest.mark.parametrize("game", RUNS)
def test_a_run_resumes(game, tmp_path):
    assert digest(resumed_run(game, tmp_path / "run")) == expected(game)


def record(scratch):
    STORED.mkdir()
    for name, case in CHECKPOINTS.items():
        played(*case).clone_state().save(STORED / f"{name}.checkpoint")
    for game, options in RUNS.items():
        fastale.explore(game, 600, out=STORED / game, batch_size=4, rollout_steps=50, **options)
        for path in (STORED / game).iterdir():
            if path.name != "archive.fastale":
                path.unlink()

    archive = fastale.explore("montezuma_revenge", 1000, batch_size=5)  # never saved
    demo = fastale.Demo.record("space_invaders", actions(4, 300))
    curriculum = fastale.BackwardCurriculum(demo, 4, window=8)
    curriculum.record(len(demo) - 1, True)
    frames = fastale.FrameBuffer(3, (2, 2), np.uint8)
    frames.append(np.full((2, 2), 7, np.uint8))
    small = {"size": (12, 12)}
    dreamer = DreamerEnv("pong", seed=0, **small)
    dreamer.step({"action": 0, "reset": True})
    with fastale.VectorEnv("pong", 1, "ram") as envs:
        expansion = envs.expand([started("pong", 30, "ram").clone_state()], [2, 3])
    objects = {
        "Entry": list(archive.values())[-1],
        "Archive": archive,
        "Config": fastale.Config(obs_type="ram", frame_skip=3),
        "Env": started("space_invaders", 60, "cleanrl", **small),
        "Env-unstarted": fastale.Env("pong", "dopamine", **small),
        "Env-ram": played("double_dunk", 30, RAM),
        "Env-continuous": played("breakout", 30, CONTINUOUS),
        "Checkpoint": started("seaquest", 40).clone_state(),
        "Expansion": expansion,
        "Demo": demo,
        "DreamerEnv": dreamer,
        "BackwardCurriculum": curriculum,
        "Settings": Settings("pong", ram_cell=[(49, 4)], frame_skip=3),
        "FrameBuffer": frames,
        "Rollout": started("pong", 0, **small).rollout([2, 3]),
        "Difference": fastale.Difference(3, "reward", 1.0, 0.0),
        "functions": [
            getattr(fastale, n) for n in fastale.__all__ if callable(getattr(fastale, n))
        ],
        "accelerated": fastale.accelerate(gymnasium.make("ALE/Breakout-v5", obs_type="ram")),
    }
    for name, each in objects.items():
        (STORED / f"{name}.pickle").write_bytes(pickle.dumps(each))

    seen = {
        **{f"{name}.checkpoint": checkpoint_play(name) for name in CHECKPOINTS},
        **{f"{name}.pickle": pickle_contents(name) for name in PICKLES},
        **{game: resumed_run(game, scratch / game) for game in RUNS},
    }
    digests = {name: digest(value) for name, value in seen.items()}
    (STORED / "digests.json").write_text(json.dumps(digests, indent=1) + "\n")


if __name__ == "__main__":
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        record(Path(folder))
