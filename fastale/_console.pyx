"""A game as ALE would run it from a seed: mode, difficulty, resets and sticky actions.

ALE's held action is in no saved state, so ALE runs without stickiness and it is drawn here.
"""

import numpy as np

cimport cython

from fastale cimport _ale_state as states
from fastale._machine cimport Snapshot

# These ROMs work their menus through the sticky filter during a reset.
STICKY_MENUS = ("double_dunk", "video_cube")
# Towards 1, ALE never gets through those menus.
MOST_MENU_STICKINESS = 0.9

_reset_facts = {}


@cython.final
cdef class Console:
    """Console(game, mode, difficulty, stickiness)"""

    def __init__(self, game, mode, difficulty, stickiness):
        self.machine = Machine(game)
        rom = self.machine.rom
        self.settings = rom.settings(mode, difficulty)
        # ALE passes the probability through a float32 and six digits of text.
        self.stickiness = np.float32(f"{float(np.float32(stickiness)):g}")
        self.chosen_state = rom.loaded_state
        states.put(self.chosen_state, states.MODE, self.settings[0])
        states.put(self.chosen_state, states.DIFFICULTY, self.settings[1])

        # A reset in another mode also sets flags that no state holds, so each emulator needs one.
        key = (game, self.settings)
        if key not in _reset_facts or self.settings[0] != rom.default_mode:
            _reset_facts[key] = self.try_reset()
        self.reset_frames, draws, over = _reset_facts[key]
        if over:
            raise ValueError(
                f"{game.name} in mode {self.settings[0]} is over straight after every reset"
            )
        if draws:
            sticks = game.name in STICKY_MENUS and 0 < stickiness <= MOST_MENU_STICKINESS
            self.resetter = Machine(game, stickiness) if sticks else self.machine
            self.loaded_state = rom.loaded_state
            states.put(self.loaded_state, states.FRAME, 0)

    cdef tuple try_reset(self):
        """How many frames a reset counts, whether it draws, and whether it ends the game."""
        cdef string plain, before, after
        self.machine.load(Snapshot(self.chosen_state, string()))
        self.machine.clone(plain, False)
        self.machine.clone(before, True)
        before = states.generator_text(before, plain)
        self.machine.reset()
        self.machine.clone(plain, False)
        self.machine.clone(after, True)
        after = states.generator_text(after, plain)
        return self.machine.episode_frame_number(), before != after, self.machine.game_over()

    cdef int stick(self, int code) noexcept nogil:
        """The action that the next frame gets."""
        if self.twister.draw() >= self.stickiness:
            self.held = code
        self.twister.draw()  # the second player's
        return self.held

    cdef int reload(self, uint32_t seed) except -1 nogil:
        """Does what seeding ALE and loading the ROM would, at a fraction of the cost."""
        cdef Snapshot loaded = Snapshot(self.chosen_state, string())
        self.twister.seed(seed)
        if self.resetter is not None:  # loading includes a reset, whose draws and frames count
            self.machine.load(Snapshot(self.loaded_state, string()))
            self.reset()
            states.put(loaded.first, states.FRAME, self.machine.frame_number())
        return self.machine.load(loaded)

    cdef int reset(self) except -1 nogil:
        cdef Snapshot snapshot
        cdef string with_generator
        self.held = 0
        if self.resetter is None:
            return self.machine.reset()

        # This reset draws random numbers, so ALE borrows the generator.
        self.machine.clone(snapshot.first, False)
        snapshot.first = states.with_generator(snapshot.first, self.twister.text())
        self.resetter.load(snapshot)
        self.resetter.reset()
        self.resetter.clone(with_generator, True)
        self.resetter.save(snapshot)
        if not self.twister.catch_up(states.generator_text(with_generator, snapshot.first)):
            raise RuntimeError("ALE's random generator did not take the state that it was given")
        if self.resetter is not self.machine:
            self.machine.load(snapshot)
        return 0
