# The frame stack, with its padding and its layout, and the simplest use of it: RAM.


cdef class StackedObserver(Observer):
    """StackedObserver(config, screen_height, frame, span)

    `frame` is one frame's (height, width, channels). A subclass's advance() makes the frames.
    """

    cdef FrameBuffer stack  # always full
    cdef const fa_kernels *_kernels
    cdef vector[uint8_t] _interleaved
    cdef vector[const uint8_t *] _frames_in_order
    cdef size_t _channels
    cdef bint _zero_padding, _channels_last, _scale

    def __init__(self, config, screen_height, frame, span):
        dtype = np.float32 if config.scale else np.uint8
        super().__init__(config.observation_shape(screen_height), dtype, span)
        self.stack = FrameBuffer(config.stack_size or 1, frame)
        self.stack.mark_full()
        self._kernels, self._channels = kernels_in_use(), frame[2]
        self._frames_in_order.resize(self.stack.capacity)
        self._zero_padding = config.padding == "zero"
        self._channels_last = config.channels_last and self.stack.capacity > 1
        self._scale = config.scale
        if self._channels_last and self._scale:
            self._interleaved.resize(self.stack.capacity * self.stack.frame_bytes)

    cdef void begin(self) noexcept nogil:
        cdef Py_ssize_t index, last = self.stack.capacity - 1
        self.advance(NULL)
        for index in range(last):
            if self._zero_padding:
                memset(self.stack.frame(index), 0, self.stack.frame_bytes)
            else:
                memcpy(self.stack.frame(index), self.stack.frame(last), self.stack.frame_bytes)

    cdef uint8_t *repeat(self) noexcept nogil:
        """Adds the newest frame to the stack again, and gives the copy's memory."""
        cdef uint8_t *previous = self.stack.frame(self.stack.capacity - 1)
        cdef uint8_t *frame = self.stack.advance()
        if frame != previous:
            self._kernels.copy(previous, frame, self.stack.frame_bytes)
        return frame

    cdef void _interleave(self, uint8_t *dst) noexcept nogil:
        cdef const uint8_t **frames = self._frames_in_order.data()
        cdef Py_ssize_t index, count = self.stack.capacity
        cdef size_t pixel, pixels = self.stack.frame_bytes // self._channels
        for index in range(count):
            frames[index] = self.stack.frame(index)
        if self._channels == 1:
            self._kernels.interleave(frames, count, dst, pixels)
            return
        for pixel in range(pixels):
            for index in range(count):
                memcpy(dst + 3 * (pixel * count + index), frames[index] + 3 * pixel, 3)

    cdef void write(self, uint8_t *dst) noexcept nogil:
        cdef Py_ssize_t index
        cdef size_t size = self.stack.frame_bytes
        if self._channels_last and self._scale:
            self._interleave(self._interleaved.data())
            self._kernels.scale(self._interleaved.data(), <float *>dst, self._interleaved.size())
        elif self._channels_last:
            self._interleave(dst)
        elif self._scale:
            for index in range(self.stack.capacity):
                self._kernels.scale(self.stack.frame(index), <float *>dst + index * size, size)
        else:
            for index in range(self.stack.capacity):
                self._kernels.copy(self.stack.frame(index), dst + index * size, size)

    cdef int save(self, vector[string] &parts) except -1 nogil:
        cdef Py_ssize_t index
        parts.resize(1)
        parts[0].reserve(self.stack.capacity * self.stack.frame_bytes)
        for index in range(self.stack.capacity):
            parts[0].append(<char *>self.stack.frame(index), self.stack.frame_bytes)
        return 0

    cdef int load(self, const vector[string] &parts, Source emulator) except -1 nogil:
        self.stack.load(<const uint8_t *>parts[0].data())
        return 0

    cdef dict to_stored(self):
        return {"stack": self.stack.__array__().tobytes()}

    cdef int from_stored(self, dict stored) except -1:
        stack, size = stored.get("stack"), self.stack.capacity * self.stack.frame_bytes
        if type(stack) is not bytes or <size_t>len(stack) != size:
            raise ValueError("the saved frames are damaged")
        self.stack.load(<const uint8_t *>stack)
        return 0


@cython.final
cdef class RamObserver(StackedObserver):
    """RamObserver(rom, config)

    A frame of the stack is the RAM after a step.
    """

    cdef uint8_t latest[RAM_BYTES]

    def __init__(self, rom, config):
        super().__init__(config, rom.height, (1, RAM_BYTES, 1), 1)
        self.blind = True

    cdef int watch_alone(self, Source emulator) except -1 nogil:
        memcpy(self.latest, emulator.ram(), RAM_BYTES)
        return 0

    cdef void advance(self, Watching *step) noexcept nogil:
        memcpy(self.stack.advance(), self.latest, RAM_BYTES)
