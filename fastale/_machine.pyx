"""An emulator whose saved states restore exactly. docs/internals.md explains the method."""

import numpy as np

from fastale import _engine
from fastale._emulator import is_native, load_ale
from fastale.rom import Palette, Rom

from libc.string cimport memchr, memcpy, memset

from fastale cimport _ale_state as states
from fastale._core cimport FA_LARGEST_SCREEN
from fastale._delta cimport common_length, pack_screens, unpack_screens
from fastale._emulator cimport NO_REWARD

cdef enum:
    GOLF_CARD_FROM_END = 32

# A restore cannot write ALE's two frame buffers, so it fills each with a marker, and screen()
# shows the saved pixels wherever the game has not drawn over it. NTSC never draws an odd
# colour, and these two belong to a hue that PAL games have no use for.
cdef uint8_t[2] MARKERS = [0xF3, 0xF5]  # the buffer on show, and the one behind it

_roms = {}


def rom_of(game):
    return _roms.get(game) or Machine(game).rom


cdef inline int decimal(uint8_t digits) noexcept nogil:
    return 10 * (digits >> 4) + (digits & 15)


cdef class Machine(Emulator):
    """Machine(game, stickiness=0.0)"""

    def __init__(self, game, stickiness=0.0):
        cdef string state
        ale = load_ale(game, stickiness)
        _engine.start(ale)
        super().__init__(ale, is_native(ale))
        self.is_golf = game.name == "miniature_golf"
        self.keep_golf_card()
        self.rom = _roms.get(game)
        if self.rom is None:
            self.clone(state, False)
        else:
            state = self.rom.loaded_state
        self.model = states.without_system_generator(state) if self.native else state
        if self.rom is None:
            self.rom = _roms.setdefault(game, Rom.of(game, ale, state, self.learn_palette()))

    cdef learn_palette(self):
        """Has ALE draw every index that it can, and reads off the colours."""
        palette = Palette(np.zeros((256, 3), np.uint8), np.zeros(256, np.uint8))
        self.run_primer(states.end_frame(self.model, self.model))
        for odd in (False, True):
            self.run_primer(states.show_palette(self.model, odd))
            self.show()
            indices = self.ale.getScreen()[:, -1]
            palette.rgb[indices] = self.ale.getScreenRGB()[:, -1]
            palette.gray[indices] = self.ale.getScreenGrayscale()[:, -1]
        return palette

    cdef int act(self, int code) except? NO_REWARD nogil:
        cdef bint scoring = self.is_golf and not self.game_over()
        cdef int reward = Emulator.act(self, code)
        if scoring:
            self.keep_golf_card()
        return reward

    cdef int reset(self) except -1 nogil:
        Emulator.reset(self)
        self.marked = False  # ALE has cleared both buffers
        memset(&self.golf, 0, sizeof(self.golf))
        return self.keep_golf_card()

    cdef int keep_golf_card(self) except -1 nogil:
        """ALE scores miniature_golf with five counters but saves them as bools, so count along."""
        if not self.is_golf:
            return 0
        cdef const uint8_t *ram = self.ram()
        cdef int strokes = decimal(ram[0x07]), par = decimal(ram[0x08]), hole = decimal(ram[0x2F])
        if hole != self.golf.hole:
            self.golf.hole, self.golf.carried, self.golf.shown_at_tee = hole, 0, self.golf.shown
        if par:
            self.golf.par = par
        else:
            self.golf.carried += self.golf.shown if strokes < self.golf.shown else 0
            self.golf.shown = strokes
        return 0

    cdef int clone(self, string &state, bint with_generator) except -1 nogil:
        Emulator.clone(self, state, with_generator)
        if self.is_golf and not with_generator:
            memcpy(&state[state.size() - GOLF_CARD_FROM_END], &self.golf, sizeof(self.golf))
        return 0

    cdef uint8_t *screen(self) except NULL nogil:
        cdef uint8_t *pixels = Emulator.screen(self)
        cdef uint8_t *run
        cdef size_t size = self.screen_bytes, length, which
        if not self.marked:
            return pixels
        for which in range(2):
            # Games draw from the top, so only a restore in mid-frame leaves markers before the end.
            if self.marked_anywhere or pixels[size - 1] == MARKERS[which]:
                run = <uint8_t *>memchr(pixels, MARKERS[which], size)
                while run != NULL:
                    length = 1 + common_length(run, run + 1, pixels + size - run - 1)
                    memcpy(run, &self.underlay[which * size + (run - pixels)], length)
                    run += length
                    run = <uint8_t *>memchr(run, MARKERS[which], pixels + size - run)
        return pixels

    cdef int run_primer(self, const string &primer) except -1 nogil:
        self.restore(primer)
        Emulator.act(self, 0)
        return 0

    cdef int save(self, Snapshot &snapshot) except -1 nogil:
        cdef uint8_t buffers[2 * FA_LARGEST_SCREEN]
        cdef size_t size = self.screen_bytes
        self.clone(snapshot.first, False)
        cdef bint mid_frame = states.is_mid_frame(snapshot.first)
        cdef string swap = states.end_frame(self.model, snapshot.first)

        memcpy(buffers, self.screen(), size)
        if mid_frame:
            self.run_primer(swap)
        self.run_primer(swap)
        memcpy(buffers + size, self.screen(), size)
        snapshot.second.clear()
        pack_screens(buffers, 2, size, snapshot.second)

        if mid_frame:
            return self.load(snapshot)
        self.run_primer(swap)
        if self.native:
            self.restore(states.without_system_generator(snapshot.first))
        else:
            self.restore(snapshot.first)
        self.screen()
        return 0

    cdef int load(self, const Snapshot &snapshot) except -1 nogil:
        """Screens may be left out of a snapshot that will be reset at once."""
        cdef const string *state = &snapshot.first
        cdef bint mid_frame = states.is_mid_frame(state[0])
        self.run_primer(states.end_frame(self.model, state[0]))
        # Each new frame swaps the buffers, so the one to show is painted last or opened again.
        self.run_primer(states.paint(self.model, state[0], MARKERS[not mid_frame]))
        self.run_primer(states.paint(self.model, state[0], MARKERS[mid_frame]))
        if mid_frame:
            self.run_primer(states.open_frame(self.model, state[0]))
            self.run_primer(states.draw_to_target(self.model, state[0], MARKERS[0]))
        self.restore(state[0])
        if self.is_golf:
            memcpy(&self.golf, state.data() + state.size() - GOLF_CARD_FROM_END, sizeof(self.golf))

        self.marked, self.marked_anywhere = not snapshot.second.empty(), mid_frame
        if self.marked:
            self.underlay.resize(2 * self.screen_bytes)
            unpack_screens(snapshot.second, 2, self.screen_bytes, self.underlay.data())
            self.screen()
        return 0

    cdef int check_screens(self, const string &screens) except -1:
        cdef uint8_t trial[2 * FA_LARGEST_SCREEN]
        if not unpack_screens(screens, 2, self.screen_bytes, trial):
            raise ValueError("the saved screens are damaged")
        return 0
