"""Saving, loading and expanding many moments at once, as work for a VectorEnv's threads."""

cimport cython
cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from fastale._episode.episode cimport Episode
from fastale._episode.moment cimport Moment, blank_moment
from fastale._episode.outcome cimport Outcome
from fastale._threads.pool cimport Chore, is_cancelled

cnp.import_array()


cdef extern from "Python.h" nogil:
    PyObject *item "PyTuple_GET_ITEM"(PyObject *items, Py_ssize_t index)


cdef tuple each_a(type kind, items):
    """Threads read these without the GIL or a check."""
    if not all([isinstance(each, kind) for each in items]):
        raise TypeError(f"expected only {kind.__name__}s")
    return tuple(items)


@cython.final
cdef class Saving(Chore):
    """Saving(episodes)

    Afterwards `moments` has each one's.
    """

    cdef tuple episodes
    cdef readonly tuple moments

    def __init__(self, episodes):
        self.episodes, self.jobs = each_a(Episode, episodes), len(episodes)
        self.moments = tuple([blank_moment(each.rom, each.config) for each in episodes])

    cdef int work(self, int job, int rank) except -1 nogil:
        return (<Episode>item(<PyObject *>self.episodes, job)).fill(
            <Moment>item(<PyObject *>self.moments, job)
        )


@cython.final
cdef class Loading(Chore):
    """Loading(episodes, moments, with_twisters)"""

    cdef tuple episodes, moments
    cdef const uint8_t[::1] with_twisters

    def __init__(self, episodes, moments, with_twisters):
        self.episodes, self.moments = each_a(Episode, episodes), each_a(Moment, moments)
        self.with_twisters, self.jobs = with_twisters, len(episodes)

    cdef int work(self, int job, int rank) except -1 nogil:
        return (<Episode>item(<PyObject *>self.episodes, job)).go_to(
            <Moment>item(<PyObject *>self.moments, job), self.with_twisters[job]
        )


@cython.final
cdef class Expanding(Chore):
    """Expanding(parents, players, actions, strengths, seeds, results, observations)

    Plays each action from each parent, in the episode `players[parent][rank]`. The last three
    arrays have a row for each parent and a column for each action, as `children` has when flat.
    A seed other than -1 replaces the parent's sticky actions. `observations` may be None.
    """

    cdef tuple parents, players
    cdef readonly tuple children
    cdef const int64_t[::1] actions
    cdef const float[::1] strengths
    cdef const int64_t[:, ::1] seeds
    cdef cnp.ndarray results, observations
    cdef Outcome *outcomes
    cdef uint8_t *pixels

    def __init__(self, parents, players, actions, strengths, seeds, results, observations):
        self.parents = each_a(Moment, parents)
        self.players = tuple([each_a(Episode, each) for each in players])
        self.actions, self.strengths, self.seeds = actions, strengths, seeds
        self.results, self.observations = results, observations
        self.outcomes = <Outcome *>self.results.data
        if observations is not None:
            self.pixels = <uint8_t *>self.observations.data
        children = []
        for each in self.players:
            children += [blank_moment(each[0].rom, each[0].config) for _ in range(len(actions))]
        self.children, self.jobs = tuple(children), len(children)

    cdef int work(self, int job, int rank) except -1 nogil:
        cdef int parent = job // self.actions.shape[0]
        if is_cancelled():
            return 0
        return self.play(
            <Episode>item(item(<PyObject *>self.players, parent), rank),
            <Moment>item(<PyObject *>self.parents, parent),
            job,
        )

    cdef int play(self, Episode episode, Moment parent, int job) except -1 nogil:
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
        return episode.fill(<Moment>item(<PyObject *>self.children, job))
