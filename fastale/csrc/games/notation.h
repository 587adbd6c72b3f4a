/* The shorthand of table.h and own_rules.h. It reads `ram`, and the fa_tally `t`.

   lo(a), hi(a)   the nibbles of the byte at address a
   d(a, ...)      BCD bytes of two digits each, the most significant first
   n(a, ...)      one digit in each low nibble
   p(a, ...)      one digit in each byte, as the offset of its eight-line picture
   k(a)           a boxer's points
   seen(test)     whether the test has held in this game, on this frame or before
   kept(value)    the value, which is also stored in t->kept[0]
   S, L           the score and the lives: the last frame's, until a row's column has set them */
#pragma once

#include <stddef.h>

#include "../platform.h"
#include "game.h"

/* A restored tally can hold any numbers, so these wrap around instead of overflowing. */
static inline int32_t plus(int32_t a, int32_t b) { return (int32_t)((uint32_t)a + (uint32_t)b); }
static inline int32_t minus(int32_t a, int32_t b) { return (int32_t)((uint32_t)a - (uint32_t)b); }

static inline int32_t two_digits(int byte) { return 10 * (byte >> 4) + (byte & 15); }
static inline int32_t digit(int nibble) { return nibble == 10 ? 0 : nibble; } /* 10 is a blank */
static inline int32_t low_digit(int byte) { return digit(byte & 15); }
static inline int32_t pictured_digit(int byte) { return byte == 0x80 ? 0 : byte / 8; }
static inline int32_t boxing_points(int byte) { return byte == 0xC0 ? 100 : two_digits(byte); } /* "KO" */
static inline int32_t s8(int value) { return (value & 127) - (value & 128); }
static inline int32_t ones(int three_bits) { return (three_bits & 1) + (three_bits >> 1 & 1) + (three_bits >> 2); }

static inline int32_t number(const uint8_t *ram, int32_t base, int32_t (*worth)(int), const uint8_t *addresses, size_t count) {
    int32_t total = 0;
    for (size_t i = 0; i < count; i++) total = total * base + worth(ram[addresses[i]]);
    return total;
}

#define ADDRESSES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define lo(address) (ram[address] & 15)
#define hi(address) (ram[address] >> 4)
#define d(...) number(ram, 100, two_digits, ADDRESSES(__VA_ARGS__))
#define n(...) number(ram, 10, low_digit, ADDRESSES(__VA_ARGS__))
#define p(...) number(ram, 10, pictured_digit, ADDRESSES(__VA_ARGS__))
#define k(address) boxing_points(ram[address])
#define seen(test) (t->latch |= (test) != 0)
#define kept(value) (t->kept[0] = (value))
#define S t->score
#define L t->lives
