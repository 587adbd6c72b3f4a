"""A game as ALE would run it from a seed. seeded.pxd has the contract.

ALE's held action is in no saved state, so ALE runs without stickiness and it is drawn here.
"""

import numpy as np

cimport cython

from fastale._ale cimport state_layout as states
from fastale._ale.calls cimport NOOP

# These ROMs work their menus through the sticky filter during a reset.
STICKY_MENUS = ("double_dunk", "video_cube")
# Towards 1, ALE never gets through those menus.
MOST_MENU_STICKINESS = 0.9

_reset_facts = {}


@cython.final
cdef class SeededGame:
    """SeededGame(emulator, mode, difficulty, stickiness)"""

    def __init__(self, ExactEmulator emulator not None, mode, difficulty, stickiness):
        self.emulator = emulator
        rom, game = emulator.rom, emulator.rom.game
        self.settings = rom.settings(mode, difficulty)
        # ALE passes the probability through a float32 and six digits of text.
        self._stickiness = np.float32(f"{float(np.float32(stickiness)):g}")
        self._mode, self._difficulty = self.settings
        self._loaded = rom.loaded_state

        # A reset in another mode also sets flags that no state holds, so each emulator needs one.
        key = (game, self.settings)
        if key not in _reset_facts or self.settings[0] != rom.default_mode:
            _reset_facts[key] = self._try_reset()
        self.reset_frames, draws, over = _reset_facts[key]
        if over:
            raise ValueError(
                f"{game.name} in mode {self.settings[0]} is over straight after every reset"
            )
        if draws:
            sticks = game.name in STICKY_MENUS and 0 < stickiness <= MOST_MENU_STICKINESS
            self._resetter = ExactEmulator(game, None, stickiness) if sticks else emulator

    cdef int _as_loaded(self, EmulatorState &out, bint with_settings) except -1 nogil:
        out.state.assign(<const char *>&self._loaded[0], <size_t>self._loaded.shape[0])
        if with_settings:
            states.put(out.state, states.MODE, self._mode)
            states.put(out.state, states.DIFFICULTY, self._difficulty)
        return 0

    cdef tuple _try_reset(self):
        """How many frames a reset counts, whether it draws, and whether it ends the game."""
        cdef string plain, before, after
        cdef EmulatorState chosen
        self._as_loaded(chosen, True)
        self.emulator.load(chosen)
        self.emulator.clone(plain, False)
        self.emulator.clone(before, True)
        before = states.generator_text(before, plain)
        self.emulator.reset()
        self.emulator.clone(plain, False)
        self.emulator.clone(after, True)
        after = states.generator_text(after, plain)
        return self.emulator.episode_frame_number(), before != after, self.emulator.game_over()

    cdef void stick(self, int code, float strength) noexcept nogil:
        if self.twister.draw() >= self._stickiness:
            self.held, self.held_strength = code, strength
        self.twister.draw()  # the second player's

    cdef int reload(self, uint32_t seed) except -1 nogil:
        cdef EmulatorState chosen, unplayed
        self._as_loaded(chosen, True)
        self.twister.seed(seed)
        if self._resetter is not None:  # loading includes a reset, whose draws and frames count
            self._as_loaded(unplayed, False)
            states.put(unplayed.state, states.FRAME, 0)
            self.emulator.load(unplayed)
            self.reset()
            states.put(chosen.state, states.FRAME, self.emulator.frame_number())
        return self.emulator.load(chosen)

    cdef int reset(self) except -1 nogil:
        cdef EmulatorState moved
        cdef string without, with_generator
        self.held, self.held_strength = NOOP, 1
        if self._resetter is None:
            return self.emulator.reset()

        # This reset draws random numbers, so ALE borrows the generator.
        self.emulator.clone(without, False)
        moved.state = states.with_generator(without, self.twister.text())
        self._resetter.load(moved)
        self._resetter.reset()
        self._resetter.clone(with_generator, True)
        self._resetter.clone(without, False)
        if not self.twister.catch_up(states.generator_text(with_generator, without)):
            raise RuntimeError("ALE's random generator did not take the state that it was given")
        if self._resetter is not self.emulator:
            self._resetter.save(moved)
            self.emulator.load(moved)
        return 0

    cdef int check(self, const EmulatorState &saved) except -1:
        cdef EmulatorState model
        if saved.is_plain():  # of this ROM, but `env.ale` may have changed the settings
            if not saved.has_settings(self._mode, self._difficulty):
                raise ValueError("the emulator state has a bad mode or difficulty")
            return 0
        self._as_loaded(model, True)
        states.check(saved.state, model.state, self.emulator.rom.size)
        return self.emulator.check_screens(saved.screens)
