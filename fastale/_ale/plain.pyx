"""Saving and loading by way of the engine. plain.pxd has the contract."""

import os

import ale_py

from fastale._ale.calls import readings

cimport cython
from libc.string cimport memcpy
from libcpp.vector cimport vector

from fastale._ale cimport state_layout as states
from fastale._ale.calls cimport NOOP, RAM_BYTES


@cython.final
cdef class PlainAccess:
    """PlainAccess(engine)

    Its methods take the emulator that the engine is under, with native calls.
    """

    def __init__(self, Engine engine not None):
        self._engine = engine

    cdef bint usable(self) noexcept nogil:
        return self._engine.attached()

    cdef int save(self, AleCalls emulator, EmulatorState &out) except -1 nogil:
        cdef vector[uint8_t] console
        console.resize(self._engine.most_bytes())
        cdef size_t size = self._engine.save(console.data())
        self._copier.save(emulator.native, self._engine.generator(), console.data(), size, out)
        return 0

    cdef int load(self, AleCalls emulator, const EmulatorState &saved) except -1 nogil:
        self._engine.load(saved.console())
        self._copier.load(emulator.native, self._engine.generator(), saved)
        memcpy(<uint8_t *>emulator.ram(), self._engine.ram(), RAM_BYTES)  # ALE's getter has a copy
        emulator.outdate_screen()
        return 0

    cdef const uint8_t *screen(self) noexcept nogil:
        return self._engine.pixels(False)

    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil:
        return self._engine.take_changes(reader, rows)

    cdef void read_buffers(self, AleCalls emulator, uint8_t *both) noexcept nogil:
        cdef size_t behind, size = emulator.screen_bytes
        for behind in range(2):
            memcpy(both + behind * size, self._engine.pixels(behind), size)

    cdef int restore(self, AleCalls emulator, const string &state, uint8_t *both) except -1 nogil:
        cdef size_t behind, i, size = emulator.screen_bytes
        cdef vector[int] switches = states.slice_switches(state)
        # Some games do not save their lives. Recounting also scores again, so that is undone.
        emulator.restore(state)
        Copier.recount(emulator.native, self._engine.system())
        emulator.restore(states.without_system_generator(state))
        self._engine.complete_video()
        for i in range(switches.size()):
            self._engine.touch_cartridge(switches[i])
        if both:
            for behind in range(2):
                memcpy(self._engine.blank_pixels(behind), both + behind * size, size)
        emulator.outdate_screen()
        return 0


def copies_whole(AleCalls emulator not None, Engine engine not None):
    """Whether a plain copy brings this emulator back from a new game. No other may come first."""
    cdef PlainAccess access = PlainAccess(engine)
    cdef EmulatorState saved
    library = os.fsencode(ale_py._ale_py.__file__)
    if not (Copier.find(library) and Copier.is_as_expected(emulator.native)):
        return False
    expected = readings(emulator, False)
    access.save(emulator, saved)
    emulator.reset()
    emulator.act(NOOP, 1)
    access.load(emulator, saved)
    return readings(emulator, False) == expected
