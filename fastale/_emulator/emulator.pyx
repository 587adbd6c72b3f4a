"""Our emulator. emulator.pxd has the contract."""

import functools

import numpy as np

from fastale._core import backend
from fastale._emulator.actions import NAMES
from fastale._emulator.engines import JIT, wanted_engine, why_on_ale
from fastale._emulator.rom import Rom

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy
from libcpp.vector cimport vector

from fastale._core cimport FA_SCREEN_WIDTH
from fastale._emulator cimport machine as c
from fastale._base.storage.delta cimport pack_screens, unpack_screens

cnp.import_array()
c.fa_machines_init()

DIALECTS = {"libstdc++": c.FA_LIBSTDCXX, "libc++": c.FA_LIBCXX}
# With stickiness near 1, a reset never gets through the menus of double_dunk and video_cube.
MOST_MENU_STICKINESS = 0.9

# Threads may make the same entry at once, and setdefault then gives them all the same one.
_roms, _programs = {}, {}


cdef const c.fa_game *row_of(game) except NULL:
    cdef const c.fa_game *row = c.fa_game_named(game.name.encode())
    if row == NULL:
        raise ValueError(f"fastale has no rules for {game.name}")
    return row


def rollover_of(name):
    """What that game's score loses when it starts again from 0. It needs no ROM."""
    cdef const c.fa_game *row = c.fa_game_named(name.encode(errors="replace"))
    return float("inf") if row == NULL else c.fa_rollover(row)


def rom_of(game):
    if game in _roms:
        return _roms[game]
    cdef const c.fa_game *row = row_of(game)
    cdef int i, last_mode = max([row.modes[i].last for i in range(c.FA_MODE_RANGES)])
    fires = ["FIRE" in name for name in NAMES]
    legal = [code for code in range(ACTION_CODES) if not (row.ignores_fire and fires[code])]
    rom = Rom(
        game=game,
        image=game.read(),
        cartridge=c.fa_cartridge_name(row.cartridge).decode(),
        tv="PAL" if row.pal else "NTSC",
        height=c.fa_screen_height(row),
        minimal_actions=tuple([i for i in range(ACTION_CODES) if row.minimal_actions >> i & 1]),
        legal_actions=tuple(legal),
        modes=tuple([i for i in range(last_mode + 1) if c.fa_offers_mode(row, i)]),
        difficulties=tuple([i for i in range(4) if c.fa_offers_difficulty(row, i)]),
        has_paddles=row.controller >= c.FA_FIRST_PADDLE,
        paddle_max=row.paddle_max,
        resets_draw=c.fa_resets_draw(row),
    )
    return _roms.setdefault(game, rom)


@cython.final
@cython.internal
cdef class Program:
    """A ROM that is decoded, and perhaps compiled by the JIT, once for all its emulators."""

    cdef c.fa_program *program
    cdef State as_loaded
    cdef Emulator converter  # between a state's two forms; the GIL keeps it to one thread

    def __cinit__(self, c_name, bytes md5, bytes image, bytes cartridge, bint pal, bint use_jit):
        cdef c.fa_game game = c.fa_game_named(c_name)[0]
        game.cartridge, game.pal = c.fa_cartridge_named(cartridge), pal
        self.program = c.fa_program_new(&game, md5, image, len(image), use_jit)
        if self.program == NULL:
            raise MemoryError("no memory for the ROM")

    def __dealloc__(self):
        c.fa_program_free(self.program)


cdef Program program_of(rom):
    key = rom, wanted_engine() == JIT
    if key not in _programs:
        name, md5, cartridge = map(str.encode, (rom.game.name, rom.game.md5, rom.cartridge))
        _programs.setdefault(key, Program(name, md5, rom.image, cartridge, rom.tv == "PAL", key[1]))
    return _programs[key]


def has_jit():
    """Whether the JIT supports this processor, and this system lets its code run."""
    cdef Program blank = Program(b"pong", bytes(32), bytes(2048), b"2K", False, True)
    return c.fa_program_has_jit(blank.program)


