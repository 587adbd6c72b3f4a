"""A game as ALE would run it from a seed: its mode and difficulty, resets, and sticky actions."""

from libc.stdint cimport uint8_t, uint32_t
from libcpp.string cimport string

from fastale._ale.exact cimport ExactEmulator
from fastale._ale.plain cimport EmulatorState


# The header says what each of these promises.
cdef extern from "_ale/csrc/twister.hpp" namespace "fastale" nogil:
    cdef cppclass Twister:
        void seed(uint32_t value)
        double draw()
        string stored() except +

        @staticmethod
        bint can_read(const string &stored)
        void read(const string &stored)
        string text() except +
        bint catch_up(const string &printed) except +


cdef class SeededGame:
    cdef readonly ExactEmulator emulator
    cdef readonly tuple settings  # the mode and the difficulty
    cdef readonly int reset_frames  # how many frames ALE has counted when reset() returns
    # With the emulator's, these are the game's whole state.
    cdef Twister twister
    cdef int held  # the action code that a sticky frame repeats
    cdef float held_strength  # and the paddle's strength with it

    # Holds this action for the next frame, unless the old one sticks. It draws as ALE would.
    cdef void stick(self, int code, float strength) noexcept nogil
    # Equals seeding ALE and loading the ROM, at a fraction of the cost. reset() must come next.
    cdef int reload(self, uint32_t seed) except -1 nogil
    # Equals ale.reset_game() under this stickiness, any random draws included.
    cdef int reset(self) except -1 nogil
    # Raises ValueError unless the state is of this game and settings, and safe to load.
    cdef int check(self, const EmulatorState &saved) except -1

    cdef ExactEmulator _resetter  # only where a reset draws random numbers
    cdef const uint8_t[::1] _loaded  # the state after loading the ROM, which all envs share
    cdef int _mode, _difficulty
    cdef double _stickiness
    cdef int _as_loaded(self, EmulatorState &out, bint with_settings) except -1 nogil
    cdef tuple _try_reset(self)
