"""What observers look at, and what episodes play on. One thread at a time may use an object."""

from libc.stdint cimport uint8_t, uint32_t
from libcpp.string cimport string

from fastale._emulator.machine cimport (
    Copier, State, StoredState, fa_dialect, fa_machine, fa_panel, fa_sticky
)
from fastale._base.storage.strings cimport copied

cpdef enum:
    RAM_BYTES = 128
    ACTION_CODES = 18

cdef enum:
    NOOP = 0
    RAISED = -2147483647  # the error value of a call that may give any other integer
    EMULATOR_BYTES = 120 << 10  # measured: how much of an emulator's memory play touches


cdef class Source:
    cdef readonly int height
    cdef size_t screen_bytes

    # The palette indices, and the RAM. Both are good until the next call.
    cdef const uint8_t *screen(self) except NULL nogil
    cdef const uint8_t *ram(self) except NULL nogil
    # Flags the rows of screen()'s memory that may have changed since that reader last asked about
    # the same memory. False if any may have. `rows` has room for FA_MAX_SCREEN_HEIGHT.
    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil


cdef class Emulator(Source):
    cdef readonly object rom
    cdef readonly tuple settings  # the mode and the difficulty, from choose()
    cdef readonly int reset_frames  # how many frames have been counted when reset() returns
    cdef fa_sticky *sticky  # with a State, this is the game's whole state
    cdef fa_dialect dialect  # of the last state that was read

    # Equals seeding ALE and loading the ROM, in the chosen settings. reset() must come next.
    cdef int reload(self, uint32_t seed) except -1 nogil
    # Starts a new game, as ALE's reset does, any random draws included.
    cdef int reset(self) except -1 nogil
    # Holds an action below ACTION_CODES for the next frame, unless the old one sticks.
    cdef void stick(self, int code, float strength) noexcept nogil
    # Plays a frame of the held action and gives its reward; after game over, does nothing.
    cdef int act(self) except? RAISED nogil
    # Straight after a frame with that reward: the points won. They differ where a score rolls over.
    cdef int points_won(self, int reward) noexcept nogil

    # Each gives what ALE's getter of that name would.
    cdef int game_over(self) except -1 nogil
    cdef int lives(self) except? RAISED nogil
    cdef int frame_number(self) except? RAISED nogil
    cdef int episode_frame_number(self) except? RAISED nogil

    # Saving, in memory or in the stored form, has no effect on later play.
    cdef int save(self, State &out) except -1 nogil
    cdef int store(self, StoredState &out, fa_dialect dialect) except -1 nogil
    # Play goes on exactly as it did after the save, in any emulator of that ROM and settings.
    cdef int load(self, const State &saved) except -1 nogil
    # The same for a stored state, on any machine. Any bytes are safe. Damaged ones, or other
    # settings, raise ValueError and leave the emulator in an unknown state.
    cdef int load_stored(self, const StoredState &stored) except -1 nogil

    # For a subclass that plays on another emulator, and keeps ours only to hold states.
    # fetch() copies the other's state into ours, and send() copies ours into the other.
    cdef int fetch(self) except -1 nogil
    cdef int send(self) except -1 nogil
    # Runs our game rules on the other's RAM after a frame, or with `afresh`, after a reset.
    cdef void follow(self, const uint8_t *ram, bint afresh) noexcept nogil
    # Our own state as ALE's bytes, and back. The flags are machine.h's.
    cdef int write(self, string &out, int flags, fa_dialect dialect) except -1 nogil
    cdef int read(self, const string &state, int flags) except -1 nogil
    # The frame buffer on show and then the one behind it, out and in.
    cdef void get_buffers(self, uint8_t *both) noexcept nogil
    cdef void set_buffers(self, const uint8_t *both) noexcept nogil
    # Puts the chosen mode and difficulty into our state.
    cdef void apply_settings(self) noexcept nogil
    cdef State as_loaded  # straight after loading the ROM
    cdef double menu_stickiness  # what a reset's own steps are played with

    cdef fa_machine *_machine
    cdef fa_panel *_panel
    cdef object _program
    cdef Copier _copier
    cdef int _mode, _difficulty
    cdef bint _resets_draw
    cdef int _start(self, bint loading, uint32_t seed) except -1 nogil


cdef class EmulatorState:
    cdef State saved
    cdef readonly object rom


cdef EmulatorState wrapped_state(rom, const State &saved)
# Between a state's two forms, for that ROM. The second raises as load_stored() does.
cdef tuple as_stored(rom, const State &saved)
cdef int from_stored_pair(rom, tuple settings, pair, State &out) except -1


cdef inline tuple to_python(const StoredState &stored):
    """Python code has the stored form as (state, screens)."""
    return <bytes>stored.state, <bytes>stored.screens


cdef inline int from_python(pair, StoredState &stored) except -1:
    state, screens = pair
    if not type(state) is type(screens) is bytes:
        raise ValueError("the saved emulator is damaged")
    stored.state, stored.screens = copied(state), copied(screens)
    return 0
