# An env's NumPy generator, drawn from without the GIL, and the seed that ALE gets beside it.


@cython.final
cdef class Randomness:
    def __init__(self):
        self._use(np.random.default_rng(), False)
        self.ale_seed = self._generator.integers(1 << 32)

    cdef int _use(self, generator, bint lent) except -1:
        self._bits = <bitgen_t *>PyCapsule_GetPointer(
            generator.bit_generator.capsule, "BitGenerator"
        )
        self._generator, self._lent, self._drawn = generator, lent, True
        return 0

    @property
    def generator(self):
        self._lent = True
        return self._generator

    @generator.setter
    def generator(self, generator):
        if not isinstance(generator, np.random.Generator):
            raise TypeError(f"np_random must be a numpy.random.Generator, not {generator!r}")
        self._use(generator, True)

    @property
    def state(self):
        """The PCG64's state. Checkpoints share the dict, so never change it."""
        if self._drawn or self._lent:
            bits = self._generator.bit_generator
            if type(bits) is not np.random.PCG64:
                raise TypeError(
                    f"a checkpoint needs np_random to be a PCG64, not {type(bits).__name__}"
                )
            self._known_state, self._drawn = bits.state, False
        return self._known_state

    @state.setter
    def state(self, state):
        known = self._known_state
        if self._drawn or self._lent or (state is not known and state != known):
            if type(self._generator.bit_generator) is not np.random.PCG64:
                self._use(np.random.default_rng(0), False)
            self._generator.bit_generator.state = self._known_state = state
            self._drawn = False

    cdef int seed(self, seed) except -1:
        self.seeds = tuple(np.random.SeedSequence(seed).generate_state(2))
        self._use(np.random.default_rng(int(self.seeds[0])), False)
        self._seeded_state = self._generator.bit_generator.state
        self.given_seed, self.ale_seed = seed, self.seeds[1]
        return 0

    cdef int seed_twister(self, seed, bint divides) except -1:
        self.given_seed, self.ale_seed, self._divides = None, seed % 2**32, divides
        bits = np.random.MT19937(0)
        bits.state = np.random.RandomState(self.ale_seed).get_state(legacy=False)
        return self._use(np.random.Generator(bits), False)

    def save(self):
        generator = copy.deepcopy(self._generator)
        return {"generator": generator, "given_seed": self.given_seed, "ale_seed": self.ale_seed}

    def load(self, saved):
        self.generator = saved["generator"]
        self.given_seed, self.ale_seed = saved["given_seed"], saved["ale_seed"]

    cdef int rewind(self) except -1 with gil:
        self._generator.bit_generator.state, self._drawn = self._seeded_state, True
        return 0

    cdef int between(self, int low, int high) noexcept nogil:
        cdef uint32_t choices = high - low + 1
        cdef uint32_t drawn
        cdef uint64_t product
        self._drawn = True
        while choices > 1 and self._divides:
            drawn = self._bits.next_uint32(self._bits.state) // (UINT32_MAX // choices)
            if drawn < choices:
                return low + drawn
        while choices > 1:  # Lemire's method
            product = <uint64_t>self._bits.next_uint32(self._bits.state) * choices
            if <uint32_t>product >= (<uint64_t>1 << 32) % choices:
                return low + <int>(product >> 32)
        return low

    cdef double uniform(self) noexcept nogil:
        self._drawn = True
        return self._bits.next_double(self._bits.state)
