/* Where objects lie in a row, as tables of one bit a pixel. */
#pragma once

#include "picture.h"

enum { FA_LATCHES = 15 };

/* X(argument, latch, the two objects whose collision it holds) */
#define FA_EACH_LATCH(X, a)                                                                                  \
    X(a, 0, FA_M0, FA_P1) X(a, 1, FA_M0, FA_P0) X(a, 2, FA_M1, FA_P0) X(a, 3, FA_M1, FA_P1)                  \
    X(a, 4, FA_P0, FA_PLAYFIELD) X(a, 5, FA_P0, FA_BALL) X(a, 6, FA_P1, FA_PLAYFIELD) X(a, 7, FA_P1, FA_BALL) \
    X(a, 8, FA_M0, FA_PLAYFIELD) X(a, 9, FA_M0, FA_BALL) X(a, 10, FA_M1, FA_PLAYFIELD) X(a, 11, FA_M1, FA_BALL) \
    X(a, 12, FA_BALL, FA_PLAYFIELD) X(a, 13, FA_P0, FA_P1) X(a, 14, FA_M0, FA_M1)

#define FA_PAIR_OF(unused, latch, first, second) [latch] = {first, second},
static const uint8_t FA_PAIRS[FA_LATCHES][2] = {FA_EACH_LATCH(FA_PAIR_OF, 0)};

/* The latches that an object takes part in. Not every compiler would fold a loop to a constant. */
#define FA_IF_IN(object, latch, first, second) | (object == first || object == second) << latch
#define FA_LATCHES_OF(object) (0 FA_EACH_LATCH(FA_IF_IN, object))
FA_INLINE unsigned fa_latches_of(unsigned object) {
    static const uint16_t LATCHES[FA_OBJECTS] = {
        FA_LATCHES_OF(0), FA_LATCHES_OF(1), FA_LATCHES_OF(2), FA_LATCHES_OF(3), FA_LATCHES_OF(4), FA_LATCHES_OF(5),
    };
    return LATCHES[object];
}

/* Pixel x is bit x % 32 of word x / 32. The three words after those are 0. */
typedef struct {
    _Alignas(32) uint32_t words[8];
} fa_mask;

typedef struct {
    fa_mask from[FA_ROW_PIXELS];  /* that pixel and all to its right */
    fa_mask playfield[2][3][256]; /* by mirroring, register and value */
    /* By NUSIZ's copies and the graphics: a player at position 0, repeated without gaps. Copies lie
       a whole number of widths apart, even around the row's end. So this pattern, rotated to the
       player's position and masked by its shape, gives all its pixels. */
    uint32_t patterns[8][256];
    uint8_t reflected[2][256];
    uint16_t possible[1 << FA_OBJECTS]; /* by the objects that are lit: the latches whose objects both are */
    fa_mask shapes[FA_FORMS << 8];
} fa_tables;

extern fa_tables fa_shapes;

void fa_shapes_init(void);

/* Whether a copy starts that many pixels after the object's position. */
FA_INLINE bool fa_has_copy_at(unsigned copies, unsigned distance) {
    static const uint8_t SIXTEENS[8] = {0x01, 0x03, 0x05, 0x07, 0x11, 0x01, 0x15, 0x01};
    return distance % 16 == 0 && SIXTEENS[copies] >> distance / 16 & 1;
}

FA_INLINE unsigned fa_player_width(unsigned copies) { return copies == 5 ? 16 : copies == 7 ? 32 : 8; }
