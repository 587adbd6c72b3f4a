from libc.stdint cimport uint8_t
from libcpp.string cimport string


cdef extern from "delta.hpp" namespace "fastale::delta" nogil:
    size_t common_length(const uint8_t *a, const uint8_t *b, size_t n) noexcept
    void pack(const uint8_t *bytes, const uint8_t *reference, size_t n, string &out) except +
    bint unpack(const string &, size_t &at, const uint8_t *reference, size_t n, uint8_t *) noexcept
    void pack_screens(const uint8_t *screens, size_t count, size_t size, string &out) except +
    bint unpack_screens(const string &, size_t count, size_t size, uint8_t *screens) noexcept
