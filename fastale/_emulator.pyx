"""The only code that calls ALE: natively and without the GIL, or else through ale_py's methods."""

import functools
import os

import ale_py
import numpy as np

from fastale import games

from libcpp cimport bool

from fastale._core cimport FA_MAX_SCREEN_HEIGHT, FA_SCREEN_WIDTH
from fastale._nanobind cimport inner_object


cdef extern from "ale_calls.hpp" namespace "fastale" nogil:
    cdef struct NativeScreen:
        int rows, columns
        uint8_t *pixels

    cdef cppclass AleCalls:
        bool find(const char *library)
        int act_unshown(void *, int)
        void show(void *)
        int frame_limit(void *)
        bool game_over(void *, bool)
        int lives(void *)
        int frame_number(void *)
        int episode_frame_number(void *)
        NativeScreen *screen(void *)
        const uint8_t *ram(void *)
        void load_rom(void *, const string &) except +
        void reset(void *) except +
        string clone(void *, bool) except +
        void restore(void *, const string &) except +


TESTED_VERSIONS = ("0.12.0", "0.12.1")
_ALEInterface = ale_py.ALEInterface
_TRIAL_FRAME_LIMIT = 0x1234567
cdef AleCalls calls


cdef tuple observe(Emulator emulator):
    cdef string state
    emulator.clone(state, True)
    return (
        emulator.game_over(), emulator.lives(), emulator.frame_number(),
        emulator.episode_frame_number(), <bytes>emulator.screen()[:emulator.screen_bytes],
        <bytes>emulator.ram()[:RAM_BYTES], <bytes>state,
    )


cdef list trial_game(Emulator player, Emulator watcher, bytes start):
    player.restore(start)
    player.reset()
    return [(player.act(code), player.show(), observe(watcher)) for code in (1, 3, 3, 4)]


@functools.cache
def _trial_ale():
    ale = configured_ale(0.0, 0, _ALEInterface)
    ale.setInt("max_num_frames_per_episode", _TRIAL_FRAME_LIMIT)
    ale.loadROM(games.find("breakout").path)
    return ale


def take_trial_ale():
    """The emulator of the native calls' trial, which saves another trial a tenth of a second."""
    ale = _trial_ale()
    _trial_ale.cache_clear()
    return ale


@functools.cache
def _native_fault():
    if ale_py.__version__ not in TESTED_VERSIONS:
        return f"they were not tested with ale-py {ale_py.__version__}"
    if not calls.find(os.fsencode(ale_py._ale_py.__file__)):
        return "this build of ale-py does not export its C++ interface"
    ale = _trial_ale()
    cdef Emulator plain = Emulator(ale), direct = Emulator(ale)
    direct.native = inner_object(ale)
    # Finding the frame limit in its place makes the first call safe.
    if direct.native == NULL or calls.frame_limit(direct.native) != _TRIAL_FRAME_LIMIT:
        return "ALEInterface is not laid out as expected"
    start = observe(plain)[-1]
    if trial_game(plain, direct, start) != trial_game(direct, plain, start):
        return "they disagree with ale-py's methods"
    return None


def native_ban():
    """How the user has forbidden native calls, or None."""
    return "FASTALE_NATIVE=0 is set" if os.environ.get("FASTALE_NATIVE") == "0" else None


def native_fault():
    """Why ALE cannot be called natively, or None if it can."""
    return native_ban() or _native_fault()


def configured_ale(stickiness, seed, kind):
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)  # or it prints a banner
    ale = kind()
    ale.setFloat("repeat_action_probability", stickiness)
    ale.setInt("random_seed", seed)
    return ale


def is_native(ale):
    return type(ale) is _ALEInterface and native_fault() is None


def load_ale(game, stickiness=0.0):
    """A new ALEInterface with the game loaded. Natively, several threads can load at once."""
    ale = configured_ale(stickiness, 0, ale_py.ALEInterface)
    if not os.path.isfile(game.path):  # ALE would exit
        raise FileNotFoundError(f"the ROM {game.path} is gone")
    if not is_native(ale):
        ale.loadROM(game.path)
        return ale
    cdef string path = os.fsencode(game.path)
    cdef void *native = inner_object(ale)
    with nogil:
        calls.load_rom(native, path)
    return ale


