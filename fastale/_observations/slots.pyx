"""Numbered slots, each of which holds one observation as the ids of its frames.

Every call keeps the GIL, so one thread may write while another reads.
"""

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from fastale._core cimport fa_kernels, kernels_in_use

cnp.import_array()

ctypedef uint32_t Id

cdef extern from "_observations/frames.hpp" namespace "fastale":
    const size_t LOOK_AHEAD "fastale::Frames::LOOK_AHEAD"

    cdef cppclass Frames:
        const size_t rows, row_bytes, frame_bytes
        Frames(const fa_kernels *, size_t rows, size_t row_bytes, size_t chunk_bytes) except +
        Id put(const uint8_t *pixels) except +
        Id put_again(Id id)
        void release(Id id)
        void get(const Id *ids, size_t count, uint8_t *dst)
        size_t nbytes()
        bint is_whole(Id id)
        const uint8_t *whole(Id id)
        const Id *list(Id id)
        const uint8_t *row(Id id)
        size_t list_limit()
        size_t row_limit()

cdef enum:
    SLOTS_BETWEEN_SIGNALS = 256


@cython.final
cdef class Slots:
    """Slots(count, frames, rows, row_bytes)

    An observation is `frames` frames of that many rows. In an array they either follow each other
    or are `interleaved`, byte by byte. Callers check the slots' numbers and the arrays' sizes.
    """

    cdef Frames *kept
    cdef const fa_kernels *kernels
    cdef Id[:, ::1] ids  # by slot and frame
    cdef size_t frames, observation_bytes
    cdef vector[uint8_t] planes  # one observation, not interleaved
    cdef vector[const uint8_t *] plane_starts
    cdef vector[Id] arriving

    def __cinit__(self, size_t count, size_t frames, size_t rows, size_t row_bytes):
        self.kernels, self.frames = kernels_in_use(), frames
        self.observation_bytes = frames * rows * row_bytes
        self.ids = np.zeros((count, frames), np.uint32)
        # A chunk that is partly empty is waste, so a small array gets small chunks.
        cdef size_t chunk_bytes = count * self.observation_bytes // 1024 + 1024
        self.kept = new Frames(self.kernels, rows, row_bytes, chunk_bytes)
        self.planes.resize(self.observation_bytes)
        self.arriving.reserve(frames)
        cdef size_t frame
        for frame in range(frames):
            self.plane_starts.push_back(&self.planes[frame * rows * row_bytes])

    def __dealloc__(self):
        del self.kept

    @property
    def nbytes(self):
        return self.kept.nbytes() + self.ids.base.nbytes

    cdef int put(self, size_t slot, const uint8_t *planes) except -1:
        """If memory runs out, the slot keeps its whole observation."""
        cdef size_t frame
        try:
            for frame in range(self.frames):
                self.arriving.push_back(self.kept.put(planes + frame * self.kept.frame_bytes))
            for frame in range(self.frames):
                self.ids[slot, frame], self.arriving[frame] = (
                    self.arriving[frame], self.ids[slot, frame]
                )
        finally:
            for frame in range(self.arriving.size()):
                self.kept.release(self.arriving[frame])
            self.arriving.clear()
        return 0

    def write(
        self, const uint32_t[::1] slots, const cnp.npy_intp[::1] sources,
        cnp.ndarray values not None, bint interleaved,
    ):
        """Gives `slots[i]` the observation `sources[i]` of the values, which are contiguous."""
        cdef const uint8_t *value
        cdef Py_ssize_t i
        for i in range(slots.shape[0]):
            value = <uint8_t *>values.data + sources[i] * self.observation_bytes
            if interleaved:
                self.kernels.deinterleave(
                    value, self.frames, self.planes.data(), self.kept.frame_bytes
                )
                value = self.planes.data()
            self.put(slots[i], value)
            if i % SLOTS_BETWEEN_SIGNALS == SLOTS_BETWEEN_SIGNALS - 1:
                PyErr_CheckSignals()

    def read(self, const uint32_t[::1] slots, cnp.ndarray out not None, bint interleaved):
        cdef uint8_t *dst = <uint8_t *>out.data
        cdef size_t first, i, count, frames = self.frames, size = self.observation_bytes
        cdef vector[Id] ids
        for first in range(0, slots.shape[0], SLOTS_BETWEEN_SIGNALS):
            PyErr_CheckSignals()
            count = min(slots.shape[0] - first, <size_t>SLOTS_BETWEEN_SIGNALS)
            ids.assign(count * frames + LOOK_AHEAD, 0)
            for i in range(count * frames):
                ids[i] = self.ids[slots[first + i // frames], i % frames]
            for i in range(count):
                self.kept.get(&ids[i * frames], frames, self.planes.data() if interleaved else dst)
                if interleaved:
                    self.kernels.interleave(self.plane_starts.data(), frames, dst, size // frames)
                dst += size

    def tables(self):
        """All that it holds, as `slots`, `frames` and `rows`. Each has numbers in the next.

        The numbers count from 1, and a slot that was never written has 0.
        """
        cdef Id[:, ::1] slots = np.zeros_like(self.ids)
        cdef vector[Id] frame_numbers, row_numbers, frame_ids
        cdef vector[const uint8_t *] row_starts
        cdef size_t i, y, height = self.kept.rows, width = self.kept.row_bytes
        cdef Id id
        frame_numbers.resize(self.kept.list_limit())
        row_numbers.resize(self.kept.row_limit())
        for i in range(slots.shape[0] * self.frames):
            id = (&self.ids[0, 0])[i]
            if self.kept.is_whole(id) or (id and not frame_numbers[id]):
                frame_ids.push_back(id)
                if not self.kept.is_whole(id):
                    frame_numbers[id] = frame_ids.size()
            (&slots[0, 0])[i] = frame_ids.size() if self.kept.is_whole(id) else frame_numbers[id]

        cdef Id[:, ::1] frames = np.empty((frame_ids.size(), height), np.uint32)
        for i in range(frame_ids.size()):
            for y in range(height):
                if self.kept.is_whole(frame_ids[i]):
                    row_starts.push_back(self.kept.whole(frame_ids[i]) + y * width)
                    frames[i, y] = row_starts.size()
                    continue
                id = self.kept.list(frame_ids[i])[y]
                if not row_numbers[id]:
                    row_starts.push_back(self.kept.row(id))
                    row_numbers[id] = row_starts.size()
                frames[i, y] = row_numbers[id]

        cdef uint8_t[:, ::1] rows = np.empty((row_starts.size(), width), np.uint8)
        for i in range(row_starts.size()):
            memcpy(&rows[i, 0], row_starts[i], width)
        return {"slots": slots.base, "frames": frames.base, "rows": rows.base}

    def fill(self, const Id[:, ::1] slots, const Id[:, ::1] frames, const uint8_t[:, ::1] rows):
        """Takes what tables() gave. No slot may have been written yet."""
        cdef size_t i, y, height = self.kept.rows, width = self.kept.row_bytes
        if not (
            np.shape(slots) == np.shape(self.ids)
            and (frames.shape[1], rows.shape[1]) == (height, width)
            and np.max(slots, initial=0) <= frames.shape[0]
            and np.min(frames, initial=1) >= 1
            and np.max(frames, initial=0) <= rows.shape[0]
        ):
            raise ValueError("its tables do not fit together")
        cdef vector[Id] known
        cdef Id number
        known.resize(frames.shape[0] + 1)
        for i in range(slots.shape[0] * self.frames):
            number = (&slots[0, 0])[i]
            if known[number] and not self.kept.is_whole(known[number]):
                self.kept.put_again(known[number])
            elif number:
                for y in range(height):
                    memcpy(&self.planes[y * width], &rows[frames[number - 1, y] - 1, 0], width)
                known[number] = self.kept.put(self.planes.data())
                PyErr_CheckSignals()
            (&self.ids[0, 0])[i] = known[number]
