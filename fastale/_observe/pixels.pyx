"""From screens to stacked frames, under a Config's pixel options."""

from functools import lru_cache

import numpy as np

from fastale._core import backend

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memchr, memcpy, memset
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._ale.calls cimport AleCalls
from fastale._core cimport FA_SCREEN_WIDTH, Recipe, fa_align, fa_screens
from fastale._observe.frame_buffer cimport FrameBuffer
from fastale._observe.observer cimport Observer, Watching
from fastale._storage.delta cimport pack_screens, unpack_screens
from fastale._storage.strings cimport copied


@lru_cache(maxsize=64)
def _shared_recipe(rom, config, _backend):
    return Recipe(
        rom.palette.rgb, rom.palette.gray, rom.height, config.size, config.interpolation,
        config.pool_size, config.pool, config.order, config.gray_in_use,
    )


cdef tuple saved_parts(dict saved):
    return saved.get("pooled", b""), saved.get("stack", b""), saved.get("next_slot", 0)


@cython.final
cdef class PixelObserver(Observer):
    """PixelObserver(rom, config)

    Keeps the screens to pool and the frame stack. The newest frame is always the last one
    redone, for only the rows that have changed since. Where a step is cut short, at X:

        frame              1  2  3  4
        whole step         .  .  c  c    c is a capture
        "last"             .  X  c  c    the unplayed frames repeat the final screen
        "gymnasium"        .  X          the previous frame again
        "gymnasium"        .  .  c  X    frame 3 is pooled with the previous step's two
    """

    cdef Recipe recipe
    cdef FrameBuffer stack
    cdef fa_screens screens
    cdef vector[uint8_t] screen_memory, scratch, interleaved
    cdef vector[const uint8_t *] frames_in_order
    cdef size_t screen_bytes
    cdef int next_slot
    cdef bint zero_padding, channels_last, scale, stale_ending

    def __init__(self, rom, config):
        dtype = np.float32 if config.scale else np.uint8
        super().__init__(config.observation_shape(rom.height), dtype, config.pool_size)
        self.recipe = _shared_recipe(rom, config, backend())
        frame = (self.recipe.fused.height, self.recipe.fused.width, 1 if config.grayscale else 3)
        self.stack = FrameBuffer(config.stack_size or 1, frame)
        self.stack.mark_full()
        self.frames_in_order.resize(self.stack.capacity)
        self.zero_padding = config.padding == "zero"
        self.channels_last = config.channels_last and self.stack.capacity > 1
        self.scale = config.scale
        self.stale_ending = config.final_frame == "gymnasium"
        if self.channels_last and self.scale:
            self.interleaved.resize(self.stack.capacity * self.stack.frame_bytes)
        self.screen_bytes = rom.height * FA_SCREEN_WIDTH
        self.screen_memory.resize(self.span * self.screen_bytes + 64)
        self.scratch.resize(self.recipe.scratch_bytes)
        self.screens.screens = fa_align(self.screen_memory.data())
        self.screens.scratch = self.scratch.data()
        self.invalidate()

    # Screens

    cdef int watch(self, AleCalls emulator, Watching *step) except -1 nogil:
        cdef uint8_t *displaced = NULL
        if step and self.stale_ending:
            if step.cut:
                return 0
            if not step.taken:
                self.next_slot, displaced = 0, step.scratch
            step.taken += 1
        self.capture(emulator.screen(), displaced)
        return 0

    cdef int watch_alone(self, AleCalls emulator) except -1 nogil:
        cdef const uint8_t *screen = emulator.screen()
        for _ in range(self.span):
            self.capture(screen, NULL)
        return 0

    cdef uint8_t *slot(self, int index) noexcept nogil:
        return self.screens.screens + index * self.screen_bytes

    cdef void capture(self, const uint8_t *screen, uint8_t *displaced) noexcept nogil:
        """Replaces the oldest of the screens to pool. `displaced` is for push_lingering()."""
        cdef uint8_t *oldest = self.slot(self.next_slot)
        cdef int rows = self.recipe.fused.screen_height
        if displaced != NULL and memchr(self.screens.changed, 1, rows) != NULL:
            memcpy(displaced, oldest, self.screen_bytes)  # the flags will not tell which rows went
        self.recipe.fused.kernels.update_rows(screen, oldest, displaced, self.screens.changed, rows)
        self.next_slot = (self.next_slot + 1) % self.span

    cdef void invalidate(self) noexcept nogil:
        memset(self.screens.changed, 1, sizeof(self.screens.changed))

    # The stack

    cdef void begin(self) noexcept nogil:
        cdef Py_ssize_t index, last = self.stack.capacity - 1
        self.advance(NULL)
        for index in range(last):
            if self.zero_padding:
                memset(self.stack.frame(index), 0, self.stack.frame_bytes)
            else:
                memcpy(self.stack.frame(index), self.stack.frame(last), self.stack.frame_bytes)

    cdef void advance(self, Watching *step) noexcept nogil:
        cdef bint stale = step != NULL and step.cut and self.stale_ending
        if stale and step.taken == 0:
            self.repeat()
        elif stale and step.taken == 1:
            self.push_lingering(step.scratch)
        else:
            self.recipe.render(&self.screens, NULL, self.repeat())

    cdef uint8_t *repeat(self) noexcept nogil:
        """Adds the newest frame to the stack again."""
        cdef uint8_t *previous = self.stack.frame(self.stack.capacity - 1)
        cdef uint8_t *frame = self.stack.advance()
        if frame != previous:
            self.recipe.fused.kernels.copy(previous, frame, self.stack.frame_bytes)
        return frame

    cdef void push_lingering(self, uint8_t *displaced) noexcept nogil:
        """Adds a frame that also pools the screen which the first slot's capture displaced."""
        cdef size_t at
        cdef int row
        for row in range(self.recipe.fused.screen_height):
            at = row * FA_SCREEN_WIDTH
            if not self.screens.changed[row]:
                memcpy(displaced + at, self.slot(0) + at, FA_SCREEN_WIDTH)
        self.recipe.render(&self.screens, displaced, self.repeat())
        self.invalidate()

    # The observation

    cdef void interleave(self, uint8_t *dst) noexcept nogil:
        cdef const uint8_t **frames = self.frames_in_order.data()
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

    # The saved form

    cdef dict save(self):
        cdef string pooled
        pack_screens(self.slot(0), self.span, self.screen_bytes, pooled)
        stack = self.stack.__array__().tobytes()
        return {"pooled": <bytes>pooled, "stack": stack, "next_slot": self.next_slot}

    cdef int check(self, dict saved) except -1:
        cdef uint8_t[::1] trial = np.empty(self.span * self.screen_bytes, np.uint8)
        pooled, stack, next_slot = saved_parts(saved)
        if not (
            (type(pooled), type(stack), type(next_slot)) == (bytes, bytes, int)
            and 0 <= next_slot < self.span
            and <size_t>len(stack) == self.stack.capacity * self.stack.frame_bytes
            and unpack_screens(copied(pooled), self.span, self.screen_bytes, &trial[0])
        ):
            raise ValueError("the saved frames are damaged")
        return 0

    cdef int load(self, dict saved, AleCalls emulator) except -1:
        pooled, stack, self.next_slot = saved_parts(saved)
        unpack_screens(copied(pooled), self.span, self.screen_bytes, self.slot(0))
        self.stack.load(<const uint8_t *>stack)
        self.invalidate()
        return 0
