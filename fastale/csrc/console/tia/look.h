/* What the beam shows at one time, and where it is then. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../../platform.h"

enum { FA_LINE_CYCLES = 76, FA_LINE_CLOCKS = 228, FA_BLANK_CLOCKS = 68, FA_ROW_PIXELS = 160 };
enum { FA_P0, FA_P1, FA_M0, FA_M1, FA_BALL, FA_MOVABLES, FA_PLAYFIELD = FA_MOVABLES, FA_OBJECTS };
enum { FA_BACKGROUND_COLOUR, FA_PLAYFIELD_COLOUR, FA_P0_COLOUR, FA_P1_COLOUR, FA_COLOURS };
/* The first three are CTRLPF's own bits. */
enum { FA_MIRRORED = 1, FA_SCORE = 2, FA_PRIORITY = 4, FA_BLANKED = 8 };

/* The pixels that a movable object may cover: its form (size and copies) in the high byte, and its
   position in the low. A form's low three bits are NUSIZ's. The ball is a missile with one copy. */
typedef uint16_t fa_shape;
enum {
    FA_EMPTY_FORM = 0,
    FA_PLAYER_FORMS = 16,  /* plus 8 while the first copy is hidden */
    FA_MISSILE_FORMS = 32, /* plus 8 times the size */
    FA_FORMS = 64,
};

FA_INLINE fa_shape fa_shape_of(unsigned form, unsigned position) { return (fa_shape)(form << 8 | position); }

/* The "look": all that decides the pixels at one time. It has a word for each object, and these. */
enum { FA_COLOUR_WORD = FA_OBJECTS, FA_ENDED_WORD, FA_LOOK_WORDS };

typedef union {
    uint32_t words[FA_LOOK_WORDS];
    struct {
        /* All 0 while the object is invisible, so that more frames repeat. */
        struct {
            fa_shape shape;
            uint8_t graphics; /* a player's leftmost pixel is bit 7; 1 for the other objects */
            uint8_t unused;
        } objects[FA_MOVABLES];
        uint8_t playfield[3]; /* PF0 (its low nibble clear), PF1, PF2 */
        uint8_t mode;
        uint8_t colours[FA_COLOURS];
        uint32_t ended; /* the frame did not get this far */
    };
} fa_look;

/* Whether an object has anything to show, by its word. The shift drops the playfield's mode, which
   is the top byte on a little-endian processor. */
FA_INLINE bool fa_is_lit(uint32_t word) { return word << 8; }

/* The "place" of the first pixel that is drawn at or after a clock: row * 256 + x. */
FA_INLINE unsigned fa_place_at(uint16_t clock) {
    unsigned row = clock / FA_LINE_CLOCKS, in_line = clock - row * FA_LINE_CLOCKS;
    return (row << 8) + (in_line > FA_BLANK_CLOCKS ? in_line : FA_BLANK_CLOCKS) - FA_BLANK_CLOCKS;
}
