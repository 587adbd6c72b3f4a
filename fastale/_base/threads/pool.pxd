"""Numbered jobs on a persistent pool of threads, and a guard against a second caller."""

from libcpp.vector cimport vector


# The header says what each of these promises.
cdef extern from "_base/threads/scheduler.hpp" namespace "fastale" nogil:
    cdef cppclass Scheduler:
        Scheduler(size_t threads) except +

        @staticmethod
        void prepare_thread()
        void submit(const vector[int] &jobs, int workers) except +
        int take(int rank)
        int try_take(int rank)
        void finish(int job, int rank)
        bint wait(size_t count, int milliseconds, bint expected_soon)
        void collect(size_t count, int *jobs)
        void stop()
        void cancel(bint cancelled)
        bint is_cancelled() const

    const Scheduler *serving "fastale::Scheduler::serving"


# Raises after Ctrl-C, or within a job that has been cancelled. Long loops call it, on any thread.
cdef int check_interrupt() except -1
# Whether this thread is doing a job that has been cancelled.
cdef bint is_cancelled() noexcept nogil


cdef class Guard:
    # Raises RuntimeError if a call is under way. It never waits. The GIL makes it atomic.
    cdef int enter(self) except -1
    cdef void leave(self) noexcept

    cdef str _what  # names the guarded object in errors
    cdef unsigned long _user  # the thread inside, or 0
    cdef int _waiting


cdef class Chore:
    """A one-off set of jobs, such as saving states, that a pool's do() runs in place of its own."""

    cdef int jobs

    # For subclasses to define, as ThreadPool.work().
    cdef int work(self, int job, int rank) except -1 nogil


cdef class ThreadPool:
    cdef readonly int num_threads
    cdef public int first_core  # unless -1, new threads are pinned to the cores from this one on

    # For subclasses to define: does a job on the thread of that rank. No two threads have one
    # rank or one job at a time.
    cdef int work(self, int job, int rank) except -1 nogil
    # Whether a long job should stop early, after Ctrl-C or close().
    cdef bint cancelled(self) noexcept nogil

    # Does all the jobs. The caller joins in on `short` ones, and otherwise watches for Ctrl-C.
    # No job is still running when this returns or raises, so their buffers can go.
    # Where there are no threads to be had, as when Python is exiting, the caller does them all.
    cdef int run(self, const vector[int] &jobs, bint short) except -1
    # The same for long jobs that a Python iterable lists.
    cdef int run_long(self, numbers) except -1

    # Queues jobs for the first `workers` threads, and returns at once.
    cdef int submit(self, const vector[int] &jobs, int workers) except -1
    # Waits for the first `count` submitted jobs to finish, and lists them. Ctrl-C loses none.
    cdef int collect(self, size_t count, int *jobs) except -1
    # Raises the first error that a job has met since the last call.
    cdef int raise_errors(self) except -1

    cdef Scheduler *_scheduler
    cdef Chore _chore
    cdef list _threads
    cdef object _error
    cdef long _owner
    cdef bint _has_threads, _stopped, _closed
    cdef int _work(self, int job, int rank) except -1 nogil
    cdef int _serve(self, int rank, bint stay) except -1
    cdef void _fail(self, int job, int rank, error, bint in_caller) noexcept
    cdef void _end_cancellation(self) noexcept
    cdef int _wait(self, size_t count, bint expected_soon, bint heed_signals) except -1
