"""What a reset or a step reports. One declaration gives Env's infos and VectorEnv's alike."""

from libc.stdint cimport int64_t, uint8_t

from fastale._emulator.emulator cimport RAM_BYTES

# Each field is 8 bytes wide, a flag of one, or an array of bytes. An episode with more to report
# declares a struct that begins with this one, and an OutcomeSpec for that.
cdef struct Outcome:
    double reward, raw_reward, score
    int64_t lives, episode_frame_number, frame_number
    # The game's points and frames since ALE's own reset, as a wrapper right around ALE sees them.
    double whole_score
    int64_t whole_frames
    int64_t steps, episode_steps  # of the game, and since the last reset
    uint8_t terminated, truncated, game_over
    uint8_t repeated  # set by a batch that gives the same ending again while the env waits
    uint8_t over  # ALE's own game over, which no limit or lost life sets
    uint8_t ends_game  # nothing more of this game will be played, for whatever reason
    uint8_t from_reset, new_stack
    uint8_t lives_changed  # in this step
    uint8_t ram[RAM_BYTES]  # only with ram_in_info


cdef class Field:
    cdef readonly str name
    cdef str mask_name  # as Gymnasium's vector infos spell it
    cdef size_t offset
    cdef readonly object dtype  # of a value; an array's includes its shape
    cdef int type  # NumPy's number for bool, int64 or float64, or for an array's uint8
    cdef size_t nbytes
    cdef readonly tuple labels  # unless None, the field is a byte, and its value is labels[byte]
    cdef readonly Field shown_with  # unless None, infos have this key only where that is not 0

    # The field's value in a record, as a Python object.
    cdef value(self, const Outcome *record)


cdef class OutcomeSpec:
    cdef readonly object dtype  # of a whole record
    cdef readonly tuple keys  # the Fields that go into an info
    cdef readonly bint with_episode  # where a game ends, infos also have STATISTICS as "episode"

    # The info of one record. `cell` is bytes, or None to leave it out.
    cdef dict info(self, const Outcome *record, bytes cell)

    cdef dict _blank


cdef OutcomeSpec OUTCOME  # of the plain Outcome
cdef str CELL_KEY
cdef Field ENDS_GAME
cdef dict STATISTICS  # a Field for each key
