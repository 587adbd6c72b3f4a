"""The source keeps to the layers that docs/internals.md lists, and to their boundaries."""

import functools
import graphlib
import os
import re
from pathlib import Path

import pytest

from support import TESTS

ROOT = TESTS.parent
PACKAGE = ROOT / "fastale"
PYTHON = (".py", ".pyx", ".pxd", ".pyi")
SOURCES = sorted(p for p in PACKAGE.rglob("*") if p.suffix in (*PYTHON, ".c", ".h", ".hpp"))
FROM = re.compile(r"^[ \t]*from ([\w.]+) c?import (\([^)]*\)|.*)", re.M)
PLAIN = re.compile(r"^[ \t]*c?import (.+)", re.M)
HEADER = re.compile(r'(?:#\s*include|extern from) "([^"]+)"')


@functools.cache
def heights():
    """Each part's row in the table of layers, counted from the bottom."""
    page = (ROOT / "docs" / "internals.md").read_text("utf-8")
    rows = re.findall(r"^\| (`.*?) \|", page.split("## The layers")[1].split("\n## ")[0], re.M)
    return {
        part: height for height, row in enumerate(rows[::-1]) for part in re.findall(r"`(\w+)", row)
    }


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
    for names in PLAIN.findall(text):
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
    height = heights()[part_of(path)]
    return [
        name_of(used)
        for used in used_by(path, text)
        if part_of(used) != part_of(path) and heights()[part_of(used)] >= height
    ]


def matches(pattern, paths):
    return [
        f"{path.name}: {found}"
        for path in paths
        for found in re.findall(pattern, path.read_text("utf-8"))
    ]


def test_the_table_has_every_part_and_no_other():
    assert set(heights()) == set(map(part_of, SOURCES))


def test_every_arrow_points_down():
    assert {str(path): wrong for path in SOURCES if (wrong := wrong_arrows(path))} == {}


@pytest.mark.parametrize(
    ("file", "line", "wrong"),
    [
        ("_emulator/rom.py", "import os, fastale.env as e", "env"),
        ("_emulator/rom.py", "from fastale import _checks, games", "games"),
        ("_emulator/rom.py", "from fastale import (\n    errors,\n    games,\n)", "games"),
        ("_emulator/rom.py", "from fastale import Env", "__init__"),
        ("_emulator/rom.py", "def late():\n    from ..demo import seeking", "demo/seeking"),
        (
            "_emulator/emulator.pxd",
            "from fastale._episode.episode cimport Move",
            "_episode/episode",
        ),
        ("_ale/calls.pyx", "from fastale._observe cimport observer as o", "_observe/observer"),
        ("_core.pyi", "from fastale.config import Config", "config"),
        ("_core.pyx", 'cdef extern from "_emulator/states.hpp":', "_emulator/states"),
        ("csrc/engine/cpu.c", '#include "../../_emulator/states.hpp"', "_emulator/states"),
        ("_threads/pool.pyx", "from fastale._storage import files", "_storage/files"),
    ],
)
def test_an_arrow_up_or_sideways_is_seen_however_it_is_written(file, line, wrong):
    assert wrong_arrows(PACKAGE / file, line) == [wrong]


def test_there_is_no_cycle_within_a_folder_either():
    arrows = graphlib.TopologicalSorter()
    for path in SOURCES:
        if path.suffix in PYTHON:
            arrows.add(name_of(path), *set(map(name_of, used_by(path))) - {name_of(path)})
    assert len(list(arrows.static_order())) > 50


def test_the_top_folder_is_small():
    assert (
        len([path for path in PACKAGE.iterdir() if path.is_file() and path.suffix != ".so"]) <= 35
    )


def test_one_folder_knows_ale():
    outside = [path for path in SOURCES if part_of(path) != "_ale"]
    # AtariVectorEnv's `ale`, which has the excepted methods, is no emulator.
    calls = r"(?<!`)\bale\.(?!(?:reset|send|recv|fill_step)\()\w+\("
    assert matches(rf"(?:import|from) ale_py|{calls}|ALEState\(", outside) == []
    assert matches(r"dlopen|dlsym|_ZN3ale|nanobind", SOURCES) == []


def test_nobody_reaches_inside_a_compiled_class():
    """Cython has no private members, so an underscore in a .pxd stands for that."""
    private = {
        path: set(re.findall(r"(?:[ *]|, )(_[a-z]\w*)", path.read_text("utf-8")))
        for path in PACKAGE.rglob("*.pxd")
    }
    anyones = set().union(*private.values())
    assert {"_progress", "_rules", "_scheduler"} < anyones
    for path in PACKAGE.rglob("*.pyx"):
        foreign = anyones - private.get(path.with_suffix(".pxd"), set())
        assert matches(rf"(?<!fastale)\.(?:{'|'.join(foreign)})\b", [path]) == []


@pytest.mark.parametrize("path", sorted(PACKAGE.rglob("*.pxd")), ids=name_of)
def test_a_pxd_says_what_its_methods_promise(path):
    """A comment stands above each method that others may call, or above its group."""
    text = path.read_text("utf-8")
    assert text.startswith('"""')
    for block in text.split("\n\n"):
        if method := re.search(r"^    cdef [^(\n]*[ *][a-z]\w*\(\s*self", block, re.M):
            assert re.search(r"^    # ", block[: method.start()], re.M), method[0]
