# Keeps a second caller out of an object that releases the GIL. pool.pxd has the contract.

_SECONDS_BETWEEN_LOOKS = 0.001


@cython.final
cdef class Guard:
    """Guard(what)"""

    def __init__(self, what):
        self._what = what

    cdef int enter(self) except -1:
        if self._user or self._waiting:
            raise RuntimeError(
                f"this {self._what} is in the middle of a call on this same thread, as when a "
                "signal handler interrupts it; have the handler set a flag, and act on it after "
                "the call"
                if self.held_here else f"this {self._what} is in use by another thread"
            )
        self._user = PyThread_get_thread_ident()
        return 0

    cdef void leave(self) noexcept:
        self._user = 0

    def __enter__(self):
        self.enter()

    def __exit__(self, *_exception):
        self.leave()

    @property
    def held(self):
        return self._user != 0

    @property
    def held_here(self):
        return self._user == <unsigned long>PyThread_get_thread_ident()

    def call_when_free(self, function):
        """Waits for another thread's call to end, and turns new ones away meanwhile."""
        self._waiting += 1
        try:
            while self._user:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        finally:
            self._waiting -= 1
        self._user = PyThread_get_thread_ident()
        try:
            function()
        finally:
            self.leave()
