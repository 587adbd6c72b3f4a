"""The C and C++ code alone: under sanitizers, with both compilers, and on other processors.

A case is skipped where its tools are missing, except in CI, which installs them all.
"""

import graphlib
import os
import platform
import re
import shutil
import subprocess

import pytest

from fastale import _core
from fastale._ale import catalog

from support import TESTS, lacks, require_tools

PACKAGE = TESTS.parent / "fastale"
DIGEST = (
    "5a365a9206de4f30"  # recorded on x86-64, where the other tests show these bytes to be OpenCV's
)
MEMORY_CHECKS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
KERNELS = [TESTS / "csrc" / "kernels_digest.c", *sorted(PACKAGE.glob("csrc/pixels/*.c"))]

ENGINE_SOURCES = sorted(PACKAGE.glob("csrc/console/**/*.c"))
ENGINE = [TESTS / "csrc" / "engine_digest.c", *ENGINE_SOURCES]
AS_ON_MACOS = ["-D__APPLE__", f"-I{TESTS / 'csrc' / 'apple'}"]
ENGINE_DIGEST = "791 2089 766cc994274c0dda"  # the frames on each path, and what they made on x86-64

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        platform.machine() != "x86_64" or os.name != "posix", reason="set up for x86-64"
    ),
]


def check_that_calls_go_one_way(objects):
    """Raises CycleError, with the files' names, if any of them need each other's symbols."""

    def symbols(path, which):
        listing = subprocess.check_output(["nm", "-gP", which, path], text=True)
        return [line.split()[0] for line in listing.splitlines() if line.startswith("fa_")]

    owners = {name: path.stem for path in objects for name in symbols(path, "--defined-only")}
    needs = {path.stem: {owners[name] for name in symbols(path, "-u")} for path in objects}
    graphlib.TopologicalSorter(needs).prepare()


@pytest.fixture
def build_and_run(tmp_path):
    """Every program is also checked for call cycles, since its objects are at hand."""

    def run(compiler, flags, sources, runner=(), arguments=()):
        require_tools(compiler, "nm", *runner[:1])
        program = tmp_path / "program"
        (tmp_path / "empty.c").write_text("int main(void) { return 0; }\n")
        if subprocess.run([compiler, *flags, tmp_path / "empty.c", "-o", program]).returncode:
            lacks(f"{compiler} {' '.join(flags)}")
        if any("sanitize" in flag for flag in flags) and shutil.which("setarch"):
            runner = [
                "setarch",
                "x86_64",
                "-R",
            ]  # older sanitizers trip over wide address randomisation
        if subprocess.run([*runner, program]).returncode:
            lacks(f"a system that runs {compiler} {' '.join(flags)}")
        options = [*flags, "-ffp-contract=off", "-Wall", "-Werror", f"-I{PACKAGE}"]
        objects = [tmp_path / f"{source.parent.name}-{source.stem}.o" for source in sources]
        for source, path in zip(sources, objects, strict=True):
            subprocess.run([compiler, *options, "-c", source, "-o", path], check=True)
        check_that_calls_go_one_way(objects)
        subprocess.run([compiler, *objects, *flags, "-lm", "-o", program], check=True)
        done = subprocess.run(
            [*runner, program, *arguments], capture_output=True, text=True, timeout=600
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc", ["-O3"]),
        ("clang", ["-O3"]),
        ("gcc", ["-O1", *MEMORY_CHECKS]),
        ("clang", ["-O1", *MEMORY_CHECKS]),
    ],
)
def test_kernels_here(build_and_run, compiler, flags):
    assert build_and_run(compiler, flags, KERNELS) == "".join(
        f"{name} {DIGEST}\n" for name in _core.backends()
    )


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [("aarch64-linux-gnu-gcc", []), ("clang", ["--target=aarch64-linux-gnu"])],
)
def test_kernels_on_arm64(build_and_run, compiler, flags):
    output = build_and_run(compiler, ["-O3", "-static", *flags], KERNELS, ["qemu-aarch64"])
    assert output == f"neon {DIGEST}\nportable {DIGEST}\n"


def test_kernels_without_avx2(build_and_run):
    assert (
        build_and_run("gcc", ["-O3", "-static"], KERNELS, ["qemu-x86_64", "-cpu", "Nehalem"])
        == f"portable {DIGEST}\n"
    )


