"""An emulator whose saved states restore exactly. docs/internals.md explains the method."""

import os

import ale_py
import numpy as np

from fastale._ale import calls, catalog, first_use, snapshots
from fastale._ale.owned import OwnedInterface, unwarned
from fastale._ale.rom import Palette, Rom

from libc.string cimport memchr, memcpy, memset

from fastale._ale cimport golf
from fastale._ale cimport state_layout as states
from fastale._ale.calls cimport NOOP, RAISED
from fastale._core cimport FA_LARGEST_SCREEN
from fastale._storage.delta cimport common_length, pack_screens, unpack_screens
from fastale._storage.strings cimport copied

# A restore cannot write ALE's two frame buffers, so it fills each with a marker, and screen()
# shows the saved pixels wherever the game has not drawn over it. NTSC never draws an odd
# colour, and these two belong to a hue that PAL games have no use for.
cdef uint8_t[2] MARKERS = [0xF3, 0xF5]  # the buffer on show, and the one behind it

_roms = {}


def rom_of(game):
    return _roms.get(game) or ExactEmulator(game).rom


def borrow(ale):
    """The AleCalls and the Rom of an ALEInterface that somebody else drives."""
    if not isinstance(ale, ale_py.ALEInterface):
        raise TypeError(f"ale must be an ale_py.ALEInterface, not {type(ale).__name__}")
    try:
        ale.lives()  # the one call that is safe without a ROM
    except RuntimeError:
        raise ValueError("the ALEInterface has no ROM; call loadROM first") from None
    game = catalog.by_md5(snapshots.rom_md5(ale.cloneState().serialize()))  # its file may be gone
    if game is None:
        raise ValueError("the ALEInterface has loaded a ROM that ALE does not support")
    rom, borrowed = rom_of(game), AleCalls(ale, first_use.is_native(ale))
    if borrowed.height != rom.height:
        raise ValueError(f"the ALEInterface's screen does not fit its ROM, {game.name}")
    return borrowed, rom


def load_ale(game, stickiness=0.0):
    """A new ALEInterface with the game loaded, on the engine if it can be."""
    ale = calls.configured_ale(stickiness, 0, OwnedInterface)
    if not os.path.isfile(game.path):  # ALE would exit
        raise FileNotFoundError(f"the ROM {game.path} is gone")
    if first_use.is_native(ale):
        calls.load_rom_natively(ale, game.path)
    else:
        unwarned(ale).loadROM(game.path)
    first_use.start_engine(ale)
    return ale


cdef int reprint_to_size(string &state, size_t size) except -1:
    if state.size() != size:
        state.assign(states.reprinted_to_size(state, size))
    return 0


cdef int reprint_like(string &state, const string &other) except -1 nogil:
    if state.size() != other.size():
        state.assign(states.with_system_generator_of(state, other))
    return 0


