// A state holds the console's own random generator, which only resets draw from. It is there as
// text, which C++ libraries print in different ways, and each misreads the other's.
#pragma once

#include "state_layout.hpp"
#include "twister.hpp"

namespace fastale::state {

inline std::string_view system_generator(const std::string &s) {
    size_t length = uint32_t(get(s, SYSTEM_GENERATOR));
    return std::string_view(s).substr(SYSTEM_GENERATOR + 4, length);
}

inline std::string with_system_generator(std::string s, std::string_view text) {
    std::string field;
    append(field, std::string(text));
    splice(s, SYSTEM_GENERATOR, 4 + system_generator(s).size(), field);
    return s;
}

// Parsing the text is most of a restore. Given none, ALE keeps the generator that it has.
inline std::string without_system_generator(const std::string &s) { return with_system_generator(s, ""); }

inline std::string with_system_generator_of(const std::string &s, const std::string &other) {
    return with_system_generator(s, system_generator(other));
}

inline bool is_from_libstdcxx(const std::string &s) { return Twister::has_position(system_generator(s)); }

inline Twister read_system_generator(const std::string &s) {
    Twister twister;
    twister.read_text(std::string(system_generator(s)));
    return twister;
}

// The same state, in a form that every library reads rightly.
inline std::string for_any_library(const std::string &s) {
    return with_system_generator(s, read_system_generator(s).text());
}

// The same state as it would have that size under some library, or else unchanged.
inline std::string reprinted_to_size(const std::string &s, size_t size) {
    Twister twister = read_system_generator(s);
    size_t length = system_generator(s).size() + size - s.size();
    auto fits = [length](const std::string &text) { return text.size() == length; };
    for (const std::string &text : {twister.plain_text(), twister.plain_text() + ' '})
        if (fits(text)) return with_system_generator(s, text);
    for (uint32_t used = 1; used <= Twister::SIZE; used++)
        if (std::string text = twister.text(used); fits(text)) return with_system_generator(s, text);
    return s;
}

}  // namespace fastale::state
