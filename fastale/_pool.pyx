"""A persistent pool of threads that work without the GIL. It knows nothing of Atari."""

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


cdef class Pool:
    """Pool(num_threads)

    Subclasses say in work() what a job number means. The owner must call close().
    """

    def __init__(self, num_threads):
        self.num_threads = num_threads
        self.scheduler = new Scheduler(self.num_threads)
        self.threads, self.errors = [], []
        self.owner = os.getpid()

    def __dealloc__(self):
        # After a fork the scheduler still counts the parent's threads, and would wait for them.
        if not self.has_threads:
            del self.scheduler

    cdef int work(self, int job, int rank) except -1 nogil:
        """Does a job on the thread of that rank. True sends the job to the back of the queue."""
        return 0

    cdef int serve(self, int rank, bint stay) except -1:
        """Does jobs until the pool stops, or unless `stay`, until none is waiting."""
        cdef int job = 0
        while job >= 0:
            try:
                with nogil:
                    while True:
                        job = self.scheduler.take(rank) if stay else self.scheduler.try_take(rank)
                        if job < 0:
                            break
                        while self.work(job, rank):
                            job = self.scheduler.exchange(job, rank)
                        self.scheduler.finish(job)
            except BaseException as error:
                self.errors.append(error)
                self.scheduler.finish(job)
        return 0

    def _serve_forever(self, rank):
        self.serve(rank, True)

    cdef int submit(self, const vector[int] &jobs, int workers) except -1:
        while len(self.threads) < workers:
            thread = threading.Thread(
                target=self._serve_forever, args=(len(self.threads),), name="fastale", daemon=True
            )
            self.threads.append(thread)  # first, so that Ctrl-C cannot leave a rank to two threads
            self.has_threads = True
            try:
                thread.start()
            except RuntimeError:
                self.threads.pop()
                raise
        self.scheduler.submit(jobs, workers)
        return 0

    cdef int wait(self, size_t count, bint expected_soon) except -1:
        """Waits until `count` jobs have finished, or for Ctrl-C."""
        cdef bint finished = False
        while not finished:
            PyErr_CheckSignals()
            with nogil:
                finished = self.scheduler.wait(count, MILLISECONDS_BETWEEN_SIGNALS, expected_soon)
        return 0

    cdef int raise_errors(self) except -1:
        if self.errors:
            errors, self.errors = self.errors, []
            raise errors[0]
        return 0

    cdef int run(self, const vector[int] &jobs, bint short) except -1:
        """Does all the jobs. The caller joins in on short ones, and otherwise watches for Ctrl-C.

        No job is still running when this returns or raises, so their buffers can go.
        """
        self.submit(jobs, self.num_threads - short)
        try:
            if short:
                self.serve(self.num_threads - 1, False)
            self.wait(jobs.size(), short)
        except BaseException:
            self.scheduler.cancel(True)
            with nogil:
                while not self.scheduler.wait(jobs.size(), MILLISECONDS_BETWEEN_SIGNALS, False):
                    pass
            self.scheduler.cancel(False)
            self.errors.clear()
            raise
        finally:
            self.scheduler.collect(jobs.size())
        return self.raise_errors()

    @property
    def forked(self):
        return os.getpid() != self.owner

    def close(self):
        if self.forked:
            return
        self.scheduler.stop()
        for thread in self.threads:
            # Garbage collection can bring a worker here.
            if thread.is_alive() and thread is not threading.current_thread():
                thread.join()
        self.threads, self.has_threads = [], False
