"""Numbered jobs on a persistent pool of threads. pool.pxd has the contract."""

import os
import threading
import time

from fastale._base.checks import integer
from fastale._base.resources import has_room_for_a_thread, pin_thread, usable_cores

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport PyThread_get_thread_ident

include "guard.pxi"

MAX_THREADS = 1024
THREAD_NAME = "fastale"

cdef enum:
    MILLISECONDS_BETWEEN_SIGNALS = 50

Scheduler.prepare_thread()


def thread_count(num_threads):
    """`num_threads`, checked. None, or 0 as in the peers, means the cores that we may use."""
    given = 0 if num_threads is None else integer("num_threads", num_threads, 0, MAX_THREADS)
    return given or usable_cores()


cdef bint is_cancelled() noexcept nogil:
    return serving != NULL and serving.is_cancelled()


cdef int check_interrupt() except -1:
    if is_cancelled():
        raise RuntimeError("the call was cancelled")
    return PyErr_CheckSignals()


cdef class Chore:
    cdef int work(self, int job, int rank) except -1 nogil:
        return 0

    def do_alone(self):
        """Does all the jobs on this thread."""
        for job in range(self.jobs):
            self.work(job, 0)


cdef class ThreadPool:
    """ThreadPool(num_threads)

    Subclasses say in work() what a job number means. The owner must call close().
    """

    def __init__(self, num_threads):
        self.num_threads, self.first_core = num_threads, -1
        self._scheduler = new Scheduler(self.num_threads)
        self._threads = []
        self._owner = os.getpid()

    def __dealloc__(self):
        # After a fork the scheduler still counts the parent's threads, and would wait for them.
        if not self._has_threads:
            del self._scheduler

    cdef int work(self, int job, int rank) except -1 nogil:
        return 0

    cdef int _work(self, int job, int rank) except -1 nogil:
        return self.work(job, rank) if self._chore is None else self._chore.work(job, rank)

    cdef bint cancelled(self) noexcept nogil:
        return self._scheduler.is_cancelled()

    cdef int _serve(self, int rank, bint stay) except -1:
        """Does jobs until the pool stops, or as the caller, until none is waiting."""
        global serving
        cdef const Scheduler *outer = serving
        cdef int job = 0
        serving = self._scheduler
        while job >= 0:
            try:
                with nogil:
                    while True:
                        job = self._scheduler.take(rank) if stay else self._scheduler.try_take(rank)
                        if job < 0:
                            break
                        self._work(job, rank)
                        self._scheduler.finish(job, rank)
            except BaseException as error:
                self._fail(job, rank, error, not stay)
        serving = outer
        return 0

    cdef void _fail(self, int job, int rank, error, bint in_caller) noexcept:
        if self._error is None or (in_caller and not self.cancelled()):
            self._error = error
        if in_caller:  # it may be Ctrl-C, which no other thread hears
            self._scheduler.cancel(True)
        self._scheduler.finish(job, rank)

    def _serve_forever(self, rank):
        Scheduler.prepare_thread()
        self._serve(rank, True)

    cdef int submit(self, const vector[int] &jobs, int workers) except -1:
        while len(self._threads) < workers and not self._stopped and has_room_for_a_thread():
            rank = len(self._threads)
            thread = threading.Thread(None, self._serve_forever, THREAD_NAME, (rank,), daemon=True)
            self._threads.append(thread)  # first, so that Ctrl-C cannot leave a rank to two threads
            self._has_threads = True
            try:
                thread.start()
            except RuntimeError:  # the system has no more, or Python is exiting
                self._threads.pop()
                break
            if self.first_core >= 0:
                pin_thread(thread, self.first_core + rank)
        self._scheduler.submit(jobs, workers)
        return 0

    cdef int _wait(self, size_t count, bint expected_soon, bint heed_signals) except -1:
        """Waits until `count` jobs have finished."""
        cdef bint finished = False
        while not finished:
            if not self._threads:
                self._serve(self.num_threads - 1, False)
            if heed_signals:
                PyErr_CheckSignals()
            with nogil:
                finished = self._scheduler.wait(count, MILLISECONDS_BETWEEN_SIGNALS, expected_soon)
        return 0

    cdef void _end_cancellation(self) noexcept:
        """The next call starts afresh, unless close() is still waiting for the threads to stop."""
        self._scheduler.cancel(self._stopped and not self._closed)

    cdef int collect(self, size_t count, int *jobs) except -1:
        try:
            self._wait(count, False, True)
        finally:
            self._end_cancellation()
        self._scheduler.collect(count, jobs)
        return 0

    cdef int raise_errors(self) except -1:
        error, self._error = self._error, None
        if error is not None:
            raise error
        return 0

    cdef int run(self, const vector[int] &jobs, bint short) except -1:
        cdef bint closed_before = self._closed
        self.submit(jobs, self.num_threads - short)
        try:
            if short:
                self._serve(self.num_threads - 1, False)
            self._wait(jobs.size(), short, True)
        except BaseException:
            self._scheduler.cancel(True)
            self._wait(jobs.size(), False, False)
            self._error = None
            raise
        finally:
            self._scheduler.collect(jobs.size(), NULL)
            self._end_cancellation()
        self.raise_errors()
        if self._stopped and not closed_before:
            raise RuntimeError("the call was cancelled, because Python is exiting")
        return 0

    cdef int run_long(self, numbers) except -1:
        cdef vector[int] jobs
        for number in numbers:
            jobs.push_back(number)
        return self.run(jobs, False)

    def do(self, Chore chore not None, bint short):
        """As run(), for a chore's jobs. No other job may be under way."""
        cdef vector[int] jobs
        for job in range(chore.jobs):
            jobs.push_back(job)
        self._chore = chore
        try:
            if chore.jobs:
                self.run(jobs, short)
        finally:
            self._chore = None

    @property
    def forked(self):
        return os.getpid() != self._owner

    def close(self):
        """Ends the threads. Later calls run on the caller, since exit handlers may make some."""
        if self.forked or self._closed:
            return
        self._stopped = True
        self._scheduler.stop()
        for thread in self._threads:
            # Garbage collection can bring a worker here.
            if thread.is_alive() and thread is not threading.current_thread():
                thread.join()
        self._threads, self._has_threads, self._closed = [], False, True
        self._scheduler.cancel(False)


@cython.final
cdef class _Calls(ThreadPool):
    cdef object function

    cdef int work(self, int job, int rank) except -1 nogil:
        if not self.cancelled():
            with gil:
                try:
                    self.function(job)
                except BaseException:
                    self._scheduler.cancel(True)
                    raise
        return 0


def call_each(function, numbers, num_threads):
    """Calls the function with each number, on threads that then end. An error stops the rest."""
    cdef _Calls calls = _Calls(num_threads)
    calls.function = function
    try:
        if numbers:
            calls.run_long(numbers)
    finally:
        calls.close()
