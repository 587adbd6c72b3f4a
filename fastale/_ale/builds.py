"""Where ALE's builds for other platforms differ from that for x86-64 Linux, whose bytes are ours.

`Env` ignores all this. `ALEInterface` stands in for the installed ALE, so it follows it. What a
compiler decides is measured, since it can change with each wheel.
"""

import functools
import platform
import sys

import ale_py

from fastale._ale import settings, versions
from fastale._ale.primers import ExactAle
from fastale._emulator.emulator import rom_of
from fastale._emulator.rom import Game

PLATFORM = sys.platform, platform.machine().lower()
REFERENCE = "linux", "x86_64"
# How ALE's states print a generator. MSVC's library does it as libc++ does.
DIALECT = "libstdc++" if sys.platform == "linux" else "libc++"
# At this strength, a paddle moves by 16,099 in double precision.
_STRENGTH, _MOVE_IN_SINGLE_PRECISION = 0.7, 16_100
LAST_INDEX = 255

_found_in_order: bool | None = None


def _paddle_of(ale: ale_py.ALEInterface) -> int:
    return int.from_bytes(versions.serialized(ale.cloneState())[:4], "little")


@functools.cache
def has_single_precision_paddles(game: Game) -> bool:
    if PLATFORM == REFERENCE or not (rom_of(game).has_paddles and versions.HAS_STRENGTH):
        return False
    ale = settings.loaded_ale(game)
    before = _paddle_of(ale)
    ale.act(ale_py.Action.LEFT, _STRENGTH)
    return _paddle_of(ale) - before == _MOVE_IN_SINGLE_PRECISION


def shows_last_index(game: Game) -> bool:
    """ALE quirk: it reads that index's gray from beyond its palette. Only PAL games can show it."""
    return rom_of(game).tv == "PAL"


@functools.cache
def last_gray(game: Game) -> int:
    if PLATFORM == REFERENCE or not shows_last_index(game):
        return int(rom_of(game).palette.gray[LAST_INDEX])
    ale = settings.loaded_ale(game)
    ExactAle(ale).fill_screen(LAST_INDEX)
    return int(ale.getScreenGrayscale()[-1, -1])


def differences(game: Game) -> list[str]:
    """Those that ALEInterface follows, in words."""
    found = []
    if has_single_precision_paddles(game):
        found.append("moves a paddle in single precision")
    if last_gray(game) != rom_of(game).palette.gray[LAST_INDEX]:
        found.append(f"has another gray for palette index {LAST_INDEX}")
    return found


def _reads_addresses_in_order(game: Game) -> bool:
    """ALE leaves it to the compiler which byte of an address is read last, and so stays on the bus.

    Some games see that, such as boxing. A process tries only its first game.
    """
    global _found_in_order
    if _found_in_order is None:
        _found_in_order = ExactAle(settings.loaded_ale(game)).leaves_high_bytes_on_the_bus()
    return _found_in_order


def why_different(game: Game) -> str | None:
    """As why_untested, and also where our ALEInterface cannot follow a tested ALE."""
    if PLATFORM != REFERENCE and not (versions.why_untested() or _reads_addresses_in_order(game)):
        return (
            "ALE itself emulates the CPU otherwise in this build than on Linux, as its Windows "
            "wheels before 0.11 do"
        )
    if reason := versions.why_untested(game):
        return reason
    if DIALECT not in versions.dialects_of(game):
        return "this ale-py is built on another C++ library than its wheels, and its states differ"
    if game.name in ("et", "qbert") and PLATFORM == ("linux", "aarch64"):  # `char` is unsigned
        return f"ALE itself counts {game.name}'s lives differently on arm64 Linux"
    return None


def why_no_batches() -> str | None:
    """Why ALE's vector env and EnvPool may give other results here than ours, or None."""
    if PLATFORM not in (REFERENCE, ("win32", "amd64")):
        return "it may draw no-ops or round pixels otherwise than on x86-64 Linux"
    return None


def refuse_other_batches(game: Game, grayscale: bool, continuous: bool = False) -> None:
    """Raises ValueError for those of their envs that may still differ."""
    if PLATFORM != REFERENCE and grayscale and shows_last_index(game):
        raise ValueError(f"its grays for {game.name} may differ from those on x86-64 Linux")
    if continuous and PLATFORM != REFERENCE:
        raise ValueError("it rounds continuous actions otherwise than on x86-64 Linux")
