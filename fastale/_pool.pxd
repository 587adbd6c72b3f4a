from libcpp.vector cimport vector


cdef extern from "scheduler.hpp" namespace "fastale" nogil:
    cdef cppclass Scheduler:
        Scheduler(size_t threads) except +
        void submit(const vector[int] &jobs, int workers) except +
        int take(int rank)
        int try_take(int rank)
        int exchange(int job, int rank) except +
        void finish(int job)
        bint wait(size_t count, int milliseconds, bint expected_soon)
        vector[int] collect(size_t count) except +
        void stop()
        void cancel(bint cancelled)
        bint is_cancelled()


cdef class Pool:
    cdef readonly int num_threads
    cdef Scheduler *scheduler
    cdef list threads, errors
    cdef long owner
    cdef bint has_threads

    cdef int work(self, int job, int rank) except -1 nogil
    cdef int serve(self, int rank, bint stay) except -1
    cdef int submit(self, const vector[int] &jobs, int workers) except -1
    cdef int wait(self, size_t count, bint expected_soon) except -1
    cdef int raise_errors(self) except -1
    cdef int run(self, const vector[int] &jobs, bint short) except -1
