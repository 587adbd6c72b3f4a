"""Many episodes on a pool of threads, with Gymnasium's autoreset modes."""

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memchr, memcpy, memset
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from fastale._base.threads.pool cimport Chore, ThreadPool, is_cancelled
from fastale._episode.episode cimport (
    CELL_KEY, ENDS_GAME, OUTCOME, STATISTICS, CheckpointBase, Episode, EpisodeState, Field,
    Observer, Outcome, OutcomeSpec, blank_state, checkpoint_of, state_for,
)

cnp.import_array()

include "chores.pxi"
include "columns.pxi"

cdef enum Autoreset:
    NEXT_STEP, SAME_STEP, DISABLED

cpdef enum:
    RESET = -1  # in place of an action

_AUTORESET = {"NextStep": NEXT_STEP, "SameStep": SAME_STEP, "Disabled": DISABLED}


cdef int append(Observer observer, vector[uint8_t] *kept) except -1 nogil:
    kept.resize(kept.size() + observer.nbytes)
    observer.write(kept.data() + kept.size() - observer.nbytes)
    return 0


cdef bytes as_bytes(vector[uint8_t] &kept):
    return (<char *>kept.data())[:kept.size()] if kept.size() else b""


cdef char *data_of(cnp.ndarray array) noexcept:
    return <char *>NULL if array is None else array.data


