import pickle

import gymnasium
import pytest

import fastale
from fastale import Demo, DemoRecorder

from support import PLAIN, assert_same, breakout_demo, play, random_actions, started, tampered


def replayed(demo, **options):
    """An env at the demo's start, which takes the demo's actions."""
    env = fastale.Env(demo.game, **demo.env_options | PLAIN | options)
    env.seek(demo, 0)
    return env


def test_recording_actions(either_engine):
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
    recorder.unwrapped.ale.setRAM(13, 5)
    recorder.step(0)
    with pytest.raises(RuntimeError, match="does not replay"):
        recorder.demo()
    recorder.unwrapped.restore_state(recorder.unwrapped.clone_state())
    with pytest.raises(RuntimeError, match="restored"):
        recorder.demo()
    recorder.reset(), recorder.step(2)
    recorder.unwrapped.ale.reset_game()
    with pytest.raises(RuntimeError, match=r"reset by env\.ale"):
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


def test_a_recording_outlives_refused_calls_and_copies():
    recorder = DemoRecorder(fastale.Env("breakout", "go_explore"))
    recorder.reset(seed=1), recorder.step(1)
    for refused in (
        lambda: recorder.unwrapped.seek(tampered(breakout_demo(), ram_hashes=149), 150),
        lambda: recorder.unwrapped.seek(breakout_demo(), 10**6),
        lambda: recorder.unwrapped.restore_state(started("pong").clone_state()),
        lambda: recorder.reset(options={"noops": -1}),
        lambda: recorder.step(9),
    ):
        with pytest.raises(ValueError):
            refused()
        recorder.step(2)
    for each in (pickle.loads(pickle.dumps(recorder)), recorder):
        each.step(3)
        assert each.demo().actions.tolist() == [1, 2, 2, 2, 2, 2, 3]
