# The one interface between the rules and what an agent sees, be that pixels, RAM or a cell.
#
#     a reset    watch_alone, perhaps some watch, then begin
#     a step     watch for each of its last `span` frames, then advance
#
# After either, write() gives the observation. An observer that needs only the present moment
# defines watch_alone() and write(), and inherits the rest.

# An observer's notes on one step. They are on the playing thread's stack, to keep envs small.
cdef struct Watching:
    bint cut  # the step was cut short, on this frame or before; the caller keeps it current
    bint unplayed  # it was cut before this frame, so the emulator still shows an earlier one
    int taken  # the observer's count of frames; the caller starts it at 0
    uint8_t scratch[FA_LARGEST_SCREEN]  # the observer's, to use as it likes until the step ends


cdef class Observer:
    cdef readonly tuple shape
    cdef readonly object dtype
    cdef readonly size_t nbytes
    cdef readonly int span  # how many of a step's last frames it watches
    cdef bint blind  # it never looks at the screen, so no frame has to be drawn for it

    # Takes in the emulator's frame beside those before it. `step` is NULL outside a step.
    cdef int watch(self, Source emulator, Watching *step) except -1 nogil
    # Takes in the emulator's frame, and forgets those that were watched before it.
    cdef int watch_alone(self, Source emulator) except -1 nogil
    # Makes an episode's first observation from what was watched.
    cdef void begin(self) noexcept nogil
    # Makes the next one. `step` is as in watch().
    cdef void advance(self, Watching *step) noexcept nogil

    # Puts the `nbytes` of the current observation at `dst`, and changes nothing.
    cdef void write(self, uint8_t *dst) noexcept nogil
    # A new array for write() to fill; the current observation as a new array; and as bytes.
    cdef cnp.ndarray empty(self)
    cdef cnp.ndarray as_array(self)
    cdef bytes as_bytes(self)

    # What the emulator's own state does not hold, for observers of the same Config in this process.
    cdef int save(self, vector[string] &parts) except -1 nogil
    # Goes back to what save() gave. The emulator is at that moment already, if there is one.
    cdef int load(self, const vector[string] &parts, Source emulator) except -1 nogil

    # The same as named bytes and integers. Files keep the names, so a new one needs a default.
    cdef dict to_stored(self)
    # Raises ValueError if they are damaged, and may then be left in any state.
    cdef int from_stored(self, dict stored) except -1

    cdef int _ndim, _type
    cdef cnp.npy_intp _dims[4]
