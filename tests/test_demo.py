import os
import pickle

import gymnasium
import numpy as np
import pytest

import fastale
from fastale import Demo, DemoRecorder, _seek_cache, seeking

from support import PLAIN, assert_same, breakout_demo, plain, play, random_actions, started


def replayed(demo, **options):
    """An env at the demo's start, which takes the demo's actions."""
    env = fastale.Env(demo.game, **demo.env_options | PLAIN | options)
    env.seek(demo, 0)
    return env


def tampered(demo, **changes):
    parts = {name: getattr(demo, name).copy() for name in ("actions", "rewards", "ram_hashes")}
    for name, step in changes.items():
        parts[name][step] = 0 if parts[name][step] else 1
    return Demo(demo.protocol, **parts)


def test_recording_actions(calls):
    actions = random_actions(4, 2000, seed=1)
    demo, run = Demo.record("breakout", actions), started("breakout", **PLAIN).rollout(actions)
    assert_same((demo.actions, demo.rewards), (actions[: len(run.rewards)], run.rewards))
    assert (len(demo), demo.frame_skip, demo.score) == (len(run.rewards), 4, demo.returns[-1])
    assert demo.score > 0 and demo.verify() is None


def test_a_demo_keeps_its_protocol(tmp_path):
    options = {"mode": 8, "difficulty": 1, "frame_skip": 3, "full_action_space": True}
    actions = random_actions(18, 80)
    Demo.record("breakout", actions, noops=9, fire_reset="frames", **options).save(
        tmp_path / "demo"
    )
    demo = pickle.loads(pickle.dumps(Demo.load(tmp_path / "demo")))
    assert demo.env_options == options and demo.protocol.opening == (0,) * 9 + (1, 2)
    live = fastale.Env("breakout", fire_reset="frames", **options | PLAIN)
    live.reset(options={"noops": 9})
    assert_same(replayed(demo).rollout(demo.actions), live.rollout(actions))
    with pytest.raises(ValueError, match="demo of breakout, not of pong"):
        Demo.load(tmp_path / "demo", game="pong")


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("seaquest", {}),  # its reset depends on earlier play
        ("double_dunk", {}),
        ("backgammon", {}),
        ("breakout", {"preset": "sb3"}),
        ("breakout", {"preset": "rainbow"}),
        ("breakout", {"life_loss": "flag"}),
        ("pong", {"max_num_frames_per_episode": 203, "repeat_action_probability": 0}),
    ],
)
def test_live_play_replays_without_stickiness(game, options):
    recorder = DemoRecorder(fastale.Env(game, **options))
    env = recorder.unwrapped
    recorder.reset(seed=1)
    play(env, [1] * 20)
    recorder.reset()
    for action in random_actions(env, 120):
        *_, terminated, truncated, info = recorder.step(action)
        if info["game_over"]:
            break
        if terminated or truncated:
            info = recorder.reset()[1]
    demo = recorder.demo()
    twin = replayed(demo)
    assert twin.rollout(demo.actions).rewards.sum() == demo.score == info["score"]
    assert_same((twin.ram(), twin.ale.getFrameNumber()), (env.ram(), env.ale.getFrameNumber()))
    assert demo.frame_skip == (4 if options.get("preset") == "sb3" else 1) or game == "pong"


def test_a_recording_that_cannot_replay_is_refused():
    recorder = DemoRecorder(fastale.Env("pong"))
    with pytest.raises(RuntimeError, match="reset"):
        recorder.demo()
    recorder.reset()
    recorder.unwrapped.ale.act(0)
    recorder.step(0)
    with pytest.raises(RuntimeError, match="does not replay"):
        recorder.demo()
    recorder.unwrapped.restore_state(recorder.unwrapped.clone_state())
    with pytest.raises(RuntimeError, match="restored"):
        recorder.demo()
    with pytest.raises(TypeError, match=r"fastale\.Env"):
        DemoRecorder(gymnasium.make("CartPole-v1"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rewards": 70}, "step 70, .* the reward is"),
        ({"ram_hashes": 33, "rewards": 70}, "step 33, .* the RAM"),
    ],
)
def test_verify_names_the_first_step_that_differs(changes, message):
    with pytest.raises(ValueError, match=message):
        tampered(breakout_demo(), **changes).verify()


