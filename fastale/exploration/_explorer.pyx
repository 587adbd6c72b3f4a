"""Go-Explore's rollouts on the thread pool: restore, play, and keep the states that matter."""

from fastale._episode.guarded import GuardedEpisode

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint8_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._ale.exact cimport Snapshot, from_python, reprint_like, reprint_to_size, to_python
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
    Snapshot kept  # empty if a way to the cell that is as good is known already

cdef cppclass Job:
    Snapshot start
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

    One episode for each thread, whose observations are the cells. The states that it takes and
    gives are packed against `root_state`, by default the one after a reset.
    """

    cdef list episodes
    cdef vector[PyObject *] slots
    cdef readonly string root_state
    cdef readonly int action_count
    cdef bytes first_cell
    cdef Snapshot first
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
        episode.save_snapshot(self.first)
        self.root_state = copied(root_state or <bytes>self.first.state)
        episode.check_snapshot((self.root_state, self.first.screens))

    @property
    def root(self):
        """The cell and the state after the reset, with which a new archive begins."""
        cdef Snapshot kept
        from_python(to_python(self.first), kept)
        self.shrink(kept)
        return self.first_cell, to_python(kept)

    def fit_root(self, kept):
        """Takes the root as it was where this state was packed, for an archive that lacks it."""
        reprint_to_size(self.root_state, unpacked_size(copied(kept[0])))

    cdef int shrink(self, Snapshot &kept) except -1 nogil:
        cdef string state
        state.swap(kept.state)
        reprint_like(state, self.root_state)
        if state.size() != self.root_state.size():
            raise RuntimeError("the size of ALE's state changed within a game")
        pack(<uint8_t *>state.data(), <uint8_t *>self.root_state.data(), state.size(), kept.state)
        return 0

    cdef int expand(self, Snapshot &kept) except -1 nogil:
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
        return self.explore(<Episode>self.slots[rank], &self.jobs[job])

    cdef int explore(self, Episode episode, Job *job) except -1 nogil:
        cdef Numbering visited
        cdef Visit *visit
        cdef string cell
        cdef size_t step, number
        cell.resize(episode.observer.nbytes)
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
            visit.kept.state.clear()
            if self.records.offer(cell, job.record, job.turn):
                episode.save_snapshot(visit.kept)
                self.shrink(visit.kept)
        return 0

    def learn(self, records):
        """Takes the archive's (cell, score, length) records. Missing ones only cost time."""
        cdef Record record
        for cell, record.score, record.length in records:
            self.records.offer(copied(cell), record, 0)

    def check(self, kept):
        """Raises ValueError for a state from a file that play() could not take safely."""
        cdef Snapshot snapshot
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

    cdef int queue(self, tasks) except -1:
        cdef size_t number
        cdef Job *job
        self.jobs.resize(len(tasks))
        for number, (state, score, length, actions) in enumerate(tasks):
            job = &self.jobs[number]
            from_python(state, job.start)
            job.actions, job.finished = copied(actions), False
            job.record.score, job.record.length = score, length
            self.turns += 1
            job.turn = self.turns
        return 0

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
                state = None if visit.kept.state.empty() else to_python(visit.kept)
                visits.append((visit.cell, visit.record.score, visit.record.length, state))
            results.append((job.record.score, job.record.length, job.finished, visits))
        return results
