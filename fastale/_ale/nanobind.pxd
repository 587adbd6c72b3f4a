"""The way from one of ale-py's objects to the C++ object inside it."""

from cpython.ref cimport PyObject
from libc.stdint cimport int32_t


cdef inline void *inner_object(ale) noexcept:
    """nanobind keeps its offset right after the Python object's header. NULL if that is absurd."""
    cdef char *start = <char *><PyObject *>ale
    cdef int32_t offset = (<int32_t *>(start + sizeof(PyObject)))[0]
    return start + offset if 0 < offset <= 64 else NULL
