"""The circular frame buffer, as compiled code uses it: unchecked, and in place."""

from libc.stdint cimport uint8_t


cdef class FrameBuffer:
    cdef readonly Py_ssize_t capacity
    cdef readonly tuple shape
    cdef readonly object dtype
    cdef size_t frame_bytes

    # The memory of a frame that it holds, counted from the oldest.
    cdef uint8_t *frame(self, Py_ssize_t index) noexcept nogil
    # Makes room for one more frame, dropping the oldest if it is full, and gives where it goes.
    cdef uint8_t *advance(self) noexcept nogil
    # Counts every slot as a frame. Those never written are zeros.
    cdef void mark_full(self) noexcept nogil
    # Replaces all that it holds with `capacity` frames, oldest first.
    cdef void load(self, const uint8_t *frames) noexcept nogil

    cdef object _storage
    cdef uint8_t *_memory
    cdef Py_ssize_t _length, _newest
    cdef _checked(self, frame)