def test_truncating_keeps_the_part_that_replays(tmp_path):
    tampered(breakout_demo(), ram_hashes=33).save(path := tmp_path / "astray.demo")
    assert len(Demo.load(path)) == len(breakout_demo())
    assert_same(Demo.load(path, truncate=True).actions, breakout_demo().actions[:33])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"preset": "go_explore"},
        {"preset": "dreamer", "pool_size": 9, "full_action_space": False},
        {"preset": "rainbow", "life_loss": "ignore"},
        {"stack_size": 11, "padding": "zero"},
        {"preset": "sb3", "life_loss": "ignore"},
    ],
)
def test_seek_equals_playing_there(options, calls):
    options = options | PLAIN
    demo = Demo.record(
        "breakout", random_actions(4, 2000, seed=1), **{"preset": "gymnasium"} | options
    )
    live, seeker = fastale.Env("breakout", **options), fastale.Env("breakout", **options)
    moments = [live.reset()] + [live.step(action)[::4] for action in demo.actions]
    for step in [len(demo), 0, *np.random.default_rng(0).permutation(len(demo))]:
        assert_same(seeker.seek(demo, step), moments[step])
        if step < len(demo):
            assert_same(seeker.step(demo.actions[step])[::4], moments[step + 1])


def test_seek_in_a_demo_of_single_frames():
    actions = random_actions(4, 90)
    demo = Demo.record("breakout", np.repeat(actions, 4), frame_skip=1)
    live, seeker = started("breakout", **PLAIN), fastale.Env("breakout")
    for step, action in enumerate(actions, 1):
        assert_same(seeker.seek(demo, 4 * step), live.step(action)[::4])
    assert [seeker.seek(demo, frame)[1]["episode_frame_number"] for frame in (1, 6, 203)] == [
        1,
        6,
        203,
    ]


@pytest.mark.parametrize("final_frame", ["gymnasium", "last"])
def test_seek_to_a_game_over_in_the_middle_of_a_step(final_frame):
    played_frames = set()
    for seed in range(8):
        live = DemoRecorder(fastale.Env("breakout", final_frame=final_frame))
        live.reset(seed=seed)
        for action in random_actions(4, 2000, seed):
            if (last := live.step(action))[2]:
                break
        demo = live.demo()
        played_frames.add(len(demo) % 4)
        seeker = fastale.Env("breakout", final_frame=final_frame)
        assert_same(seeker.seek(demo, len(demo)), last[::4])
    assert played_frames >= {1, 2, 3}


def test_seek_leaves_the_randomness_to_the_env():
    demo, env = Demo.record("seaquest", [0] * 60), fastale.Env("seaquest")

    def future(**seed):
        env.seek(demo, 50, **seed)
        return plain(play(env, random_actions(env, 30)))

    assert future() != future()
    assert future(seed=1) == future(seed=1)


def test_the_cache_spares_replays_and_is_bounded(monkeypatch):
    demo, env = Demo.record("pong", [0] * 700), fastale.Env("pong")
    played = []
    codes = seeking._codes
    monkeypatch.setattr(
        seeking, "_codes", lambda *span: played.append(span[2] - span[1]) or codes(*span)
    )
    env.seek(demo, 650)
    played.clear()
    for step in (650, 649, 645, 653):
        env.seek(demo, step)
    assert not played
    monkeypatch.setattr(_seek_cache, "MOST_MOMENT_BYTES", 200_000)
    env.seek(demo, 300)
    assert sum(played) < 32 and 0 < demo._cache.moment_bytes <= 200_000


@pytest.mark.parametrize(
    ("game", "options", "step", "message"),
    [
        ("pong", {}, 5, "another game"),
        ("breakout", {"mode": 4}, 5, "mode=0"),
        ("breakout", {"frame_skip": 6}, 5, "frame_skip=6"),
        ("breakout", {"max_steps": 20}, 21, "max_steps"),
        ("breakout", {"max_num_frames_per_episode": 80}, 21, "max_num_frames_per_episode"),
        ("breakout", {}, -1, "step must be"),
        ("breakout", {}, 10**6, "step must be"),
        ("breakout", {}, 61, "does not replay"),
    ],
)
def test_a_bad_seek_leaves_the_game_as_it_was(game, options, step, message):
    env, untouched = started(game, steps=5, **options), started(game, steps=5, **options)
    with pytest.raises(ValueError, match=message):
        env.seek(tampered(breakout_demo(), ram_hashes=60), step)
    with pytest.raises(TypeError, match="Demo"):
        env.seek("file.demo", 0)
    assert_same(play(env, [1, 2, 3] * 3), play(untouched, [1, 2, 3] * 3))


