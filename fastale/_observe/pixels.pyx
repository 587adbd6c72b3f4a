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
from fastale._observe.observer cimport Watching
from fastale._observe.stacked cimport StackedObserver
from fastale._storage.delta cimport pack_screens, unpack_screens
from fastale._storage.strings cimport copied

cdef enum Ending:
    LAST, GYMNASIUM, ENVPOOL, DOPAMINE

_ENDINGS = {"last": LAST, "gymnasium": GYMNASIUM, "envpool": ENVPOOL, "dopamine": DOPAMINE}


@lru_cache(maxsize=64)
def _shared_recipe(rom, config, _backend):
    return Recipe(
        rom.palette.rgb, rom.palette.gray, config.rows_read(rom.height), config.size,
        config.interpolation, config.pool_size, config.pool, config.order, config.gray_in_use,
    )


cdef tuple saved_parts(dict saved):
    return saved.get("pooled", b""), saved.get("next_slot", 0)


@cython.final
cdef class PixelObserver(StackedObserver):
    """PixelObserver(rom, config)

    Keeps the screens to pool. The newest frame is always the last one
    redone, for only the rows that have changed since. Where a step is cut short, at X:

        frame              1  2  3  4
        whole step         .  .  c  c    c is a capture
        "last"             .  X  c  c    the unplayed frames repeat the final screen
        the others         .  X          the previous frame again
        "gymnasium"        .  .  c  X    frame 3 is pooled with the previous step's two
        "envpool"          .  .  X  c    as "last"
        "dopamine"         .  .  X       frame 3 is pooled with the previous step's frame 4
    """

    cdef Recipe recipe
    cdef fa_screens screens
    cdef vector[uint8_t] screen_memory, scratch
    cdef size_t screen_bytes
    cdef int next_slot
    cdef Ending ending

    def __init__(self, rom, config):
        height = config.rows_read(rom.height)
        self.recipe = _shared_recipe(rom, config, backend())
        frame = (self.recipe.fused.height, self.recipe.fused.width, 1 if config.grayscale else 3)
        super().__init__(config, rom.height, frame, config.pool_size)
        self.ending = _ENDINGS[config.final_frame]
        self.screen_bytes = height * FA_SCREEN_WIDTH
        self.screen_memory.resize(self.span * self.screen_bytes + 64)
        self.scratch.resize(self.recipe.scratch_bytes)
        self.screens.screens = fa_align(self.screen_memory.data())
        self.screens.scratch = self.scratch.data()
        self.invalidate()

    # Screens

    cdef int watch(self, AleCalls emulator, Watching *step) except -1 nogil:
        cdef uint8_t *displaced = NULL
        if step and self.ending != LAST:
            if self.misses(step):
                return 0
            if not step.taken:
                self.next_slot = 0
                if self.ending == GYMNASIUM:
                    displaced = step.scratch
            step.taken += 1
        self.capture(emulator.screen(), displaced)
        return 0

    cdef bint misses(self, const Watching *step) noexcept nogil:
        if self.ending == GYMNASIUM:
            return step.cut
        return step.unplayed and (self.ending == DOPAMINE or not step.taken)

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

    cdef void advance(self, Watching *step) noexcept nogil:
        cdef bint stale = step != NULL and step.cut and self.ending != LAST
        if stale and step.taken == 0:
            self.repeat()
        elif stale and step.taken == 1 and self.ending == GYMNASIUM:
            self.push_lingering(step.scratch)
        else:
            self.recipe.render(&self.screens, NULL, self.repeat())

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

    # The saved form

    cdef dict save(self):
        cdef string pooled
        pack_screens(self.slot(0), self.span, self.screen_bytes, pooled)
        return {"pooled": <bytes>pooled, **StackedObserver.save(self), "next_slot": self.next_slot}

    cdef int check(self, dict saved) except -1:
        cdef uint8_t[::1] trial = np.empty(self.span * self.screen_bytes, np.uint8)
        pooled, next_slot = saved_parts(saved)
        if not (
            (type(pooled), type(next_slot)) == (bytes, int)
            and 0 <= next_slot < self.span
            and unpack_screens(copied(pooled), self.span, self.screen_bytes, &trial[0])
        ):
            raise ValueError("the saved frames are damaged")
        return StackedObserver.check(self, saved)

    cdef int load(self, dict saved, AleCalls emulator) except -1:
        pooled, self.next_slot = saved_parts(saved)
        unpack_screens(copied(pooled), self.span, self.screen_bytes, self.slot(0))
        self.invalidate()
        return StackedObserver.load(self, saved, emulator)
