"""xla() in both forms, against the same envs' NumPy calls and against the peers' own."""

import os

import numpy as np
import pytest

from fastale import BackwardCurriculum, VectorEnv
from fastale._envs.vector import host_calls
from fastale.integrations import envpool

from support import assert_same, freeway_demo, random_actions, run_python

pytestmark = pytest.mark.slow
ACTIONS = random_actions(4, (120, 3))


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


@pytest.fixture(params=["cpu", "default"])
def either_way(request, jax, monkeypatch):
    """The CPU's way to the host, and on the CPU too, that of every other device."""
    if request.param != "cpu":
        monkeypatch.setattr(host_calls, "can_lend", lambda *_: False)


def on_host(jax, tree):
    return jax.tree.map(np.asarray, tree)


def assert_holds(ours, theirs):
    """Each of JAX's arrays has the values of NumPy's, in whatever dtype."""
    if isinstance(ours, dict):
        for key in ours.keys() - {"env_id"}:
            assert_holds(ours[key], theirs[key])
    elif isinstance(ours, tuple):
        for a, b in zip(ours, theirs, strict=True):
            assert_holds(a, b)
    else:
        assert ours.shape == theirs.shape and np.array_equal(ours, theirs)


def scanned(jax, step, handle, actions):
    results = on_host(jax, jax.jit(lambda h, a: jax.lax.scan(step, h, a))(handle, actions)[1])
    return [jax.tree.map(lambda rows, t=t: rows[t], results) for t in range(len(actions))]


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "ale", "ram_in_info": True, "max_steps": 50},
        {"preset": "rainbow", "clip_reward": 0.5, "new_stack_in_info": True},
        {"preset": "ram", "continuous": True},
    ],
    ids=str,
)
def test_a_scan_equals_a_loop(jax, either_way, options):
    envs, plain = (VectorEnv("breakout", 3, **options) for _ in range(2))
    handle, reset, step = envs.xla()
    handle, first = jax.jit(reset)(handle, 7)
    assert_holds(first, plain.reset(seed=7))
    plain.action_space.seed(0)
    actions = np.array([plain.action_space.sample() for _ in range(120)])
    for result, row in zip(scanned(jax, step, handle, actions), actions, strict=True):
        assert_holds(result, plain.step(row))


def test_steps_whose_results_are_unused_still_happen_in_order(jax):
    envs, plain = (VectorEnv("breakout", 3) for _ in range(2))
    handle, reset, step = envs.xla()

    @jax.jit
    def play(handle):
        handle = reset(handle, 0)[0]
        for actions in [ACTIONS[0], *ACTIONS[:9]]:
            handle = step(handle, actions)[0]

    play(handle)
    plain.reset(seed=0)
    plain.rollout([ACTIONS[0], *ACTIONS[:9]])
    jax.effects_barrier()
    assert_same(envs.step(ACTIONS[9]), plain.step(ACTIONS[9]))


def test_same_step_resets_give_the_final_observation(jax):
    envs, plain = (VectorEnv("breakout", 3, "cleanrl", autoreset_mode="SameStep") for _ in range(2))
    (handle, reset, step), endings = envs.xla(), 0
    plain.reset(seed=0)
    for (*ours, info), actions in zip(
        scanned(jax, step, reset(handle, 0)[0], ACTIONS), ACTIONS, strict=True
    ):
        *theirs, expected = plain.step(actions)
        assert_holds((*ours, info["lives"]), (*theirs, expected["lives"]))
        for env in np.flatnonzero(ours[2]):
            endings += 1
            assert_same(info["final_obs"][env], expected["final_obs"][env])
            for key in info["final_info"].keys() - {"episode", "_episode"}:
                assert info["final_info"][key][env] == expected["final_info"][key][env]
    assert endings


def test_resets_by_a_traced_mask(jax):
    envs, plain = (VectorEnv("breakout", 3, "sb3", autoreset_mode="Disabled") for _ in range(2))
    handle, reset, step = envs.xla()

    def step_and_reset(handle, actions):
        handle, (_, _, terminated, truncated, _) = step(handle, actions)
        return reset(handle, reset_mask=terminated | truncated)

    plain.reset(seed=[4, 9, 2])
    handle = reset(handle, np.array([4, 9, 2]))[0]
    for (obs, _), actions in zip(
        scanned(jax, step_and_reset, handle, ACTIONS), ACTIONS, strict=True
    ):
        expected, _, ended, *_ = plain.step(actions)
        assert_same(obs, plain.reset(options={"reset_mask": ended})[0] if ended.any() else expected)
    mask = np.array([False, True, True])
    expected = plain.reset(seed=[None, 5, None], options={"reset_mask": mask})[0]
    assert_holds(reset(handle, np.array([5, -1]), mask)[1][0], expected)


