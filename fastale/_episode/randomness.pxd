"""An env's NumPy generator, drawn from without the GIL, and the seed that ALE gets beside it."""

from libc.stdint cimport uint32_t
from numpy.random cimport bitgen_t


cdef class Randomness:
    cdef public object given_seed  # what Gymnasium calls np_random_seed, or None
    cdef readonly tuple seeds  # the two that the last seed was split into, as in Gymnasium
    cdef uint32_t ale_seed  # random until seed() is called

    # Restarts the generator and chooses `ale_seed`, both as Gymnasium's AtariEnv would.
    cdef int seed(self, seed) except -1
    # The same as ALE's vector env and EnvPool would: the one seed goes to ALE and to an MT19937.
    # `divides` makes between() draw as libstdc++ did before GCC 11.
    cdef int seed_twister(self, seed, bint divides) except -1
    # Puts the generator back to where seed() left it.
    cdef int rewind(self) except -1 with gil
    # Each takes from the generator exactly what NumPy would: integers(low, high + 1); random().
    cdef int between(self, int low, int high) noexcept nogil
    cdef double uniform(self) noexcept nogil

    cdef object _generator, _seeded_state
    # Reading or setting the state takes NumPy a microsecond, so it is remembered until a draw.
    cdef object _known_state
    cdef bint _drawn, _lent  # once others have the generator, they may draw at any time
    cdef bint _divides
    cdef bitgen_t *_bits
    cdef int _use(self, generator, bint lent) except -1
