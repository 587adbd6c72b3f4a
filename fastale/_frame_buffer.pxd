from libc.stdint cimport uint8_t


cdef class FrameBuffer:
    cdef readonly Py_ssize_t capacity
    cdef readonly tuple shape
    cdef readonly object dtype
    cdef object storage
    cdef uint8_t *memory
    cdef size_t frame_bytes
    cdef Py_ssize_t length, newest

    cdef uint8_t *frame(self, Py_ssize_t index) noexcept nogil
    cdef uint8_t *advance(self) noexcept nogil
    cdef checked(self, frame)
