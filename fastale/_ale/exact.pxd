"""An emulator whose snapshots restore exactly. It has no stickiness or frame limit of its own."""

from libc.stdint cimport uint8_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._ale.calls cimport AleCalls
from fastale._ale.golf cimport GolfCard
from fastale._storage.strings cimport copied

cdef enum:
    EMULATOR_BYTES = 680 << 10  # measured; most of it is ALE's colour-averaging tables


cdef extern from "_ale/csrc/snapshot.hpp" namespace "fastale" nogil:
    cdef cppclass Snapshot:
        Snapshot()
        string state, screens


cdef inline tuple to_python(const Snapshot &snapshot):
    """Python code has a snapshot as (state, screens)."""
    return <bytes>snapshot.state, <bytes>snapshot.screens


cdef inline int from_python(pair, Snapshot &snapshot) except -1:
    state, screens = pair
    snapshot.state, snapshot.screens = copied(state), copied(screens)
    return 0


# A state's size depends on the C++ library that printed it. These make it equal to another's.

# It stays the same state, which takes some milliseconds. It may find no way.
cdef int reprint_to_size(string &state, size_t size) except -1
# It takes the text from another state of the same game, which only a reset would notice.
cdef int reprint_like(string &state, const string &other) except -1 nogil


cdef class ExactEmulator(AleCalls):
    cdef readonly object rom

    # Fills the snapshot. What follows is as if this had not been called.
    cdef int save(self, Snapshot &snapshot) except -1 nogil
    # Every later frame is as it was after save(), in any emulator of that ROM and mode, on any
    # machine. The snapshot is not checked. It may lack its screens if reset() comes next.
    cdef int load(self, const Snapshot &snapshot) except -1 nogil
    # Raises ValueError unless load() can take these screens.
    cdef int check_screens(self, const string &screens) except -1

    cdef string _model
    cdef vector[uint8_t] _underlay
    cdef bint _marked, _marked_anywhere, _is_golf, _on_libstdcxx
    cdef GolfCard _golf
    cdef int _run_primer(self, const string &primer) except -1 nogil
    cdef _learn_palette(self)
