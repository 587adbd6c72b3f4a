"""Cython's own conversions to C++ containers abort the process if memory runs out. This raises."""

from libcpp.string cimport string


cdef extern from "_base/storage/strings.hpp" namespace "fastale":
    string copied(data) except +*
