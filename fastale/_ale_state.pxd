from libc.stdint cimport int32_t, uint8_t
from libcpp.string cimport string


cdef extern from "primers.hpp" namespace "fastale::state" nogil:
    enum:
        FRAME
        MODE
        DIFFICULTY

    int32_t get(const string &state, size_t at) except +
    void put(string &state, size_t at, int32_t value) except +
    bint is_mid_frame(const string &state) except +
    string without_system_generator(const string &state) except +
    string with_generator(const string &state, const string &text) except +
    string generator_text(const string &with_it, const string &without_it) except +
    void check(const string &state, const string &model, size_t rom_size) except +

    string end_frame(const string &model, const string &target) except +
    string paint(const string &model, const string &target, uint8_t colour) except +
    string open_frame(const string &model, const string &target) except +
    string draw_to_target(const string &model, const string &target, uint8_t colour) except +
    string show_palette(const string &model, bint odd) except +
