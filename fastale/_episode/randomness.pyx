"""An env's NumPy generator. randomness.pxd has the contract."""

import copy

import numpy as np

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport uint64_t


@cython.final
cdef class Randomness:
    def __init__(self):
        self.generator = np.random.default_rng()
        self.ale_seed = self._generator.integers(1 << 32)

    @property
    def generator(self):
        return self._generator

    @generator.setter
    def generator(self, generator):
        if not isinstance(generator, np.random.Generator):
            raise TypeError(f"np_random must be a numpy.random.Generator, not {generator!r}")
        self._bits = <bitgen_t *>PyCapsule_GetPointer(
            generator.bit_generator.capsule, "BitGenerator"
        )
        self._generator = generator

    cdef int seed(self, seed) except -1:
        self.seeds = tuple(np.random.SeedSequence(seed).generate_state(2))
        self.generator = np.random.default_rng(int(self.seeds[0]))
        self._seeded_state = self._generator.bit_generator.state
        self.given_seed, self.ale_seed = seed, self.seeds[1]
        return 0

    def save(self):
        generator = copy.deepcopy(self._generator)
        return {"generator": generator, "given_seed": self.given_seed, "ale_seed": self.ale_seed}

    def load(self, saved):
        self.generator = saved["generator"]
        self.given_seed, self.ale_seed = saved["given_seed"], saved["ale_seed"]

    cdef int rewind(self) except -1 with gil:
        self._generator.bit_generator.state = self._seeded_state
        return 0

    cdef int between(self, int low, int high) noexcept nogil:
        cdef uint32_t choices = high - low + 1
        cdef uint64_t product
        while choices > 1:  # Lemire's method
            product = <uint64_t>self._bits.next_uint32(self._bits.state) * choices
            if <uint32_t>product >= (<uint64_t>1 << 32) % choices:
                return low + <int>(product >> 32)
        return low

    cdef double uniform(self) noexcept nogil:
        return self._bits.next_double(self._bits.state)
