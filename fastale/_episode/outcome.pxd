"""What a reset or a step reports. One declaration gives Env's infos and VectorEnv's alike."""

from libc.stdint cimport int64_t, uint8_t

# Each field is 8 bytes wide, or is a flag of one. An episode with more to report declares a
# struct that begins with this one, and an OutcomeSpec for that.
cdef struct Outcome:
    double reward, raw_reward, score
    int64_t lives, episode_frame_number, frame_number
    # The game's points and frames since ALE's own reset, as a wrapper right around ALE sees them.
    double whole_score
    int64_t whole_frames
    uint8_t terminated, truncated, game_over
    uint8_t repeated  # set by a batch that gives the same ending again while the env waits


cdef class Field:
    cdef readonly str name
    cdef str mask_name  # as Gymnasium's vector infos spell it
    cdef size_t offset
    cdef int type  # NumPy's number for bool, int64 or float64
    cdef tuple labels  # unless None, the field is a byte, and its value is labels[byte]
    cdef Field shown_with  # unless None, an info has this key only where that byte is not 0

    # The field's value in a record, as a Python object.
    cdef value(self, const Outcome *record)


cdef class OutcomeSpec:
    cdef readonly object dtype  # of a whole record
    cdef readonly tuple keys  # the Fields that go into an info

    # The info of one record. `cell` is bytes, or None to leave it out.
    cdef dict info(self, const Outcome *record, bytes cell)

    cdef dict _blank


cdef OutcomeSpec OUTCOME  # of the plain Outcome
cdef str CELL_KEY
