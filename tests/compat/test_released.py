"""What release 0.1.0 (commit 8dd15a0) stored and played. Every later release must agree.

That release wrote the files in 0.1.0/ by running this file as a script. They are never recorded
again, so this file uses only the public interface and none of the other tests' helpers.
"""

import hashlib
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import fastale
from fastale.exploration import Settings
from fastale.integrations.dreamer import DreamerEnv

STORED = Path(__file__).parent / "0.1.0"
PRESETS = ("gymnasium", "sb3", "cleanrl", "dreamer", "rainbow", "machado", "pi_iw", "go_explore")
PLAYED = ("breakout", "air_raid", "montezuma_revenge")
INFO_KEYS = ("lives", "episode_frame_number", "frame_number", "raw_reward", "score", "game_over")
EVERY_FRAME = {"frame_skip": 1, "size": None, "stack_size": None, "final_frame": "last"}
# Game: the steps before its checkpoint, and its options.
AWKWARD = {
    "qbert": (0, {"noop_max": 0, **EVERY_FRAME}),  # these two are in the middle of a frame
    "tetris": (0, {"noop_max": 0, **EVERY_FRAME}),
    "tic_tac_toe_3d": (40, EVERY_FRAME),
    "yars_revenge": (90, EVERY_FRAME),  # sprite masks
    "amidar": (0, {"noop_max": 0, **EVERY_FRAME}),  # frames that show older pixels
    "air_raid": (61, EVERY_FRAME),  # odd PAL colours
    "miniature_golf": (300, {}),  # counters that ALE's states lose
    "atlantis2": (50, {}),
    "video_checkers": (20, {"mode": 11}),
    "adventure": (30, {"mode": 2}),  # resets that draw random numbers
    "double_dunk": (30, {}),
    "montezuma_revenge": (80, {}),  # a cartridge of each rare type
    "robotank": (50, {}),
    "elevator_action": (50, {}),
    "klax": (50, {}),
    "pitfall2": (50, {}),
}


def digest(value):
    def parts(value):
        if isinstance(value, (list, tuple)):
            return [parts(each) for each in value]
        if isinstance(value, np.ndarray):
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        return value.item() if isinstance(value, np.generic) else value

    return hashlib.sha256(repr(parts(value)).encode()).hexdigest()[:16]


def actions(count, steps):
    """Held for three steps each. NumPy does not promise its generators' streams, so not those."""
    return [byte % count for byte in hashlib.shake_128().digest(steps) for _ in range(3)][:steps]


def shown(env, result):
    *values, info = result
    return [*values, *(info[key] for key in INFO_KEYS), info.get("cell"), env.ram()]


def play(env, steps):
    seen = []
    for action in actions(env.action_space.n, steps):
        result = env.step(action)
        seen.append(shown(env, result))
        if result[2] or result[3]:
            seen.append(shown(env, env.reset()))
    return seen


def started(game, steps, preset="gymnasium", **options):
    env = fastale.Env(game, preset, **options)
    env.reset(seed=1)
    play(env, steps)
    return env


def preset_play(preset, game):
    env = fastale.Env(game, preset, max_num_frames_per_episode=1500)
    return [shown(env, env.reset(seed=0)), play(env, 450)]


def checkpoint_play(game):
    env = fastale.Env(game, **AWKWARD[game][1])
    restored = env.restore_state(fastale.Checkpoint.load(STORED / f"{game}.checkpoint"))
    return [shown(env, restored), play(env, 200), shown(env, env.reset()), play(env, 20)]


def archive_contents(archive):
    cells = [
        (cell, entry.score, entry.length, entry.actions, archive.times_seen(cell))
        for cell, entry in archive.items()
    ]
    return [cells, archive.history]


def resumed_run(folder):
    shutil.copytree(STORED / "run", folder)
    return archive_contents(fastale.explore("montezuma_revenge", 6000, out=folder, resume=True))


