"""After load_state_dict() or a pickle, everything is as in an unbroken run."""

import base64
import copy
import json
import pickle

import gymnasium
import numpy as np
import pytest

import fastale
from fastale._envs.vector.resuming import FORMAT
from fastale.integrations import envpool
from fastale.integrations.ale import AtariVectorEnv

from support import FIXTURES, assert_same, breakout_demo, digest, run_python, slow_after

SHORT = {"max_steps": 40, "repeat_action_probability": 0.25}
INFOS = {"ram_in_info": True, "new_stack_in_info": True, "cell_size": 4}


def vector(preset="cleanrl", **options):
    return fastale.VectorEnv(["breakout", "qbert"], 2, preset, **SHORT | options)


def with_curriculum(demo=None, window=8, **options):
    curriculum = fastale.BackwardCurriculum(demo or breakout_demo(), 2, window=window)
    options = {"reset_steps_ignored": 6, "max_steps": 12, "frac_sample": 0.5} | options
    return fastale.VectorEnv(curriculum=curriculum, **options)


def ale(**options):
    limits = {"max_num_frames_per_episode": 200, "repeat_action_probability": 0.25}
    return AtariVectorEnv("breakout", 2, life_loss_info=True, **limits | options)


def pool(kind="gymnasium", **options):
    if kind == "dm":
        pytest.importorskip("dm_env")
    return envpool.make(
        "Breakout-v5", kind, num_envs=2, episodic_life=True, max_episode_steps=40, **options
    )


def sb3(**options):
    pytest.importorskip("stable_baselines3")
    return fastale.integrations.sb3.VecEnv("breakout", 2, seed=0, **SHORT | INFOS | options)


KINDS = {
    "same step": lambda: vector(autoreset_mode="SameStep", **INFOS),
    "next step": lambda: vector("atari100k", max_episode_steps=17),
    "curriculum": with_curriculum,
    "ale": lambda: ale(autoreset_mode="SameStep"),
    "envpool": pool,
    "sb3": sb3,
    "dm": lambda: pool("dm"),
    "ale, next step": ale,
    "envpool in colour": lambda: pool(gray_scale=False),
    "continuous": lambda: vector("dreamer", continuous=True),
    "same-step curriculum": lambda: with_curriculum(autoreset_mode="SameStep"),
    **{f"preset {name}": lambda name=name: vector(name) for name in fastale.PRESETS},
}


def begun(kind):
    envs = KINDS[kind]()
    envs.reset(**{"seed": 5} if isinstance(envs, (fastale.VectorEnv, AtariVectorEnv)) else {})
    space_of(envs).seed(0)
    return envs


def space_of(envs):
    return envs.spec.action_space if isinstance(envs, envpool.EnvPool) else envs.action_space


def drawn(envs):
    """Actions from the envs' own generator, which a state must hold too."""
    space = space_of(envs)
    return space.sample() if space.shape else np.array([space.sample(), space.sample()])


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(each) for key, each in value.items() if key != "t"}
    return list(map(without_times, value)) if isinstance(value, (list, tuple)) else value


def go_on(envs, steps):
    seen = []
    for _ in range(steps):
        seen.append(envs.step(drawn(envs)))
        if curriculum := getattr(envs, "curriculum", None):
            seen.append((curriculum.state_dict(), curriculum.update()))
        if hasattr(envs, "reset_infos"):
            totals = envs.get_attr("total_steps"), envs.get_attr("episode_returns")
            seen.append(copy.deepcopy((envs.reset_infos, totals)))
    return without_times(seen)


def as_json(state):
    return json.loads(json.dumps(state))


@pytest.mark.parametrize("kind", slow_after(6, KINDS))
def test_a_run_that_is_broken_at_every_step(kind):
    """Two envs take turns, so each loads over a state that is not its own."""
    unbroken, envs, other = begun(kind), begun(kind), KINDS[kind]()
    for _ in range(100):
        other.load_state_dict(as_json(envs.state_dict()))
        envs.reset()
        envs, other = other, envs
        assert_same(go_on(envs, 1), go_on(unbroken, 1))
    assert_same(envs.reset(), unbroken.reset())


@pytest.mark.parametrize("kind", slow_after(6, KINDS))
def test_pickles_and_copies(kind):
    envs = begun(kind)
    go_on(envs, 30)
    envs.note = "mine"
    copies = pickle.loads(pickle.dumps(envs)), copy.deepcopy(envs)
    assert b"fastale._" not in pickle.dumps(envs)
    expected = go_on(envs, 50)
    for each in copies:
        assert (type(each), each.note) == (type(envs), "mine")
        assert_same(go_on(each, 50), expected)


