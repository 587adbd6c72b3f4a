/* The Mersenne Twister MT19937, behind ALE's power-on values and sticky actions. It makes one word
   for each draw, so it always holds the last 624. C++ can include this file. */
#pragma once

#include <stdint.h>

enum { FA_TWISTER_WORDS = 624, FA_TWISTER_LAG = 397 };
#define FA_TWISTER_MIX 0x9908B0DFu
#define FA_TWISTER_TOP 0x80000000u

typedef struct {
    uint32_t words[FA_TWISTER_WORDS]; /* a ring */
    uint32_t oldest;
} fa_twister;

static inline void fa_twister_seed(fa_twister *twister, uint32_t seed) {
    for (uint32_t i = 0; i < FA_TWISTER_WORDS; i++) {
        twister->words[i] = seed;
        seed = 1812433253u * (seed ^ seed >> 30) + i + 1;
    }
    twister->oldest = 0;
}

static inline uint32_t fa_twister_draw(fa_twister *twister) {
    uint32_t *words = twister->words, oldest = twister->oldest, following = (oldest + 1) % FA_TWISTER_WORDS;
    uint32_t mixed = (words[oldest] & FA_TWISTER_TOP) | (words[following] & ~FA_TWISTER_TOP);
    uint32_t x = words[(oldest + FA_TWISTER_LAG) % FA_TWISTER_WORDS] ^ mixed >> 1 ^ (mixed & 1 ? FA_TWISTER_MIX : 0);
    words[oldest] = x;
    twister->oldest = following;
    x ^= x >> 11;
    x ^= x << 7 & 0x9D2C5680u;
    x ^= x << 15 & 0xEFC60000u;
    return x ^ x >> 18;
}

/* Recovers the `mixed` from which fa_twister_draw made the word at `at`. */
static inline uint32_t fa_twister_unmix(const fa_twister *twister, uint32_t at) {
    uint32_t twisted = twister->words[at % FA_TWISTER_WORDS] ^ twister->words[(at + FA_TWISTER_LAG) % FA_TWISTER_WORDS];
    return twisted >> 31 ? (twisted ^ FA_TWISTER_MIX) << 1 | 1 : twisted << 1;
}

/* Undoes a draw. A word's top bit went into one later word, and the rest into the one before. */
static inline void fa_twister_undraw(fa_twister *twister) {
    uint32_t at = twister->oldest = (twister->oldest + FA_TWISTER_WORDS - 1) % FA_TWISTER_WORDS;
    twister->words[at] = (fa_twister_unmix(twister, at) & FA_TWISTER_TOP) |
                         (fa_twister_unmix(twister, at + FA_TWISTER_WORDS - 1) & ~FA_TWISTER_TOP);
}
