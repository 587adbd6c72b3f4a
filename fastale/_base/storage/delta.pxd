"""Packing for bytes that mostly equal other bytes. docs/formats.md gives the packed form."""

from libc.stdint cimport uint8_t
from libcpp.string cimport string


cdef extern from "_base/storage/delta.hpp" namespace "fastale::delta" nogil:
    # How many of the first n bytes agree before the first that does not.
    size_t common_length(const uint8_t *a, const uint8_t *b, size_t n) noexcept

    # Each pack appends to `out`. Each unpack takes any bytes safely, and is false for damaged ones.
    void pack(const uint8_t *bytes, const uint8_t *reference, size_t n, string &out) except +
    bint unpack(const string &, size_t &at, const uint8_t *reference, size_t n, uint8_t *) noexcept
    size_t unpacked_size(const string &) noexcept
    void pack_screens(const uint8_t *screens, size_t count, size_t size, string &out) except +
    bint unpack_screens(const string &, size_t count, size_t size, uint8_t *screens) noexcept