cdef int ask(Emulator emulator, const char *method, int code) except? NO_REWARD with gil:
    """Calls one of ale_py's methods, with an action code if that is not negative."""
    call = getattr(emulator.ale, method.decode())
    return (call() if code < 0 else call(code)) or 0


cdef int copy_screen(Emulator emulator) except -1 with gil:
    emulator.ale.getScreen(emulator.screen_copy.base)
    return 0


cdef int copy_ram(Emulator emulator) except -1 with gil:
    emulator.ale.getRAM(emulator.ram_copy.base)
    return 0


cdef int copy_state(Emulator emulator, string &state, bint with_generator) except -1 with gil:
    state.assign(<string>emulator.ale.cloneState(include_rng=with_generator).serialize())
    return 0


cdef int give_state(Emulator emulator, const string &state) except -1 with gil:
    emulator.ale.restoreState(ale_py.ALEState(state.data()[:state.size()]))
    return 0


cdef int refuse_other_rom() except -1 with gil:
    raise RuntimeError("the ALEInterface has loaded a ROM with another screen size since")


cdef class Emulator:
    """Emulator(ale, native=False)

    An ALEInterface with a ROM loaded, behind calls that need no GIL.
    """

    def __init__(self, ale, native=False):
        self.ale = ale
        self.height, width = ale.getScreenDims()
        if width != FA_SCREEN_WIDTH or self.height > FA_MAX_SCREEN_HEIGHT:
            raise ValueError(f"a screen of {self.height}x{width} is not supported")
        self.screen_bytes = self.height * FA_SCREEN_WIDTH
        if native:
            self.native = inner_object(ale)
        else:
            self.screen_copy = np.zeros((self.height, width), np.uint8)
            self.ram_copy = np.zeros(RAM_BYTES, np.uint8)

    cdef int act(self, int code) except? NO_REWARD nogil:
        if not self.native:
            return ask(self, "act", code)
        self.unshown = True
        return calls.act_unshown(self.native, code)

    cdef int show(self) noexcept nogil:
        """Brings the ALEInterface's own screen up to the last frame."""
        if self.unshown:
            calls.show(self.native)
            self.unshown = False
        return 0

    cdef int reset(self) except -1 nogil:
        if not self.native:
            return ask(self, "reset_game", -1)
        calls.reset(self.native)
        return 0

    cdef int game_over(self) except -1 nogil:
        return calls.game_over(self.native, True) if self.native else ask(self, "game_over", -1)

    cdef int lives(self) except? NO_REWARD nogil:
        return calls.lives(self.native) if self.native else ask(self, "lives", -1)

    cdef int frame_number(self) except? NO_REWARD nogil:
        return calls.frame_number(self.native) if self.native else ask(self, "getFrameNumber", -1)

    cdef int episode_frame_number(self) except? NO_REWARD nogil:
        if self.native:
            return calls.episode_frame_number(self.native)
        return ask(self, "getEpisodeFrameNumber", -1)

    cdef uint8_t *screen(self) except NULL nogil:
        """The palette indices, good until the next call. Natively these are ALE's own."""
        cdef NativeScreen *screen
        if not self.native:
            copy_screen(self)
            return &self.screen_copy[0, 0]
        self.show()
        screen = calls.screen(self.native)
        if screen.rows != self.height or screen.columns != FA_SCREEN_WIDTH:
            refuse_other_rom()
        return screen.pixels

    cdef const uint8_t *ram(self) except NULL nogil:
        if self.native:
            return calls.ram(self.native)
        copy_ram(self)
        return &self.ram_copy[0]

    cdef int clone(self, string &state, bint with_generator) except -1 nogil:
        if not self.native:
            return copy_state(self, state, with_generator)
        state.assign(calls.clone(self.native, with_generator))
        return 0

    cdef int restore(self, const string &state) except -1 nogil:
        if not self.native:
            return give_state(self, state)
        calls.restore(self.native, state)
        return 0
