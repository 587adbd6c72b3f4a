/* A frame as a list of spans: runs of pixels, in the beam's order, during which no visible register
   changes. Collisions and pixels both follow from the spans alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../../platform.h"

enum { FA_ROW_PIXELS = 160, FA_MOST_ROWS = 255, FA_MOST_SPANS = 4096 };
enum { FA_P0, FA_P1, FA_M0, FA_M1, FA_BALL, FA_MOVABLES, FA_PLAYFIELD = FA_MOVABLES, FA_OBJECTS };
enum { FA_BACKGROUND_COLOUR, FA_PLAYFIELD_COLOUR, FA_P0_COLOUR, FA_P1_COLOUR, FA_COLOURS };
/* The first three are CTRLPF's own bits. */
enum { FA_MIRRORED = 1, FA_SCORE = 2, FA_PRIORITY = 4, FA_BLANKED = 8 };

/* The pixels that a movable object may cover: its form (size and copies) in the high byte, and its
   position in the low. A form's low three bits are NUSIZ's. The ball is a missile with one copy. */
typedef uint16_t fa_shape;
enum {
    FA_PLAYER_FORMS = 0,   /* plus 8 while the first copy is hidden */
    FA_MISSILE_FORMS = 16, /* plus 8 times the size */
    FA_FORM_UNLIT = 48,    /* enabled, but hidden on this line by the starfield */
    FA_FORM_DISABLED,
    FA_FORMS,
};

FA_INLINE fa_shape fa_shape_of(unsigned form, unsigned position) { return (fa_shape)(form << 8 | position); }

typedef struct {
    uint8_t colours[FA_COLOURS];
    uint8_t playfield[3]; /* PF0 (its low nibble clear), PF1, PF2 */
    uint8_t mode;
    fa_shape shapes[FA_MOVABLES]; /* FA_FORM_DISABLED if invisible, so more spans repeat */
    uint8_t graphics[2];          /* as shown, with the leftmost pixel in bit 7 */
    uint16_t end;                 /* row * 256 + x; the next span starts here */
    uint16_t latches;             /* the collisions within it */
} fa_span;

/* Most rows repeat an older frame's, so a picture is compared with the one it will be drawn
   over. */
typedef struct {
    int rows;                               /* how many the beam reached */
    uint8_t edge_blanked[FA_MOST_ROWS + 1]; /* HMOVE blanks the row's first eight pixels */
    uint8_t stale[FA_MOST_ROWS + 1];        /* the row may differ from what was last drawn */
    fa_span spans[FA_MOST_SPANS];           /* the first and the last are sentinels */
} fa_picture;

/* Empties a picture, so that every row of the next one counts as changed. */
void fa_picture_clear(fa_picture *);
/* Finishes a picture whose first `spans` spans are filled in, and surveyed against `older`. */
void fa_picture_end(fa_picture *, ptrdiff_t spans, int rows, const fa_picture *older);

/* A rasteriser for one instruction set. All give the same bytes. */
typedef struct {
    const char *name;
    /* Returns the collisions in the spans from `first` up to `last`, and flags as stale the rows in
       which they differ from the older picture. `*older` is a cursor in that picture: its first
       span that ends after those surveyed so far. */
    unsigned (*survey)(fa_span *first, const fa_span *last, const fa_span **older, uint8_t *stale);
    /* Fills the picture's stale rows with palette indices. */
    void (*draw)(const fa_picture *, uint8_t *pixels);
    /* Fills a whole row with one look, and returns the collisions from `left` up to `right`. */
    unsigned (*paint_row)(const fa_span *look, unsigned left, unsigned right, uint8_t *pixels);
} fa_raster;

/* The back end of that name, or else the portable one. The caller checks that it can run here. */
const fa_raster *fa_raster_named(const char *name);