def foreign_demo(frames, steps, stickiness=0.0):
    """Actions, rewards and states as the other tools would record them."""
    env = gymnasium.make("ALE/Breakout-v5", frameskip=frames, repeat_action_probability=stickiness)
    env.reset(seed=0)
    actions, state = (
        np.repeat(random_actions(4, 2000, seed=1), 4 // frames)[:steps],
        env.unwrapped.ale.cloneState(),
    )
    return actions, np.array([env.step(action)[1] for action in actions]), state


def dump(path, content, protocol=pickle.DEFAULT_PROTOCOL):
    path.write_bytes(pickle.dumps(content, protocol))
    return path


@pytest.mark.parametrize(("protocol", "stickiness"), [(2, 0.0), (3, 0.0), (4, 0.25), (5, 0.0)])
def test_importing_from_rlcode(tmp_path, protocol, stickiness):
    actions, rewards, state = foreign_demo(4, 110, stickiness)
    content = {
        "actions": actions,
        "rewards": rewards.astype(np.float32),
        "returns": rewards.cumsum(),
        "score": rewards.sum(),
        "checkpoints": [state, pickle.dumps(state)],
        "checkpoint_action_nr": np.array([0, 512]),
        "env_id": "ALE/Breakout-v5",
        "protocol": {"frameskip": 4, "sticky": stickiness, "seed": 0},
    }
    demo = Demo.load(dump(tmp_path / "demo.pkl", content, protocol))
    assert demo.game == "breakout" and demo.frame_skip == (1 if stickiness else 4)
    assert_same(demo.rewards.reshape(110, -1).sum(axis=1), rewards)
    assert stickiness or (demo.score > 0 and demo.actions.tolist() == actions.tolist())
    with pytest.raises(ValueError, match="demo of breakout"):
        Demo.load(tmp_path / "demo.pkl", game="pong")


def test_importing_from_atari_reset(tmp_path):
    actions, rewards, _ = foreign_demo(1, 440)
    content = {
        "actions": actions.tolist(),
        "rewards": list(rewards),
        "checkpoints": [np.zeros(9, np.uint8)],
    }
    demo = Demo.load(dump(tmp_path / "Breakout.demo", content, 3))
    assert_same((demo.frame_skip, demo.actions, demo.rewards), (1, actions, rewards))

    path = dump(tmp_path / "mine.demo", content)
    with pytest.raises(ValueError, match="pass game="):
        Demo.load(path)
    assert Demo.load(path, game="breakout").score == demo.score > 0

    path = dump(tmp_path / "Breakout.demo", content | {"rewards": [*rewards, 0.0]})
    with pytest.raises(ValueError, match="440 actions but 441 rewards"):
        Demo.load(path)
    content["rewards"][400] = 50.0
    with pytest.raises(ValueError, match="at step 400"):
        Demo.load(dump(path, content))
    assert_same(Demo.load(path, truncate=True).rewards, rewards[:400])


def test_a_pickle_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    with pytest.raises(ValueError, match=r"mkdir.*not allowed"):
        Demo.load(
            dump(tmp_path / "Pong.demo", {"actions": [0], "rewards": [0], "checkpoints": Trap()})
        )
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([1, 2], "cannot be read"),
        ({"actions": [0]}, "lacks 'rewards'"),
        ({"actions": [6], "rewards": [0]}, "from 0 to 5"),
        ({"actions": [0.5], "rewards": [0]}, "integers"),
        ({"actions": np.array([None]), "rewards": [0]}, "other than numbers"),
        ({"actions": [[0]], "rewards": [0]}, "expected a number"),
        ({(1, 2): 0}, "text keys"),
    ],
)
def test_malformed_pickles(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        Demo.load(dump(tmp_path / "Pong.demo", content))


@pytest.mark.parametrize("env_id", ["PongDeterministic-v4", "ale_py:PongNoFrameskip-v4", "Pong"])
def test_a_pickles_game_in_any_spelling(tmp_path, env_id):
    dump(tmp_path / "a", {"env_id": env_id, "actions": [0], "rewards": [0]})
    assert Demo.load(tmp_path / "a").game == "pong"


@pytest.mark.parametrize("protocol", [2, 5])
def test_pickled_actions_have_one_axis(tmp_path, protocol):
    dump(tmp_path / "pong", {"actions": np.zeros((4, 2), int), "rewards": [0] * 8}, protocol)
    with pytest.raises(ValueError, match="one axis"):
        Demo.load(tmp_path / "pong")
