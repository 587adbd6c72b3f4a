from libc.stdint cimport uint8_t
from libcpp.pair cimport pair
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._emulator cimport Emulator

# ALE's state, and the two frame buffers, packed.
ctypedef pair[string, string] Snapshot

cdef struct GolfCard:
    int hole, par, carried, shown, shown_at_tee


cdef class Machine(Emulator):
    cdef readonly object rom
    cdef string model
    cdef vector[uint8_t] underlay
    cdef bint marked, marked_anywhere, is_golf
    cdef GolfCard golf

    cdef int run_primer(self, const string &primer) except -1 nogil
    cdef int keep_golf_card(self) except -1 nogil
    cdef int save(self, Snapshot &snapshot) except -1 nogil
    cdef int load(self, const Snapshot &snapshot) except -1 nogil
    cdef int check_screens(self, const string &screens) except -1
    cdef learn_palette(self)
