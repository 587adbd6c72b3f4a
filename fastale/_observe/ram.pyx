"""The console's RAM as the observation."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from fastale._emulator.emulator cimport RAM_BYTES, Source
from fastale._observe.observer cimport Watching
from fastale._observe.stacked cimport StackedObserver


@cython.final
cdef class RamObserver(StackedObserver):
    """RamObserver(rom, config)

    A frame of the stack is the RAM after a step.
    """

    cdef uint8_t latest[RAM_BYTES]

    def __init__(self, rom, config):
        super().__init__(config, rom.height, (1, RAM_BYTES, 1), 1)
        self.blind = True

    cdef int watch_alone(self, Source emulator) except -1 nogil:
        memcpy(self.latest, emulator.ram(), RAM_BYTES)
        return 0

    cdef void advance(self, Watching *step) noexcept nogil:
        memcpy(self.stack.advance(), self.latest, RAM_BYTES)
