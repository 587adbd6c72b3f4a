"""When the engine runs, what it draws, and what happens when it cannot run."""

import gc
import weakref

import pytest

import fastale
from fastale import games
from fastale._ale import bridge

from support import (
    CPUS,
    PLAIN,
    assert_same,
    bare_ale,
    breakout_demo,
    play,
    random_actions,
    run_python,
    slow_after,
    started,
)


def counts(ale):
    engine = bridge.engine_of(ale)
    return engine.frames_run, engine.frames_drawn


def added(ale, work):
    """The frames that the engine runs and draws during some work."""
    before = counts(ale)
    work()
    return tuple(after - earlier for after, earlier in zip(counts(ale), before, strict=True))


def test_only_frames_that_someone_looks_at_are_drawn():
    env = started("seaquest", frame_skip=7, **PLAIN)
    assert added(env.ale, lambda: env.rollout([1] * 10)) == (70, 20)
    run, drawn = added(env.ale, env.reset)
    assert run > 60 and drawn <= 3


def test_it_runs_vector_envs_seeks_and_exploration(monkeypatch):
    with fastale.VectorEnv("pong", 2) as envs:
        envs.reset(seed=0)
        ale = envs._episodes[1].ale
        assert added(ale, lambda: envs.step([0, 0])) == (4, 2)

    env, demo = started("breakout"), fastale.Demo.from_bytes(breakout_demo().to_bytes())
    assert added(env.ale, lambda: env.seek(demo, 100))[0] > 400

    engines, attach = [], bridge.attach
    monkeypatch.setattr(bridge, "attach", lambda *given: engines.append(attach(*given)))
    archive = fastale.explore("pong", 1000, num_threads=1)
    assert sum(engine.frames_run for engine in engines) > 3.9 * archive.steps


def test_a_kept_ale_stays_current_and_outlives_its_env():
    env, plain = fastale.Env("seaquest", **PLAIN), bare_ale("seaquest")
    kept = env.ale
    env.reset(seed=0)
    plain.reset_game()
    for action in random_actions(env, 30):
        env.step(action)
        for _ in range(4):
            plain.act(int(action))
        assert_same((kept.getScreen(), kept.getRAM()), (plain.getScreen(), plain.getRAM()))
    del env
    gc.collect()
    with pytest.warns(RuntimeWarning, match="emulator alone"):
        assert added(kept, lambda: (kept.act(1), plain.act(1))) == (1, 1)
    assert_same(kept.getScreenRGB(), plain.getScreenRGB())


def test_an_engine_goes_with_its_console_and_touches_no_other():
    ale, other = fastale.ALEInterface(), bare_ale("pong")
    ale.loadROM(games.find("pong").path)
    first = weakref.ref(bridge.engine_of(ale))
    ale.loadROM(games.find("pong").path)
    second = weakref.ref(bridge.engine_of(ale))
    assert first() is None and second() is not None and bridge.engine_of(other) is None
    del ale
    assert second() is None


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
    for each in (ale, fastale.Env("pong").ale):
        assert getattr(bridge.engine_of(each), "cpu", "ale") == engine


def test_an_unknown_engine(monkeypatch):
    monkeypatch.setenv("FASTALE_ENGINE", "turbo")
    with pytest.raises(ValueError, match="must be one of 'translator', 'interpreter', 'ale'"):
        fastale.Env("pong")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ("ale_py.__version__ = '0.13.0'", "not tested with ale-py 0.13.0"),
        ("calls.find_native_calls = lambda: False", "does not export its C++ interface"),
        ("calls.native_frame_limit = lambda ale: 0", "ALEInterface is not laid out"),
        (
            "calls.native_frame_limit = lambda ale, f=calls.native_frame_limit: skew() or f(ale)",
            "disagree with ale-py's methods",
        ),
        ("bridge.find_ale = lambda: '_ZTV3TIA'", "lacks _ZTV3TIA"),
        ("bridge.attach = lambda *_: None", "chips are not laid out as expected"),
        (
            "attach = bridge.attach; bridge.attach = lambda *given: (skew(), attach(*given))[1]",
            "disagrees with ALE",
        ),
    ],
)
def test_a_failed_check_warns_once_and_plays_on_ale(damage, reason):
    code = f"""
import warnings, ale_py, fastale
from fastale._ale import bridge, calls
from support import plain, play, started
def skew(trial_game=calls.trial_game):
    calls.trial_game = lambda *arguments: trial_game(*arguments)[::-1]
{damage}
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    env, _, info = started("pong", steps=20), fastale.Env("alien"), fastale.build_info()
assert len(caught) == 1 and info["why_not_engine"] in str(caught[0].message), caught
assert (info["calls"] == "native") == ("native calls" not in info["why_not_engine"])
assert info["engine"] == "ale" and bridge.engine_of(env.ale) is None
print(info["why_not_engine"], env.ram().tobytes())
"""
    output = run_python(code)
    assert reason in output and str(started("pong", steps=20).ram().tobytes()) in output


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
    assert started(game, steps=40).clone_state().to_bytes() == stored[0]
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

    assert archive("ale") == archive("interpreter") == archive("translator")
