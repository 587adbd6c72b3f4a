"""An emulator whose snapshots restore exactly. It has no stickiness or frame limit of its own."""

from libc.stdint cimport uint8_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._ale.calls cimport AleCalls
from fastale._ale.golf cimport GolfCard


cdef extern from "_ale/csrc/snapshot.hpp" namespace "fastale" nogil:
    cdef cppclass Snapshot:
        Snapshot()
        string state, screens


cdef inline tuple to_python(const Snapshot &snapshot):
    """Python code has a snapshot as (state, screens)."""
    return <bytes>snapshot.state, <bytes>snapshot.screens


cdef inline int from_python(pair, Snapshot &snapshot) except -1:
    snapshot.state, snapshot.screens = pair
    return 0


cdef class ExactEmulator(AleCalls):
    cdef readonly object rom

    # Fills the snapshot. What follows is as if this had not been called.
    cdef int save(self, Snapshot &snapshot) except -1 nogil
    # Every later frame is as it was after save(), in any emulator of that ROM and mode. The
    # snapshot is not checked. It may lack its screens if reset() comes next.
    cdef int load(self, const Snapshot &snapshot) except -1 nogil
    # Raises ValueError unless load() can take these screens.
    cdef int check_screens(self, const string &screens) except -1

    cdef string _model
    cdef vector[uint8_t] _underlay
    cdef bint _marked, _marked_anywhere, _is_golf
    cdef GolfCard _golf
    cdef int _run_primer(self, const string &primer) except -1 nogil
    cdef _learn_palette(self)