@cython.final
cdef class Batch(ThreadPool):
    """Batch(episodes, num_threads, autoreset_mode)

    A job is one env's part of a call. The caller checks arguments and keeps other threads out.
    Results come as arrays of the episodes' outcome records.
    """

    cdef list episodes
    cdef vector[PyObject *] slots
    cdef Autoreset autoreset
    cdef object record_dtype
    cdef size_t count, observation_bytes, cell_bytes, record_bytes
    cdef readonly size_t pending
    cdef public bint starts_itself  # the first step of an env that was never reset is its reset

    # The current call has `steps` rows of `width` actions, results and observations.
    cdef size_t steps, width
    cdef vector[size_t] columns  # each env's
    cdef const int64_t *actions
    cdef const float *strengths  # of continuous actions, or NULL
    cdef char *results
    cdef uint8_t *observations
    # For a rollout's infos, or NULL: the outcomes and the cells after any same-step reset.
    cdef char *latest
    cdef uint8_t *cell_pixels
    cdef vector[int] jobs
    cdef vector[int64_t] sent_actions
    cdef vector[float] sent_strengths
    cdef vector[uint64_t] sent_turns
    cdef uint64_t turn
    cdef cnp.ndarray sent_results
    cdef vector[int] settled  # envs whose sent step is done, and that receive() gives first
    # What each env's same-step resets have replaced: an observation and then a cell, for each.
    cdef vector[vector[uint8_t]] finals
    cdef bint keeps_final_observations, keeps_final_cells

    def __init__(self, episodes, num_threads, autoreset_mode):
        super().__init__(num_threads)
        self.episodes = list(episodes)
        for episode in self.episodes:
            self.slots.push_back(<PyObject *><Episode?>episode)
        self.count = len(self.episodes)
        self.autoreset = _AUTORESET[autoreset_mode]
        self.observation_bytes = self.episodes[0].observer.nbytes
        self.cell_bytes = 0 if self.episodes[0].cell is None else self.episodes[0].cell.nbytes
        self.record_dtype = self.episodes[0].spec.dtype
        self.record_bytes = self.record_dtype.itemsize
        self.jobs.reserve(self.count)
        self.columns.resize(self.count)
        self.sent_actions.resize(self.count)
        self.sent_strengths.resize(self.count)
        self.sent_turns.resize(self.count)
        self.sent_results = np.zeros(self.count, self.record_dtype)
        self.finals.resize(self.count)

    def release(self):
        """Frees the envs of a closed pool."""
        self.slots.clear()
        self.episodes.clear()

    cdef int work(self, int job, int rank) except -1 nogil:
        cdef size_t step
        self.finals[job].clear()
        for step in range(self.steps):
            if step and self.cancelled():
                break
            self.play(<Episode>self.slots[job], job, step * self.width + self.columns[job])
        return 0

    cdef int play(self, Episode episode, int env, size_t row) except -1 nogil:
        cdef Outcome *result = <Outcome *>(self.results + row * self.record_bytes)
        cdef float strength
        if self.resets(episode, self.actions[row]):
            episode.reset()
            memcpy(result, episode.outcome(), self.record_bytes)
        elif episode.ended() and self.autoreset == DISABLED:
            memcpy(result, episode.outcome(), self.record_bytes)
            result.reward, result.repeated = 0, True
        else:
            if episode.ended():  # it was restored to an ending
                episode.reset()
            strength = self.strengths[row] if self.strengths else 1
            episode.step(episode.move(self.actions[row], strength))
            memcpy(result, episode.outcome(), self.record_bytes)
            if episode.ended() and self.autoreset == SAME_STEP:
                self.keep_final(episode, &self.finals[env])
                episode.reset()
        if self.observations:
            episode.observer.write(self.observations + row * self.observation_bytes)
        if self.latest:
            memcpy(self.latest + row * self.record_bytes, episode.outcome(), self.record_bytes)
        if self.cell_pixels:
            episode.cell.write(self.cell_pixels + row * self.cell_bytes)
        return 0

    cdef bint resets(self, Episode episode, int64_t action) noexcept nogil:
        if action == RESET or not episode.started:
            return True
        return episode.ended() and self.autoreset == NEXT_STEP

    cdef int keep_final(self, Episode episode, vector[uint8_t] *final) except -1 nogil:
        if self.keeps_final_observations:
            append(episode.observer, final)
        if self.keeps_final_cells:
            append(episode.cell, final)
        return 0

    cdef void keep_finals(self, bint wanted, bint with_observations) noexcept:
        self.keeps_final_observations = wanted and with_observations
        self.keeps_final_cells = wanted and self.cell_bytes

    cdef int longest_first(self, const int64_t[::1] envs) except -1:
        """Orders `jobs` so that the threads end together: a reset takes several steps' time."""
        cdef Py_ssize_t i, env, resets = 0
        self.jobs.clear()
        for i in range(envs.shape[0]):
            env = envs[i]
            self.jobs.push_back(env)
            if self.resets(<Episode>self.slots[env], self.actions[self.columns[env]]):
                self.jobs[i], self.jobs[resets] = self.jobs[resets], env
                resets += 1
        return 0

    def checked_actions(self, const int64_t[::1] envs, cnp.ndarray actions not None):
        """The actions, a column for each env, as int64; or None if one is not in its env's set."""
        if not cnp.PyArray_ISINTEGER(actions):
            return None
        cdef cnp.ndarray copy = cnp.PyArray_Cast(actions, cnp.NPY_INT64)
        cdef Py_ssize_t i
        for i in range(cnp.PyArray_SIZE(copy)):
            if (<uint64_t *>copy.data)[i] >= <uint64_t>(
                (<Episode>self.slots[envs[i % envs.shape[0]]]).action_count
            ):
                return None
        return copy

    def play_all(
        self, const int64_t[::1] envs, const int64_t[:, ::1] actions, strengths, out,
        bint keeps_finals=False, latest=None, cells=None,
    ):
        """Plays rows of actions, with a column for each of the envs. Other arrays may be None."""
        cdef cnp.ndarray results = np.zeros((actions.shape[0], envs.shape[0]), self.record_dtype)
        cdef Py_ssize_t i
        for i in range(envs.shape[0]):
            self.columns[envs[i]] = i
        self.steps, self.width = actions.shape[0], envs.shape[0]
        self.actions = &actions[0, 0]
        self.strengths, self.results = <float *>data_of(strengths), results.data
        self.observations, self.latest = <uint8_t *>data_of(out), data_of(latest)
        self.cell_pixels = <uint8_t *>data_of(cells)
        self.keep_finals(keeps_finals, out is not None)
        if self.steps:
            self.longest_first(envs)
            self.run(self.jobs, self.steps == 1)
        return results

    def send(
        self, const int64_t[::1] envs, const int64_t[::1] actions, const float[::1] strengths,
        uint8_t[::1] in_flight,
    ):
        cdef Py_ssize_t i, env
        if self.pending == self.settled.size():  # otherwise workers are reading these
            self.steps = 1
            self.observations = NULL
            self.latest = NULL
            self.cell_pixels = NULL
            self.keep_finals(True, True)
            self.actions, self.strengths = self.sent_actions.data(), self.sent_strengths.data()
            self.results = self.sent_results.data
        for i in range(envs.shape[0]):
            env = envs[i]
            self.turn += 1
            self.columns[env], self.sent_turns[env] = env, self.turn
            self.sent_actions[env] = actions[i]
            self.sent_strengths[env] = 1 if strengths is None else strengths[i]
        self.longest_first(envs)
        self.submit(self.jobs, self.num_threads)
        self.pending += envs.shape[0]
        for i in range(envs.shape[0]):
            in_flight[envs[i]] = True

    cdef int sort_by_turn(self, int *envs, size_t count) except -1:
        cdef vector[pair[uint64_t, int]] by_turn
        cdef size_t i
        by_turn.resize(count)
        for i in range(count):
            by_turn[i].first, by_turn[i].second = self.sent_turns[envs[i]], envs[i]
        sort(by_turn.begin(), by_turn.end())
        for i in range(count):
            envs[i] = by_turn[i].second
        return 0

    def receive(self, size_t count, uint8_t[::1] in_flight):
        """The first envs to finish, in the order of their sending, and their results."""
        cdef cnp.ndarray collected = np.empty(count, np.intc)
        cdef int *envs = <int *>collected.data
        cdef cnp.ndarray results = np.empty(count, self.record_dtype)
        cdef size_t i, size = self.record_bytes, done = min(count, self.settled.size())
        self.collect(count - done, envs + done)
        for i in range(done):
            envs[i] = self.settled[i]
        self.settled.erase(self.settled.begin(), self.settled.begin() + done)
        self.pending -= count
        self.sort_by_turn(envs, count)
        for i in range(count):
            in_flight[envs[i]] = False
            memcpy(results.data + i * size, self.sent_results.data + envs[i] * size, size)
        self.raise_errors()
        return collected.astype(np.int64), results

    def settle(self):
        """Waits for all that was sent. Gives (env, result, finals) as receive() will have them."""
        cdef vector[int] envs = self.settled
        envs.resize(self.pending)
        self.collect(self.pending - self.settled.size(), envs.data() + self.settled.size())
        self.settled.swap(envs)
        self.sort_by_turn(self.settled.data(), self.pending)
        self.raise_errors()
        cdef int env
        return [
            (env, self.sent_results[env].copy(), as_bytes(self.finals[env]))
            for env in self.settled
        ]

    def resume(self, resumptions, settled, uint8_t[::1] in_flight):
        """Applies them, and takes what settle() gave. Nothing may be pending."""
        cdef int env
        cdef bytes final
        for resumption in resumptions:  # in compiled code, where Ctrl-C cannot stop it halfway
            resumption.apply()
        for env, result, final in settled:
            self.turn += 1
            self.sent_turns[env], self.sent_results[env], in_flight[env] = self.turn, result, True
            self.finals[env].assign(<uint8_t *>final, <uint8_t *>final + len(final))
            self.settled.push_back(env)
        self.pending = self.settled.size()
        self.keep_finals(True, True)

    def write(self, const int64_t[::1] envs, cnp.ndarray out not None):
        """Puts the envs' current observations in the rows of `out`."""
        cdef uint8_t *row = <uint8_t *>out.data
        cdef Py_ssize_t i
        with nogil:
            for i in range(envs.shape[0]):
                (<Episode>self.slots[envs[i]]).observer.write(row + i * self.observation_bytes)

    def outcomes(self, const int64_t[::1] envs):
        cdef cnp.ndarray current = np.empty(envs.shape[0], self.record_dtype)
        cdef Py_ssize_t i, size = self.record_bytes
        for i in range(envs.shape[0]):
            memcpy(current.data + i * size, (<Episode>self.slots[envs[i]]).outcome(), size)
        return current

    def cells(self, const int64_t[::1] envs):
        return [(<Episode>self.slots[env]).cell.as_bytes() for env in envs]

    def unready(self, const int64_t[::1] envs):
        """The first of the envs that has to be reset before it can step, or None."""
        cdef Py_ssize_t i
        for i in range(envs.shape[0]):
            if not ((<Episode>self.slots[envs[i]]).started or self.starts_itself) or (
                self.autoreset == DISABLED and (<Episode>self.slots[envs[i]]).ended()
            ):
                return envs[i]
        return None

    def take_finals(self, int env, size_t count):
        """The observation and the cell, each if kept, from the last call's same-step resets."""
        cdef vector[uint8_t] kept
        kept.swap(self.finals[env])
        cdef size_t i, pixels = self.observation_bytes * self.keeps_final_observations
        cdef size_t size = pixels + self.cell_bytes
        if kept.size() != count * size:
            raise RuntimeError(f"env {env} has no final observation")
        cdef char *final = <char *>kept.data()
        finals = []
        for i in range(count):
            observation = (<Episode>self.slots[env]).observer.empty() if pixels else None
            if pixels:
                memcpy(data_of(observation), final + i * size, pixels)
            cell = final[i * size + pixels:(i + 1) * size] if self.cell_bytes else None
            finals.append((observation, cell))
        return finals
