"""Saving and loading by way of the engine, which can reach all that ALE's states leave out."""

from libc.stdint cimport uint8_t
from libcpp.string cimport string

from fastale._ale.bridge cimport Engine
from fastale._ale.calls cimport AleCalls


# The header says what each of these holds.
cdef extern from "_ale/csrc/plain_state.hpp" namespace "fastale" nogil:
    cdef cppclass EmulatorState:
        EmulatorState()
        int golf[5]
        string state, screens
        void assign(const EmulatorState &) except +
        void clear()
        bint is_plain() const
        const uint8_t *console() const
        bint has_settings(unsigned mode, unsigned difficulty) const
        size_t nbytes() const

    cdef cppclass Copier:
        @staticmethod
        bint find(const char *library)

        @staticmethod
        bint is_as_expected(void *ale)

        @staticmethod
        void recount(void *ale, void *system)
        void save(void *ale, void *generator, const uint8_t *, size_t, EmulatorState &) except +
        void load(void *ale, void *generator, const EmulatorState &) except +


cdef class PlainAccess:
    # False once ALE has loaded another ROM. Then nothing else may be called.
    cdef bint usable(self) noexcept nogil

    # A plain copy of the whole emulator, good for any other of that ROM in this process.
    cdef int save(self, AleCalls emulator, EmulatorState &out) except -1 nogil
    cdef int load(self, AleCalls emulator, const EmulatorState &saved) except -1 nogil

    # The frame buffer on show, which ALE's own screen is a copy of.
    cdef const uint8_t *screen(self) noexcept nogil
    # As AleCalls.take_changes.
    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil
    # Copies out the frame buffer on show, and then the one behind it.
    cdef void read_buffers(self, AleCalls emulator, uint8_t *both) noexcept nogil
    # Restores one of ALE's states exactly. `both` is as above, or NULL to leave the buffers.
    cdef int restore(self, AleCalls emulator, const string &state, uint8_t *both) except -1 nogil

    cdef Engine _engine
    cdef Copier _copier
