"""The memory that translated code lives in. lockstep/ and csrc/ test what the code does."""

import pytest

from fastale._ale import builds

from support import run_python, started

pytestmark = pytest.mark.skipif(builds.PLATFORM != builds.REFERENCE, reason="needs x86-64 Linux")

# A seccomp filter under which mmap and mprotect fail if they ask for all of those permissions.
REFUSE = """
import ctypes, mmap, struct, fastale
from support import emulator_of, started
def refuse(permissions, calls):
    LOAD, AND, IF_EQUAL, RETURN, ALLOW, DENY = 0x20, 0x54, 0x15, 0x06, 0x7FFF0000, 0x5000D
    steps = [(LOAD, 0, 0, 0), (IF_EQUAL, 1, 0, calls[0]), (IF_EQUAL, 0, 4, calls[-1])]
    steps += [(LOAD, 0, 0, 32), (AND, 0, 0, permissions), (IF_EQUAL, 0, 1, permissions)]
    steps += [(RETURN, 0, 0, DENY), (RETURN, 0, 0, ALLOW)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
    assert prctl(38, *map(word, (1, 0, 0, 0))) == 0  # PR_SET_NO_NEW_PRIVS
    assert prctl(22, word(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
MMAP, MPROTECT = 9, 10
refuse({})
env = started("alien", steps=50)
print(fastale.build_info()["engine"], emulator_of(env).engine, env.ram().sum())
"""


@pytest.mark.parametrize(
    ("refused", "cpu"),
    [
        ("mmap.PROT_WRITE | mmap.PROT_EXEC, [MMAP, MPROTECT]", "translator"),
        ("mmap.PROT_EXEC, [MPROTECT]", "interpreter"),
    ],
)
def test_systems_that_refuse_executable_memory(refused, cpu):
    output = run_python(REFUSE.format(refused))
    assert output.split() == [cpu, cpu, str(started("alien", steps=50).ram().sum())]


def test_a_rom_is_translated_once_for_all_its_envs():
    code = """
import fastale
def translations():
    lines = [line.split() for line in open("/proc/self/maps")]
    spans = [line[0].split("-") for line in lines if line[1] == "r-xp" and len(line) == 5]
    return sum(int(end, 16) - int(start, 16) for start, end in spans)
def loaded():
    ale = fastale.ALEInterface()
    ale.loadROM(fastale._episode.games.find("alien").path)
    return ale
fastale.build_info()
before, ales = translations(), [loaded()]
one = translations()
ales += [loaded(), loaded()]
three = translations()
print(before < one == three)
"""
    assert run_python(code).split() == ["True"]
