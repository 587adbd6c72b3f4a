"""When the engine runs, what it draws, and what playing on ALE instead gives."""

import sys

import gymnasium
import pytest

import fastale
from fastale._episode import games

from support import (
    ALE_SAVES_OUR_BYTES,
    CPUS,
    PLAIN,
    assert_same,
    breakout_demo,
    emulator_of,
    frames_run,
    play,
    random_actions,
    run_python,
    slow_after,
    started,
)


def added(owner, work):
    """The frames that the engine runs and draws during some work."""
    run, drawn = frames_run(owner), emulator_of(owner).frames["drawn"]
    work()
    return frames_run(owner) - run, emulator_of(owner).frames["drawn"] - drawn


def test_only_frames_that_someone_looks_at_are_drawn():
    env = started("seaquest", frame_skip=7, **PLAIN)
    assert env.ale.lives() == 4
    assert added(env, lambda: env.rollout([1] * 10)) == (70, 20)
    run, drawn = added(env, env.reset)
    assert run > 60 and drawn <= 3
    ale = fastale.accelerate(gymnasium.make("ALE/Seaquest-v5"))
    ale.reset(seed=0)
    assert added(ale.unwrapped.ale, lambda: [ale.step(1) for _ in range(10)]) == (40, 10)


def test_it_runs_vector_envs_and_seeks():
    with fastale.VectorEnv("pong", 2) as envs:
        envs.reset(seed=0)
        before = envs._core.episodes[1].emulator.frames
        envs.step([0, 0])
        after = envs._core.episodes[1].emulator.frames
        assert [after[name] - before[name] for name in ("fast", "general", "drawn")] == [4, 0, 2]

    env, demo = started("breakout"), fastale.Demo.from_bytes(breakout_demo().to_bytes())
    assert added(env, lambda: env.seek(demo, 100))[0] > 400


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_an_env_takes_little_memory():
    code = """
import ctypes, fastale, support
ctypes.CDLL(None).prctl(41, 1, 0, 0, 0)  # no huge pages, which make untouched memory resident
fastale.VectorEnv("pong", 2).reset(seed=0)
before, envs = support.resident_kb(), fastale.VectorEnv("pong", 100)
envs.reset(seed=0)
print((support.resident_kb() - before) / 100)
"""
    assert float(run_python(code)) < 302


@pytest.mark.parametrize(
    ("variable", "value", "engine", "reason"),
    [
        ("FASTALE_ENGINE", "", CPUS[0], None),
        ("FASTALE_ENGINE", "translator", CPUS[0], None),
        ("FASTALE_ENGINE", "interpreter", "interpreter", None),
        ("FASTALE_ENGINE", "ale", "ale", "FASTALE_ENGINE=ale is set"),
        ("FASTALE_ENGINE", " ALE\r", "ale", "FASTALE_ENGINE=ale is set"),
        ("FASTALE_NATIVE", "0", "ale", "FASTALE_NATIVE=0 is set"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_choice_of_engine(monkeypatch, variable, value, engine, reason):
    monkeypatch.setenv(variable, value)
    info = fastale.build_info()
    assert (info["engine"], info["why_not_engine"]) == (engine, reason)
    ale = fastale.ALEInterface()
    ale.loadROM(games.find("pong").path)
    for each in (ale, fastale.Env("pong")):
        assert getattr(emulator_of(each), "engine", "ale") == engine


def test_an_unknown_engine(monkeypatch):
    monkeypatch.setenv("FASTALE_ENGINE", "turbo")
    with pytest.raises(ValueError, match="must be one of 'translator', 'interpreter', 'ale'"):
        fastale.Env("pong")


@pytest.mark.parametrize(
    "game", slow_after(1, ["qbert", "yars_revenge", "air_raid", "montezuma_revenge"])
)
@pytest.mark.parametrize(
    "engines", [("ale", "translator"), ("translator", "ale"), ("interpreter", "translator")]
)
def test_checkpoints_and_demos_pass_between_the_engines(game, engines, monkeypatch):
    monkeypatch.setenv("FASTALE_ENGINE", engines[0])
    env, actions = started(game, steps=40), random_actions(4, 60)
    stored = env.clone_state().to_bytes(), fastale.Demo.record(game, actions).to_bytes()
    monkeypatch.setenv("FASTALE_ENGINE", engines[1])
    other = fastale.Env(game)
    other.restore_state(fastale.Checkpoint.from_bytes(stored[0]))
    assert started(game, steps=40).clone_state().to_bytes() == stored[0] or not ALE_SAVES_OUR_BYTES
    assert_same(play(other, actions), play(env, actions))
    assert fastale.Demo.record(game, actions).to_bytes() == stored[1]


@pytest.mark.parametrize(("frame_skip", "pool_size"), [(1, 1), (2, 1), (3, 2), (4, 2), (6, 3)])
def test_rows_that_are_not_drawn_again_are_right(frame_skip, pool_size, monkeypatch):
    def observations(engine):
        monkeypatch.setenv("FASTALE_ENGINE", engine)
        env = started(
            "space_invaders", steps=50, frame_skip=frame_skip, pool_size=pool_size, size=None
        )
        checkpoints, seen = [env.clone_state()], []
        for turn, actions in enumerate(random_actions(env, (12, 8))):
            seen.append(env.rollout(actions).observations[:, -1])
            checkpoints.append(env.clone_state())
            if turn % 3:
                seen.append(env.restore_state(checkpoints[turn // 2])[0])
        return seen

    assert_same(observations("translator"), observations("ale"))


def test_all_engines_grow_the_same_archive(monkeypatch):
    def archive(engine):
        monkeypatch.setenv("FASTALE_ENGINE", engine)
        return fastale.explore("montezuma_revenge", 2000).to_bytes()

    engines = ["ale"] * ALE_SAVES_OUR_BYTES + ["interpreter"]
    assert set(map(archive, engines)) == {archive("translator")}
