"""The fused pixel path, for people who drive an ALEInterface themselves."""

from fastale import config as configs
from fastale import games
from fastale._ale.calls import Borrowed
from fastale._checks import writable_array
from fastale._emulator.emulator import rom_of
from fastale._foreign import known_options
from fastale._observe.choosing import observer_for
from fastale.errors import ResetNeeded

cimport numpy as cnp
from libc.stdint cimport uint8_t

from fastale._emulator.emulator cimport Source
from fastale._observe.observer cimport Observer

cnp.import_array()


def gray_palette(game):
    """ALE's gray for each of a game's 256 palette indices, for `ops.grayscale`."""
    return rom_of(games.find(game)).palette.gray.copy()


cdef class Pipeline:
    """Pipeline(ale, preset="gymnasium", **options)

    Turns the screens of an ALEInterface into observations, under Config's pixel options.
    Call `reset()` after `ale.reset_game()`. In each step, call `capture()` after the frames to
    pool and then `observe()`.
    """

    cdef readonly object config
    cdef Source emulator
    cdef Observer observer
    cdef bint started, busy

    def __cinit__(self, ale, preset="gymnasium", **options):
        known_options(options, configs.PIXEL_OPTIONS)
        # The caller picks the frames, so no rule of a step limits the pool.
        self.config = configs.configure(preset, {"final_frame": "last"}, options)
        self.emulator = Borrowed(ale)
        self.observer = observer_for(self.emulator.rom, self.config)

    @property
    def shape(self):
        return self.observer.shape

    @property
    def dtype(self):
        return self.observer.dtype

    cdef int refuse_if_busy(self) except -1:
        if self.busy:
            raise RuntimeError("this Pipeline is in use by another thread")
        return 0

    cdef emit(self, out, bint restart):
        cdef cnp.ndarray array = (
            self.observer.empty() if out is None else writable_array(out, self.shape, self.dtype)
        )
        cdef uint8_t *pixels = <uint8_t *>array.data
        self.refuse_if_busy()
        if restart:
            self.observer.watch_alone(self.emulator)
        self.started = self.busy = True
        with nogil:
            if restart:
                self.observer.begin()
            else:
                self.observer.advance(NULL)
            self.observer.write(pixels)
        self.busy = False
        return array if out is None else out

    def reset(self, *, out=None):
        """Starts a new stack from the current screen, and returns it."""
        return self.emit(out, True)

    def capture(self):
        """Takes the current screen as one of the `pool_size` to pool, in place of the oldest."""
        self.refuse_if_busy()
        self.observer.watch(self.emulator, NULL)

    def observe(self, *, out=None):
        """Pools the captured screens into a new frame, and returns the stack."""
        if not self.started:
            raise ResetNeeded("call reset() first")
        return self.emit(out, False)