def engine_name():
    """Which of the engines runs the frames."""
    if why_on_ale():
        return "ale"
    return JIT if wanted_engine() == JIT and has_jit() else "interpreter"


@functools.cache
def _try_reset(rom, settings):
    """How many frames a reset counts, and whether it ends the game."""
    cdef Emulator trial = Emulator(rom)
    trial.set_mode(settings[0]), trial.set_difficulty(settings[1])
    trial.reset()
    return trial.episode_frame_number(), trial.game_over()


cdef object as_array(const uint8_t *memory, int ndim, cnp.npy_intp *shape, owner):
    cdef void *start = <void *>memory
    cdef cnp.ndarray view = cnp.PyArray_SimpleNewFromData(ndim, shape, cnp.NPY_UINT8, start)
    cnp.set_array_base(view, owner)
    cnp.PyArray_CLEARFLAGS(view, cnp.NPY_ARRAY_WRITEABLE)
    return view


cdef class Source:
    cdef const uint8_t *screen(self) except NULL with gil:
        raise NotImplementedError

    cdef const uint8_t *ram(self) except NULL with gil:
        raise NotImplementedError

    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil:
        return False


cdef class Emulator(Source):
    """Emulator(rom)

    It starts as if ALE had just loaded the ROM with seed 0, and without sticky actions.
    """

    def __init__(self, rom):
        cdef Program program = program_of(rom)
        self._machine = c.fa_machine_new(program.program, backend().encode())
        if self._machine == NULL:
            raise MemoryError("no memory for the emulator")
        self.rom, self._program, self._resets_draw = rom, program, rom.resets_draw
        self.height, self.screen_bytes = rom.height, rom.height * FA_SCREEN_WIDTH
        self._panel = c.fa_panel_of(self._machine)
        self.sticky = &self._panel.sticky
        self.settings = self._mode, self._difficulty = rom.settings(None, None)
        if program.as_loaded.empty():
            self._start(True, 0)
            self._copier.save(self._machine, program.as_loaded)
        self.as_loaded = program.as_loaded
        self._copier.load(self._machine, self.as_loaded)
        c.fa_twister_seed(&self.sticky.generator, 0)
        self.sticky.action, self.sticky.strength = NOOP, 1

    def __dealloc__(self):
        free(self._machine)

    def choose(self, mode, difficulty, stickiness):
        """Takes an env's settings, and goes back to how it was loaded."""
        self.settings = self._mode, self._difficulty = self.rom.settings(mode, difficulty)
        self.reset_frames, over = _try_reset(self.rom, self.settings)
        if over:
            raise ValueError(
                f"{self.rom.game.name} in mode {self._mode} is over straight after every reset"
            )
        # ALE quirk: it passes the probability through a float32 and six digits of text.
        rounded = np.float32(f"{float(np.float32(stickiness)):g}")
        c.fa_options_of(self._machine).stickiness = rounded
        self.menu_stickiness = rounded if stickiness <= MOST_MENU_STICKINESS else 0
        self._copier.load(self._machine, self.as_loaded)
        self.apply_settings()
        self.send()

    def require_strengths(self):
        """Raises unless a paddle can move by less than its full strength."""

    # Playing

    cdef int _start(self, bint loading, uint32_t seed) except -1 nogil:
        cdef c.fa_options *options = c.fa_options_of(self._machine)
        cdef double stickiness = options.stickiness
        options.stickiness = self.menu_stickiness
        cdef c.fa_machine *machine = self._machine
        cdef bint done = c.fa_load_rom(machine, seed) if loading else c.fa_reset(machine)
        options.stickiness = stickiness
        if not done:
            raise RuntimeError(
                "the reset never got through the game's menu: the frame limit is too small, the "
                "actions are too sticky, or the game's state is not one that play leads to"
            )
        return 0

    cdef void apply_settings(self) noexcept nogil:
        self._panel.mode, self._panel.difficulty = self._mode, self._difficulty

    cdef int reload(self, uint32_t seed) except -1 nogil:
        if self._resets_draw:  # ALE quirk: loading includes a reset, with these draws too
            self._start(True, seed)
        else:
            self._copier.load(self._machine, self.as_loaded)
            c.fa_twister_seed(&self.sticky.generator, seed)
        self.apply_settings()
        return self.send()

    cdef int reset(self) except -1 nogil:
        return self._start(False, 0)

    cdef void stick(self, int code, float strength) noexcept nogil:
        c.fa_stick(self._machine, code, strength)

    cdef int act(self) except? RAISED nogil:
        return c.fa_play_frame(self._machine)

    cdef int points_won(self, int reward) noexcept nogil:
        return c.fa_points_won(self._machine, reward)

    # Reading

    cdef int game_over(self) except -1 nogil:
        return c.fa_game_over(self._machine)

    cdef int lives(self) except? RAISED nogil:
        return c.fa_lives_left(self._machine)

    cdef int frame_number(self) except? RAISED nogil:
        return self._panel.frame_number

    cdef int episode_frame_number(self) except? RAISED nogil:
        return self._panel.episode_frame_number

    cdef const uint8_t *screen(self) except NULL nogil:
        return c.fa_pixels(self._machine, False)

    cdef const uint8_t *ram(self) except NULL nogil:
        return c.fa_ram(self._machine)

    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil:
        return c.fa_take_changes(self._machine, reader, rows)

    # States

    cdef int save(self, State &out) except -1 nogil:
        self.fetch()
        self._copier.save(self._machine, out)
        return 0

    cdef int load(self, const State &saved) except -1 nogil:
        self._copier.load(self._machine, saved)
        return self.send()

    cdef int store(self, StoredState &out, fa_dialect dialect) except -1 nogil:
        cdef vector[uint8_t] both
        self.fetch()
        self.write(out.state, c.FA_EXACT, dialect)
        both.resize(2 * self.screen_bytes)
        self.get_buffers(both.data())
        out.screens.clear()
        pack_screens(both.data(), 2, self.screen_bytes, out.screens)
        return 0

    cdef int load_stored(self, const StoredState &stored) except -1 nogil:
        cdef vector[uint8_t] both
        self.read(stored.state, c.FA_EXACT)
        if self._panel.mode != self._mode or self._panel.difficulty != self._difficulty:
            raise ValueError("the emulator state has a bad mode or difficulty")
        both.resize(2 * self.screen_bytes)
        if not unpack_screens(stored.screens, 2, self.screen_bytes, both.data()):
            raise ValueError("the saved screens are damaged")
        self.set_buffers(both.data())
        return self.send()

    cdef int fetch(self) except -1 nogil:
        return 0

    cdef int send(self) except -1 nogil:
        return 0

    cdef void follow(self, const uint8_t *ram, bint afresh) noexcept nogil:
        c.fa_follow(self._machine, ram, afresh)

    cdef int write(self, string &out, int flags, fa_dialect dialect) except -1 nogil:
        out.resize(c.FA_MOST_STATE_BYTES)
        out.resize(c.fa_write_state(self._machine, flags, dialect, <uint8_t *>&out[0]))
        return 0

    cdef int read(self, const string &state, int flags) except -1 nogil:
        cdef const char *fault = c.fa_read_state(
            self._machine, flags, <const uint8_t *>state.data(), state.size(), &self.dialect
        )
        if fault != NULL:
            with gil:
                raise ValueError(f"the emulator state has a bad {fault.decode()}")
        return 0

    cdef void get_buffers(self, uint8_t *both) noexcept nogil:
        cdef size_t behind, size = self.screen_bytes
        for behind in range(2):
            memcpy(both + behind * size, c.fa_pixels(self._machine, behind), size)

    cdef void set_buffers(self, const uint8_t *both) noexcept nogil:
        cdef size_t behind, size = self.screen_bytes
        for behind in range(2):
            memcpy(c.fa_overwrite_pixels(self._machine, behind), both + behind * size, size)

    # For ALE's interface. Its callers check the arguments, and these keep the GIL.

    def load_rom(
        self, uint32_t seed, stickiness, frame_skip, frame_limit, reward_range, paddle_range,
        console_seed, truncates_on_lost_life,
    ):
        cdef c.fa_options *options = c.fa_options_of(self._machine)
        self.menu_stickiness = options.stickiness = stickiness
        options.frame_skip, options.frame_limit = frame_skip, frame_limit
        options.reward_min, options.reward_max = reward_range
        options.paddle_min, options.paddle_max = paddle_range
        options.console_seed, options.truncates_on_lost_life = console_seed, truncates_on_lost_life
        self._start(True, seed)

    def set_paddle_precision(self, bint single):
        c.fa_options_of(self._machine).single_precision_paddles = single

    def reset_game(self):
        self.reset()

    def step(self, int code, float strength=1):
        return c.fa_step(self._machine, code, strength)

    def set_mode(self, int mode):
        self._panel.mode = mode

    def set_difficulty(self, int difficulty):
        self._panel.difficulty = difficulty

    def poke(self, int address, uint8_t value):
        self.fetch()
        c.fa_poke(self._machine, address, value)
        self.send()

    def serialize(self, bint with_generator, str dialect):
        cdef string state
        self.fetch()
        self.write(state, with_generator * c.FA_WITH_GENERATOR, DIALECTS[dialect])
        return <bytes>state

    def restore(self, bytes state, bint exactly):
        """Takes one of ALE's own states, and keeps the frame buffers and the held action."""
        self.fetch()
        self.read(copied(state), exactly * (c.FA_EXACT | c.FA_OWN_COUNTERS))
        self.send()

    def save_state(self):
        cdef State saved
        self.save(saved)
        return wrapped_state(self.rom, saved)

    def load_state(self, EmulatorState state not None):
        self.load(state.saved)

    def is_over(self):
        return <bint>self.game_over()

    def is_truncated(self):
        return c.fa_truncated(self._machine)

    def lives_left(self):
        return self.lives()

    def frames_played(self):
        return self.frame_number()

    def episode_frames_played(self):
        return self.episode_frame_number()

    def points(self):
        """The score by the game's own counter, or None if its states have none."""
        cdef int64_t points
        self.fetch()
        return points if c.fa_points(self._machine, &points) else None

    def pixels(self, bint behind=False):
        """A view of the screen's indices, or of the frame before, until the next call."""
        cdef cnp.npy_intp[2] shape = [self.height, FA_SCREEN_WIDTH]
        cdef const uint8_t *start = c.fa_pixels(self._machine, True) if behind else self.screen()
        return as_array(start, 2, shape, self)

    def memory(self):
        """A view of the RAM, until the next call."""
        cdef cnp.npy_intp size = RAM_BYTES
        return as_array(self.ram(), 1, &size, self)

    @property
    def frames(self):
        """How many took each path, how many were drawn, and how many fast ones were recalled."""
        return c.fa_frames_of(self._machine)

    @property
    def engine(self):
        compiled = c.fa_program_has_jit((<Program>self._program).program)
        return JIT if compiled else "interpreter"

    @property
    def backend(self):
        return c.fa_raster_name(self._machine).decode()


cdef Emulator converter_for(rom):
    cdef Program program = program_of(rom)
    if program.converter is None:
        program.converter = Emulator(rom)
    return program.converter


cdef tuple as_stored(rom, const State &saved):
    cdef Emulator converter = converter_for(rom)
    cdef StoredState stored
    converter.load(saved)
    converter.store(stored, c.FA_LIBSTDCXX)
    return to_python(stored)


cdef int from_stored_pair(rom, tuple settings, pair, State &out) except -1:
    cdef Emulator converter = converter_for(rom)
    cdef StoredState stored
    from_python(pair, stored)
    converter._mode, converter._difficulty = settings
    converter.load_stored(stored)
    return converter.save(out)


@cython.final
@cython.no_gc  # archives hold millions, and none can be part of a cycle
cdef class EmulatorState:
    """An emulator's state, as Python holds it in memory."""

    def __reduce__(self):
        return tuple, (as_stored(self.rom, self.saved),)


cdef EmulatorState wrapped_state(rom, const State &saved):
    cdef EmulatorState state = EmulatorState.__new__(EmulatorState)
    state.rom, state.saved = rom, saved
    return state
