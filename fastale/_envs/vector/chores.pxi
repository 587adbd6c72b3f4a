# Cloning, restoring and expanding many checkpoints at once, as work for a VectorEnv's threads.

cdef extern from "Python.h" nogil:
    PyObject *item "PyTuple_GET_ITEM"(PyObject *items, Py_ssize_t index)


cdef tuple each_a(type kind, items):
    """The items as a tuple. Threads read it without the GIL, so their type is checked here."""
    if not all([isinstance(each, kind) for each in items]):
        raise TypeError(f"expected only {kind.__name__}s")
    return tuple(items)


@cython.final
cdef class Cloning(Chore):
    """Cloning(episodes, kind, include_rng)

    Afterwards `checkpoints` has one of that class for each episode.
    """

    cdef tuple episodes, states
    cdef readonly list checkpoints

    def __init__(self, episodes, kind, include_rng):
        self.episodes, self.jobs = each_a(Episode, episodes), len(episodes)
        self.states = tuple([blank_state(each.rom, each.config) for each in episodes])
        self.checkpoints = [
            checkpoint_of(kind, episodes[i], self.states[i], include_rng) for i in range(self.jobs)
        ]

    cdef int work(self, int job, int rank) except -1 nogil:
        return (<Episode>item(<PyObject *>self.episodes, job)).fill(
            <EpisodeState>item(<PyObject *>self.states, job)
        )


@cython.final
cdef class Restoring(Chore):
    """Restoring(episodes, checkpoints)

    It refuses checkpoints that do not suit. After its jobs, call give_generators().
    """

    cdef tuple episodes, checkpoints, states

    def __init__(self, episodes, checkpoints):
        self.episodes, self.checkpoints = each_a(Episode, episodes), tuple(checkpoints)
        self.jobs = len(episodes)
        self.states = tuple([state_for(episodes[i], self.checkpoints[i]) for i in range(self.jobs)])

    cdef int work(self, int job, int rank) except -1 nogil:
        return (<Episode>item(<PyObject *>self.episodes, job)).go_to(
            <EpisodeState>item(<PyObject *>self.states, job),
            (<CheckpointBase>item(<PyObject *>self.checkpoints, job)).has_randomness(),
        )

    def give_generators(self, seeds):
        for i in range(self.jobs):
            (<CheckpointBase>self.checkpoints[i]).give_generator(self.episodes[i], seeds[i])


@cython.final
cdef class Expanding(Chore):
    """Expanding(parents, states, players, actions, strengths, generator, results, observations)

    Plays each action from each parent checkpoint's state, in the episode `players[parent][rank]`.
    `results` and `observations`, which may be None, have a row for each parent and a column for
    each action, as `children` has when flat. Where a parent holds no randomness, `generator` draws
    a seed for each child's sticky actions.
    """

    cdef tuple states, players, child_states
    cdef readonly list children
    cdef const int64_t[::1] actions
    cdef const float[::1] strengths
    cdef const int64_t[:, ::1] seeds  # -1 keeps the parent's sticky actions
    cdef cnp.ndarray results, observations
    cdef Outcome *outcomes
    cdef uint8_t *pixels

    def __init__(
        self, parents, states, players, actions, strengths, generator, results, observations
    ):
        cdef CheckpointBase parent
        self.states = each_a(EpisodeState, states)
        self.players = tuple([each_a(Episode, each) for each in players])
        self.actions, self.strengths = actions, strengths
        self.results, self.observations = results, observations
        self.outcomes = <Outcome *>self.results.data
        if observations is not None:
            self.pixels = <uint8_t *>self.observations.data
        self.children, child_states, fresh = [], [], []
        for row, parent in enumerate(parents):
            if not parent.has_randomness():
                fresh.append(row)
            player = self.players[row][0]
            for _ in range(len(actions)):
                child_states.append(blank_state(player.rom, player.config))
                self.children.append(parent.child(child_states[-1]))
        self.child_states, self.jobs = tuple(child_states), len(child_states)
        self.seeds = seeds = np.full(results.shape, -1, np.int64)
        if fresh:
            seeds[fresh] = generator.integers(1 << 32, size=(len(fresh), len(actions)))

    cdef int work(self, int job, int rank) except -1 nogil:
        cdef int parent = job // self.actions.shape[0]
        if is_cancelled():
            return 0
        return self.play(
            <Episode>item(item(<PyObject *>self.players, parent), rank),
            <EpisodeState>item(<PyObject *>self.states, parent),
            job,
        )

    cdef int play(self, Episode episode, EpisodeState parent, int job) except -1 nogil:
        cdef int column = job % self.actions.shape[0]
        cdef int64_t seed = self.seeds[job // self.actions.shape[0], column]
        cdef float strength = 1 if self.strengths is None else self.strengths[column]
        episode.go_to(parent, True)
        if seed >= 0:
            episode.seed_stickiness(seed)
        episode.step(episode.move(self.actions[column], strength))
        memcpy(self.outcomes + job, episode.outcome(), sizeof(Outcome))
        if self.pixels:
            episode.observer.write(self.pixels + job * episode.observer.nbytes)
        return episode.fill(<EpisodeState>item(<PyObject *>self.child_states, job))
