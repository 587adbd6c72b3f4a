# What all observers share. observer.pxd has the contract.


cdef class Observer:
    """Observer(shape, dtype, span=1)"""

    def __init__(self, shape, dtype, span=1):
        self.shape, self.dtype, self.span = shape, np.dtype(dtype), span
        self.nbytes = math.prod(shape) * self.dtype.itemsize
        self._ndim, self._type = len(shape), self.dtype.num
        self._dims = (*shape, 0, 0, 0, 0)[:4]

    cdef int watch(self, Source emulator, Watching *step) except -1 nogil:
        return self.watch_alone(emulator)

    cdef int watch_alone(self, Source emulator) except -1 nogil:
        raise NotImplementedError

    cdef void begin(self) noexcept nogil:
        pass

    cdef void advance(self, Watching *step) noexcept nogil:
        pass

    cdef void write(self, uint8_t *dst) noexcept nogil:
        pass

    cdef cnp.ndarray empty(self):
        return cnp.PyArray_EMPTY(self._ndim, self._dims, self._type, 0)

    cdef cnp.ndarray as_array(self):
        cdef cnp.ndarray array = self.empty()
        self.write(<uint8_t *>array.data)
        return array

    cdef bytes as_bytes(self):
        cdef bytes written = PyBytes_FromStringAndSize(NULL, self.nbytes)
        self.write(<uint8_t *>PyBytes_AS_STRING(written))
        return written

    cdef int save(self, vector[string] &parts) except -1 nogil:
        return 0

    cdef int load(self, const vector[string] &parts, Source emulator) except -1 nogil:
        return self.watch_alone(emulator)

    cdef dict to_stored(self):
        return {}

    cdef int from_stored(self, dict stored) except -1:
        return 0


def observer_for(rom, config):
    return (RamObserver if config.obs_type == "ram" else PixelObserver)(rom, config)
