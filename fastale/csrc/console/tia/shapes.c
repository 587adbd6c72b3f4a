#include "shapes.h"

fa_tables fa_shapes;

static void fill(fa_mask *mask, unsigned start, unsigned width) {
    for (unsigned x = start; x < start + width; x++) mask->words[x % FA_ROW_PIXELS / 32] |= 1u << x % 32;
}

/* A stretched player starts one pixel late. */
static unsigned player_lag(unsigned copies) { return fa_player_width(copies) > 8; }

static void fill_shape(unsigned form, unsigned position) {
    bool is_player = form < FA_MISSILE_FORMS, hides_first = is_player && form & 8;
    unsigned copies = form % 8, start = position + (is_player ? player_lag(copies) : 0);
    unsigned width = is_player ? fa_player_width(copies) : 1u << (form - FA_MISSILE_FORMS) / 8;
    for (unsigned distance = hides_first ? 16 : 0; distance <= 64; distance += 16)
        if (fa_has_copy_at(copies, distance))
            fill(&fa_shapes.shapes[fa_shape_of(form, position)], start + distance, width);
}

/* A half of the playfield is 20 cells of four pixels: PF0's bits 4 to 7, PF1's 7 to 0, PF2's 0 to 7. */
static void fill_playfield(unsigned value) {
    for (unsigned cell = 0; cell < 20; cell++) {
        unsigned part = (cell + 4) / 8, bit = part == 1 ? 11 - cell : (cell + 4) % 8;
        for (int mirrored = 0; mirrored < 2 && value >> bit & 1; mirrored++) {
            fill(&fa_shapes.playfield[mirrored][part][value], 4 * cell, 4);
            fill(&fa_shapes.playfield[mirrored][part][value], 4 * (mirrored ? 39 - cell : 20 + cell), 4);
        }
    }
}

static void fill_graphics(unsigned value) {
    fa_shapes.reflected[false][value] = (uint8_t)value;
    for (unsigned bit = 0; bit < 8; bit++) fa_shapes.reflected[true][value] |= (value >> bit & 1) << (7 - bit);
    for (unsigned copies = 0; copies < 8; copies++)
        for (unsigned x = 0; x < 32; x++) {
            unsigned lit = value >> (7 - x / (fa_player_width(copies) / 8) % 8) & 1;
            fa_shapes.patterns[copies][value] |= lit << (x + player_lag(copies)) % 32;
        }
}

static void fill_possible(unsigned lit) {
    for (int latch = 0; latch < FA_LATCHES; latch++)
        fa_shapes.possible[lit] |= (lit >> FA_PAIRS[latch][0] & lit >> FA_PAIRS[latch][1] & 1) << latch;
}

void fa_shapes_init(void) {
    for (unsigned x = 0; x < FA_ROW_PIXELS; x++) {
        fill(&fa_shapes.from[x], x, FA_ROW_PIXELS - x);
        for (unsigned form = FA_PLAYER_FORMS; form < FA_FORMS; form++) fill_shape(form, x);
    }
    for (unsigned value = 0; value < 256; value++) {
        fill_playfield(value);
        fill_graphics(value);
    }
    for (unsigned lit = 0; lit < 1 << FA_OBJECTS; lit++) fill_possible(lit);
}