@pytest.mark.slow
def test_through_torch_into_a_new_process_on_ale(tmp_path, monkeypatch):
    torch, kinds = pytest.importorskip("torch"), list(KINDS)[:6]
    each = {kind: begun(kind) for kind in kinds}
    for envs in each.values():
        go_on(envs, 41)
    torch.save({kind: envs.state_dict() for kind, envs in each.items()}, tmp_path / "states.pt")
    expected = [digest(go_on(envs, 60)) for envs in each.values()]
    code = """
import torch
from vector.test_resuming import KINDS, digest, go_on
for kind, state in torch.load(sys.argv[1]).items():
    envs = KINDS[kind]()
    envs.load_state_dict(state)
    print(digest(go_on(envs, 60)))
"""
    assert run_python(code, tmp_path / "states.pt").split() == expected
    monkeypatch.setenv("FASTALE_ENGINE", "ale")
    assert run_python(code, tmp_path / "states.pt").split() == expected


@pytest.mark.parametrize("kind", slow_after(6, list(KINDS)[:11]))
def test_with_steps_in_flight(kind):
    unbroken, envs, other = begun(kind), begun(kind), begun(kind)
    send, recv = ("step_async", "step_wait") if kind == "sb3" else ("send", "recv")
    for _ in range(50):
        for each in (unbroken, envs, other):
            getattr(each, send)(drawn(each))
        other.load_state_dict(envs.state_dict())
        results = [without_times(getattr(each, recv)()) for each in (unbroken, envs, other)]
        assert_same(results[1:], [results[0]] * 2)
        envs, other = other, envs


def test_part_of_the_envs_in_flight():
    envs, other = (fastale.VectorEnv("breakout", 5, "cleanrl", batch_size=2, **SHORT) for _ in "ab")
    envs.async_reset(seed=0)
    for step in range(130):
        other.load_state_dict(envs.state_dict())
        assert_same(other.recv(), envs.recv())
        other.load_state_dict(envs.state_dict())
        for each in (envs, other):
            each.send([1, step % 4])  # to the envs of the last recv
        assert other.state_dict() == envs.state_dict()


def test_the_observations_and_what_a_masked_reset_shows():
    envs, other = (vector(autoreset_mode="Disabled", **INFOS) for _ in "ab")
    envs.reset(seed=3)
    while not (step := envs.step([1, 1]))[2].any():
        pass
    assert_same(other.load_state_dict(envs.state_dict()), step[0])
    with pytest.raises(fastale.ResetNeeded):
        other.step([0, 0])
    assert_same(*(each.reset(options={"reset_mask": step[2]}) for each in (envs, other)))
    assert other.np_random_seed == 3 and other.get_attr("np_random_seed") == (3, 4)
    assert other.np_random.random() == envs.np_random.random()


@pytest.mark.parametrize("kind", ["next step", "curriculum", "envpool", "sb3"])
def test_envs_that_were_never_reset(kind, either_engine):
    fresh, used = KINDS[kind](), begun(kind)
    go_on(used, 20)
    used.load_state_dict(fresh.state_dict())
    assert_same([used.reset(), go_on(used, 10)], [fresh.reset(), go_on(fresh, 10)])


def test_each_interface_gives_its_own_form_of_observations():
    envs = begun("envpool in colour")
    assert_same(envs.step(drawn(envs))[0], envs.load_state_dict(envs.state_dict()))


def test_threads_may_differ_and_a_registered_env_keeps_its_spec():
    envs = gymnasium.make_vec("fastale/Pong-v5", 2, num_threads=1)
    other = gymnasium.make_vec("fastale/Pong-v5", 2, num_threads=2)
    other.load_state_dict(envs.state_dict())
    assert_same(other.reset(), envs.reset())
    assert pickle.loads(pickle.dumps(envs)).spec == envs.spec


def test_a_shallow_copy_plays_the_same_envs():
    envs = begun("ale")
    copy.copy(envs).send([1, 1])
    assert envs.recv()[-1]["env_id"].tolist() == [0, 1]


class Subclass(fastale.VectorEnv):
    def __init__(self):
        super().__init__("pong", 2)
        self.action_space = self.observation_space = gymnasium.spaces.MultiDiscrete([3, 3])

    def state_dict(self):
        return {"base": super().state_dict()}


def test_a_subclass_keeps_what_it_changed():
    envs = Subclass()
    envs.reset(seed=0)
    other = pickle.loads(pickle.dumps(envs))
    assert other.observation_space == other.action_space == envs.action_space
    assert_same(go_on(other, 20), go_on(envs, 20))


