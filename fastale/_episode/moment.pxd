"""All of an episode but its NumPy generator, as memory keeps it. Once filled, it is constant."""

from libc.stdint cimport uint8_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._ale.calls cimport RAM_BYTES
from fastale._ale.plain cimport EmulatorState
from fastale._ale.seeded cimport SeededGame, Twister

# How far the game has come. Each field is stored, so StoredMoment must have it too.
cdef struct Progress:
    int steps, episode_steps, first_frame, frame_origin, lives_seen
    bint life_lost, ended
    double raw_reward, score, opening_score


cdef class Moment:
    cdef readonly object rom, config  # of the episode that it suits
    cdef EmulatorState emulator
    cdef vector[string] observed
    cdef Progress progress
    cdef Twister twister
    cdef readonly int held
    cdef float held_strength
    # Only to be read off. One from from_stored() is only to be loaded, and lacks these.
    cdef readonly int lives
    cdef uint8_t memory[RAM_BYTES]


# One for an episode of that ROM and Config to fill, on any thread.
cdef Moment blank_moment(rom, config)
# Raises ValueError for a StoredMoment that would not be safe to load. The game stays as it is.
cdef Moment from_stored(stored, SeededGame game, config)
# Raises ValueError unless a Twister can read this.
cdef int check_twister(stored) except -1
# Raises ValueError unless the (state, screens) from a file are safe to load in this game.
cdef int read_snapshot(pair, SeededGame game, EmulatorState &out) except -1
