import functools
import tracemalloc

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import fastale
from fastale import BackwardCurriculum, VectorEnv

from support import (
    PLAIN,
    SyncVectorEnv,
    assert_same,
    breakout_demo,
    history,
    plain,
    play,
    random_actions,
    slow_after,
    started,
)

MODES = ["NextStep", "SameStep", "Disabled"]


def oracle(games, mode="NextStep", **options):
    makers = [functools.partial(fastale.Env, game, **options) for game in games]
    return SyncVectorEnv(makers, autoreset_mode=AutoresetMode(mode))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("preset", slow_after(2, fastale.PRESETS))
def test_it_equals_sync_vector_env(preset, mode):
    options = {"preset": preset, "max_num_frames_per_episode": 270}
    ours, theirs = (
        VectorEnv("breakout", 3, autoreset_mode=mode, **options),
        oracle(["breakout"] * 3, mode, **options),
    )
    for name in (
        "observation_space",
        "action_space",
        "single_observation_space",
        "single_action_space",
    ):
        assert getattr(ours, name) == getattr(theirs, name)
    assert_same(history(ours, 90), history(theirs, 90))


def test_chosen_envs_step_alone_and_results_keep_their_order():
    envs = VectorEnv("breakout", 5, "ram", num_threads=2, autoreset_mode="SameStep", max_steps=9)
    singles = [started("breakout", seed, preset="ram", max_steps=9) for seed in range(5)]
    envs.reset(seed=0)
    rng = np.random.default_rng(0)
    for turn in range(60):
        ids = rng.permutation(5)[: rng.integers(turn % 2, 6)]
        actions = rng.integers(4, size=len(ids))
        if turn % 2:
            envs.send(actions, ids)
        obs = (envs.recv() if turn % 2 else envs.step(actions, ids))[0]
        expected = [play(singles[env], [a])[-1][1] for env, a in zip(ids, actions, strict=True)]
        assert_same(list(obs), expected)
    envs.send([0], [0])
    with pytest.raises(RuntimeError, match="still stepping"):
        envs.step([0], [1])


@pytest.mark.parametrize("mode", slow_after(1, MODES))
def test_any_thread_count_at_a_16_frame_limit(mode):
    expected = history(oracle(["pong"] * 5, mode, max_num_frames_per_episode=16), 12)
    for threads in (1, 2, 5):
        envs = VectorEnv(
            "pong", 5, num_threads=threads, autoreset_mode=mode, max_num_frames_per_episode=16
        )
        assert_same(history(envs, 12), expected)


@pytest.mark.parametrize("life_loss", ["restart", "flag"])
@pytest.mark.parametrize("final_frame", ["gymnasium", "last"])
def test_steps_cut_short_by_a_lost_life(life_loss, final_frame):
    """A life can end before the watched frames, or among them."""
    options = {"life_loss": life_loss, "final_frame": final_frame, "frame_skip": 9}
    seen = history(VectorEnv("breakout", 3, num_threads=2, **options), 90)
    assert_same(seen, history(oracle(["breakout"] * 3, **options), 90))
    frames = np.diff([step[-1]["frame_number"] for step in seen], axis=0)
    cut_at = frames[np.array([step[2] for step in seen[1:]])]
    assert cut_at.min() <= 7 < cut_at.max()


def test_seeds():
    envs = VectorEnv("seaquest", 3, noop_max=200)
    assert_same(
        history(envs, 5, [7, 0, 2**65]),
        history(oracle(["seaquest"] * 3, noop_max=200), 5, [7, 0, 2**65]),
    )
    assert (
        plain(history(envs, 5, 0))
        == plain(history(envs, 5, np.arange(3)))
        != plain(history(envs, 5, 1))
    )
    assert envs.reset(seed=[None, 4, None])[1]["_seeds"].tolist() == [False, True, False]
    assert plain(history(VectorEnv("seaquest", 3), 50, None)) != plain(
        history(VectorEnv("seaquest", 3), 50, None)
    )
    assert envs.reset(options={"noops": 7})[1]["episode_frame_number"].tolist() == [7] * 3


