/* A generator as the text in ALE's states, which is how C++ prints a std::mt19937.

   libc++ and MSVC print the last 624 words that were used. libstdc++ makes 624 words at once,
   and prints those and how many of them it has used. */
#pragma once

#include <string.h>

#include "machine.h"

static inline uint8_t *print_number(uint8_t *out, uint32_t number) {
    uint8_t digits[10], *first = digits + sizeof digits;
    do *--first = (uint8_t)('0' + number % 10);
    while (number /= 10);
    size_t count = (size_t)(digits + sizeof digits - first);
    memcpy(out, first, count);
    return out + count;
}

/* Returns the end of the text. */
static inline uint8_t *fa_print_generator(const fa_twister *generator, fa_dialect dialect, uint8_t *out) {
    fa_twister ahead = *generator;
    while (dialect == FA_LIBSTDCXX && ahead.oldest) fa_twister_draw(&ahead);
    for (uint32_t i = 0; i < FA_TWISTER_WORDS; i++) {
        out = print_number(out, ahead.words[(ahead.oldest + i) % FA_TWISTER_WORDS]);
        *out++ = ' ';
    }
    if (dialect == FA_LIBSTDCXX) return print_number(out, generator->oldest ? generator->oldest : FA_TWISTER_WORDS);
    return out - 1;
}

/* Returns the end of the number, or NULL if there is none. */
static inline const uint8_t *scan_number(const uint8_t *at, const uint8_t *end, uint32_t *number) {
    const uint8_t *first = at;
    uint64_t value = 0;
    for (; at < end && at - first < 10 && '0' <= *at && *at <= '9'; at++) value = 10 * value + (*at - '0');
    *number = (uint32_t)value;
    return at > first && value <= UINT32_MAX ? at : NULL;
}

/* False if the text is in neither dialect. */
static inline bool fa_scan_generator(fa_twister *generator, fa_dialect *dialect, const uint8_t *at, const uint8_t *end) {
    uint32_t used;
    generator->oldest = 0;
    for (uint32_t i = 0; i < FA_TWISTER_WORDS; i++) {
        if (i && (at == end || *at++ != ' ')) return false;
        if (!(at = scan_number(at, end, &generator->words[i]))) return false;
    }
    *dialect = at == end ? FA_LIBCXX : FA_LIBSTDCXX;
    if (at == end) return true;
    if (*at != ' ') return false;
    if (scan_number(at + 1, end, &used) != end || used < 1 || used > FA_TWISTER_WORDS) return false;
    for (; used < FA_TWISTER_WORDS; used++) fa_twister_undraw(generator);
    return true;
}
