cimport numpy as cnp
from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from fastale._core cimport Quantizer, Recipe, fa_screens
from fastale._frame_buffer cimport FrameBuffer


cdef class Observer:
    cdef readonly tuple shape
    cdef readonly object dtype
    cdef Recipe recipe
    cdef FrameBuffer stack
    cdef fa_screens screens
    cdef vector[uint8_t] screen_memory, scratch, interleaved
    cdef size_t screen_bytes, observation_bytes
    cdef int next_slot, ndim
    cdef cnp.npy_intp dims[4]
    cdef bint zero_padding, channels_last, scale

    cdef uint8_t *slot(self, int index) noexcept nogil
    cdef void capture(self, const uint8_t *screen, uint8_t *displaced=*) noexcept nogil
    cdef void capture_alone(self, const uint8_t *screen) noexcept nogil
    cdef void invalidate(self) noexcept nogil
    cdef uint8_t *repeat(self) noexcept nogil
    cdef void push(self) noexcept nogil
    cdef void push_lingering(self, uint8_t *displaced) noexcept nogil
    cdef void start(self) noexcept nogil
    cdef void interleave(self, uint8_t *dst) noexcept nogil
    cdef void write(self, uint8_t *dst) noexcept nogil
    cdef cnp.ndarray empty(self)
    cdef tuple save(self)
    cdef int check(self, bytes pooled, bytes stack, int next_slot) except -1
    cdef int load(self, bytes pooled, bytes stack, int next_slot) except -1


cdef class CellMaker:
    cdef readonly tuple shape
    cdef Observer small
    cdef Quantizer levels
    cdef vector[uint8_t] cell

    cdef void update(self, const uint8_t *screen) noexcept nogil
    cdef bytes key(self)
