"""An emulator whose saved states restore exactly. docs/internals.md explains the method."""

import ale_py
import numpy as np

from fastale._ale import bridge, catalog, first_use, snapshots
from fastale._ale.acceleration import ALEInterface
from fastale._ale.loading import load_ale
from fastale._ale.rom import Palette, Rom

cimport cython
from libc.string cimport memchr, memcpy, memset

from fastale._ale cimport golf
from fastale._ale cimport state_layout as states
from fastale._ale.bridge cimport engine_screen, take_screen_changes
from fastale._ale.calls cimport NOOP, RAISED
from fastale._core cimport FA_LARGEST_SCREEN
from fastale._storage.delta cimport common_length, pack_screens, unpack_screens
from fastale._storage.strings cimport copied

# A primer cannot write ALE's two frame buffers, so it fills each with a marker, and screen()
# shows the saved pixels wherever the game has not drawn over it. NTSC never draws an odd
# colour, and these two belong to a hue that PAL games have no use for.
cdef uint8_t[2] MARKERS = [0xF3, 0xF5]  # the buffer on show, and the one behind it

_roms = {}
# For each game on the engine, an emulator that no env has. Others start as copies of it, and it
# turns plain states into stored ones. It is used only with the GIL, which stands for a lock.
_originals = {}


cdef ExactEmulator original_of(game):
    if game not in _originals:
        _originals.setdefault(game, ExactEmulator(game, load_ale(game), is_original=True))
    return _originals[game]


def rom_of(game):
    return _roms.get(game) or ExactEmulator(game).rom


@cython.final
@cython.internal
cdef class Borrowed(AleCalls):
    """Reads the engine's buffer in place of ALE's copy, as the engine knows what changed there."""

    cdef uint8_t *screen(self) except NULL nogil:
        cdef uint8_t *copy = AleCalls.screen(self)
        cdef uint8_t *original = engine_screen(self.native) if self.native else NULL
        return original if original else copy

    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil:
        return self.native != NULL and take_screen_changes(self.native, reader, rows)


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
    rom, borrowed = rom_of(game), Borrowed(ale, first_use.is_native(ale, ALEInterface))
    if borrowed.height != rom.height:
        raise ValueError(f"the ALEInterface's screen does not fit its ROM, {game.name}")
    return borrowed, rom


def stored_ram(bytes state):
    """The RAM in a state of the stored form."""
    return <bytes>states.ram(copied(state))


cdef int as_stored(game, const EmulatorState &saved, EmulatorState &stored) except -1 with gil:
    cdef ExactEmulator original
    if not saved.is_plain():
        stored.assign(saved)
        return 0
    original = _originals[game]
    original.load(saved)
    return original.store(stored)


cdef int reprint_to_size(string &state, size_t size) except -1:
    if state.size() != size:
        state.assign(states.reprinted_to_size(state, size))
    return 0


cdef int reprint_like(string &state, const string &other) except -1 nogil:
    if state.size() != other.size():
        state.assign(states.with_system_generator_of(state, other))
    return 0


@cython.final
@cython.no_gc  # archives hold millions, and none can be part of a cycle
cdef class Snapshot:
    """An emulator's state, as Python holds it in memory."""

    @property
    def stored(self):
        """As (state, screens)."""
        cdef EmulatorState stored
        as_stored(self._its_game, self.saved, stored)
        return to_python(stored)

    def __reduce__(self):
        return tuple, (self.stored,)


cdef Snapshot snapshot_of(game, const EmulatorState &saved):
    cdef Snapshot snapshot = Snapshot.__new__(Snapshot)
    snapshot._its_game = game
    snapshot.saved.assign(saved)
    return snapshot


