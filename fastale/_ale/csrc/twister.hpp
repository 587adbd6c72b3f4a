// MT19937, the generator behind ALE's sticky actions. It makes one word at a time, so its state
// is always the last 624 words: the one form that every C++ library can read back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "words.hpp"

namespace fastale {

struct Twister {
    static constexpr uint32_t SIZE = 624, LAG = 397;
    uint32_t words[SIZE];
    uint32_t oldest;

    void seed(uint32_t value) {
        for (uint32_t i = 0; i < SIZE; i++) {
            words[i] = value;
            value = 1812433253u * (value ^ value >> 30) + i + 1;
        }
        oldest = 0;
    }

    uint32_t advance() {
        uint32_t following = (oldest + 1) % SIZE;
        uint32_t mixed = (words[oldest] & 0x80000000u) | (words[following] & 0x7FFFFFFFu);
        uint32_t word = words[(oldest + LAG) % SIZE] ^ mixed >> 1 ^ (mixed & 1 ? 0x9908B0DFu : 0);
        words[oldest] = word;
        oldest = following;
        return word;
    }

    // Undoes advance(). A word's top bit went into one later word, and the rest into the one before.
    void retreat() {
        oldest = (oldest + SIZE - 1) % SIZE;
        auto mixed_into = [this](uint32_t at) {
            uint32_t twisted = words[at % SIZE] ^ words[(at + LAG) % SIZE];
            return twisted >> 31 ? (twisted ^ 0x9908B0DFu) << 1 | 1 : twisted << 1;
        };
        words[oldest] = (mixed_into(oldest) & 0x80000000u) | (mixed_into(oldest + SIZE - 1) & 0x7FFFFFFFu);
    }

    // Uniform in [0, 1).
    double draw() {
        uint32_t x = advance();
        x ^= x >> 11;
        x ^= x << 7 & 0x9D2C5680u;
        x ^= x << 15 & 0xEFC60000u;
        return (x ^ x >> 18) / 4294967296.0;
    }

    // The stored form: the words and then `oldest`, each in four bytes, the lowest first.
    std::string stored() const {
        std::string out(4 * (SIZE + 1), '\0');
        char *at = out.data();
        for (uint32_t word : words) at = put_word(at, word);
        put_word(at, oldest);
        return out;
    }

    static bool can_read(const std::string &stored) {
        return stored.size() == 4 * (SIZE + 1) && get_word(&stored[4 * SIZE]) < SIZE;
    }

    void read(const std::string &stored) {
        const char *at = stored.data();
        for (uint32_t i = 0; i < SIZE; i++) words[i] = get_word(at + 4 * i);
        oldest = get_word(at + 4 * SIZE);
    }

    // As libc++ prints a std::mt19937: the last 624 words.
    std::string plain_text() const {
        std::string out = std::to_string(words[oldest]);
        for (uint32_t i = 1; i < SIZE; i++) out += ' ' + std::to_string(words[(oldest + i) % SIZE]);
        return out;
    }

    // As libstdc++ does, which makes 624 words at once: those, and how many of them it has used.
    // With all of them used, other libraries read it rightly too.
    std::string text(uint32_t used = SIZE) const {
        Twister ahead = *this;
        for (uint32_t i = used; i < SIZE; i++) ahead.advance();
        return ahead.plain_text() + ' ' + std::to_string(used);
    }

    // Whether a generator's text is libstdc++'s. MSVC's is libc++'s with a space after it.
    static bool has_position(std::string_view printed) {
        return !printed.empty() && std::count(printed.begin(), printed.end() - 1, ' ') >= ptrdiff_t(SIZE);
    }

    // Takes any library's text.
    void read_text(const std::string &printed) {
        char *rest = const_cast<char *>(printed.c_str());
        for (uint32_t &word : words) word = uint32_t(std::strtoul(rest, &rest, 10));
        oldest = 0;
        if (has_position(printed))
            for (unsigned long used = std::strtoul(rest, nullptr, 10); used < SIZE; used++) retreat();
    }

    // Catches up with a std::mt19937 that began as text() and has drawn since.
    bool catch_up(const std::string &printed) {
        Twister theirs;
        theirs.read_text(printed);
        for (int draws = 0; draws < 1000000; draws++, advance())
            if (newest() == theirs.newest()) return true;
        return false;
    }

    uint32_t newest() const { return words[(oldest + SIZE - 1) % SIZE]; }
};

}  // namespace fastale