def repacked(state, change):
    with FORMAT.unpack(base64.b64decode(state["data"])) as (fields, parts):
        change(fields, parts)
    return state | {"data": base64.b64encode(FORMAT.pack(fields, parts)).decode()}


def forged(change):
    return lambda: repacked(with_curriculum().state_dict(), change)


def shorter_demo():
    demo = breakout_demo()
    return fastale.Demo(demo.protocol, demo.actions[:-1], demo.rewards[:-1], demo.ram_hashes[:-1])


@pytest.mark.parametrize(
    ("kind", "state", "message"),
    [
        ("preset cleanrl", lambda: fastale.VectorEnv("breakout", 3).state_dict(), "num_envs=3"),
        (
            "preset cleanrl",
            lambda: fastale.VectorEnv("breakout", 2, "cleanrl", **SHORT).state_dict(),
            "game='breakout' where these envs have 'qbert'",
        ),
        ("preset cleanrl", lambda: vector(noop_max=3).state_dict(), "noop_max=3"),
        (
            "preset cleanrl",
            lambda: vector(autoreset_mode="SameStep").state_dict(),
            "autoreset_mode",
        ),
        ("preset cleanrl", lambda: vector(max_episode_steps=5).state_dict(), "max_episode_steps=5"),
        ("preset cleanrl", lambda: vector(batch_size=1).state_dict(), "batch_size=1"),
        ("preset cleanrl", lambda: pool().state_dict(), "interface='EnvPool'"),
        ("preset cleanrl", lambda: with_curriculum().state_dict(), "curriculum='a demo"),
        ("preset cleanrl", lambda: None, "must be a dict"),
        ("preset cleanrl", lambda: {"model": 1}, "not from the envs' state_dict"),
        ("preset cleanrl", lambda: vector().state_dict() | {"version": 2}, "later release"),
        (
            "preset cleanrl",
            lambda: {"version": 1, "data": vector().state_dict()["data"][:400]},
            "short",
        ),
        ("preset cleanrl", lambda: {"version": 1, "data": "?"}, "damaged"),
        ("ale, next step", lambda: ale(continuous=True).state_dict(), "continuous=True"),
        ("envpool", lambda: pool(zero_discount_on_life_loss=True).state_dict(), "zero_discount"),
        ("curriculum", lambda: with_curriculum(shorter_demo()).state_dict(), "a demo of"),
        ("curriculum", lambda: with_curriculum(window=9).state_dict(), "window=9"),
        ("curriculum", lambda: with_curriculum(allowed_lag=3).state_dict(), "allowed_lag=3"),
        ("curriculum", forged(lambda f, _: f["envs"][1].update(position=-1)), "position"),
        (
            "curriculum",
            forged(lambda f, _: f["envs"][1]["replay_outcome"].update(start=10**6)),
            "start",
        ),
        (
            "curriculum",
            forged(lambda f, _: f["envs"][1]["replay_outcome"].update(end_reason=6)),
            "end_reason",
        ),
        ("curriculum", forged(lambda f, _: f["extras"]["curriculum"].update(front=-1)), "start"),
        ("curriculum", forged(lambda f, _: f.update(last_ids=[2])), "env_ids"),
        ("curriculum", forged(lambda _, parts: parts.update({"1.stack": b""})), "frames"),
    ],
)
def test_a_state_that_does_not_fit_changes_nothing(kind, state, message):
    envs, untouched = begun(kind), begun(kind)
    envs.send([1, 1]), untouched.send([1, 1])
    with pytest.raises((TypeError, ValueError), match=message):
        envs.load_state_dict(state())
    assert_same([envs.recv(), go_on(envs, 15)], [untouched.recv(), go_on(untouched, 15)])


def test_what_cannot_be_saved():
    envs = vector()
    envs.np_random = np.random.Generator(np.random.Philox(0))
    with pytest.raises(TypeError, match="Philox"):
        envs.state_dict()
    envs.close()
    with pytest.raises(RuntimeError, match="closed"):
        envs.state_dict()


@pytest.mark.parametrize("kind", ["same step", "curriculum", "ale", "envpool", "sb3"])
def test_states_of_version_1(kind):
    """Each was saved with its 40th step in flight."""
    envs, unbroken = KINDS[kind](), begun(kind)
    envs.load_state_dict(json.loads((FIXTURES / "vector-states-v1.json").read_text())[kind])
    go_on(unbroken, 39)
    result = envs.step_wait() if kind == "sb3" else envs.recv()
    assert_same(result[:3], unbroken.step(drawn(unbroken))[:3])
    assert_same(go_on(envs, 50), go_on(unbroken, 50))