cdef class ExactEmulator(AleCalls):
    """ExactEmulator(game, ale=None, stickiness=0.0, is_original=False)

    `ale` must have just loaded the game. By default it is a new one, with that stickiness.
    """

    def __init__(self, game, ale=None, stickiness=0.0, is_original=False):
        cdef string state
        cdef ExactEmulator original = None
        if not is_original and first_use.engine_fault() is None:
            original = original_of(game)
        cdef bint copies = ale is None and original is not None and original._is_plain()
        if ale is None:
            ale = load_ale(game, stickiness, original.rom.tv if copies else "")
        super().__init__(ale, first_use.is_native(ale))
        engine = bridge.engine_of(ale)
        if self.native != NULL and engine is not None and (is_original or original is not None):
            self._access = PlainAccess(engine)
        self.game, self.rom = game, _roms.get(game)
        self._is_golf = game.name == "miniature_golf"
        if copies:
            self.load(original._as_loaded)
        elif self._is_golf:
            golf.follow_frame(&self._golf, self.ram())
        if is_original and self._is_plain():
            self.save(self._as_loaded)

        self.clone(state, False)
        self._on_libstdcxx = states.is_from_libstdcxx(state)
        if self.rom is not None:
            state = copied(self.rom.loaded_state)
        self._model.assign(states.without_system_generator(state) if self.native else state)
        if self.rom is None:
            self.rom = _roms.setdefault(game, Rom.of(game, ale, state, self._learn_palette()))

    cdef bint _is_plain(self) noexcept nogil:
        return self._access is not None and self._access.usable()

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
        if self._is_plain():
            return <uint8_t *>self._access.screen()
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

    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil:
        return self._is_plain() and self._access.take_changes(reader, rows)

    # Saving

    cdef int save(self, EmulatorState &out) except -1 nogil:
        if not self._is_plain():
            return self.store(out)
        self._access.save(self, out)
        memcpy(out.golf, &self._golf, sizeof(self._golf))
        return 0

    cdef int store(self, EmulatorState &out) except -1 nogil:
        cdef uint8_t both[2 * FA_LARGEST_SCREEN]
        out.clear()
        self.clone(out.state, False)
        if self._is_plain():
            self._access.read_buffers(self, both)
        else:
            self._read_buffers_by_primers(out.state, both)
        pack_screens(both, 2, self.screen_bytes, out.screens)
        return 0

    cdef int load(self, const EmulatorState &saved) except -1 nogil:
        cdef vector[uint8_t] buffers
        cdef uint8_t *both = NULL
        cdef EmulatorState stored
        cdef const string *state = &saved.state
        if saved.is_plain() and self._is_plain():
            memcpy(&self._golf, saved.golf, sizeof(self._golf))
            return self._access.load(self, saved)
        if saved.is_plain():
            as_stored(self.game, saved, stored)
            return self.load(stored)

        if states.is_from_libstdcxx(saved.state) != self._on_libstdcxx:
            stored.state = states.for_any_library(saved.state)
            state = &stored.state
        if not saved.screens.empty():
            buffers.resize(2 * self.screen_bytes)
            both = buffers.data()
            unpack_screens(saved.screens, 2, self.screen_bytes, both)
        if self._is_golf:
            golf.read_card(&self._golf, saved.state)
        if self._is_plain():
            return self._access.restore(self, state[0], both)
        return self._restore_by_primers(state[0], both)

    cdef int cheapen(self, EmulatorState &saved) except -1 nogil:
        cdef EmulatorState before
        if saved.is_plain() or not self._is_plain():
            return 0
        self.save(before)
        try:
            self.load(saved)
            self.save(saved)
        finally:
            self.load(before)
        return 0

    cdef int check_screens(self, const string &screens) except -1:
        cdef uint8_t trial[2 * FA_LARGEST_SCREEN]
        if not unpack_screens(screens, 2, self.screen_bytes, trial):
            raise ValueError("the saved screens are damaged")
        return 0

    # Where the engine is off

    cdef int _run_primer(self, const string &primer) except -1 nogil:
        self.restore(primer)
        AleCalls.act(self, NOOP, 1)
        return 0

    cdef int _read_buffers_by_primers(self, const string &state, uint8_t *both) except -1 nogil:
        cdef size_t size = self.screen_bytes
        cdef bint mid_frame = states.is_mid_frame(state)
        cdef string swap = states.end_frame(self._model, state)

        memcpy(both, self.screen(), size)
        if mid_frame:
            self._run_primer(swap)
        self._run_primer(swap)
        memcpy(both + size, self.screen(), size)

        if mid_frame:
            return self._restore_by_primers(state, both)
        self._run_primer(swap)
        self.restore(states.without_system_generator(state) if self.native else state)
        self.screen()
        return 0

    cdef int _restore_by_primers(self, const string &state, uint8_t *both) except -1 nogil:
        cdef bint mid_frame = states.is_mid_frame(state)
        self._run_primer(states.end_frame(self._model, state))
        # Each new frame swaps the buffers, so the one to show is painted last or opened again.
        self._run_primer(states.paint(self._model, state, MARKERS[not mid_frame]))
        self._run_primer(states.paint(self._model, state, MARKERS[mid_frame]))
        if mid_frame:
            self._run_primer(states.open_frame(self._model, state))
            self._run_primer(states.draw_to_target(self._model, state, MARKERS[0]))
        self.restore(state)

        self._marked, self._marked_anywhere = both != NULL, mid_frame
        if self._marked:
            self._underlay.assign(both, both + 2 * self.screen_bytes)
            self.screen()
        return 0
