"""Each game's rewards, lives and end against ALE's, on made-up RAM."""

import json
import shutil
import struct
import subprocess

import pytest

from fastale._ale import catalog

import made_up_ram
from support import TESTS, require_tools

PACKAGE = TESTS.parent / "fastale"
# A game, and a change to its rules that has to be noticed.
BREAKS = [
    ("asterix", "ram[71] == 1", "ram[71] == 2"),
    ("space_invaders", ".rolls_over_at = 10000", ".rolls_over_at = 1000"),
    ("krull", "d(28, 29, 30)", "d(29, 28, 30)"),
    ("othello", "cursor > 50", "cursor > 51"),
]


@pytest.mark.parametrize("game", ["breakout", "miniature_golf", "qbert"])
def test_a_few_games(game):
    results = [each[1:] for each in made_up_ram.play(game, 600) if isinstance(each, tuple)]
    assert len(results) == 600 and len(set(results)) > 10


def packed(game, events):
    def record(kind, content):
        return struct.pack("<II", ord(kind), len(content)) + content

    rom = catalog.named(game)
    yield record("G", game.encode().ljust(32, b"\0") + rom.md5.encode() + rom.read())
    for event in events:
        if isinstance(event, int):
            yield record("M", struct.pack("<i", event))
        else:
            yield record("S", event) if isinstance(event, bytes) else record("F", event[0])


def agrees(folder, played, rules, *flags):
    """Whether those rules, built anew, give what ALE did."""
    build = ["gcc", "-O0", *flags, "-I", PACKAGE]
    subprocess.run([*build, "-c", rules, "-o", "rules.gc.o"], cwd=folder, check=True)
    objects = [path for path in folder.glob("*.o") if path.name != "rules.o"]
    subprocess.run([*build, *objects, "-o", "replay"], cwd=folder, check=True)
    (folder / "events").write_bytes(b"".join(r for each in played.items() for r in packed(*each)))
    output = subprocess.run(["./replay", "events"], cwd=folder, check=True, capture_output=True)
    frames = [each for events in played.values() for each in events if isinstance(each, tuple)]
    return list(map(int, output.stdout.split())) == [n for frame in frames for n in frame[1:]]


@pytest.mark.slow
def test_every_game_through_every_branch_of_the_rules(tmp_path, thorough):
    played = {
        game: made_up_ram.play(game, 20_000 if thorough else 2000) for game in catalog.names()
    }

    require_tools("gcc", "gcov")
    sources = [*PACKAGE.glob("csrc/[cg]*/**/*.c"), TESTS / "csrc" / "rules_replay.c"]
    flags = ["-O0", "-DFA_QUICK_BUILD", "-I", PACKAGE]
    subprocess.run(["gcc", *flags, "-c", *sources], cwd=tmp_path, check=True)
    assert agrees(tmp_path, played, made_up_ram.SOURCES / "rules.c", "--coverage")
    report = subprocess.check_output(["gcov", "-bjt", "rules.gc.o"], cwd=tmp_path)
    lines = {
        (file["file"].rpartition("/")[2], line["line_number"], line["function_name"]): [
            line["count"],
            *(branch["count"] for branch in line["branches"]),
        ]
        for file in json.loads(report)["files"]
        for line in file["lines"]
    }
    assert [place for place, counts in lines.items() if 0 in counts] == []
    assert sum(len(counts) - 1 for counts in lines.values()) > 300

    for game, right, wrong in BREAKS:
        copy = shutil.copytree(PACKAGE / "csrc", tmp_path / game) / "games"
        for path in (copy / "table.h", copy / "own_rules.h"):
            path.write_text(path.read_text().replace(right, wrong))
        assert not agrees(tmp_path, {game: played[game]}, copy / "rules.c"), wrong
