"""ale-py's emulator behind our two interfaces: a Source for Pipeline, and an Emulator for Env."""

import numpy as np

from fastale._ale import Interface, catalog
from fastale._ale.interface import emulator_under
from fastale._ale.primers import ExactAle
from fastale._ale.settings import loaded_ale
from fastale._ale.versions import HAS_STRENGTH, serialized, why_untested
from fastale._emulator.emulator import rom_of
from fastale._emulator.engines import why_on_ale
from fastale._emulator.stored import rom_md5

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libcpp.string cimport string

from fastale._core cimport FA_SCREEN_WIDTH
from fastale._emulator.emulator cimport NOOP, RAISED, RAM_BYTES, Emulator, Source
from fastale._emulator.machine cimport FA_EXACT, FA_OWN_COUNTERS, FA_WITH_GENERATOR, fa_dialect
from fastale._base.storage.strings cimport copied


cdef const uint8_t *memory_of(array) except NULL:
    """A pointer to the array's bytes, valid while the array lives."""
    cdef const uint8_t[::1] flat = array.reshape(-1)
    return &flat[0]


@cython.final
cdef class Borrowed(Source):
    """Borrowed(ale)

    An ALEInterface that somebody else drives.
    """

    cdef readonly object rom
    cdef object ale, screen_copy, ram_copy
    cdef Emulator ours  # our emulator, if the last screen came from one; it knows the changed rows

    def __init__(self, ale):
        if not isinstance(ale, Interface):
            raise TypeError(f"ale must be an ale_py.ALEInterface, not {type(ale).__name__}")
        try:
            ale.lives()  # the one call that is safe without a ROM
        except RuntimeError as error:
            if "ROM not set" not in str(error):
                raise
            raise ValueError("the ALEInterface has no ROM; call loadROM first") from None
        # The state names the ROM, whose file may be gone.
        game = catalog.by_md5(rom_md5(serialized(ale.cloneState())))
        if game is None:
            raise ValueError("the ALEInterface has loaded a ROM that ALE does not support")
        self.ale, self.rom = ale, rom_of(game)
        self.height, self.screen_bytes = self.rom.height, self.rom.height * FA_SCREEN_WIDTH
        if ale.getScreenDims() != (self.height, FA_SCREEN_WIDTH):
            raise ValueError(f"the ALEInterface's screen does not fit its ROM, {game.name}")
        self.screen_copy = np.zeros((self.height, FA_SCREEN_WIDTH), np.uint8)
        self.ram_copy = np.zeros(RAM_BYTES, np.uint8)

    cdef const uint8_t *screen(self) except NULL with gil:
        self.ours = emulator_under(self.ale)
        if self.ours is not None and self.ours.height == self.height:
            return self.ours.screen()
        self.ale.getScreen(self.screen_copy)  # it raises if a ROM of another size was loaded since
        return memory_of(self.screen_copy)

    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil:
        return self.ours is not None and self.ours.take_changes(reader, rows)

    cdef const uint8_t *ram(self) except NULL with gil:
        self.ale.getRAM(self.ram_copy)
        return memory_of(self.ram_copy)


