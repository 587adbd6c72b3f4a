"""Go-Explore's rollouts on the thread pool: restore, play, and keep the states that matter."""

from fastale._episode.guarded import GuardedEpisode

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint8_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._ale.exact cimport (
    Snapshot, from_python, reprint_like, reprint_to_size, snapshot_of, to_python
)
from fastale._ale.plain cimport EmulatorState
from fastale._episode.episode cimport Episode, progress_at
from fastale._storage.delta cimport pack, unpack, unpacked_size
from fastale._storage.strings cimport copied
from fastale._threads.pool cimport ThreadPool


cdef extern from "exploration/records.hpp" namespace "fastale" nogil:
    cdef cppclass Record:
        double score
        int64_t length
        bint beats(const Record &old)

    cdef cppclass Records:
        bint offer(const string &cell, Record record, int64_t turn) except +

    cdef cppclass Numbering:
        size_t number(const string &cell) except +


cdef cppclass Visit:
    string cell
    Record record
    bint is_kept  # false if a way to the cell that is as good is known already
    EmulatorState kept

cdef cppclass Job:
    EmulatorState start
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

    One episode for each thread, whose observations are the cells. A state that it takes or
    gives is a Snapshot, or stored and packed against `root_state`, by default that after a reset.
    """

    cdef list episodes
    cdef vector[PyObject *] slots
    cdef readonly string root_state
    cdef readonly int action_count
    cdef bytes first_cell
    cdef EmulatorState first
    cdef object game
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
        self.game = episode.rom.game
        episode.store_snapshot(self.first)
        self.root_state = copied(root_state or <bytes>self.first.state)
        episode.check_snapshot((self.root_state, self.first.screens))

    @property
    def root(self):
        """The cell and the state after the reset, with which a new archive begins."""
        cdef EmulatorState kept
        from_python(to_python(self.first), kept)
        self.shrink(kept)
        return self.first_cell, to_python(kept)

    def fit_root(self, kept):
        """Takes the root as it was where this state was packed, for an archive that lacks it."""
        reprint_to_size(self.root_state, unpacked_size(copied(kept[0])))

    cdef int shrink(self, EmulatorState &kept) except -1 nogil:
        cdef string state
        state.swap(kept.state)
        reprint_like(state, self.root_state)
        if state.size() != self.root_state.size():
            raise RuntimeError("the size of ALE's state changed within a game")
        pack(<uint8_t *>state.data(), <uint8_t *>self.root_state.data(), state.size(), kept.state)
        return 0

    cdef int expand(self, EmulatorState &kept) except -1 nogil:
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
            return self.convert(<Episode>self.slots[rank], self.jobs[job].start)
        return self.explore(<Episode>self.slots[rank], &self.jobs[job])

    cdef int convert(self, Episode episode, EmulatorState &state) except -1 nogil:
        episode.load_snapshot(state, progress_at(0, 0))
        episode.store_snapshot(state)
        return self.shrink(state)

    cdef int keep(self, Episode episode, EmulatorState &kept) except -1 nogil:
        if self.stores:
            episode.store_snapshot(kept)
        else:
            episode.save_snapshot(kept)
        return 0 if kept.is_plain() else self.shrink(kept)

    cdef int explore(self, Episode episode, Job *job) except -1 nogil:
        cdef Numbering visited
        cdef Visit *visit
        cdef string cell
        cdef size_t step, number
        cell.resize(episode.observer.nbytes)
        if not job.start.is_plain():
            self.expand(job.start)
        episode.load_snapshot(job.start, progress_at(job.record.length, job.record.score))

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
            if visit.is_kept:
                self.keep(episode, visit.kept)
        return 0

    def learn(self, records):
        """Takes the archive's (cell, score, length) records. Missing ones only cost time."""
        cdef Record record
        for cell, record.score, record.length in records:
            self.records.offer(copied(cell), record, 0)

    def check(self, kept):
        """Raises ValueError for a state from a file that play() could not take safely."""
        cdef EmulatorState snapshot
        from_python(kept, snapshot)
        self.expand(snapshot)
        self.episodes[0].check_snapshot(to_python(snapshot))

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

    def store(self, snapshots):
        """Each Snapshot in the stored form, packed."""
        cdef size_t number
        try:
            self.converting = True
            self.queue([(snapshot, 0, 0, b"") for snapshot in snapshots])
            self.run_long(range(len(snapshots)))
            return [to_python(self.jobs[number].start) for number in range(self.jobs.size())]
        finally:
            self.converting = False
            self.jobs.clear()

    cdef int queue(self, tasks) except -1:
        cdef size_t number
        cdef Job *job
        self.jobs.resize(len(tasks))
        for number, (state, score, length, actions) in enumerate(tasks):
            job = &self.jobs[number]
            if isinstance(state, Snapshot):
                job.start.assign((<Snapshot>state).saved)
            else:
                from_python(state, job.start)
            job.actions, job.finished = copied(actions), False
            job.record.score, job.record.length = score, length
            self.turns += 1
            job.turn = self.turns
        return 0

    cdef given(self, const EmulatorState &kept):
        return snapshot_of(self.game, kept) if kept.is_plain() else to_python(kept)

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