def test_batches_of_the_first_to_finish(jax):
    handle, reset, step = VectorEnv("breakout", 3, "ram", batch_size=2).xla()
    plain = VectorEnv("breakout", 3, "ram")
    expected = [plain.reset(seed=0)[0], *plain.rollout(np.ones((30, 3), int)).observations]
    handle, first = reset(handle, 0)
    seen = np.zeros(3, int)
    for obs, *_, info in [on_host(jax, first), *scanned(jax, step, handle, np.ones((30, 2), int))]:
        assert_same(list(obs), [expected[seen[env]][env] for env in info["env_id"]])
        seen[info["env_id"]] += 1


def test_ales_own_xla(jax):
    pytest.importorskip("chex")
    results = []
    for envs in (
        VectorEnv("breakout", 3, "ale", noop_max=0),
        pytest.importorskip("ale_py.vector_env").AtariVectorEnv("breakout", 3, noop_max=0),
    ):
        handle, reset, step = envs.xla()
        handle, first = reset(handle, 0)
        results.append([on_host(jax, first), *scanned(jax, step, handle, ACTIONS)])
    for (*ours, info), (*theirs, expected) in zip(*results, strict=True):
        assert_same((ours, {key: info[key] for key in expected}), (theirs, expected))


@pytest.mark.parametrize("keywords", [{}, {"env_type": "dm"}, {"gray_scale": False}], ids=str)
def test_envpools_own_xla(jax, either_way, keywords):
    results = []
    for library in (envpool, pytest.importorskip("envpool")):
        envs = library.make(
            "Breakout-v5", num_envs=3, episodic_life=True, **{"env_type": "gym"} | keywords
        )
        envs.reset()
        handle, recv, send, step = envs.xla()
        ids = jax.numpy.array([2, 0, 1])
        handle, first = recv(send(handle, jax.numpy.array([1, 2, 3]), ids))
        results.append([on_host(jax, first), *scanned(jax, step, handle, ACTIONS)])
    assert_same(*results)


def test_a_curriculum_hears_of_endings(jax):
    curriculum = BackwardCurriculum(freeway_demo(), 2)
    handle, reset, step = VectorEnv(curriculum=curriculum, max_steps=3).xla()
    heard = []
    curriculum.record = lambda *ending: heard.append(ending)
    results = scanned(jax, step, reset(handle, 0)[0], np.ones((3, 2), int))
    assert heard == list(
        zip(*(results[-1][-1][key] for key in ("start", "as_good_as_demo")), strict=True)
    )


def test_envpools_form_when_not_in_step(jax):
    envs = envpool.make_gym("Breakout-v5", num_envs=3, batch_size=2, gym_reset_return_info=False)
    handle, recv, send, _ = envs.xla()

    def turn(handle, actions):
        handle, (_, _, _, info) = recv(handle)
        return send(handle, actions, info["env_id"]), info

    envs.async_reset()
    seen = np.zeros(3, int)
    for info in scanned(jax, turn, handle, ACTIONS[:20, :2]):
        assert (info["elapsed_step"] == seen[info["env_id"]]).all()
        seen[info["env_id"]] += 1
    assert seen.sum() == 40


def test_only_the_cpu_lends_its_buffers(jax):
    handle, _, step = VectorEnv("breakout", 3).xla()
    assert "xla_buffer_python" in jax.jit(step).lower(handle, ACTIONS[0]).as_text()
    assert not host_calls.can_lend(["cuda"], 1) and not host_calls.can_lend(["cpu"], 2)


def test_bad_arguments_move_nothing(jax, either_way):
    envs = VectorEnv("breakout", 3)
    handle, reset, step = envs.xla()
    handle, (_, info) = reset(handle, 0)
    for call, message in [
        (lambda: step(handle, np.array([0, 0, 4])), "from 0 to 3"),
        (lambda: step(handle, np.zeros(3)), "must be integers"),
        (lambda: step(handle, np.zeros(2, int)), r"shape \(3,\)"),
        (lambda: step(handle, np.array([0, 0, 2**32])), "actions must fit"),
        (lambda: reset(handle, np.full(3, 2**32 - 1)), "seed must fit"),
        (lambda: reset(handle, jax.random.key(0)), "seed must be integers"),
        (lambda: reset(handle, jax.random.PRNGKey(0)), "PRNGKey"),
        (lambda: reset(handle, 0.5), "seed"),
        (lambda: reset(handle, -2), "seed"),
        (lambda: reset(handle, np.array([1, 2])), "seed has shape"),
        (lambda: reset(handle, reset_mask=np.ones(3)), "reset_mask"),
    ]:
        with pytest.raises(Exception, match=message):
            jax.block_until_ready(call())
    frames = step(handle, np.zeros(3, int))[1][-1]["frame_number"]
    assert (frames == info["frame_number"] + 4).all()


