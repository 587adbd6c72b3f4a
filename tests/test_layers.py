"""The source keeps to its layers, and to their boundaries."""

import graphlib
import os
import re
from pathlib import Path

import pytest

from support import TESTS, run_python

# Bottom first. A part may use the layers below its own, and what stands before it in its own.
LAYERS = (
    ("csrc", "_base", "_migrations"),
    ("_core", "ops", "_emulator"),
    ("_ale", "_options", "_observations"),
    ("_episode",),
    ("_envs",),
    ("evaluation", "exploration", "integrations"),
    ("_patch", "_cli", "__init__", "__main__"),
)
PARTS = [part for layer in LAYERS for part in layer]
ROOT = TESTS.parent
PACKAGE = ROOT / "fastale"
PYTHON = (".py", ".pyx", ".pxd", ".pxi", ".pyi")
SOURCES = sorted(p for p in PACKAGE.rglob("*") if p.suffix in (*PYTHON, ".c", ".h", ".hpp"))
FROM = re.compile(r"^[ \t]*from ([\w.]+) c?import (\([^)]*\)|.*)", re.M)
BARE = re.compile(r"^[ \t]*c?import (.+)", re.M)
HEADER = re.compile(r'(?:include|extern from) "([^"]+)"')


def name_of(path):
    """Such as `_ale/calls`, for any of a module's files."""
    return path.relative_to(PACKAGE).with_suffix("").as_posix()


def part_of(path):
    return name_of(path).split("/")[0]


def imported_names(path, text):
    """Dotted names, each of a module or of something in one."""
    package = path.relative_to(ROOT).parent.parts
    for module, names in FROM.findall(text):
        if dots := len(module) - len(module.lstrip(".")):
            module = ".".join([*package[: len(package) - dots + 1], module[dots:]]).rstrip(".")
        for name in re.sub(r"#.*|[()]", "", names).split(","):
            yield from (f"{module}.{word}" for word in name.split()[:1])
    for names in BARE.findall(text):
        yield from (name.split()[0] for name in names.partition("#")[0].split(","))


def file_of(name):
    """A file of the module that a dotted name is, or is in."""
    path = ROOT.joinpath(*name.split("."))
    files = [*(path.with_suffix(suffix) for suffix in PYTHON), path / "__init__.py"]
    return next((file for file in files if file in SOURCES), None) or file_of(
        name.rpartition(".")[0]
    )


def used_by(path, text=None):
    """Our files that this one imports, cimports or includes."""
    text = path.read_text("utf-8") if text is None else text
    if path.suffix in PYTHON:
        yield from (file_of(n) for n in imported_names(path, text) if n.split(".")[0] == "fastale")
    for header in HEADER.findall(text):
        places = {Path(os.path.normpath(at / header)) for at in (path.parent, PACKAGE)}
        yield from (place for place in places if place.exists())


def wrong_arrows(path, text=None):
    allowed = PARTS[: PARTS.index(part_of(path)) + 1]
    return [name_of(used) for used in used_by(path, text) if part_of(used) not in allowed]


def matches(pattern, paths):
    return [
        f"{path.name}: {found}"
        for path in paths
        for found in re.findall(pattern, path.read_text("utf-8"))
    ]


def test_every_arrow_points_down():
    assert set(map(part_of, SOURCES)) == set(PARTS)
    assert {str(path): wrong for path in SOURCES if (wrong := wrong_arrows(path))} == {}


@pytest.mark.parametrize(
    ("file", "line", "wrong"),
    [
        ("_emulator/rom.py", "import os, fastale._envs.env as e", "_envs/env"),
        ("_emulator/rom.py", "from fastale._episode import (\n    games,\n)", "_episode/games"),
        ("_emulator/rom.py", "from fastale import Env", "__init__"),
        ("_emulator/rom.py", "def late():\n    from .._ale import lent", "_ale/lent"),
        ("_core.pxd", "from fastale._episode.episode cimport Move", "_episode/episode"),
        ("_core.pyx", 'cdef extern from "_emulator/states.hpp":', "_emulator/states"),
        ("csrc/rows.h", '#include "../_emulator/states.hpp"', "_emulator/states"),
    ],
)
def test_an_arrow_up_is_seen_however_it_is_written(file, line, wrong):
    assert wrong_arrows(PACKAGE / file, line) == [wrong]


def test_there_is_no_cycle_within_a_folder_either():
    arrows = graphlib.TopologicalSorter()
    for path in SOURCES:
        if path.suffix in PYTHON:
            arrows.add(name_of(path), *set(map(name_of, used_by(path))) - {name_of(path)})
    assert len(list(arrows.static_order())) > 50


def test_one_folder_knows_ale():
    outside = [path for path in SOURCES if part_of(path) != "_ale"]
    # AtariVectorEnv's `ale`, which has the excepted methods, is no emulator.
    calls = r"(?<!`)\bale\.(?!(?:reset|send|recv|fill_step|lives_seen)\()\w+\("
    assert matches(rf"(?:import|from) ale_py|{calls}|ALEState\(", outside) == []
    assert matches(r"dlopen|dlsym|_ZN3ale|nanobind", SOURCES) == []


def test_a_private_member_is_used_only_in_its_own_folder():
    owners, uses = {}, []
    for path in SOURCES:
        text = FROM.sub("", path.read_text("utf-8"))
        if path.suffix in PYTHON:
            for name in re.findall(r"(?:self\.|def |^    )(_[a-z]\w*)", text, re.M):
                owners.setdefault(name, set()).add(path.parent)
            names = re.findall(r"(?<!fastale)(?<!self)(?<![. ])\.(_[a-z]\w*)", text)
            uses += [(path, name) for name in names]
    assert len(uses) > 20
    del owners["_asdict"]  # a name that no class of ours defines belongs to another library
    assert {f"{p.name}: {n}" for p, n in uses if p.parent not in owners.get(n, {p.parent})} == set()


def test_a_script_beside_the_clone_gets_the_package(tmp_path):
    (tmp_path / "fastale").mkdir()
    assert run_python("import fastale; print(fastale.Env.__name__)", cwd=tmp_path) == "Env\n"
