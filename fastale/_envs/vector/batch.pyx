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
    CELL_KEY, ENDS_GAME, OUTCOME, STATISTICS, CheckpointBase, Episode, EpisodeState, Field, Outcome,
    OutcomeSpec, blank_state, checkpoint_of, state_for,
)

cnp.import_array()

include "chores.pxi"
include "columns.pxi"

cdef enum Autoreset:
    NEXT_STEP, SAME_STEP, DISABLED

cpdef enum:
    RESET = -1  # in place of an action

_AUTORESET = {"NextStep": NEXT_STEP, "SameStep": SAME_STEP, "Disabled": DISABLED}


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
    cdef size_t count, observation_bytes, record_bytes
    cdef readonly size_t pending
    cdef public bint starts_itself  # the first step of an env that was never reset is its reset

    # The current call has `steps` rows of `width` actions, results and observations.
    cdef size_t steps, width
    cdef vector[size_t] columns  # each env's
    cdef const int64_t *actions
    cdef const float *strengths  # of continuous actions, or NULL
    cdef char *results
    cdef uint8_t *observations
    cdef vector[int] jobs
    cdef vector[int64_t] sent_actions
    cdef vector[float] sent_strengths
    cdef vector[uint64_t] sent_turns
    cdef uint64_t turn
    cdef cnp.ndarray sent_results
    # What a same-step reset has replaced: the observation, followed by the cell.
    cdef vector[vector[uint8_t]] finals

    def __init__(self, episodes, num_threads, autoreset_mode):
        super().__init__(num_threads)
        self.episodes = list(episodes)
        for episode in self.episodes:
            self.slots.push_back(<PyObject *><Episode?>episode)
        self.count = len(self.episodes)
        self.autoreset = _AUTORESET[autoreset_mode]
        self.observation_bytes = self.episodes[0].observer.nbytes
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
        return 0

    cdef bint resets(self, Episode episode, int64_t action) noexcept nogil:
        if action == RESET or not episode.started:
            return True
        return episode.ended() and self.autoreset == NEXT_STEP

    cdef int keep_final(self, Episode episode, vector[uint8_t] *final) except -1 nogil:
        final.resize(self.observation_bytes + (0 if episode.cell is None else episode.cell.nbytes))
        episode.observer.write(final.data())
        if episode.cell is not None:
            episode.cell.write(final.data() + self.observation_bytes)
        return 0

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

    def play_all(self, const int64_t[::1] envs, const int64_t[:, ::1] actions, strengths, out):
        """Plays rows of actions, with a column for each of the envs. `strengths` may be None."""
        cdef cnp.ndarray results = np.zeros((actions.shape[0], envs.shape[0]), self.record_dtype)
        cdef Py_ssize_t i
        for i in range(envs.shape[0]):
            self.columns[envs[i]] = i
        self.steps, self.width = actions.shape[0], envs.shape[0]
        self.actions = &actions[0, 0]
        self.strengths = NULL
        if strengths is not None:
            self.strengths = <float *>(<cnp.ndarray?>strengths).data
        self.results = results.data
        self.observations = NULL
        if out is not None:
            self.observations = <uint8_t *>(<cnp.ndarray?>out).data
        if self.steps:
            self.longest_first(envs)
            self.run(self.jobs, self.steps == 1)
        return results

    def send(
        self, const int64_t[::1] envs, const int64_t[::1] actions, const float[::1] strengths,
        uint8_t[::1] in_flight,
    ):
        cdef Py_ssize_t i, env
        if not self.pending:  # otherwise these are set already, and workers are reading them
            self.steps = 1
            self.observations = NULL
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

    def receive(self, size_t count, uint8_t[::1] in_flight):
        """The first envs to finish, in the order of their sending, and their results."""
        cdef cnp.ndarray collected = np.empty(count, np.intc)
        cdef int *envs = <int *>collected.data
        cdef cnp.ndarray results = np.empty(count, self.record_dtype)
        cdef size_t i, size = self.record_bytes
        cdef vector[pair[uint64_t, int]] by_turn
        by_turn.resize(count)
        self.collect(count, envs)
        self.pending -= count
        for i in range(count):
            by_turn[i].first, by_turn[i].second = self.sent_turns[envs[i]], envs[i]
        sort(by_turn.begin(), by_turn.end())
        for i in range(count):
            envs[i] = by_turn[i].second
            in_flight[envs[i]] = False
            memcpy(results.data + i * size, self.sent_results.data + envs[i] * size, size)
        self.raise_errors()
        return collected.astype(np.int64), results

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

    def take_final(self, int env):
        """The observation and the cell that the env's last same-step reset replaced."""
        cdef vector[uint8_t] final
        final.swap(self.finals[env])
        cdef cnp.ndarray observation = (<Episode>self.slots[env]).observer.empty()
        if final.size() < self.observation_bytes:
            raise RuntimeError(f"env {env} has no final observation")
        memcpy(observation.data, final.data(), self.observation_bytes)
        return observation, (<char *>final.data())[self.observation_bytes:final.size()]
