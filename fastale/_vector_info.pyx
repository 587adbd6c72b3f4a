"""Turns a batch's outcome records into Gymnasium's vector results: arrays, and masks for infos.

Every worker waits while this runs, and on cold caches NumPy takes ten times as long.
"""

import numpy as np

from fastale import _episode, _replay

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy, memset

from fastale._episode cimport Outcome

cnp.import_array()

cdef Outcome sample
OUTCOME = np.asarray(<Outcome[:1]>&sample).dtype


@cython.internal
cdef class Field:
    """One field of the records. All are 8 bytes wide, but for the flags."""

    cdef str name, mask_name
    cdef size_t offset
    cdef int type

    def __cinit__(self, str name):
        dtype, self.offset = OUTCOME.fields[name]
        self.name, self.mask_name = name, f"_{name}"
        self.type = cnp.NPY_BOOL if dtype.itemsize == 1 else dtype.num

    cdef cnp.ndarray of(self, cnp.ndarray outcomes, cnp.ndarray mask=None):
        """Its value in each record, or zero where the mask is false."""
        cdef cnp.ndarray values = cnp.PyArray_EMPTY(outcomes.ndim, outcomes.shape, self.type, 0)
        cdef const char *value
        cdef Py_ssize_t i
        cdef bint kept
        for i in range(cnp.PyArray_SIZE(outcomes)):
            value = outcomes.data + i * sizeof(Outcome) + self.offset
            kept = mask is None or mask.data[i]
            if self.type == cnp.NPY_BOOL:
                (<uint8_t *>values.data)[i] = kept and value[0] != 0
            elif kept:
                memcpy(<int64_t *>values.data + i, value, 8)
            else:
                (<int64_t *>values.data)[i] = 0
        return values


cdef Field REWARD = Field("reward")
cdef Field TERMINATED = Field("terminated")
cdef Field TRUNCATED = Field("truncated")
cdef Field AS_GOOD_AS_DEMO = Field("as_good_as_demo")
cdef list INFO = [Field(name) for name in _episode.INFO_KEYS]
cdef list REPLAY_INFO = INFO + [
    Field(name) for name in ("start", "invalid_transition", "increase_entropy", "random_reset")
]


cdef cnp.ndarray own_mask(cnp.ndarray outcomes, cnp.ndarray mask):
    """A copy of the mask, or without one, a true for each record."""
    cdef cnp.ndarray copy = cnp.PyArray_EMPTY(1, outcomes.shape, cnp.NPY_BOOL, 0)
    if mask is None:
        memset(copy.data, 1, outcomes.shape[0])
    else:
        memcpy(copy.data, mask.data, outcomes.shape[0])
    return copy


def scored(cnp.ndarray outcomes not None):
    """The rewards, and the terminated and truncated flags."""
    return REWARD.of(outcomes), TERMINATED.of(outcomes), TRUNCATED.of(outcomes)


def any_ended(cnp.ndarray outcomes not None):
    cdef const Outcome *outcome = <Outcome *>outcomes.data
    cdef Py_ssize_t i
    for i in range(cnp.PyArray_SIZE(outcomes)):
        if outcome[i].terminated or outcome[i].truncated:
            return True
    return False


def add_objects(dict info, key, values, mask):
    """Adds one value for each true entry of the mask."""
    objects = info[key] = np.full(len(mask), None, object)
    info[f"_{key}"] = mask.copy()
    for row, value in zip(np.flatnonzero(mask).tolist(), values, strict=True):
        objects[row] = value


def gather(cnp.ndarray outcomes not None, cnp.ndarray mask, bint replay):
    """The info for a row of records. The mask, if any, is a contiguous bool for each."""
    cdef dict info = {}
    cdef Field field
    for field in REPLAY_INFO if replay else INFO:
        info[field.name] = field.of(outcomes, mask)
        info[field.mask_name] = own_mask(outcomes, mask)
    if replay and any_ended(outcomes):
        ended = (outcomes["end_reason"] > 0) & own_mask(outcomes, mask)
        if ended.any():
            reasons = [_replay.END_REASONS[reason] for reason in outcomes["end_reason"][ended]]
            add_objects(info, "end_reason", reasons, ended)
            info["as_good_as_demo"] = AS_GOOD_AS_DEMO.of(outcomes, ended)
            info["_as_good_as_demo"] = ended
    return info
