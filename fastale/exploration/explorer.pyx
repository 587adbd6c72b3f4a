"""Go-Explore's rollouts on the thread pool: restore, play, and keep the states that matter."""

from fastale._episode.episode import GuardedEpisode

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint8_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._emulator.emulator cimport (
    Emulator, EmulatorState, from_python, to_python, wrapped_state
)
from fastale._emulator.machine cimport (
    FA_LIBCXX, FA_LIBSTDCXX, State, StoredState, fa_dialect
)
from fastale._episode.episode cimport Episode, progress_at
from fastale._base.storage.delta cimport pack, unpack, unpacked_size
from fastale._base.storage.strings cimport copied
from fastale._base.threads.pool cimport ThreadPool


cdef extern from "exploration/records.hpp" namespace "fastale" nogil:
    cdef cppclass Record:
        double score
        int64_t length
        bint beats(const Record &old)

    cdef cppclass Records:
        bint offer(const string &cell, Record record, int64_t turn) except +

    cdef cppclass Numbering:
        size_t number(const string &cell) except +


cdef cppclass KeptState:
    State copy
    StoredState packed  # against the root; only if there is no copy

cdef cppclass Visit:
    string cell
    Record record
    bint is_kept  # false if a way to the cell that is as good is known already
    KeptState kept

cdef cppclass Job:
    KeptState start
    Record record  # at the start, and once played, at the end
    string actions
    vector[Visit] visits  # the best one to each cell
    int64_t turn
    bint finished


def beats(double score, int64_t length, double old_score, int64_t old_length):
    """Whether a way through the game is better than an old one."""
    cdef Record record, old
    record.score, record.length, old.score, old.length = score, length, old_score, old_length
    return record.beats(old)