@cython.final
cdef class OnAle(Emulator):
    """OnAle(rom, ale=None)

    Plays on ale-py. ALE's states leave out the held action, so ALE runs without stickiness and
    this class draws it. `ale` must have just loaded the game.
    """

    cdef readonly object ale
    cdef object exact, ram_copy
    cdef object sticky_ale  # an ExactAle for resets that draw random numbers, or None
    cdef fa_dialect ales_dialect
    cdef bint just_restored  # ALE quirk: before 0.12, getRAM then gives the old RAM

    def __init__(self, rom, ale=None):
        super().__init__(rom)
        self.ale = loaded_ale(rom.game) if ale is None else ale
        self.exact, self.ram_copy = ExactAle(self.ale), np.zeros(RAM_BYTES, np.uint8)
        self.follow(self.ram(), True)
        self.save(self.as_loaded)
        self.ales_dialect = self.dialect

    def choose(self, mode, difficulty, stickiness):
        super().choose(mode, difficulty, stickiness)
        if self.rom.resets_draw:
            self.sticky_ale = ExactAle(loaded_ale(self.rom.game, self.menu_stickiness))
        if self.settings[0] != self.rom.modes[0]:  # such a reset sets flags that no state holds
            self.exact.reset()
            self.send()

    def require_strengths(self):
        if not HAS_STRENGTH:
            raise ValueError("continuous actions on ALE itself need ale-py 0.10 or later")

    @property
    def engine(self):
        return "ale"

    cdef int fetch_from(self, exact, int flags) except -1:
        cdef string state = copied(serialized(exact.ale.cloneState(include_rng=flags != 0)))
        self.read(state, FA_EXACT | FA_OWN_COUNTERS)
        self.write(state, FA_EXACT, self.dialect)  # now with the counters that ALE leaves out
        both = exact.buffers(<bytes>state)
        self.just_restored = True
        self.set_buffers(memory_of(both))
        return 0

    cdef int send_to(self, exact, int flags) except -1:
        cdef string state
        cdef uint8_t[:, :, ::1] both = np.empty((2, self.height, FA_SCREEN_WIDTH), np.uint8)
        self.write(state, FA_EXACT | flags, self.ales_dialect)
        self.get_buffers(&both[0, 0, 0])
        exact.restore(<bytes>state, both.base)
        self.just_restored = True
        return 0

    cdef int fetch(self) except -1 with gil:
        return self.fetch_from(self.exact, 0)

    cdef int send(self) except -1 with gil:
        return self.send_to(self.exact, 0)

    cdef int reload(self, uint32_t seed) except -1 with gil:
        if self.sticky_ale is None:
            return Emulator.reload(self, seed)
        self.rom.game.read()
        self.sticky_ale.ale.setInt("random_seed", <int32_t>seed)
        self.sticky_ale.ale.loadROM(self.rom.game.path)
        self.sticky_ale = ExactAle(self.sticky_ale.ale)
        self.fetch_from(self.sticky_ale, FA_WITH_GENERATOR)
        self.apply_settings()
        return self.send()

    cdef int reset(self) except -1 with gil:
        self.sticky.action, self.sticky.strength = NOOP, 1
        if self.sticky_ale is None:
            self.exact.reset()
            self.just_restored = False
            self.follow(self.ram(), True)
            return 0
        self.fetch()
        self.send_to(self.sticky_ale, FA_WITH_GENERATOR)
        self.sticky_ale.reset()
        self.fetch_from(self.sticky_ale, FA_WITH_GENERATOR)
        return self.send()

    cdef int act(self) except? RAISED with gil:
        if self.ale.game_over():
            return 0
        if self.sticky.strength != 1:  # as env.ale or a checkpoint may have set it
            self.require_strengths()
        strength = (self.sticky.strength,) if HAS_STRENGTH else ()
        reward = self.ale.act(self.sticky.action, *strength)
        self.just_restored = False
        self.follow(self.ram(), False)  # for the counters that ALE's states leave out
        return reward

    cdef int game_over(self) except -1 with gil:
        return self.ale.game_over()

    cdef int lives(self) except? RAISED with gil:
        return self.ale.lives()

    cdef int frame_number(self) except? RAISED with gil:
        return self.ale.getFrameNumber()

    cdef int episode_frame_number(self) except? RAISED with gil:
        return self.ale.getEpisodeFrameNumber()

    cdef const uint8_t *screen(self) except NULL with gil:
        return memory_of(self.exact.screen())

    cdef const uint8_t *ram(self) except NULL with gil:
        if self.just_restored:
            return Emulator.ram(self)
        self.ale.getRAM(self.ram_copy)
        return memory_of(self.ram_copy)

    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil:
        return False


def emulator_for(game):
    """A new one, on the engine that the user has asked for."""
    if not why_on_ale():
        return Emulator(rom_of(game))
    if reason := why_untested(game):
        raise ValueError(f"{why_on_ale()}, but {reason}; unset it, and the engine will play")
    return OnAle(rom_of(game))
