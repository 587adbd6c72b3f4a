from libc.stdint cimport uint32_t
from libcpp.string cimport string

from fastale._machine cimport Machine


cdef extern from "twister.hpp" namespace "fastale" nogil:
    cdef cppclass Twister:
        uint32_t words[624]
        uint32_t oldest
        void seed(uint32_t value)
        double draw()
        string text() except +
        bint catch_up(const string &printed)


cdef class Console:
    cdef readonly Machine machine
    cdef readonly tuple settings
    cdef readonly int reset_frames
    cdef Machine resetter
    cdef string loaded_state, chosen_state
    cdef Twister twister
    cdef double stickiness
    cdef int held

    cdef tuple try_reset(self)
    cdef int stick(self, int code) noexcept nogil
    cdef int reload(self, uint32_t seed) except -1 nogil
    cdef int reset(self) except -1 nogil
