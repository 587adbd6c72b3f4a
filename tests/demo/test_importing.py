"""The pickled demos of rlcode and atari-reset."""

import os
import pickle

import gymnasium
import numpy as np
import pytest

from fastale import Demo

from support import assert_same, random_actions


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
