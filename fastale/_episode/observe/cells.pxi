# Go-Explore's cells: coarse summaries of a game, which are equal in similar situations.


@cython.final
cdef class ScreenCell(Observer):
    """ScreenCell(rom, size, depth)

    The screen in gray, area-resized to `size`, with levels 0 to `depth`.
    """

    cdef Observer small
    cdef Quantizer levels

    def __init__(self, rom, size, depth):
        self.small = PixelObserver(rom, Config(size=size, pool_size=1, stack_size=None))
        self.levels = quantizer(depth)
        super().__init__(self.small.shape, np.uint8)

    cdef int watch_alone(self, Source emulator) except -1 nogil:
        self.small.watch_alone(emulator)
        self.small.advance(NULL)
        return 0

    cdef void write(self, uint8_t *dst) noexcept nogil:
        self.small.write(dst)
        self.levels.apply(dst, dst, self.nbytes)


@cython.final
cdef class RamCell(Observer):
    """RamCell(pairs)

    For each checked (address, divisor), that byte of RAM divided and rounded down.
    """

    cdef vector[int] addresses, divisors
    cdef vector[uint8_t] cell

    def __init__(self, pairs):
        for address, divisor in pairs:
            self.addresses.push_back(address)
            self.divisors.push_back(divisor)
        self.cell.resize(len(pairs))
        super().__init__((len(pairs),), np.uint8)

    cdef int watch_alone(self, Source emulator) except -1 nogil:
        cdef const uint8_t *ram = emulator.ram()
        cdef size_t i
        for i in range(self.nbytes):
            self.cell[i] = ram[self.addresses[i]] // self.divisors[i]
        return 0

    cdef void write(self, uint8_t *dst) noexcept nogil:
        memcpy(dst, self.cell.data(), self.nbytes)
