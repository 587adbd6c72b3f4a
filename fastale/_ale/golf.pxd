"""ALE scores miniature_golf with five counters but saves them as bools, so we count along."""

from libc.stdint cimport uint8_t
from libcpp.string cimport string

from fastale._ale.state_layout cimport get, put

cdef struct GolfCard:
    int hole, par, carried, shown, shown_at_tee

# Where ALE's state has each counter, in bytes from its end.
cdef enum:
    HOLE = 32
    PAR = 28
    CARRIED = 24
    SHOWN = 20
    SHOWN_AT_TEE = 16


cdef inline int decimal(uint8_t digits) noexcept nogil:
    return 10 * (digits >> 4) + (digits & 15)


cdef inline void follow_frame(GolfCard *card, const uint8_t *ram) noexcept nogil:
    """Counts as ALE does after each frame that it scores."""
    cdef int strokes = decimal(ram[0x07]), par = decimal(ram[0x08]), hole = decimal(ram[0x2F])
    if hole != card.hole:
        card.hole, card.carried, card.shown_at_tee = hole, 0, card.shown
    if par:
        card.par = par
    else:
        card.carried += card.shown if strokes < card.shown else 0
        card.shown = strokes


cdef inline int write_card(const GolfCard &card, string &state) except -1 nogil:
    """Puts the counters in place of the bools. The state must be without its generator."""
    cdef size_t end = state.size()
    put(state, end - HOLE, card.hole)
    put(state, end - PAR, card.par)
    put(state, end - CARRIED, card.carried)
    put(state, end - SHOWN, card.shown)
    put(state, end - SHOWN_AT_TEE, card.shown_at_tee)
    return 0


cdef inline int read_card(GolfCard *card, const string &state) except -1 nogil:
    """Takes back what write_card() put there."""
    cdef size_t end = state.size()
    card.hole, card.par = get(state, end - HOLE), get(state, end - PAR)
    card.carried, card.shown = get(state, end - CARRIED), get(state, end - SHOWN)
    card.shown_at_tee = get(state, end - SHOWN_AT_TEE)
    return 0
