"""`fastale verify`."""

import pytest

import fastale
from fastale._ale import lockstep
from fastale._cli import commands as cli


def test_the_verify_command(capsys):
    assert cli.main(["verify", "Pong-v5", "ALE/Tetris-v5", "--frames", "2e2"]) == 0
    output, progress = capsys.readouterr()
    assert "pong: 200 frames, 0 finished game(s), 100.00% of frames on the fast path" in output
    assert "no difference in RAM, screen, reward or state: 400 frames" in output
    assert "400/400" in progress


def test_the_verify_commands_seed_chooses_the_play(monkeypatch):
    seen, call = [], lockstep.Lockstep.call
    monkeypatch.setattr(lockstep.Lockstep, "call", lambda *a: seen.append(a[1:]) or call(*a))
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

    def skewed(ale, view=lockstep.view):
        seen = view(ale)
        if part in seen and is_late(ale):
            seen[part] = seen[part][:5] + bytes([seen[part][5] ^ 1]) + seen[part][6:]
        return seen

    def generous(ale, *arguments, act=fastale.ALEInterface.act):
        return act(ale, *arguments) + (part == "reward" and is_late(ale))

    fastale.build_info()
    monkeypatch.setattr(lockstep, "view", skewed)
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