def test_a_partial_reset_leaves_the_others():
    envs = VectorEnv("pong", 4)
    before, ram = history(envs, 30)[-1][0], envs.ram()
    after, info = envs.reset(options={"reset_mask": np.array([True, False, False, False])})
    assert_same((after[1:], envs.ram()[1:]), (before[1:], ram[1:]))
    assert (after[0] != before[0]).any() and info["_lives"].tolist() == [True, False, False, False]


def test_settings_do_not_leak():
    made = [VectorEnv("pong", 1, autoreset_mode=mode) for mode in AutoresetMode]
    assert [envs.metadata["autoreset_mode"] for envs in made] == list(AutoresetMode)


def test_make_vec_render_and_gymnasiums_wrappers():
    def wrapped(envs):
        wrappers = gymnasium.wrappers.vector
        envs = wrappers.NormalizeReward(wrappers.RecordEpisodeStatistics(envs))
        return wrappers.FlattenObservation(envs)

    options = {"max_steps": 9, "render_mode": "rgb_array"}
    ours, theirs = (
        gymnasium.make_vec("fastale/Skiing-v5", 2, **options),
        oracle(["skiing"] * 2, **options),
    )
    assert isinstance(ours, VectorEnv)
    kept = wrapped(ours), wrapped(theirs)  # in Gymnasium 1.1, a dropped wrapper closes its env
    results = [history(envs, 12) for envs in kept]
    for each in results:
        each[9][4]["episode"].pop("t")  # the clock's
    assert results[0][9][4]["episode"]["l"].tolist() == [9, 9]
    assert_same(*results)
    assert_same(ours.render(), theirs.render())
    as_lists = gymnasium.wrappers.vector.DictInfoToList
    assert_same(history(as_lists(ours), 12), history(as_lists(theirs), 12))


def test_different_games():
    games = ["pong", "air_raid", "breakout"]
    envs = VectorEnv(games, 6, full_action_space=True)
    assert_same(history(envs, 30), history(oracle(games * 2, full_action_space=True), 30))
    envs = VectorEnv(games)
    envs.reset()
    assert envs.action_space.nvec.tolist() == [6, 6, 4] and envs.games == tuple(games)
    with pytest.raises(ValueError, match=r"actions\[2\] must be from 0 to 3"):
        envs.step([5, 5, 5])
    with pytest.raises(ValueError, match="differ in shape"):
        VectorEnv(games, size=None)


@pytest.mark.parametrize("mode", MODES[:2])
def test_rollout_equals_stepping(mode):
    envs = VectorEnv("breakout", 3, "rainbow", autoreset_mode=mode)
    steps, actions = history(envs, 80)[1:], random_actions(envs, (80, 3))
    expected = [np.array([step[field] for step in steps]) for field in range(4)]
    assert expected[2].any()
    envs.reset(seed=3)
    assert_same(envs.rollout(actions), expected)
    envs.reset(seed=3)
    assert_same(
        envs.rollout(actions[:-1], observations=False),
        [None, *(each[:-1] for each in expected[1:])],
    )
    assert envs.rollout(actions[:0]).rewards.shape == (0, 3)
    assert_same(envs.step(actions[-1]), steps[-1])


def test_without_autoreset_an_ended_env_waits():
    envs = VectorEnv("skiing", 2, autoreset_mode="Disabled", max_steps=2)
    envs.reset(seed=0)
    run = envs.rollout(np.zeros((4, 2), int))
    assert run.truncated[:, 0].tolist() == [False, True, True, True]
    assert (run.rewards[:, 0] < 0).tolist() == [True, True, False, False]
    with pytest.raises(RuntimeError, match="env 0 has to be reset"):
        envs.step([0, 0])


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_observations_go_into_the_callers_buffer(library):
    module = pytest.importorskip(library)
    envs, storage = VectorEnv("pong", 2), module.zeros((3, 2, 4, 84, 84), dtype=module.uint8)
    expected, actions = history(envs, 2), random_actions(envs, (2, 2))
    first = storage[0]
    assert envs.reset(seed=3, out=first)[0] is first
    envs.step(actions[0], out=storage[1])
    envs.rollout(actions[1:], out=storage[2:])
    assert_same(list(np.asarray(storage)), [each[0] for each in expected])
    with pytest.raises(ValueError, match="contiguous"):
        envs.step(actions[0], out=storage[:2, 0])


