"""Calls ALE natively, or else through ale_py's methods. calls.pxd has the contract."""

import os

import ale_py
import numpy as np

from fastale._ale.owned import unwarned

cimport cython
from libcpp cimport bool

from fastale._core cimport FA_MAX_SCREEN_HEIGHT, FA_SCREEN_WIDTH
from fastale._ale.nanobind cimport inner_object
from fastale._storage.strings cimport copied


cdef extern from "_ale/csrc/native_calls.hpp" namespace "fastale" nogil:
    cdef struct NativeScreen:
        int rows, columns
        uint8_t *pixels

    cdef cppclass NativeCalls:
        bool find(const char *library)
        int act_unshown(void *, int, float)
        void show(void *)
        int frame_limit(void *)
        bool game_over(void *, bool)
        int lives(void *)
        int frame_number(void *)
        int episode_frame_number(void *)
        NativeScreen *screen(void *)
        const uint8_t *ram(void *)
        void load_rom(void *, const string &) except +
        void reset_unshown(void *) except +
        string clone(void *, bool) except +
        void restore(void *, const string &) except +


cdef extern from "_ale/csrc/load_shortcuts.hpp" namespace "fastale::loading" nogil:
    enum:
        TABLES
        RESET

    void skip(int parts)
    void prepare_shortcuts "fastale::loading::prepare"(const char *library)
    void release(void *memory, size_t size)
    void set_tv(void *ale, const string &format) except +


cdef NativeCalls calls


def find_native_calls():
    """Whether ale-py's library exports them. Nothing below may be native until this is true."""
    library = os.fsencode(ale_py._ale_py.__file__)
    if not calls.find(library):
        return False
    prepare_shortcuts(library)
    return True


@cython.final
cdef class Shortcuts:
    """Shortcuts(tables, reset)

    Inside `with`, this thread's loadROM may leave out its colour-averaging tables and its reset.
    """

    cdef int parts

    def __init__(self, bint tables, bint reset):
        self.parts = tables * TABLES | reset * RESET

    def __enter__(self):
        skip(self.parts)

    def __exit__(self, *_exception):
        skip(0)


def native_frame_limit(ale):
    """The setting, read from where it should be in the C++ object, or None."""
    cdef void *native = inner_object(ale)
    return calls.frame_limit(native) if native else None


def load_rom_natively(ale, path, str tv):
    """Unlike loadROM, this lets several threads load at once, and it takes the shortcuts.

    An empty `tv` is detected, and only then is the game sure to be reset.
    """
    cdef string encoded = copied(os.fsencode(path))
    cdef void *native = inner_object(ale)
    set_tv(native, copied(tv.encode()))
    with Shortcuts(True, tv != ""), nogil:
        calls.load_rom(native, encoded)
    set_tv(native, string())
    if tv:  # on the engine, ALE's copy of the screen is only for those who read `env.ale`
        release(calls.screen(native).pixels, calls.screen(native).rows * FA_SCREEN_WIDTH)


def configured_ale(stickiness, seed, kind):
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)  # or it prints a banner
    ale = kind()
    ale.setFloat("repeat_action_probability", stickiness)
    ale.setInt("random_seed", seed)
    return ale


def readings(AleCalls ale not None, bint with_generator=True):
    """What each getter gives. The state comes last."""
    cdef string state
    ale.clone(state, with_generator)
    return (
        ale.game_over(), ale.lives(), ale.frame_number(), ale.episode_frame_number(),
        <bytes>ale.screen()[:ale.screen_bytes], <bytes>ale.ram()[:RAM_BYTES], <bytes>state,
    )


def trial_game(AleCalls player not None, AleCalls watcher not None, bytes start, codes):
    """Plays a game with one object's calls, and reads it with another's on the same emulator."""
    player.restore(copied(start))
    player.reset()
    return [(player.act(code, 1), player.show(), readings(watcher)) for code in codes]


cdef int ask(AleCalls self, const char *method) except? RAISED with gil:
    return getattr(self._methods, method.decode())() or 0


cdef int ask_to_act(AleCalls self, int code, float strength) except? RAISED with gil:
    return self._methods.act(code) if strength == 1 else self._methods.act(code, strength)


cdef int copy_screen(AleCalls self) except -1 with gil:
    self.ale.getScreen(self._screen_copy.base)
    return 0


cdef int copy_ram(AleCalls self) except -1 with gil:
    self.ale.getRAM(self._ram_copy.base)
    return 0


cdef int copy_state(AleCalls self, string &state, bint with_generator) except -1 with gil:
    state.assign(copied(self.ale.cloneState(include_rng=with_generator).serialize()))
    return 0


cdef int give_state(AleCalls self, const string &state) except -1 with gil:
    self._methods.restoreState(ale_py.ALEState(state.data()[:state.size()]))
    return 0


cdef int refuse_other_rom() except -1 with gil:
    raise RuntimeError("the ALEInterface has loaded a ROM with another screen size since")


cdef class AleCalls:
    """AleCalls(ale, native=False)

    An ALEInterface with a ROM loaded, behind calls that need no GIL.
    """

    def __init__(self, ale, native=False):
        self.ale, self._methods = ale, unwarned(ale)
        self.height, width = ale.getScreenDims()
        if width != FA_SCREEN_WIDTH or self.height > FA_MAX_SCREEN_HEIGHT:
            raise ValueError(f"a screen of {self.height}x{width} is not supported")
        self.screen_bytes = self.height * FA_SCREEN_WIDTH
        if native:
            self.native = inner_object(ale)
        else:
            self._screen_copy = np.zeros((self.height, width), np.uint8)
            self._ram_copy = np.zeros(RAM_BYTES, np.uint8)

    cdef int act(self, int code, float strength) except? RAISED nogil:
        if not self.native:
            return ask_to_act(self, code, strength)
        self._unshown = True
        return calls.act_unshown(self.native, code, strength)

    cdef int show(self) noexcept nogil:
        if self._unshown:
            calls.show(self.native)
            self._unshown = False
        return 0

    cdef void outdate_screen(self) noexcept nogil:
        self._unshown = True

    cdef int reset(self) except -1 nogil:
        if not self.native:
            return ask(self, "reset_game")
        self._unshown = True
        calls.reset_unshown(self.native)
        return 0

    cdef int game_over(self) except -1 nogil:
        return calls.game_over(self.native, True) if self.native else ask(self, "game_over")

    cdef int lives(self) except? RAISED nogil:
        return calls.lives(self.native) if self.native else ask(self, "lives")

    cdef int frame_number(self) except? RAISED nogil:
        return calls.frame_number(self.native) if self.native else ask(self, "getFrameNumber")

    cdef int episode_frame_number(self) except? RAISED nogil:
        if self.native:
            return calls.episode_frame_number(self.native)
        return ask(self, "getEpisodeFrameNumber")

    cdef uint8_t *screen(self) except NULL nogil:
        cdef NativeScreen *screen
        if not self.native:
            copy_screen(self)
            return &self._screen_copy[0, 0]
        self.show()
        screen = calls.screen(self.native)
        if screen.rows != self.height or screen.columns != FA_SCREEN_WIDTH:
            refuse_other_rom()
        return screen.pixels

    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil:
        return False

    cdef const uint8_t *ram(self) except NULL nogil:
        if self.native:
            return calls.ram(self.native)
        copy_ram(self)
        return &self._ram_copy[0]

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
