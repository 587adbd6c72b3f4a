"""An observer of the last few frames, laid out as a Config says. Subclasses make the frames."""

from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from fastale._core cimport fa_kernels
from fastale._observe.frame_buffer cimport FrameBuffer
from fastale._observe.observer cimport Observer


cdef class StackedObserver(Observer):
    # It is always full. A subclass's advance() adds a frame, and begin() pads the stack with that.
    cdef FrameBuffer stack

    # Adds the newest frame to the stack again, and gives where it now is.
    cdef uint8_t *repeat(self) noexcept nogil

    cdef const fa_kernels *_kernels
    cdef vector[uint8_t] _interleaved
    cdef vector[const uint8_t *] _frames_in_order
    cdef size_t _channels
    cdef bint _zero_padding, _channels_last, _scale
    cdef void _interleave(self, uint8_t *dst) noexcept nogil