@cython.final
cdef class Explorer(ThreadPool):
    """Explorer(episodes, root_state=b"")

    One episode for each thread, whose observations are the cells. Each state that it takes or
    gives is either an EmulatorState, or a stored one that is packed against `root_state`. By
    default that is the state after a reset.
    """

    cdef list episodes
    cdef vector[PyObject *] slots
    cdef readonly string root_state
    cdef readonly int action_count
    cdef bytes first_cell
    cdef State first
    cdef fa_dialect dialect  # of the root, and so of every state that is packed against it
    cdef Emulator emulator  # the first episode's, for use between rollouts
    cdef public bint stores  # it gives stored states, as they are bound for a file or a pickle
    cdef bint converting
    cdef Records records
    cdef int64_t turns  # rollouts so far
    cdef vector[Job] jobs

    def __init__(self, episodes, root_state=b""):
        cdef Episode episode
        super().__init__(len(episodes))
        self.episodes = list(episodes)
        for episode in self.episodes:
            self.slots.push_back(<PyObject *>episode)
            GuardedEpisode(episode).reset(0, 0)
        self.action_count, self.first_cell = episode.action_count, episode.observer.as_bytes()
        self.emulator = episode.emulator
        self.emulator.save(self.first)
        self.take_root(root_state or self.stored_first(FA_LIBSTDCXX)[0])

    cdef tuple stored_first(self, fa_dialect dialect):
        cdef StoredState stored
        self.emulator.load(self.first)
        self.emulator.store(stored, dialect)
        return to_python(stored)

    cdef int take_root(self, bytes state) except -1:
        cdef StoredState root
        from_python((state, self.stored_first(FA_LIBSTDCXX)[1]), root)
        self.emulator.load_stored(root)
        self.root_state.swap(root.state)
        self.dialect = self.emulator.dialect
        return 0

    @property
    def root(self):
        """The cell and the state after the reset, with which a new archive begins."""
        cdef StoredState kept
        from_python(self.stored_first(self.dialect), kept)
        self.shrink(kept)
        return self.first_cell, to_python(kept)

    def fit_root(self, kept):
        """An archive of version 1 has no root. This finds the one that `kept` was packed by."""
        state = self.stored_first(FA_LIBCXX)[0]
        if <size_t>len(state) == unpacked_size(copied(kept[0])):
            self.take_root(state)

    cdef int shrink(self, StoredState &kept) except -1 nogil:
        cdef string state
        state.swap(kept.state)
        if state.size() != self.root_state.size():
            raise ValueError("a saved emulator state does not fit the archive's root")
        pack(<uint8_t *>state.data(), <uint8_t *>self.root_state.data(), state.size(), kept.state)
        return 0

    cdef int expand(self, StoredState &kept) except -1 nogil:
        cdef string state
        cdef size_t at = 0
        state.resize(self.root_state.size())
        if not unpack(
            kept.state, at, <uint8_t *>self.root_state.data(), state.size(), <uint8_t *>&state[0]
        ):
            raise ValueError("a saved emulator state is damaged")
        kept.state.swap(state)
        return 0

    cdef int work(self, int job, int rank) except -1 nogil:
        if self.converting:
            return self.convert((<Episode>self.slots[rank]).emulator, self.jobs[job].start)
        return self.explore(<Episode>self.slots[rank], &self.jobs[job])

    cdef int convert(self, Emulator emulator, KeptState &kept) except -1 nogil:
        emulator.load(kept.copy)
        return self.keep_packed(emulator, kept)

    cdef int keep_packed(self, Emulator emulator, KeptState &kept) except -1 nogil:
        emulator.store(kept.packed, self.dialect)
        return self.shrink(kept.packed)

    cdef int explore(self, Episode episode, Job *job) except -1 nogil:
        cdef Numbering visited
        cdef Visit *visit
        cdef string cell
        cdef size_t step, number
        cell.resize(episode.observer.nbytes)
        if job.start.copy.empty():
            self.expand(job.start.packed)
            episode.emulator.load_stored(job.start.packed)
        else:
            episode.emulator.load(job.start.copy)
        episode.arrive(progress_at(job.record.length, job.record.score))

        for step in range(job.actions.size()):
            if self.cancelled():
                break
            episode.step(episode.move(job.actions[step], 1))
            job.record.score = episode.outcome().score
            job.record.length += 1
            if episode.ended():
                job.finished = episode.outcome().game_over
                break
            episode.observer.write(<uint8_t *>&cell[0])
            number = visited.number(cell)
            if number == job.visits.size():
                job.visits.resize(number + 1)
                job.visits[number].cell.assign(cell)
            elif not job.record.beats(job.visits[number].record):
                continue
            visit = &job.visits[number]
            visit.record = job.record
            visit.is_kept = self.records.offer(cell, job.record, job.turn)
            if visit.is_kept and self.stores:
                self.keep_packed(episode.emulator, visit.kept)
            elif visit.is_kept:
                episode.emulator.save(visit.kept.copy)
        return 0

    def learn(self, records):
        """Takes the archive's (cell, score, length) records. Missing ones only cost time."""
        cdef Record record
        for cell, record.score, record.length in records:
            self.records.offer(copied(cell), record, 0)

    def check(self, kept):
        """Raises ValueError for a state from a file that play() could not take safely."""
        cdef StoredState stored
        from_python(kept, stored)
        self.expand(stored)
        self.emulator.load_stored(stored)

    def play(self, tasks):
        """Plays (state, score, length, actions) tasks.

        Gives (score, length, finished, visits) for each, as of its end. A visit is
        (cell, score, length, state), with a state only if it may enter the archive.
        """
        try:
            self.queue(tasks)
            self.run_long(range(len(tasks)))
            return self.results()
        finally:
            self.jobs.clear()  # if memory has run out, saving the archive needs some back

    def store(self, states):
        """Each EmulatorState in the stored form, packed."""
        cdef size_t i
        try:
            self.converting = True
            self.queue([(state, 0, 0, b"") for state in states])
            self.run_long(range(len(states)))
            return [to_python(self.jobs[i].start.packed) for i in range(self.jobs.size())]
        finally:
            self.converting = False
            self.jobs.clear()

    cdef int queue(self, tasks) except -1:
        cdef size_t number
        cdef Job *job
        self.jobs.resize(len(tasks))
        for number, (state, score, length, actions) in enumerate(tasks):
            job = &self.jobs[number]
            if isinstance(state, EmulatorState):
                job.start.copy = (<EmulatorState>state).saved
            else:
                from_python(state, job.start.packed)
            job.actions, job.finished = copied(actions), False
            job.record.score, job.record.length = score, length
            self.turns += 1
            job.turn = self.turns
        return 0

    cdef given(self, const KeptState &kept):
        if kept.copy.empty():
            return to_python(kept.packed)
        return wrapped_state(self.emulator.rom, kept.copy)

    cdef list results(self):
        cdef size_t number, i
        cdef Job *job
        cdef Visit *visit
        results = []
        for number in range(self.jobs.size()):
            job = &self.jobs[number]
            visits = []
            for i in range(job.visits.size()):
                visit = &job.visits[i]
                state = self.given(visit.kept) if visit.is_kept else None
                visits.append((visit.cell, visit.record.score, visit.record.length, state))
            results.append((job.record.score, job.record.length, job.finished, visits))
        return results
