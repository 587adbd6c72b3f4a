/* The TIA on the general path: each access paints up to its own clock, straight into a buffer.

   ALE quirk: it also spoils a few pixels ahead of the beam. These stray pixels stay if the frame
   ends in mid-line, as in the resets of demon_attack, alien, boxing and centipede. */
#include "registers.h"

static int32_t at_most(int32_t value, int32_t limit) { return value < limit ? value : limit; }

/* Writes pixels at the beam's position, and drops any that would land below the screen. */
static void put(fa_tia *tia, const uint8_t *pixels, uint32_t count) {
    uint32_t at = tia->next_pixel, size = tia->height * FA_ROW_PIXELS;
    if (at < size) memcpy(tia->beam.canvas + at, pixels, count < size - at ? count : size - at);
}

/* ALE quirk: with these sets of objects enabled it paints four pixels at once, wherever no movable
   object lies. */
static bool paints_in_fours(const fa_tia *tia, unsigned x) {
    enum { P0 = 1, M0 = 2, P1 = 4, M1 = 8, BALL = 16, FIELD = 32 };
    if (tia->look.mode & FA_BLANKED) return false;
    for (int object = 0; object < FA_MOVABLES; object++)
        if (fa_shapes.shapes[tia->look.objects[object].shape].words[x / 32] >> x % 32 & 15) return false;
    switch (fa_enabled_objects(tia)) {
    case P0: case P1: case M0: case M1: case BALL: case FIELD:
    case P0 | P1: case M0 | M1: case BALL | M0: case BALL | M1: case BALL | P1: return true;
    case FIELD | P0: case FIELD | P1: case FIELD | BALL: return !(tia->ctrlpf & FA_SCORE);
    default: return false;
    }
}

/* Paints between two clocks of one line. */
static void paint_stretch(fa_tia *tia, int32_t from, int32_t to) {
    static const uint8_t BLACK[FA_BLANK_CLOCKS + HMOVE_BLANK_PIXELS] = {0};
    const int32_t edge = sizeof BLACK;
    from = from < FA_BLANK_CLOCKS ? at_most(to, FA_BLANK_CLOCKS) : from;
    if (from < to) {
        unsigned left = from - FA_BLANK_CLOCKS, right = to - FA_BLANK_CLOCKS, last_four = right / 4 * 4;
        uint8_t row[FA_ROW_PIXELS];
        unsigned possible = fa_possible_latches(tia, fa_lit_objects(&tia->look));
        tia->collisions |= tia->beam.raster->collide(&tia->look, possible, (uint16_t)from, (uint16_t)to).set;
        tia->beam.raster->paint_row(&tia->look, row);
        if (left <= last_four && last_four < right && paints_in_fours(tia, last_four)) right = last_four + 4;
        put(tia, row + left, right - left);
    }
    if (tia->blank_pending && from < edge) {
        put(tia, BLACK, edge - from);
        tia->blank_pending = to < edge;
    }
    tia->next_pixel += to - from;
}

FA_NOINLINE void paint_until(fa_tia *tia, int32_t clock) {
    int32_t start = fa_window_start(tia);
    if (clock < start) return;
    clock = at_most(clock, start + fa_window_length(tia));
    while (tia->drawn < clock) {
        if (!tia->left_in_line) end_line(tia), tia->left_in_line = FA_LINE_CLOCKS;
        int32_t from = FA_LINE_CLOCKS - tia->left_in_line, length = at_most(tia->left_in_line, clock - tia->drawn);
        paint_stretch(tia, from, from + length);
        tia->drawn += length;
        tia->left_in_line -= length;
    }
}

/* The hooks of registers.h. Pixels and collisions are always up to date here, so most do little. */
FA_INLINE void draw_until(fa_tia *tia, int32_t clock) { paint_until(tia, clock); }
FA_INLINE void note_change(fa_tia *tia, unsigned word, uint32_t value) { tia->look.words[word] = value; }
FA_INLINE void suspect_all(fa_tia *tia) { (void)tia; }
FA_INLINE void clear_collisions(fa_tia *tia) { tia->collisions = 0; }
FA_INLINE void expect_relatch(fa_tia *tia) { tia->beam.settled = false; }
FA_INLINE void blank_edge(fa_tia *tia) { tia->blank_pending = true; }

void fa_painter_start(fa_tia *tia, const fa_raster *raster, uint8_t *pixels) {
    tia->beam = (fa_beam){.overrun_cycle = fa_overrun_cycle(tia), .raster = raster, .canvas = pixels};
    show_registers(tia);
}

void fa_painter_read(fa_tia *tia, uint32_t cycle) { paint_until(tia, (int32_t)(3 * cycle)); }

void fa_painter_write(fa_tia *tia, unsigned port, uint8_t value, uint32_t cycle) {
    reach(tia, port, cycle);
    fa_tia_keep_time(tia, port, value, cycle);
#define CASE_OF(port, kind, action) case FA_##port: action; break;
    switch (port) {
        PORTS(CASE_OF)
    default: break;
    }
}

void fa_painter_gray(fa_tia *tia) {
    uint32_t row = tia->current_line > tia->first_line ? tia->current_line - tia->first_line : 0;
    for (; row < tia->height; row++)
        for (uint8_t *pixel = tia->beam.canvas + row * FA_ROW_PIXELS, *end = pixel + FA_ROW_PIXELS; pixel < end; pixel++)
            *pixel = (*pixel & 15) >> 1;
}
