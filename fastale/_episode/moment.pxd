"""All of an episode but its NumPy generator, as memory keeps it. Once filled, it is constant."""

from libc.stdint cimport uint8_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._emulator.emulator cimport RAM_BYTES, Emulator
from fastale._emulator.machine cimport State, fa_sticky, fa_twister

# How far the game has come. Each field is stored, so StoredMoment must have it too.
cdef struct Progress:
    int steps, episode_steps, first_frame, frame_origin, lives_seen
    bint life_lost, ended
    double raw_reward, score, opening_score


cdef class Moment:
    cdef readonly object rom, config  # of the episode that it suits
    cdef State emulator
    cdef vector[string] observed
    cdef Progress progress
    cdef fa_sticky sticky
    # Only to be read off. One from from_stored() is only to be loaded, and lacks these.
    cdef readonly int lives
    cdef uint8_t memory[RAM_BYTES]


# One for an episode of that ROM and Config to fill, on any thread.
cdef Moment blank_moment(rom, config)
# Raises ValueError for a StoredMoment that would not be safe to load. The game stays as it is.
cdef Moment from_stored(stored, Emulator emulator, config)
# The sticky actions' generator as files hold it, and back, with ValueError for a damaged one.
cdef bytes stored_twister(const fa_twister &twister)
cdef int read_twister(stored, fa_twister *twister) except -1