def test_close_frees_the_batches_that_were_kept_for_reuse():
    envs = VectorEnv("breakout", 8)
    batch_bytes = envs.reset(seed=0)[0].nbytes
    tracemalloc.start()
    try:
        held = [envs.step(actions)[0] for actions in random_actions(envs, (9, 8))]
        del held
        envs.close()
        assert tracemalloc.get_traced_memory()[0] < batch_bytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("mode", MODES[:2])
@pytest.mark.parametrize("threads", [1, 3])
def test_send_and_recv(mode, threads):
    options = {"autoreset_mode": mode, "max_steps": 6, "cell_size": (8, 11)}
    envs, steps = VectorEnv("seaquest", 5, batch_size=2, num_threads=threads, **options), 20
    expected, actions = history(envs, steps), random_actions(envs, (steps, 5))
    done = np.zeros(5, int)
    envs.async_reset(seed=3)
    while (done <= steps).any():
        *results, info = envs.recv()
        ids = info["env_id"]
        assert len(ids) == min(2, (done <= steps).sum())
        for row, env in enumerate(ids):
            *wanted, wanted_info = expected[done[env]]
            assert_same(
                [each[row] for each in results[: len(wanted)]], [each[env] for each in wanted]
            )
            for key in ("frame_number", "cell", "final_obs"):
                assert_same(info.get(key, [None] * 2)[row], wanted_info.get(key, [None] * 5)[env])
        done[ids] += 1
        ids = ids[done[ids] <= steps]
        envs.send(actions[done[ids] - 1, ids], None if len(ids) == len(info["env_id"]) else ids)
    assert len(envs.recv()[0]) == 0  # for the last send, which was to no env
    with pytest.raises(RuntimeError, match="no env is stepping"):
        envs.recv()


def test_envs_in_flight_are_off_limits():
    envs = VectorEnv("pong", 3, batch_size=1)
    envs.reset()
    envs.send([0], [1])
    for call in (
        lambda: envs.send([0], [1]),
        lambda: envs.step([0] * 3),
        envs.clone_state,
        envs.ram,
    ):
        with pytest.raises(RuntimeError, match=r"envs \[1\] are still stepping"):
            call()
    assert envs.clone_state(0).game == "pong"
    assert_same(history(envs, 3), history(VectorEnv("pong", 3), 3))


def test_one_env_can_reset_while_others_step():
    envs = VectorEnv("pong", 3, autoreset_mode="Disabled")
    envs.reset(seed=0)
    envs.send([0, 0], [0, 1])
    with pytest.raises(RuntimeError, match=r"envs \[1\] are still stepping"):
        envs.async_reset(options={"reset_mask": np.array([False, True, True])})
    envs.async_reset(options={"noops": 0, "reset_mask": np.array([False, False, True])})
    info = envs.recv()[4]
    assert info["episode_frame_number"][info["env_id"] == 2] == [0]


@pytest.mark.parametrize(
    "whole_batch",
    [
        lambda envs: envs.reset(options={"reset_mask": np.array([True, False])}),
        lambda envs: envs.restore_state(envs.clone_state(0), [1]),
        lambda envs: envs.rollout([[0, 0]]),
    ],
)
def test_send_answers_the_last_results(whole_batch):
    envs = VectorEnv("pong", 2, batch_size=1)
    envs.async_reset(seed=0)
    envs.recv(), envs.recv()
    whole_batch(envs)
    envs.send([0, 0])
    assert {envs.recv()[4]["env_id"].item() for _ in range(2)} == {0, 1}


def test_clone_and_restore_chosen_envs():
    envs, untouched = VectorEnv("seaquest", 8), VectorEnv("seaquest", 8)
    before = history(envs, 60)[-1][0]
    history(untouched, 60)
    observations, info = envs.restore_state(envs.clone_state(0), [3, 5])
    assert_same(observations, before[[0, 1, 2, 0, 4, 0, 6, 7]])
    assert np.flatnonzero(info["_score"]).tolist() == [3, 5]
    actions = np.repeat(random_actions(envs, (30, 1)), 8, axis=1)
    expected = untouched.rollout(actions).observations[:, [0, 1, 2, 0, 4, 0, 6, 7]]
    assert_same(envs.rollout(actions).observations, expected)

    env = started("seaquest", steps=50)
    envs.restore_state([env.clone_state()] * 2, [1, 2], seed=[None, 9])
    run = envs.rollout(actions).observations
    assert_same(run[:, 1], env.rollout(actions[:, 1]).observations)
    assert (run[:, 1] != run[:, 2]).any()

    ram = envs.ram()
    with pytest.raises(ValueError, match="another game"):
        envs.restore_state([envs.clone_state(0), started("pong").clone_state()], [1, 2])
    assert_same(envs.ram(), ram)


