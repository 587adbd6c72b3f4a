# An episode between two calls, to go on later in an env of the same rules.
#
# A checkpoint is less: it fits envs of other rules, so a restore works out the outcome afresh.


cdef values_of(const void *record, dtype):
    return values_in(np.frombuffer((<const char *>record)[:dtype.itemsize], dtype)[0])


def suspended(Episode episode not None):
    """A StoredEpisodeState, and the rest of the episode as plain values."""
    return episode.save().stored(), episode.loose_ends() | {
        "started": episode.started,
        "new_game": episode.new_game,
        "outcome": values_of(&episode._outcome, DTYPE),
        "randomness": episode.randomness.save() | {"seeds": episode.randomness.seeds},
    }


@cython.final
cdef class Resumption:
    """Resumption(episode, stored, values)

    Checks what suspended() gave. Nothing changes until apply(), which cannot refuse.
    """

    cdef Episode episode
    cdef EpisodeState state
    cdef bint started, new_game
    cdef cnp.ndarray outcome
    cdef object loose_ends, randomness
    cdef tuple seeds

    def __init__(self, Episode episode not None, stored, values):
        self.episode, self.state = episode, episode.unpacked(stored)
        self.started, self.new_game = values["started"], values["new_game"]
        self.outcome = record_of(values["outcome"], DTYPE)
        self.loose_ends = episode.checked_loose_ends(values)
        self.randomness, self.seeds = values["randomness"], values["randomness"]["seeds"]
        Randomness().load(self.randomness)

    def apply(self):
        cdef Episode episode = self.episode
        episode.go_to(self.state, True)
        episode._progress = self.state.progress
        memcpy(&episode._outcome, self.outcome.data, sizeof(Outcome))
        episode.started, episode.new_game = self.started, self.new_game
        episode.prepare_reset(None, None)
        episode.randomness.load(self.randomness)
        episode.randomness.seeds = self.seeds
        episode.take_loose_ends(self.loose_ends)
