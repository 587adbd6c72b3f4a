# An episode's state in memory, and the way to and from its stored form.


@cython.final
@cython.no_gc  # planners hold millions, and none can be part of a cycle
cdef class EpisodeState:
    """Episode.save() makes one."""

    @property
    def steps(self):
        return self.progress.steps

    @property
    def score(self):
        return self.progress.score

    @property
    def held(self):
        return self.sticky.action

    @property
    def ram(self):
        return <bytes>self.memory[:RAM_BYTES]

    @property
    def nbytes(self):
        cdef size_t i, size = EpisodeState.__basicsize__ + self.emulator.nbytes()
        for i in range(self.observed.size()):
            size += self.observed[i].size()
        return size

    @property
    def emulator_state(self):
        return wrapped_state(self.rom, self.emulator)

    def stamp(self, **progress):
        """Sets some fields of its progress. Call it only before the state is shared."""
        self.progress = dict(self.progress, **progress)

    def stored(self):
        cdef Observer observer = observer_for(self.rom, self.config)
        observer.load(self.observed, None)
        return StoredEpisodeState(
            *as_stored(self.rom, self.emulator), stored_twister(self.sticky.generator),
            observer.to_stored(), self.held, held_strength=self.sticky.strength, lives=self.lives,
            **self.progress,
        )


cdef EpisodeState blank_state(rom, config):
    cdef EpisodeState state = EpisodeState.__new__(EpisodeState)
    state.rom, state.config = rom, config
    return state


cdef bytes stored_twister(const fa_twister &twister):
    return (<const char *>&twister)[:sizeof(fa_twister)]  # every supported machine is little-endian


cdef int read_twister(stored, fa_twister *twister) except -1:
    if not (
        type(stored) is bytes
        and len(stored) == sizeof(fa_twister)
        and int.from_bytes(stored[-4:], "little") < FA_TWISTER_WORDS
    ):
        raise ValueError("the saved sticky-action generator is damaged")
    memcpy(twister, <const char *>stored, sizeof(fa_twister))
    return 0


cdef EpisodeState from_stored(stored, Emulator emulator, config):
    """Raises ValueError for a state that would not be safe to load. The game stays as it is."""
    cdef EpisodeState state = blank_state(emulator.rom, config)
    cdef Observer observer = observer_for(state.rom, config)
    try:
        state.progress = stored._asdict()
        state.sticky.action, state.sticky.strength = stored.held, stored.held_strength
    except (OverflowError, TypeError) as error:
        raise ValueError(f"the saved counters are damaged: {error}") from None
    if not (
        0 <= state.sticky.action < ACTION_CODES
        and isfinite(state.sticky.strength)
        and min(state.progress.steps, state.progress.episode_steps) >= 0
    ):
        raise ValueError("the saved counters are out of range")
    read_twister(stored.twister, &state.sticky.generator)
    from_stored_pair(state.rom, emulator.settings, (stored.state, stored.screens), state.emulator)
    observer.from_stored(stored.observed)
    observer.save(state.observed)
    return state


cdef class CheckpointBase:
    """CheckpointBase(state, numpy_state)

    The part of a Checkpoint that every clone and restore touches. In Python it would take as long
    as the copying.
    """

    def __cinit__(self, state, numpy_state):
        self._state, self._numpy_state = state, numpy_state

    def _checked_for(self, episode):
        """Its state, if it is from a file or from another kind of env, and suits the episode."""
        raise NotImplementedError

    cdef bint has_randomness(self) noexcept nogil:
        return self._numpy_state is not None

    cdef int give_generator(self, Episode episode, seed) except -1:
        if seed is not None:
            episode.reseed(seed)
        elif self.has_randomness():
            episode.randomness.state = self._numpy_state
        return 0

    cdef child(self, EpisodeState state):
        return type(self)(state, self._numpy_state)


cdef checkpoint_of(kind, Episode episode, EpisodeState state, bint include_rng):
    return kind(state, episode.randomness.state if include_rng else None)


cpdef EpisodeState state_for(Episode episode, checkpoint):
    if not isinstance(checkpoint, CheckpointBase):
        raise TypeError(f"expected a Checkpoint from clone_state, not {type(checkpoint).__name__}")
    cdef CheckpointBase saved = checkpoint
    state = saved._unpacked or saved._state
    if type(state) is EpisodeState:
        if (<EpisodeState>state).config is episode.config:
            if (<EpisodeState>state).rom is episode.rom:
                return state
    return checkpoint._checked_for(episode)