@pytest.mark.parametrize("mode", MODES[:2])
def test_a_restored_ending_is_followed_by_a_reset(mode):
    envs = VectorEnv("pong", 1, autoreset_mode=mode, max_steps=5, **PLAIN)
    envs.restore_state(ended_env().clone_state())
    assert envs.step([0])[4]["episode_frame_number"].tolist() == [0 if mode == "NextStep" else 4]


def ended_env():
    env = started("pong", max_steps=5, **PLAIN)
    env.rollout([0] * 5)
    return env


@pytest.mark.parametrize("mode", MODES)
def test_starts_from_a_demo(mode):
    demo, options = breakout_demo(), {"allowed_lag": 3, "reset_steps_ignored": 2, "max_steps": 15}
    curriculum, mirror = (
        BackwardCurriculum(demo, 4, window=120, move_threshold=0.01) for _ in range(2)
    )
    envs = VectorEnv(curriculum=curriculum, autoreset_mode=mode, **options)
    makers = [functools.partial(fastale.ReplayResetEnv, demo, **options)] * 4
    theirs = SyncVectorEnv(makers, autoreset_mode=AutoresetMode(mode))
    for _ in range(2):
        theirs.set_attr("starting_point", mirror.starting_points.tolist())
        expected = history(theirs, 60)
        assert_same(history(envs, 60), expected)
        for *_, info in expected:
            info = info.get("final_info", info)
            for env in np.flatnonzero(info.get("_end_reason", [])):
                mirror.record(info["start"][env], info["as_good_as_demo"][env])
        assert curriculum.state_dict() == mirror.state_dict() and mirror.state_dict()["recent"]
        curriculum.update(), mirror.update()


@pytest.mark.parametrize(
    ("game", "message"), [("pong", "demo is of breakout"), ("ALE/Breakout-ram-v5", "observes RAM")]
)
def test_a_game_beside_a_curriculum_must_be_the_demos(game, message):
    curriculum = BackwardCurriculum(breakout_demo(), 1)
    VectorEnv("BreakoutNoFrameskip-v4", curriculum=curriculum).close()
    with pytest.raises(ValueError, match=message):
        VectorEnv(game, curriculum=curriculum)


def test_an_empty_selection_moves_nothing():
    envs = VectorEnv("pong", 2, "go_explore", autoreset_mode="SameStep")
    before, nobody = envs.reset(seed=0)[0], {"reset_mask": np.zeros(2, bool)}
    assert envs.clone_state([]) == [] and envs.expand([]).rewards.shape == (0, 6)
    assert envs.step([], [])[0].shape == (0, 4, 105, 80)
    for start in (lambda: envs.send([], []), lambda: envs.async_reset(options=nobody)):
        start()
        assert envs.recv()[4]["env_id"].shape == (0,)
    for observations, info in (envs.reset(options=nobody), envs.restore_state([], [])):
        assert_same((observations, info["_lives"]), (before, nobody["reset_mask"]))


@pytest.mark.parametrize("preset", ["gymnasium", "cleanrl"])
def test_tensors_can_hold_the_infos(preset):
    torch, _ = pytest.importorskip("torch"), pytest.importorskip("array_api_compat")
    envs = gymnasium.wrappers.vector.NumpyToTorch(VectorEnv("pong", 2, preset, max_steps=1))
    expected = [list(fastale.Env("pong").reset(seed=seed)[1]["seeds"]) for seed in (7, 8)]
    assert envs.reset(seed=7)[1]["seeds"].tolist() == expected
    assert ("episode" in envs.step(torch.zeros(2, dtype=int))[4]) == (preset == "cleanrl")
