"""From captured screens to stacked observations and cells. Knows no game rules."""

from functools import lru_cache

import numpy as np

from fastale._core import backend, quantizer
from fastale.config import Config

cimport cython
from libc.string cimport memchr, memcpy, memset
from libcpp.string cimport string

from fastale._core cimport FA_SCREEN_WIDTH, fa_align
from fastale._delta cimport pack_screens, unpack_screens

cnp.import_array()


@lru_cache(maxsize=64)
def _shared_recipe(rom, config, _backend):
    return Recipe(rom.palette, rom.height, config)


@cython.final
cdef class Observer:
    """Observer(rom, config)

    Keeps the screens to pool and the frame stack. The newest frame is always the last one
    redone, for only the rows that have changed since.
    """

    def __init__(self, rom, config):
        self.recipe = _shared_recipe(rom, config, backend())
        self.shape = config.observation_shape(rom.height)
        self.dtype = np.dtype(np.float32 if config.scale else np.uint8)
        self.ndim = len(self.shape)
        for axis, side in enumerate(self.shape):
            self.dims[axis] = side
        frame = (self.recipe.fused.height, self.recipe.fused.width, 1 if config.grayscale else 3)
        self.stack = FrameBuffer(config.stack_size or 1, frame)
        self.stack.length = self.stack.capacity
        self.zero_padding = config.padding == "zero"
        self.channels_last = config.channels_last and self.stack.capacity > 1
        self.scale = config.scale
        self.observation_bytes = self.stack.storage.size * self.dtype.itemsize
        if self.channels_last and self.scale:
            self.interleaved.resize(self.stack.storage.size)
        self.screen_bytes = rom.height * FA_SCREEN_WIDTH
        self.screen_memory.resize(self.recipe.fused.pool_size * self.screen_bytes + 64)
        self.scratch.resize(self.recipe.scratch_bytes)
        self.screens.screens = fa_align(self.screen_memory.data())
        self.screens.scratch = self.scratch.data()
        self.invalidate()

    cdef uint8_t *slot(self, int index) noexcept nogil:
        return self.screens.screens + index * self.screen_bytes

    cdef void capture(self, const uint8_t *screen, uint8_t *displaced=NULL) noexcept nogil:
        """Replaces the oldest of the screens to pool. `displaced` is for push_lingering()."""
        cdef uint8_t *oldest = self.slot(self.next_slot)
        cdef int rows = self.recipe.fused.screen_height
        if displaced != NULL and memchr(self.screens.changed, 1, rows) != NULL:
            memcpy(displaced, oldest, self.screen_bytes)  # the flags will not tell which rows went
        self.recipe.fused.kernels.update_rows(screen, oldest, displaced, self.screens.changed, rows)
        self.next_slot = (self.next_slot + 1) % self.recipe.fused.pool_size

    cdef void capture_alone(self, const uint8_t *screen) noexcept nogil:
        """Replaces them all, so that the next frame is unpooled."""
        for _ in range(self.recipe.fused.pool_size):
            self.capture(screen)

    cdef void invalidate(self) noexcept nogil:
        memset(self.screens.changed, 1, sizeof(self.screens.changed))

    cdef uint8_t *repeat(self) noexcept nogil:
        """Adds the newest frame to the stack again."""
        cdef uint8_t *previous = self.stack.frame(self.stack.capacity - 1)
        cdef uint8_t *frame = self.stack.advance()
        if frame != previous:
            self.recipe.fused.kernels.copy(previous, frame, self.stack.frame_bytes)
        return frame

    cdef void push(self) noexcept nogil:
        """Adds the pool of the captured screens to the stack."""
        self.recipe.render(&self.screens, NULL, self.repeat())

    cdef void push_lingering(self, uint8_t *displaced) noexcept nogil:
        """The same, but the screen that a capture into the first slot displaced is pooled too."""
        cdef size_t at
        cdef int row
        for row in range(self.recipe.fused.screen_height):
            at = row * FA_SCREEN_WIDTH
            if not self.screens.changed[row]:
                memcpy(displaced + at, self.slot(0) + at, FA_SCREEN_WIDTH)
        self.recipe.render(&self.screens, displaced, self.repeat())
        self.invalidate()

    cdef void start(self) noexcept nogil:
        """Begins a new stack with the pool of the captured screens."""
        cdef Py_ssize_t index, last = self.stack.capacity - 1
        self.push()
        for index in range(last):
            if self.zero_padding:
                memset(self.stack.frame(index), 0, self.stack.frame_bytes)
            else:
                memcpy(self.stack.frame(index), self.stack.frame(last), self.stack.frame_bytes)

    cdef void interleave(self, uint8_t *dst) noexcept nogil:
        cdef const uint8_t *frames[256]
        cdef Py_ssize_t index, count = self.stack.capacity
        cdef size_t pixel, pixels = self.recipe.fused.height * self.recipe.fused.width
        for index in range(count):
            frames[index] = self.stack.frame(index)
        if self.stack.frame_bytes == pixels:
            self.recipe.fused.kernels.interleave(frames, count, dst, pixels)
            return
        for pixel in range(pixels):
            for index in range(count):
                memcpy(dst + 3 * (pixel * count + index), frames[index] + 3 * pixel, 3)

    cdef void write(self, uint8_t *dst) noexcept nogil:
        cdef Py_ssize_t index
        cdef size_t size = self.stack.frame_bytes
        if self.channels_last and self.scale:
            self.interleave(self.interleaved.data())
            self.recipe.fused.kernels.scale(
                self.interleaved.data(), <float *>dst, self.interleaved.size()
            )
        elif self.channels_last:
            self.interleave(dst)
        elif self.scale:
            for index in range(self.stack.capacity):
                self.recipe.fused.kernels.scale(
                    self.stack.frame(index), <float *>dst + index * size, size
                )
        else:
            for index in range(self.stack.capacity):
                self.recipe.fused.kernels.copy(self.stack.frame(index), dst + index * size, size)

    cdef cnp.ndarray empty(self):
        return cnp.PyArray_EMPTY(
            self.ndim, self.dims, cnp.NPY_FLOAT32 if self.scale else cnp.NPY_UINT8, 0
        )

    cdef tuple save(self):
        cdef string pooled
        pack_screens(self.slot(0), self.recipe.fused.pool_size, self.screen_bytes, pooled)
        return <bytes>pooled, self.stack.__array__().tobytes(), self.next_slot

    cdef int check(self, bytes pooled, bytes stack, int next_slot) except -1:
        cdef int count = self.recipe.fused.pool_size
        cdef cnp.ndarray trial = np.empty(count * self.screen_bytes, np.uint8)
        if not (
            0 <= next_slot < count
            and len(stack) == self.stack.storage.size
            and unpack_screens(pooled, count, self.screen_bytes, <uint8_t *>trial.data)
        ):
            raise ValueError("the saved frames are damaged")
        return 0

    cdef int load(self, bytes pooled, bytes stack, int next_slot) except -1:
        """Takes back what save() gave and check() passed."""
        unpack_screens(pooled, self.recipe.fused.pool_size, self.screen_bytes, self.slot(0))
        memcpy(self.stack.memory, <const char *>stack, len(stack))
        self.stack.newest = self.stack.capacity - 1
        self.next_slot = next_slot
        self.invalidate()
        return 0


@cython.final
cdef class CellMaker:
    """CellMaker(rom, size, depth)

    Makes the Go-Explore cell of one screen after another.
    """

    def __init__(self, rom, size, depth):
        self.small = Observer(rom, Config(size=size, pool_size=1, stack_size=None))
        self.shape = self.small.shape
        self.levels = quantizer(depth)
        self.cell.resize(self.small.observation_bytes)

    cdef void update(self, const uint8_t *screen) noexcept nogil:
        self.small.capture(screen)
        self.small.push()
        self.levels.apply(self.small.stack.memory, self.cell.data(), self.cell.size())

    cdef bytes key(self):
        return (<char *>self.cell.data())[:self.cell.size()]
