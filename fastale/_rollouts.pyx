"""Go-Explore's rollouts on the thread pool: restore, play, and keep the states that matter."""

from fastale._moments import check_machine
from fastale._player import Player

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint8_t
from libcpp.string cimport string
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from fastale._delta cimport pack, unpack
from fastale._episode cimport SKIP, Episode
from fastale._machine cimport Snapshot
from fastale._pool cimport Pool


cdef extern from "records.hpp" namespace "fastale" nogil:
    cdef cppclass Record:
        double score
        int64_t length
        bint beats(const Record &old)

    cdef cppclass Records:
        bint offer(const string &cell, Record record, int64_t turn) except +


cdef cppclass Visit:
    string cell
    Record record
    Snapshot kept  # empty if a way to the cell that is as good is known already

cdef cppclass Rollout:
    Snapshot start
    Record record  # at the start, and once played, at the end
    string actions
    vector[Visit] visits  # the best one to each cell
    int64_t turn
    bint finished


@cython.final
cdef class Rollouts(Pool):
    """Rollouts(episodes, ram_cell)

    One episode for each thread. A cell is made of the `ram_cell` bytes, each an address and a
    divisor, or without any, of the screen.
    """

    cdef list episodes
    cdef vector[PyObject *] slots
    cdef vector[int] addresses, divisors
    cdef string root_state  # states are stored as their difference from this one
    cdef Records records
    cdef int64_t turns  # rollouts so far
    cdef vector[Rollout] rollouts
    cdef readonly tuple root
    cdef readonly int action_count

    def __init__(self, episodes, ram_cell):
        cdef Episode episode
        cdef Visit visit
        super().__init__(len(episodes))
        self.episodes = list(episodes)
        for address, divisor in ram_cell:
            self.addresses.push_back(address)
            self.divisors.push_back(divisor)
        for episode in self.episodes:
            self.slots.push_back(<PyObject *>episode)
            Player(episode).reset(0, 0)
            episode.step_pixels = SKIP
        episode.machine.clone(self.root_state, False)
        self.name_cell(episode, visit.cell)
        self.keep(episode, visit.kept)
        self.root = (visit.cell, visit.kept)
        self.action_count = episode.codes.size()

    cdef int name_cell(self, Episode episode, string &cell) except -1 nogil:
        cdef const uint8_t *ram
        cdef size_t i
        if self.addresses.empty():
            cell.assign(<char *>episode.cells.cell.data(), episode.cells.cell.size())
            return 0
        ram = episode.machine.ram()
        cell.clear()
        for i in range(self.addresses.size()):
            cell.push_back(ram[self.addresses[i]] // self.divisors[i])
        return 0

    cdef int keep(self, Episode episode, Snapshot &kept) except -1 nogil:
        cdef string state
        episode.machine.save(kept)
        state.swap(kept.first)
        if state.size() != self.root_state.size():
            raise RuntimeError("the size of ALE's state changed within a game")
        pack(<uint8_t *>state.data(), <uint8_t *>self.root_state.data(), state.size(), kept.first)
        return 0

    cdef int expand(self, Snapshot &kept) except -1 nogil:
        cdef string state = self.root_state
        cdef size_t at = 0
        if not unpack(
            kept.first, at, <uint8_t *>self.root_state.data(), state.size(), <uint8_t *>&state[0]
        ):
            raise ValueError("a saved emulator state is damaged")
        kept.first.swap(state)
        return 0

    cdef int work(self, int job, int rank) except -1 nogil:
        return self.explore(<Episode>self.slots[rank], &self.rollouts[job])

    cdef int explore(self, Episode episode, Rollout *rollout) except -1 nogil:
        cdef unordered_map[string, size_t] visit_to
        cdef Visit *visit
        cdef string cell
        cdef size_t step
        self.expand(rollout.start)
        episode.machine.load(rollout.start)
        episode.progress.score = rollout.record.score
        episode.progress.steps = rollout.record.length
        episode.progress.lives_seen = episode.machine.lives()

        for step in range(rollout.actions.size()):
            if self.scheduler.is_cancelled():
                break
            episode.step(rollout.actions[step])
            rollout.record.score = episode.progress.score
            rollout.record.length += 1
            if episode.progress.ended:
                rollout.finished = episode.outcome.game_over
                break
            self.name_cell(episode, cell)
            if not visit_to.count(cell):
                visit_to[cell] = rollout.visits.size()
                rollout.visits.resize(rollout.visits.size() + 1)
            elif not rollout.record.beats(rollout.visits[visit_to[cell]].record):
                continue
            visit = &rollout.visits[visit_to[cell]]
            visit.cell, visit.record = cell, rollout.record
            visit.kept = Snapshot()
            if self.records.offer(cell, rollout.record, rollout.turn):
                self.keep(episode, visit.kept)
        return 0

    def learn(self, records):
        """Takes the archive's (cell, score, length) records. Missing ones only cost time."""
        cdef Record record
        for cell, record.score, record.length in records:
            self.records.offer(cell, record, 0)

    def check(self, Snapshot kept):
        """Raises ValueError for a state from a file that play() could not take safely."""
        self.expand(kept)
        check_machine(self.episodes[0], kept)

    def play(self, tasks):
        """Plays (state, score, length, actions) tasks.

        Gives (score, length, finished, visits) for each, as of its end. A visit is
        (cell, score, length, state), with a state only if it may enter the archive.
        """
        cdef size_t job, i
        cdef Rollout *rollout
        cdef Visit *visit
        self.rollouts.clear()
        self.rollouts.resize(len(tasks))
        for job, (state, score, length, actions) in enumerate(tasks):
            rollout = &self.rollouts[job]
            rollout.start, rollout.actions, rollout.finished = state, actions, False
            rollout.record.score, rollout.record.length = score, length
            self.turns += 1
            rollout.turn = self.turns
        self.run(range(len(tasks)), False)

        results = []
        for job in range(self.rollouts.size()):
            rollout = &self.rollouts[job]
            visits = []
            for i in range(rollout.visits.size()):
                visit = &rollout.visits[i]
                state = None if visit.kept.first.empty() else <object>visit.kept
                visits.append((visit.cell, visit.record.score, visit.record.length, state))
            results.append((rollout.record.score, rollout.record.length, rollout.finished, visits))
        return results