@pytest.mark.parametrize(
    ("compiler", "flags"), [("clang", ["-O0"]), ("gcc", ["-O1", "-DFA_COMPACT_CPU"])]
)
def test_the_engine_on_any_rom_and_state(build_and_run, compiler, flags):
    flags = ["-DFA_QUICK_BUILD", *MEMORY_CHECKS, *flags]
    output = build_and_run(compiler, flags, ENGINE, arguments=_core.backends())
    assert output == "".join(f"{name} {ENGINE_DIGEST}\n" for name in _core.backends())


@pytest.mark.parametrize(
    ("compiler", "flags", "runner", "backends"),
    [
        ("aarch64-linux-gnu-gcc", ["-O3"], ["qemu-aarch64"], ["neon", "portable"]),
        ("gcc", ["-O1", "-DFA_QUICK_BUILD"], ["qemu-x86_64", "-cpu", "Nehalem"], ["portable"]),
    ],
)
def test_the_engine_on_other_processors(build_and_run, compiler, flags, runner, backends):
    output = build_and_run(compiler, [*flags, "-static"], ENGINE, runner, backends)
    assert output == "".join(f"{name} {ENGINE_DIGEST}\n" for name in backends)


def test_the_jit_against_the_interpreter_on_random_roms(build_and_run, thorough):
    sources, roms = (
        [TESTS / "csrc" / "jit_against_interpreter.c", *ENGINE_SOURCES],
        10_000 if thorough else 800,
    )
    flags = ["-O1", "-DFA_QUICK_BUILD", *MEMORY_CHECKS]
    output = build_and_run("gcc", flags, sources, arguments=[str(roms)])
    frames, with_switches = map(int, re.findall(r"\d+", output))
    assert frames > 5 * roms and with_switches > roms / 2


@pytest.mark.parametrize(
    ("system", "refused", "said"),
    [([], False, "0 wrong\n"), (AS_ON_MACOS, False, "0 wrong\n"), (AS_ON_MACOS, True, "no JIT\n")],
)
def test_the_jits_calls_and_memory(build_and_run, monkeypatch, system, refused, said):
    """.ci/platforms runs this, and the random ROMs, on Windows and arm64."""
    if refused:
        monkeypatch.setenv("REFUSE_JIT", "1")
    sources = [TESTS / "csrc" / "calling_convention.c", *ENGINE_SOURCES]
    assert build_and_run("gcc", ["-O0", "-DFA_QUICK_BUILD", *system], sources) == said


def test_the_scheduler_has_no_races(build_and_run):
    source = TESTS / "csrc" / "scheduler_stress.cpp"
    assert (
        build_and_run("g++", ["-O1", "-std=c++17", "-pthread", "-fsanitize=thread"], [source])
        == "0 wrong\n"
    )


def test_the_reader_of_screens_stays_in_bounds(build_and_run):
    flags, source = ["-O1", "-std=c++17", *MEMORY_CHECKS], TESTS / "csrc" / "screens_fuzz.cpp"
    assert build_and_run("g++", flags, [source]) == "2000 round trips\n"


def test_the_replay_memory_survives_collisions_and_a_lack_of_memory(build_and_run):
    flags, source = ["-O1", "-std=c++17", *MEMORY_CHECKS], TESTS / "csrc" / "frames_stress.cpp"
    assert build_and_run("g++", flags, [source]) == "0 wrong, some refused\n"


def test_no_forged_state_can_do_harm(build_and_run, thorough):
    """A game for each cartridge and controller, and the rules that count with saved numbers."""
    names = "montezuma_revenge pitfall2 klax robotank pong qbert miniature_golf othello ms_pacman"
    roms, rounds = list(map(catalog.named, names.split())), 40_000 if thorough else 2500
    arguments = [str(rounds), *(part for rom in roms for part in (rom.name, rom.path, rom.md5))]
    sources = [TESTS / "csrc" / "states_fuzz.c", *ENGINE_SOURCES, *PACKAGE.glob("csrc/games/*.c")]
    flags = ["-O1", "-DFA_QUICK_BUILD", *MEMORY_CHECKS, "-fsanitize=float-cast-overflow"]
    output = build_and_run("gcc", flags, sources, arguments=arguments)
    accepted, refused = map(int, re.findall(r"\d+", output))
    assert accepted + refused == rounds * len(roms) and min(accepted, refused) > rounds / 2


@pytest.mark.parametrize("library", ["libstdc++", "libc++"])
def test_a_generators_text_suits_each_library(build_and_run, library):
    source = TESTS / "csrc" / "generator_text.cpp"
    flags = ["-x", "c++", "-std=c++17", f"-stdlib={library}"]
    assert build_and_run("clang++", flags, [source]) == "0 wrong\n"
