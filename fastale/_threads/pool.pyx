"""Numbered jobs on a persistent pool of threads. pool.pxd has the contract."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

from fastale._checks import integer

from cpython.exc cimport PyErr_CheckSignals

MAX_THREADS = 1024

cdef enum:
    MILLISECONDS_BETWEEN_SIGNALS = 50


def thread_count(num_threads):
    """`num_threads`, checked; by default the cores that this process may use."""
    if num_threads is not None:
        return integer("num_threads", num_threads, 1, MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def build_all(build, count, num_threads):
    """[build(0), build(1), ...], in parallel. The first goes alone: it fills shared tables."""
    first = build(0)
    executor = ThreadPoolExecutor(num_threads)
    try:
        return [first, *executor.map(build, range(1, count))]
    finally:
        executor.shutdown(cancel_futures=True)


cdef class ThreadPool:
    """ThreadPool(num_threads)

    Subclasses say in work() what a job number means. The owner must call close().
    """

    def __init__(self, num_threads):
        self.num_threads = num_threads
        self._scheduler = new Scheduler(self.num_threads)
        self._threads, self._errors = [], []
        self._owner = os.getpid()

    def __dealloc__(self):
        # After a fork the scheduler still counts the parent's threads, and would wait for them.
        if not self._has_threads:
            del self._scheduler

    cdef int work(self, int job, int rank) except -1 nogil:
        return 0

    cdef bint cancelled(self) noexcept nogil:
        return self._scheduler.is_cancelled()

    cdef int _serve(self, int rank, bint stay) except -1:
        """Does jobs until the pool stops, or unless `stay`, until none is waiting."""
        cdef int job = 0
        while job >= 0:
            try:
                with nogil:
                    while True:
                        job = self._scheduler.take(rank) if stay else self._scheduler.try_take(rank)
                        if job < 0:
                            break
                        while self.work(job, rank):
                            job = self._scheduler.exchange(job, rank)
                        self._scheduler.finish(job)
            except BaseException as error:
                self._errors.append(error)
                self._scheduler.finish(job)
        return 0

    def _serve_forever(self, rank):
        self._serve(rank, True)

    cdef int submit(self, const vector[int] &jobs, int workers) except -1:
        while len(self._threads) < workers:
            thread = threading.Thread(
                target=self._serve_forever, args=(len(self._threads),), name="fastale", daemon=True
            )
            self._threads.append(thread)  # first, so that Ctrl-C cannot leave a rank to two threads
            self._has_threads = True
            try:
                thread.start()
            except RuntimeError:
                self._threads.pop()
                raise
        self._scheduler.submit(jobs, workers)
        return 0

    cdef int _wait(self, size_t count, bint expected_soon) except -1:
        """Waits until `count` jobs have finished, or for Ctrl-C."""
        cdef bint finished = False
        while not finished:
            PyErr_CheckSignals()
            with nogil:
                finished = self._scheduler.wait(count, MILLISECONDS_BETWEEN_SIGNALS, expected_soon)
        return 0

    cdef vector[int] collect(self, size_t count) except *:
        self._wait(count, False)
        return self._scheduler.collect(count)

    cdef int raise_errors(self) except -1:
        if self._errors:
            errors, self._errors = self._errors, []
            raise errors[0]
        return 0

    cdef int run(self, const vector[int] &jobs, bint short) except -1:
        self.submit(jobs, self.num_threads - short)
        try:
            if short:
                self._serve(self.num_threads - 1, False)
            self._wait(jobs.size(), short)
        except BaseException:
            self._scheduler.cancel(True)
            with nogil:
                while not self._scheduler.wait(jobs.size(), MILLISECONDS_BETWEEN_SIGNALS, False):
                    pass
            self._scheduler.cancel(False)
            self._errors.clear()
            raise
        finally:
            self._scheduler.collect(jobs.size())
        return self.raise_errors()

    @property
    def forked(self):
        return os.getpid() != self._owner

    def close(self):
        if self.forked:
            return
        self._scheduler.stop()
        for thread in self._threads:
            # Garbage collection can bring a worker here.
            if thread.is_alive() and thread is not threading.current_thread():
                thread.join()
        self._threads, self._has_threads = [], False
