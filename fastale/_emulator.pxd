from libc.stdint cimport uint8_t
from libcpp.string cimport string

cdef enum:
    RAM_BYTES = 128
    NO_REWARD = -2147483647  # marks a call that raised


cdef class Emulator:
    cdef readonly object ale
    cdef readonly int height
    cdef void *native
    cdef bint unshown
    cdef size_t screen_bytes
    cdef uint8_t[:, ::1] screen_copy
    cdef uint8_t[::1] ram_copy

    cdef int act(self, int code) except? NO_REWARD nogil
    cdef int show(self) noexcept nogil
    cdef int reset(self) except -1 nogil
    cdef int game_over(self) except -1 nogil
    cdef int lives(self) except? NO_REWARD nogil
    cdef int frame_number(self) except? NO_REWARD nogil
    cdef int episode_frame_number(self) except? NO_REWARD nogil
    cdef uint8_t *screen(self) except NULL nogil
    cdef const uint8_t *ram(self) except NULL nogil
    cdef int clone(self, string &state, bint with_generator) except -1 nogil
    cdef int restore(self, const string &state) except -1 nogil
