"""Reads and edits the bytes of ALEState.serialize(). On a malformed state, each function raises."""

from libc.stdint cimport int32_t, uint8_t
from libcpp.string cimport string
from libcpp.vector cimport vector


cdef extern from "_ale/csrc/primers.hpp" namespace "fastale::state" nogil:
    # Offsets for get() and put().
    enum:
        FRAME
        MODE
        DIFFICULTY

    int32_t get(const string &state, size_t at) except +
    void put(string &state, size_t at, int32_t value) except +
    # Whether the game had not finished drawing when the frame's time ran out.
    bint is_mid_frame(const string &state) except +
    string ram(const string &state) except +
    # The cartridge's addresses to read after a restore, for the slices that it forgets.
    vector[int] slice_switches(const string &state) except +
    # The sticky-action generator, as the text that std::mt19937 prints.
    string with_generator(const string &state, const string &text) except +
    string generator_text(const string &with_it, const string &without_it) except +
    # Raises ValueError unless ALE can take the state safely. `model` is a true one of that game.
    void check(const string &state, const string &model, size_t rom_size) except +

    # Primers: states to restore and run for one frame. primers.hpp says what each achieves.
    string end_frame(const string &model, const string &target) except +
    string paint(const string &model, const string &target, uint8_t colour) except +
    string open_frame(const string &model, const string &target) except +
    string draw_to_target(const string &model, const string &target, uint8_t colour) except +
    string show_palette(const string &model, bint odd) except +


# The header says what each of these promises.
cdef extern from "_ale/csrc/system_generator.hpp" namespace "fastale::state" nogil:
    string without_system_generator(const string &state) except +
    string with_system_generator_of(const string &state, const string &other) except +
    bint is_from_libstdcxx(const string &state) except +
    string for_any_library(const string &state) except +
    string reprinted_to_size(const string &state, size_t size) except +