def test_send_and_recv_with_the_same_handle(jax, either_way):
    """As EnvPool's manual has it. The policy is slow, so left to itself, XLA would recv first."""
    envs = envpool.make_gym("Breakout-v5", num_envs=3, batch_size=2, noop_max=0)
    handle, recv, send, _ = envs.xla()

    def turn(state, weights):
        handle, ids = state
        send(handle, (weights @ weights @ weights > 0)[0, :2].astype(int), ids)
        handle, (obs, *_, info) = recv(handle)
        return (handle, info["env_id"]), (obs, info)

    plain = VectorEnv("breakout", 1, envs.spec.preset)
    expected = [plain.reset()[0], *plain.rollout(np.ones((30, 1), int)).observations]
    envs.async_reset()
    handle, (*_, first) = recv(handle)
    seen = np.bincount(first["env_id"], minlength=3)
    for obs, info in scanned(jax, turn, (handle, first["env_id"]), np.ones((30, 200, 200))):
        assert_same(list(obs), [expected[steps][0] for steps in seen[info["env_id"]]])
        seen[info["env_id"]] += 1
    assert seen.sum() == 62


def test_a_call_from_python_waits_for_compiled_ones(jax):
    envs = VectorEnv("breakout", 3, "ram")
    handle, reset, step = envs.xla()
    slow_policy = jax.jit(lambda weights: (weights @ weights @ weights > 0)[0, :3].astype(int))
    handle, weights = reset(handle, 0)[0], jax.numpy.ones((900, 900))
    for turn in range(1, 4):
        handle = step(handle, slow_policy(weights))[0]
        assert envs.step([0] * 3)[4]["episode_frame_number"].tolist() == [8 * turn] * 3


def test_whole_games_statistics(jax):
    envs, plain = (VectorEnv("breakout", 3, "cleanrl", max_steps=2) for _ in range(2))
    handle, reset, step = envs.xla()
    first, last = scanned(jax, step, reset(handle, 0)[0], ACTIONS[:2])
    plain.reset(seed=0), plain.step(ACTIONS[0])
    assert not first[4]["_episode"].any()
    assert_holds(last, plain.step(ACTIONS[1]))


def test_several_devices_step_each_env_once_or_are_refused(jax):
    code = """
import jax, numpy as np, fastale
envs = fastale.VectorEnv("pong", 2, "ram")
handle, reset, step = envs.xla()
handle = reset(handle, 0)[0]
everywhere = jax.sharding.NamedSharding(
    jax.sharding.Mesh(jax.devices(), ("devices",)), jax.sharding.PartitionSpec()
)
weights = jax.device_put(np.ones((2, 2), np.int32), everywhere)
jax.jit(lambda handle, weights: step(handle, weights[0]))(handle, weights)
for spread in (jax.pmap, jax.vmap):
    try:
        spread(lambda actions: step(handle, actions))(np.ones((2, 2), np.int32))
    except ValueError as error:
        print(f"cannot go under {spread.__name__}" in str(error))
print(envs.step([0, 0])[4]["episode_frame_number"])
"""
    two = {"XLA_FLAGS": "--xla_force_host_platform_device_count=2"}
    assert run_python(code, env=os.environ | two) == "True\nTrue\n[8 8]\n"


def test_without_the_cpu_back_end(jax):
    code = """
import fastale
from fastale.integrations import ale, envpool
for envs in (fastale.VectorEnv("pong"), ale.AtariVectorEnv("pong", 1), envpool.make_gym("Pong-v5")):
    try:
        envs.xla()
    except RuntimeError as error:
        print(str(error).split()[-1])
"""
    output = run_python(code, env=os.environ | {"JAX_PLATFORMS": "cuda"})
    assert output == "JAX_PLATFORMS=cuda,cpu\n" * 3


@pytest.mark.parametrize("checks_leaks", [False, True])
def test_steps_that_share_a_handle_keep_their_order(jax, either_way, checks_leaks):
    handle, reset, step = VectorEnv("breakout", 3, "ram").xla()

    def play(weights):
        slow = (weights @ weights @ weights > 0)[0, :3].astype(int)
        first = reset(handle, 0)
        chosen = first[0] if checks_leaks else handle  # then only the handles give the order
        second = step(chosen, slow)
        third = step(second[0] if checks_leaks else handle, ACTIONS[0])
        return [each[1][-1]["episode_frame_number"][0] for each in (third, second, first)]

    with jax.check_tracer_leaks(checks_leaks):
        assert jax.jit(play)(np.ones((300, 300))) == [8, 4, 0]


def test_separate_programs_keep_their_order(jax):
    envs = envpool.make_gym("Breakout-v5", num_envs=3)
    handle, recv, send, _ = envs.xla()
    slow_policy = jax.jit(lambda weights: (weights @ weights @ weights > 0)[0, :3].astype(int))
    envs.reset()
    for turn in range(1, 4):
        send(handle, slow_policy(jax.numpy.ones((900, 900))))
        assert recv(handle)[1][-1]["elapsed_step"].tolist() == [turn] * 3


def test_a_reset_of_less_than_a_batch_is_refused(jax):
    handle, reset, _ = VectorEnv("breakout", 3, batch_size=2).xla()
    with pytest.raises(Exception, match="less than a batch"):
        jax.block_until_ready(reset(reset(handle, 0)[0], reset_mask=np.zeros(3, bool)))
