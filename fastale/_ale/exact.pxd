"""An emulator whose snapshots restore exactly. It has no stickiness or frame limit of its own."""

from libc.stdint cimport uint8_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._ale.calls cimport AleCalls
from fastale._ale.golf cimport GolfCard
from fastale._ale.plain cimport EmulatorState, PlainAccess
from fastale._storage.strings cimport copied

cdef enum:
    EMULATOR_BYTES = 140 << 10  # measured, without ALE's colour-averaging tables


cdef inline tuple to_python(const EmulatorState &stored):
    """Python code has the stored form as (state, screens)."""
    return <bytes>stored.state, <bytes>stored.screens


cdef inline int from_python(pair, EmulatorState &stored) except -1:
    state, screens = pair
    stored.clear()
    stored.state, stored.screens = copied(state), copied(screens)
    return 0


# Any state of that game in the stored form, without an emulator of the caller's.
cdef int as_stored(game, const EmulatorState &saved, EmulatorState &stored) except -1 with gil


# A state's size depends on the C++ library that printed it. These make it equal to another's.

# It stays the same state, which takes some milliseconds. It may find no way.
cdef int reprint_to_size(string &state, size_t size) except -1
# It takes the text from another state of the same game, which only a reset would notice.
cdef int reprint_like(string &state, const string &other) except -1 nogil


cdef class Snapshot:
    cdef EmulatorState saved
    cdef object _its_game


cdef Snapshot snapshot_of(game, const EmulatorState &saved)


cdef class ExactEmulator(AleCalls):
    cdef readonly object rom, game

    # After either, what follows is as if it had not been called. save() takes the cheapest form.
    cdef int save(self, EmulatorState &out) except -1 nogil
    cdef int store(self, EmulatorState &out) except -1 nogil
    # Every later frame is as it was after those, in any emulator of that ROM and mode, and for the
    # stored form on any machine. Nothing is checked. It may lack its screens if reset() comes next.
    cdef int load(self, const EmulatorState &saved) except -1 nogil
    # Turns a state into the form that loads fastest. The emulator stays where it is.
    cdef int cheapen(self, EmulatorState &saved) except -1 nogil
    # Raises ValueError unless load() can take these screens.
    cdef int check_screens(self, const string &screens) except -1

    cdef PlainAccess _access
    cdef EmulatorState _as_loaded
    cdef string _model
    cdef vector[uint8_t] _underlay
    cdef bint _marked, _marked_anywhere, _is_golf, _on_libstdcxx
    cdef GolfCard _golf
    cdef bint _is_plain(self) noexcept nogil
    cdef int _run_primer(self, const string &primer) except -1 nogil
    cdef int _read_buffers_by_primers(self, const string &state, uint8_t *both) except -1 nogil
    cdef int _restore_by_primers(self, const string &state, uint8_t *both) except -1 nogil
    cdef _learn_palette(self)
