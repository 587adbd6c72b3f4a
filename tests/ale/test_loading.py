"""Loading leaves out what an env has no use for, and nobody else's emulator notices."""

import sys
import threading

import ale_py
import numpy as np
import pytest

import fastale
from fastale import games
from fastale._ale import calls
from fastale._ale.exact import ExactEmulator

from support import assert_same, bare_ale, env_on, run_python


def averaged_screen(kind):
    ale = kind()
    ale.setBool("color_averaging", True)
    ale.loadROM(ale_py.roms.get_rom_path("pong"))
    return ale.getScreenRGB(), ale.getRAM()


def test_other_emulators_get_their_tables_and_their_reset():
    fastale.Env("pong")
    expected, seen = averaged_screen(ale_py.ALEInterface), []
    assert len(np.unique(expected[0])) > 4
    with calls.Shortcuts(True, True):
        thread = threading.Thread(target=lambda: seen.append(averaged_screen(ale_py.ALEInterface)))
        thread.start(), thread.join()
    assert_same([*seen, averaged_screen(fastale.ALEInterface)], [expected] * 2)


@pytest.mark.parametrize("game", ["pong", "air_raid", "qbert", "pitfall2"])
def test_a_new_emulator_is_as_if_it_had_loaded_the_rom(game):
    fastale.Env(game)  # the first plays a reset, to learn about it
    ours, theirs = ExactEmulator(games.named(game)), calls.AleCalls(bare_ale(game))
    assert_same(calls.readings(ours, False), calls.readings(theirs, False))
    assert_same(env_on(ours).ale.getScreenRGB(), theirs.ale.getScreenRGB())


@pytest.mark.filterwarnings("ignore:env.ale.loadROM")
def test_a_rom_that_the_user_loads_has_its_own_tv():
    ale = fastale.Env("air_raid").ale
    ale.loadROM(ale_py.roms.get_rom_path("pong"))
    assert_same(ale.getScreenRGB(), bare_ale("pong").getScreenRGB())


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere ALE always makes its tables")
def test_envs_are_smaller_than_the_tables_alone():
    code = """
import ctypes, fastale, support
ctypes.CDLL(None).prctl(41, 1, 0, 0, 0)  # no huge pages, which make untouched memory resident
fastale.VectorEnv("pong", 2).reset(seed=0)
before, envs = support.resident_kb(), fastale.VectorEnv("pong", 100)
envs.reset(seed=0)
print((support.resident_kb() - before) / 100)
"""
    assert float(run_python(code)) < 400
