"""When the engine runs, what it draws, and what happens when it cannot run."""

import gc
import random
import weakref

import pytest

import fastale
from fastale import _bridge, _engine, _lockstep, cli, games

from support import (
    PLAIN,
    assert_same,
    bare_ale,
    breakout_demo,
    play,
    random_actions,
    run_python,
    started,
)


def counts(ale):
    engine = _bridge.engine_of(ale)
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
        ale = envs._episodes[1].console.machine.ale
        assert added(ale, lambda: envs.step([0, 0])) == (4, 2)

    env, demo = started("breakout"), fastale.Demo.from_bytes(breakout_demo().to_bytes())
    assert added(env.ale, lambda: env.seek(demo, 100))[0] > 400

    engines, attach = [], _bridge.attach
    monkeypatch.setattr(_bridge, "attach", lambda ale: engines.append(attach(ale)))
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
    assert added(kept, lambda: (kept.act(1), plain.act(1))) == (1, 1)
    assert_same(kept.getScreenRGB(), plain.getScreenRGB())


def test_an_engine_goes_with_its_console_and_touches_no_other():
    ale, other = fastale.ALEInterface(), bare_ale("pong")
    ale.loadROM(games.find("pong").path)
    first = weakref.ref(_bridge.engine_of(ale))
    ale.loadROM(games.find("pong").path)
    second = weakref.ref(_bridge.engine_of(ale))
    assert first() is None and second() is not None and _bridge.engine_of(other) is None
    del ale
    assert second() is None


@pytest.mark.parametrize(
    ("variable", "value", "engine", "reason"),
    [
        ("FASTALE_ENGINE", "", "interpreter", None),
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
        assert (_bridge.engine_of(each) is None) == (engine == "ale")


def test_an_unknown_engine(monkeypatch):
    monkeypatch.setenv("FASTALE_ENGINE", "turbo")
    with pytest.raises(ValueError, match="FASTALE_ENGINE must be one of 'interpreter', 'ale'"):
        fastale.Env("pong")


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ("ale_py.__version__ = '0.13.0'", "not tested with ale-py 0.13.0"),
        ("_bridge.find_ale = lambda: '_ZTV3TIA'", "lacks _ZTV3TIA"),
        ("_bridge.attach = lambda ale: None", "not laid out as expected"),
        (
            "attach = _bridge.attach; _bridge.attach = lambda ale: (skew(), attach(ale))[1]",
            "disagrees with ALE",
        ),
    ],
)
def test_a_failed_check_warns_once_and_plays_on_ale(damage, reason):
    code = f"""
import warnings, ale_py, fastale
from fastale import _bridge, _engine
from support import plain, play, started
def skew(view=_engine.view):
    _engine.view = lambda ale: view(ale) | {{"RAM": b""}}
{damage}
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    env, _, info = started("pong", steps=20), fastale.Env("alien"), fastale.build_info()
assert len(caught) == 1 and info["why_not_engine"] in str(caught[0].message), caught
assert info["engine"] == "ale" and _bridge.engine_of(env.ale) is None
print(info["why_not_engine"], env.ram().tobytes())
"""
    output = run_python(code)
    assert reason in output and str(started("pong", steps=20).ram().tobytes()) in output


@pytest.mark.parametrize("game", ["qbert", "yars_revenge", "air_raid", "montezuma_revenge"])
@pytest.mark.parametrize("engines", [("ale", "interpreter"), ("interpreter", "ale")])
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


def test_both_engines_grow_the_same_archive(monkeypatch):
    def archive(engine):
        monkeypatch.setenv("FASTALE_ENGINE", engine)
        return fastale.explore("montezuma_revenge", 2000).to_bytes()

    assert archive("ale") == archive("interpreter")


@pytest.mark.parametrize("game", ["pong", "montezuma_revenge", "klax"])
def test_any_ram_content(game):
    lockstep, rng = _lockstep.lockstep_of(games.find(game)), random.Random(0)
    start = lockstep.theirs.cloneState()
    for _ in range(40):
        lockstep.call("restoreState", start)
        for address in range(128):
            value = rng.randrange(256)
            for ale in (lockstep.theirs, lockstep.ours):
                ale.setRAM(address, value)
        for _ in range(3):
            lockstep.call("act", rng.randrange(18))
    assert _bridge.engine_of(lockstep.ours).frames_run > 30


def test_the_verify_command(capsys):
    assert cli.main(["verify", "Pong", "ALE/Qbert-v5", "--frames", "2e2"]) == 0
    output, progress = capsys.readouterr()
    assert "pong: 200 frames, 0 finished game(s), 100.00% of frames on the engine" in output
    assert "no difference in RAM, screen, reward or state: 400 frames" in output
    assert "400/400" in progress


def test_the_verify_commands_seed_chooses_the_play(monkeypatch):
    seen, call = [], _lockstep.Lockstep.call
    monkeypatch.setattr(_lockstep.Lockstep, "call", lambda *a: seen.append(a[1:]) or call(*a))
    for seed in "001":
        cli.main(["verify", "pong", "--frames", "50", "--seed", seed])
    first, again, other = (seen[start : start + 53] for start in (0, 53, 106))
    assert first == again != other


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("RAM", "1 of 128 values, first at (5,)"),
        ("screen", "1 of 33600 values, first at (0, 5)"),
        ("state", "first at (5,)"),
        ("reward", "1 against 0"),
    ],
)
def test_verify_names_the_first_difference(part, message, monkeypatch, capsys):
    def is_late(ale):
        return isinstance(ale, fastale.ALEInterface) and ale.getFrameNumber() >= 30

    def skewed(ale, view=_engine.view):
        seen = view(ale)
        if part in seen and is_late(ale):
            seen[part] = seen[part][:5] + bytes([seen[part][5] ^ 1]) + seen[part][6:]
        return seen

    def generous(ale, action, act=fastale.ALEInterface.act):
        return act(ale, action) + (part == "reward" and is_late(ale))

    fastale.build_info()
    monkeypatch.setattr(_engine, "view", skewed)
    monkeypatch.setattr(fastale.ALEInterface, "act", generous)
    assert cli.main(["verify", "pong", "--frames", "100"]) == 1
    errors = capsys.readouterr().err
    assert f"pong: the {part} differs after act at frame 30" in errors and message in errors


@pytest.mark.parametrize(
    ("engine", "arguments", "message"),
    [
        ("ale", ["pong"], "the engine is off, because FASTALE_ENGINE=ale"),
        ("", ["pong", "pnog"], "unknown game 'pnog'"),
        ("", ["pong", "--seed", "-1"], "--seed must be from 0"),
    ],
)
def test_verify_refuses_at_once(engine, arguments, message, monkeypatch, capsys):
    monkeypatch.setenv("FASTALE_ENGINE", engine)
    assert cli.main(["verify", *arguments]) == 1
    output, errors = capsys.readouterr()
    assert message in errors and not output
