// 32-bit words as they are stored on every machine: four bytes, the lowest first.
#pragma once

#include <cstdint>

namespace fastale {

inline uint32_t get_word(const char *at) {
    auto byte = [at](int i) { return uint32_t(uint8_t(at[i])) << 8 * i; };
    return byte(0) | byte(1) | byte(2) | byte(3);
}

// Gives the place after the word.
inline char *put_word(char *at, uint32_t word) {
    at[0] = char(word), at[1] = char(word >> 8), at[2] = char(word >> 16), at[3] = char(word >> 24);
    return at + 4;
}

}  // namespace fastale
