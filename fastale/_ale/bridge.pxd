"""The engine under one loaded ROM, and its way into ALE's chips. Use it only while attached."""

from libc.stdint cimport uint8_t, uint16_t


# The frame buffer that a C++ ALEInterface's screen is a copy of, or NULL if there is no such thing.
cdef uint8_t *engine_screen(void *interface) noexcept nogil
# As AleCalls.take_changes, for that buffer.
cdef bint take_screen_changes(void *interface, const void *reader, uint8_t *rows) noexcept nogil


cdef class Engine:
    # False once ALE has loaded another ROM.
    cdef bint attached(self) noexcept nogil

    # Copy the chips and both frame buffers out and in, within one process and one ROM.
    cdef size_t most_bytes(self) noexcept nogil
    cdef size_t save(self, uint8_t *out) noexcept nogil
    cdef void load(self, const uint8_t *saved) noexcept nogil

    # The pixels of the frame buffer on show, or of the one behind it.
    cdef const uint8_t *pixels(self, bint behind) noexcept nogil
    # As AleCalls.take_changes, for the one on show.
    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil
    # The memory of pixels(), to be overwritten.
    cdef uint8_t *blank_pixels(self, bint behind) noexcept nogil
    # After ALE's restoreState, works out the video chip's fields that its states leave out.
    cdef void complete_video(self) noexcept nogil
    # Reads an address of the cartridge, for the switch that this causes.
    cdef void touch_cartridge(self, uint16_t address) noexcept nogil

    # The console's own RAM, ALE's System, and its random generator.
    cdef const uint8_t *ram(self) noexcept nogil
    cdef void *system(self) noexcept nogil
    cdef void *generator(self) noexcept nogil

    cdef void *_bridge
    cdef object _rom
    cdef object __weakref__
