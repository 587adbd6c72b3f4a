/* A frame as a list of changes to what the beam shows, in the beam's order. Collisions and pixels
   both follow from that list alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../../platform.h"

enum { FA_LINE_CYCLES = 76, FA_LINE_CLOCKS = 228, FA_BLANK_CLOCKS = 68 };
enum { FA_ROW_PIXELS = 160, FA_MOST_ROWS = 255, FA_MOST_CHANGES = 8192 };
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

/* Whether an object has anything to show, by its word. */
FA_INLINE bool fa_is_lit(uint32_t word) { return word << 8; }

/* From `clock` on, which counts from the window's start, that word of the look has this value. */
typedef struct {
    uint16_t clock, word;
    uint32_t value;
} fa_change;

/* The first pixel that is drawn at or after a clock, as row * 256 + x. */
FA_INLINE unsigned fa_place_at(uint16_t clock) {
    unsigned row = clock / FA_LINE_CLOCKS, in_line = clock - row * FA_LINE_CLOCKS;
    return (row << 8) + (in_line > FA_BLANK_CLOCKS ? in_line : FA_BLANK_CLOCKS) - FA_BLANK_CLOCKS;
}

typedef struct {
    int rows;                               /* how many the beam reached */
    int count;                              /* of the changes */
    uint8_t edge_blanked[FA_MOST_ROWS + 1]; /* HMOVE blanks the row's first eight pixels */
    fa_change changes[FA_MOST_CHANGES];     /* to a look that starts as all 0 */
} fa_picture;

/* Collision latches, as bits. */
typedef struct {
    unsigned set;
    unsigned suspects; /* not set, but their objects' shapes may overlap, so other graphics could set them */
} fa_collisions;

/* A rasteriser for one instruction set. All give the same bytes. */
typedef struct {
    const char *name;
    /* Sorts out the suspects, for a look that the beam shows between two clocks. */
    fa_collisions (*collide)(const fa_look *, unsigned suspects, uint16_t from, uint16_t to);
    /* Fills the picture's stale rows with palette indices. */
    void (*draw)(const fa_picture *, const uint8_t *stale, uint8_t *pixels);
    /* Fills a whole row with one look. */
    void (*paint_row)(const fa_look *, uint8_t *pixels);
} fa_raster;

/* The back end of that name, or else the portable one. The caller checks that it can run here. */
const fa_raster *fa_raster_named(const char *name);

/* Makes a picture that reaches no row, so that all of the one drawn over it counts as changed. */
void fa_picture_clear(fa_picture *);
/* Finishes a picture whose changes are filled in up to `end`, where there is room for this many more. */
enum { FA_CLOSING_CHANGES = 2 };
void fa_picture_end(fa_picture *, fa_change *end, uint16_t clock);
/* Draws a picture over the pixels of the `older` one, which then becomes a copy of it. Most rows
   repeat, so only the others, the "stale" ones, are drawn. They are also flagged in `changed`. */
void fa_picture_draw(const fa_raster *, const fa_picture *, fa_picture *older, uint8_t *pixels, uint8_t *changed);
