# The circular frame buffer.

MAX_BYTES = 1 << 36


def _fits(frame, array, dtype):
    """Whether `frame` converts without loss. Floats may round; Python's ints go by their value."""
    if np.can_cast(array.dtype, dtype, "same_kind" if dtype.kind in "fc" else "safe"):
        return True
    from_python = not isinstance(frame, (np.ndarray, np.generic))
    return from_python and array.dtype.kind == "i" and np.array_equal(array.astype(dtype), array)


cdef class FrameBuffer:
    """FrameBuffer(capacity, shape, dtype=np.uint8)

    Holds the latest `capacity` frames. Indexing and `np.asarray` count from the oldest, and
    give copies.
    """

    cdef readonly Py_ssize_t capacity
    cdef readonly tuple shape
    cdef readonly object dtype
    cdef size_t frame_bytes
    cdef object _storage
    cdef uint8_t *_memory
    cdef Py_ssize_t _length, _newest

    def __cinit__(self, capacity, shape, dtype=np.uint8):
        sides = shape if is_sequence(shape) else (shape,)
        self.shape = tuple([integer("each side of shape", side, 1) for side in sides])
        self.dtype = np.dtype(dtype)
        if self.dtype.kind not in "biufc":
            raise TypeError(f"dtype must be a number or bool, not {self.dtype}")
        frame_bytes = math.prod(self.shape) * self.dtype.itemsize
        if integer("capacity", capacity, 1) * frame_bytes > MAX_BYTES:
            raise ValueError(f"{capacity} frames of shape {self.shape} take more than 64 GiB")
        self.capacity, self.frame_bytes = capacity, frame_bytes
        self._storage = np.zeros((self.capacity, *self.shape), self.dtype)
        self._memory = <uint8_t *>cnp.PyArray_DATA(self._storage)

    cdef uint8_t *frame(self, Py_ssize_t index) noexcept nogil:
        """The memory of a frame that it holds, counted from the oldest."""
        cdef Py_ssize_t slot = self._newest - (self._length - 1 - index)
        return self._memory + (slot + self.capacity if slot < 0 else slot) * self.frame_bytes

    cdef uint8_t *advance(self) noexcept nogil:
        """Makes room for one more frame, dropping the oldest if it is full. Gives its memory."""
        self._newest = (self._newest + 1) % self.capacity
        self._length = min(self._length + 1, self.capacity)
        return self.frame(self._length - 1)

    cdef void mark_full(self) noexcept nogil:
        """Counts every slot as a frame. Those never written are zeros."""
        self._length = self.capacity

    cdef void load(self, const uint8_t *frames) noexcept nogil:
        """Replaces all that it holds with `capacity` frames, oldest first."""
        memcpy(self._memory, frames, self.capacity * self.frame_bytes)
        self._length, self._newest = self.capacity, self.capacity - 1

    cdef _checked(self, frame):
        array = np.asarray(frame)
        if array.shape != self.shape:
            raise ValueError(f"the frame must have shape {self.shape}, not {array.shape}")
        if array.dtype != self.dtype and not _fits(frame, array, self.dtype):
            raise TypeError(f"a frame of {array.dtype} does not fit a buffer of {self.dtype}")
        return np.ascontiguousarray(array, self.dtype)

    def append(self, frame):
        """Adds a copy of the frame, dropping the oldest if the buffer is full."""
        frame = self._checked(frame)
        memcpy(self.advance(), cnp.PyArray_DATA(frame), self.frame_bytes)

    def fill(self, frame):
        """Makes the buffer full of copies of the frame."""
        self._storage[:] = self._checked(frame).reshape(self.shape)
        self.mark_full()

    def clear(self):
        self._length = 0

    def __len__(self):
        return self._length

    def __getitem__(self, index):
        if isinstance(index, slice):
            return self.__array__()[index]
        index = operator.index(index)
        if not -self._length <= index < self._length:
            raise IndexError(f"index {index} is outside a buffer of {self._length} frames")
        slot = (self.frame(index % self._length) - self._memory) // self.frame_bytes
        return self._storage[slot].copy()

    def __array__(self, dtype=None, copy=None):
        if copy is False:
            raise ValueError("a FrameBuffer has to be copied to put its frames in order")
        frames = np.empty((self._length, *self.shape), self.dtype)
        cdef uint8_t *dst = <uint8_t *>cnp.PyArray_DATA(frames)
        cdef Py_ssize_t index
        for index in range(self._length):
            memcpy(dst + index * self.frame_bytes, self.frame(index), self.frame_bytes)
        return frames if dtype is None else frames.astype(dtype, copy=False)

    def __reduce__(self):
        return type(self), (self.capacity, self.shape, self.dtype), None, iter(self.__array__())

    def __repr__(self):
        return f"<FrameBuffer of {self._length}/{self.capacity} {self.dtype} frames {self.shape}>"
