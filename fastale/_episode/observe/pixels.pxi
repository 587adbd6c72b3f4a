# From screens to stacked frames, under a Config's pixel options.

cdef extern from "csrc/rows.h" nogil:
    enum: FA_MOST_PACKED_BYTES
    uint8_t *fa_pack_rows(const uint8_t *rows, const uint8_t *other, int count, uint8_t *out)
    void fa_unpack_rows(const uint8_t *packed, const uint8_t *other, int count, uint8_t *rows)


ctypedef const uint8_t *Memory

cdef enum Ending:
    LAST, GYMNASIUM, ENVPOOL, DOPAMINE

_ENDINGS = {"last": LAST, "gymnasium": GYMNASIUM, "envpool": ENVPOOL, "dopamine": DOPAMINE}


@lru_cache(maxsize=64)
def _shared_recipe(rom, config, _backend):
    return Recipe(
        rom.palette.rgb, rom.palette.gray, config.rows_read(rom.height), config.size,
        config.interpolation, config.pool_size, config.pool, config.order, config.gray_in_use,
    )


@cython.final
cdef class PixelObserver(StackedObserver):
    """PixelObserver(rom, config)

    Captures the screens to pool. Each new frame starts as a copy of the one before, and only its
    changed rows are redone. `final_frame` decides what a step shows if it is cut short, at X:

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
    cdef vector[Memory] sources  # the frame buffer that each slot last captured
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
        self.sources.resize(self.span)
        self.scratch.resize(self.recipe.scratch_bytes)
        self.screens.screens = fa_align(self.screen_memory.data())
        self.screens.scratch = self.scratch.data()
        self.invalidate()

    # Screens

    cdef int watch(self, Source emulator, Watching *step) except -1 nogil:
        cdef uint8_t *displaced = NULL
        if step and self.ending != LAST:
            if self.misses(step):
                return 0
            if not step.taken:
                self.next_slot = 0
                if self.ending == GYMNASIUM:
                    displaced = step.scratch
            step.taken += 1
        return self.capture(emulator, displaced)

    cdef bint misses(self, const Watching *step) noexcept nogil:
        if self.ending == GYMNASIUM:
            return step.cut
        return step.unplayed and (self.ending == DOPAMINE or not step.taken)

    cdef int watch_alone(self, Source emulator) except -1 nogil:
        for _ in range(self.span):
            self.capture(emulator, NULL)
        return 0

    cdef uint8_t *slot(self, int index) noexcept nogil:
        return self.screens.screens + index * self.screen_bytes

    cdef int capture(self, Source emulator, uint8_t *displaced) except -1 nogil:
        """Replaces the oldest of the screens to pool. `displaced` is for push_lingering()."""
        cdef const uint8_t *screen = emulator.screen()
        cdef uint8_t *oldest = self.slot(self.next_slot)
        cdef uint8_t suspects[FA_MAX_SCREEN_HEIGHT]
        cdef int rows = self.recipe.fused.screen_height
        cdef bint known = emulator.take_changes(oldest, suspects)
        known &= self.sources[self.next_slot] == screen
        if displaced != NULL and memchr(self.screens.changed, 1, rows) != NULL:
            memcpy(displaced, oldest, self.screen_bytes)  # flags are already set, so copy every row
        self.recipe.fused.kernels.update_rows(
            screen, &suspects[0] if known else NULL, oldest, displaced, self.screens.changed, rows
        )
        self.sources[self.next_slot] = screen
        self.next_slot = (self.next_slot + 1) % self.span
        return 0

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
        """Adds a frame that pools three screens, as Gymnasium does. `displaced` is the oldest."""
        cdef size_t at
        cdef int row
        for row in range(self.recipe.fused.screen_height):
            at = row * FA_SCREEN_WIDTH
            if not self.screens.changed[row]:
                memcpy(displaced + at, self.slot(0) + at, FA_SCREEN_WIDTH)
        self.recipe.render(&self.screens, displaced, self.repeat())
        self.invalidate()

    # The saved forms

    cdef const uint8_t *slot_before(self, int index) noexcept nogil:
        return self.slot(index - 1) if index else NULL

    cdef int save(self, vector[string] &parts) except -1 nogil:
        """The parts are the stack; the changed-row flags with `next_slot`; and each screen."""
        cdef uint8_t packed[FA_MOST_PACKED_BYTES]
        cdef uint8_t *end
        cdef int index, rows = self.recipe.fused.screen_height
        parts.reserve(2 + self.span)
        StackedObserver.save(self, parts)
        parts.resize(2 + self.span)
        parts[1].assign(<char *>self.screens.changed, rows).push_back(self.next_slot)
        for index in range(self.span):
            end = fa_pack_rows(self.slot(index), self.slot_before(index), rows, packed)
            parts[2 + index].assign(<char *>packed, <size_t>(end - packed))
        return 0

    cdef int load(self, const vector[string] &parts, Source emulator) except -1 nogil:
        cdef int index, rows = self.recipe.fused.screen_height
        memcpy(self.screens.changed, parts[1].data(), rows)
        self.next_slot = <uint8_t>parts[1][rows]
        self.sources.assign(self.span, NULL)
        for index in range(self.span):
            fa_unpack_rows(
                <uint8_t *>parts[2 + index].data(), self.slot_before(index), rows, self.slot(index)
            )
        return StackedObserver.load(self, parts, emulator)

    cdef dict to_stored(self):
        cdef string pooled
        pack_screens(self.slot(0), self.span, self.screen_bytes, pooled)
        stack = StackedObserver.to_stored(self)
        return {"pooled": <bytes>pooled, **stack, "next_slot": self.next_slot}

    cdef int from_stored(self, dict stored) except -1:
        pooled, next_slot = stored.get("pooled", b""), stored.get("next_slot", 0)
        self.sources.assign(self.span, NULL)
        if not (
            (type(pooled), type(next_slot)) == (bytes, int)
            and 0 <= next_slot < self.span
            and unpack_screens(copied(pooled), self.span, self.screen_bytes, self.slot(0))
        ):
            raise ValueError("the saved frames are damaged")
        self.next_slot = next_slot
        self.invalidate()
        return StackedObserver.from_stored(self, stored)