def demo_contents(demo):
    demo.verify()
    env = fastale.Env(demo.game)
    return [demo.actions, demo.rewards, demo.score, shown(env, env.seek(demo, len(demo) // 2))]


def curriculum_contents(curriculum):
    return [json.dumps(curriculum.state_dict()), curriculum.update(), curriculum.starting_points]


def dreamer_contents(env):
    steps = [env.step({"action": 1, "reset": False}) for _ in range(5)]
    return [(step["image"], step["reward"], step["is_first"]) for step in steps]


# What is read from each pickle.
PICKLES = {
    "Config": lambda config: play(started("pong", 0, config), 30),
    "Env": lambda env: play(env, 100),
    "Env-unstarted": lambda env: [shown(env, env.reset(seed=3)), play(env, 20)],
    "Checkpoint": lambda saved: shown(env := fastale.Env("seaquest"), env.restore_state(saved)),
    "Demo": demo_contents,
    "DreamerEnv": dreamer_contents,
    "BackwardCurriculum": curriculum_contents,
    "Archive": archive_contents,
    "Entry": lambda entry: [entry.score, entry.length, entry.actions],
    "Settings": lambda settings: [settings.game, settings.ram_cell, settings.config.frame_skip],
    "FrameBuffer": lambda frames: [frames.capacity, np.asarray(frames)],
    "Rollout": list,
    "Difference": str,
    "functions": lambda functions: [function.__name__ for function in functions],
}


def pickle_contents(name):
    return PICKLES[name](pickle.loads((STORED / f"{name}.pickle").read_bytes()))


def expected(name):
    return json.loads((STORED / "digests.json").read_text())[name]


@pytest.mark.parametrize("game", PLAYED)
@pytest.mark.parametrize("preset", PRESETS)
def test_play_under_a_preset(preset, game):
    assert digest(preset_play(preset, game)) == expected(f"{game} under {preset}")


@pytest.mark.parametrize("game", AWKWARD)
def test_a_checkpoint_plays_on(game):
    assert digest(checkpoint_play(game)) == expected(f"{game}.checkpoint")


@pytest.mark.parametrize("name", PICKLES)
def test_a_pickle_opens(name):
    assert digest(pickle_contents(name)) == expected(f"{name}.pickle")


def test_a_demo_replays():
    assert digest(demo_contents(fastale.Demo.load(STORED / "run/best.demo"))) == expected("demo")


def test_a_run_resumes(tmp_path):
    assert digest(resumed_run(tmp_path / "run")) == expected("run")


def record(scratch):
    STORED.mkdir()
    for game, (steps, options) in AWKWARD.items():
        started(game, steps, **options).clone_state().save(STORED / f"{game}.checkpoint")
    archive = fastale.explore("montezuma_revenge", 2000, out=STORED / "run", batch_size=10)
    for name in ("progress.png", "best.gif", ".lock"):
        (STORED / "run" / name).unlink(missing_ok=True)

    demo = fastale.Demo.record("space_invaders", actions(4, 300))
    curriculum = fastale.BackwardCurriculum(demo, 4, window=8)
    curriculum.record(len(demo) - 1, True)
    frames = fastale.FrameBuffer(3, (2, 2), np.uint8)
    for value in range(5):
        frames.append(np.full((2, 2), value, np.uint8))
    small = {"size": (12, 12)}
    dreamer = DreamerEnv("pong", seed=0, **small)
    dreamer.step({"action": 0, "reset": True})
    objects = {
        "Config": fastale.Config(frame_skip=3, size=(20, 30), clip_reward=True, padding="zero"),
        "Env": started("space_invaders", 60, "cleanrl", **small),
        "Env-unstarted": fastale.Env("pong", "machado", **small),
        "Checkpoint": started("seaquest", 40).clone_state(),
        "Demo": demo,
        "DreamerEnv": dreamer,
        "BackwardCurriculum": curriculum,
        "Archive": archive,
        "Entry": list(archive.values())[-1],
        "Settings": Settings("pong", ram_cell=[(49, 4)], frame_skip=3),
        "FrameBuffer": frames,
        "Rollout": started("pong", 0, **small).rollout([2, 3]),
        "Difference": fastale.Difference(3, "reward", 1.0, 0.0),
        "functions": [fastale.ops.resize, fastale.gray_palette, fastale.Pipeline, fastale.explore],
    }
    for name, each in objects.items():
        (STORED / f"{name}.pickle").write_bytes(pickle.dumps(each))

    seen = {
        **{f"{g} under {preset}": preset_play(preset, g) for preset in PRESETS for g in PLAYED},
        **{f"{game}.checkpoint": checkpoint_play(game) for game in AWKWARD},
        **{f"{name}.pickle": pickle_contents(name) for name in PICKLES},
        "demo": demo_contents(fastale.Demo.load(STORED / "run/best.demo")),
        "run": resumed_run(scratch / "run"),
    }
    digests = {name: digest(value) for name, value in seen.items()}
    (STORED / "digests.json").write_text(json.dumps(digests, indent=1) + "\n")


if __name__ == "__main__":
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        record(Path(folder))
