/* A frame as a list of changes to the look, in the beam's order. Its pixels follow from that alone. */
#pragma once

#include "look.h"

enum { FA_MOST_ROWS = 255, FA_MOST_CHANGES = 8192 };

/* From `clock` on, which counts from the window's start, that word of the look has this value. */
typedef struct {
    uint16_t clock, word;
    uint32_t value;
} fa_change;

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
    /* Which of the suspects a look sets between two clocks, and which are still suspects. */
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
