"""ALE's methods, callable without the GIL. One thread at a time may use an object."""

from libc.stdint cimport uint8_t
from libcpp.string cimport string

cpdef enum:
    RAM_BYTES = 128
    ACTION_CODES = 18

cdef enum:
    NOOP = 0
    RAISED = -2147483647  # from a call that gives any integer


cdef class AleCalls:
    cdef readonly object ale
    cdef readonly int height
    cdef size_t screen_bytes
    cdef void *native  # the C++ object, or NULL if the calls go through Python

    # Plays one frame and gives its reward; after game over, does nothing. The code must be below
    # ACTION_CODES, or ALE exits. The frame may stay undrawn until screen() or show().
    # `strength` scales a paddle's move.
    cdef int act(self, int code, float strength) except? RAISED nogil
    # Brings the screen of `ale` up to the last frame, for those who call it themselves.
    cdef int show(self) noexcept nogil
    # For whoever changes the frame buffers behind ALE's back.
    cdef void outdate_screen(self) noexcept nogil
    # Starts a new game, as ale.reset_game() does. Its screen may stay undrawn too.
    cdef int reset(self) except -1 nogil

    # Each gives what ALE's getter of that name would.
    cdef int game_over(self) except -1 nogil
    cdef int lives(self) except? RAISED nogil
    cdef int frame_number(self) except? RAISED nogil
    cdef int episode_frame_number(self) except? RAISED nogil
    # The palette indices, and the RAM. Both are good until the next call.
    cdef uint8_t *screen(self) except NULL nogil
    cdef const uint8_t *ram(self) except NULL nogil
    # Flags the rows of screen()'s memory that may have changed since that reader last asked about
    # the same memory. False if any may have. `rows` has room for FA_MAX_SCREEN_HEIGHT.
    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil

    # ALE's own states, as bytes. They are not exact, and a damaged one can crash ALE.
    cdef int clone(self, string &state, bint with_generator) except -1 nogil
    cdef int restore(self, const string &state) except -1 nogil

    cdef object _methods
    cdef bint _unshown
    cdef uint8_t[:, ::1] _screen_copy
    cdef uint8_t[::1] _ram_copy