cdef class ExactEmulator(AleCalls):
    """ExactEmulator(game, ale=None)

    `ale` must have just loaded the game. By default it is a new one, from load_ale().
    """

    def __init__(self, game, ale=None):
        cdef string state
        if ale is None:
            ale = load_ale(game)
        super().__init__(ale, first_use.is_native(ale))
        self._is_golf = game.name == "miniature_golf"
        if self._is_golf:
            golf.follow_frame(&self._golf, self.ram())
        self.rom = _roms.get(game)
        self.clone(state, False)
        self._on_libstdcxx = states.is_from_libstdcxx(state)
        if self.rom is not None:
            state = copied(self.rom.loaded_state)
        self._model.assign(state)
        if self.native:
            self._model = states.without_system_generator(state)
        if self.rom is None:
            self.rom = _roms.setdefault(game, Rom.of(game, ale, state, self._learn_palette()))

    cdef _learn_palette(self):
        """Has ALE draw every index that it can, and reads off the colours."""
        palette = Palette(np.zeros((256, 3), np.uint8), np.zeros(256, np.uint8))
        self._run_primer(states.end_frame(self._model, self._model))
        for odd in (False, True):
            self._run_primer(states.show_palette(self._model, odd))
            self.show()
            indices = self.ale.getScreen()[:, -1]
            palette.rgb[indices] = self.ale.getScreenRGB()[:, -1]
            palette.gray[indices] = self.ale.getScreenGrayscale()[:, -1]
        return palette

    cdef int act(self, int code, float strength) except? RAISED nogil:
        cdef bint scoring = self._is_golf and not self.game_over()
        cdef int reward = AleCalls.act(self, code, strength)
        if scoring:
            golf.follow_frame(&self._golf, self.ram())
        return reward

    cdef int reset(self) except -1 nogil:
        AleCalls.reset(self)
        self._marked = False  # ALE has cleared both buffers
        if self._is_golf:
            memset(&self._golf, 0, sizeof(self._golf))
            golf.follow_frame(&self._golf, self.ram())
        return 0

    cdef int clone(self, string &state, bint with_generator) except -1 nogil:
        AleCalls.clone(self, state, with_generator)
        if self._is_golf and not with_generator:
            golf.write_card(self._golf, state)
        return 0

    cdef uint8_t *screen(self) except NULL nogil:
        cdef uint8_t *pixels = AleCalls.screen(self)
        cdef uint8_t *run
        cdef size_t size = self.screen_bytes, length, which
        if not self._marked:
            return pixels
        for which in range(2):
            # Games draw from the top, so only a restore in mid-frame leaves markers before the end.
            if self._marked_anywhere or pixels[size - 1] == MARKERS[which]:
                run = <uint8_t *>memchr(pixels, MARKERS[which], size)
                while run != NULL:
                    length = 1 + common_length(run, run + 1, pixels + size - run - 1)
                    memcpy(run, &self._underlay[which * size + (run - pixels)], length)
                    run += length
                    run = <uint8_t *>memchr(run, MARKERS[which], pixels + size - run)
        return pixels

    cdef int _run_primer(self, const string &primer) except -1 nogil:
        self.restore(primer)
        AleCalls.act(self, NOOP, 1)
        return 0

    cdef int save(self, Snapshot &snapshot) except -1 nogil:
        cdef uint8_t buffers[2 * FA_LARGEST_SCREEN]
        cdef size_t size = self.screen_bytes
        self.clone(snapshot.state, False)
        cdef bint mid_frame = states.is_mid_frame(snapshot.state)
        cdef string swap = states.end_frame(self._model, snapshot.state)

        memcpy(buffers, self.screen(), size)
        if mid_frame:
            self._run_primer(swap)
        self._run_primer(swap)
        memcpy(buffers + size, self.screen(), size)
        snapshot.screens.clear()
        pack_screens(buffers, 2, size, snapshot.screens)

        if mid_frame:
            return self.load(snapshot)
        self._run_primer(swap)
        if self.native:
            self.restore(states.without_system_generator(snapshot.state))
        else:
            self.restore(snapshot.state)
        self.screen()
        return 0

    cdef int load(self, const Snapshot &snapshot) except -1 nogil:
        cdef const string *state = &snapshot.state
        cdef bint mid_frame = states.is_mid_frame(state[0])
        self._run_primer(states.end_frame(self._model, state[0]))
        # Each new frame swaps the buffers, so the one to show is painted last or opened again.
        self._run_primer(states.paint(self._model, state[0], MARKERS[not mid_frame]))
        self._run_primer(states.paint(self._model, state[0], MARKERS[mid_frame]))
        if mid_frame:
            self._run_primer(states.open_frame(self._model, state[0]))
            self._run_primer(states.draw_to_target(self._model, state[0], MARKERS[0]))
        if states.is_from_libstdcxx(state[0]) == self._on_libstdcxx:
            self.restore(state[0])
        else:
            self.restore(states.for_any_library(state[0]))
        if self._is_golf:
            golf.read_card(&self._golf, state[0])

        self._marked, self._marked_anywhere = not snapshot.screens.empty(), mid_frame
        if self._marked:
            self._underlay.resize(2 * self.screen_bytes)
            unpack_screens(snapshot.screens, 2, self.screen_bytes, self._underlay.data())
            self.screen()
        return 0

    cdef int check_screens(self, const string &screens) except -1:
        cdef uint8_t trial[2 * FA_LARGEST_SCREEN]
        if not unpack_screens(screens, 2, self.screen_bytes, trial):
            raise ValueError("the saved screens are damaged")
        return 0
