/* The video chip on the general path. Each access paints the stretch of the picture up to its own
   clock, straight into a frame buffer, and also the stray pixels that ALE leaves ahead of the beam. */
#include "registers.h"

static int32_t at_most(int32_t value, int32_t limit) { return value < limit ? value : limit; }

/* Writes at the buffer's next pixel. What would land below the screen is never seen. */
static void put(fa_video *video, const uint8_t *pixels, uint32_t count) {
    uint32_t at = video->next_pixel, size = video->height * FA_ROW_PIXELS;
    if (at < size) memcpy(video->beam.canvas + at, pixels, count < size - at ? count : size - at);
}

/* With some sets of objects ALE paints four pixels at once, wherever no movable one lies. */
static bool paints_in_fours(const fa_video *video, unsigned x) {
    enum { P0 = 1, M0 = 2, P1 = 4, M1 = 8, BALL = 16, FIELD = 32 };
    if (video->look.mode & FA_BLANKED) return false;
    for (int object = 0; object < FA_MOVABLES; object++)
        if (fa_shapes.shapes[video->look.shapes[object]].words[x / 32] >> x % 32 & 15) return false;
    switch (fa_enabled_objects(video)) {
    case P0: case P1: case M0: case M1: case BALL: case FIELD:
    case P0 | P1: case M0 | M1: case BALL | M0: case BALL | M1: case BALL | P1: return true;
    case FIELD | P0: case FIELD | P1: case FIELD | BALL: return !(video->ctrlpf & FA_SCORE);
    default: return false;
    }
}

/* Between two clocks of one line. */
static void paint_stretch(fa_video *video, int32_t from, int32_t to) {
    static const uint8_t BLACK[FA_BLANK_CLOCKS + HMOVE_BLANK_PIXELS] = {0};
    const int32_t edge = sizeof BLACK;
    from = from < FA_BLANK_CLOCKS ? at_most(to, FA_BLANK_CLOCKS) : from;
    if (from < to) {
        unsigned left = from - FA_BLANK_CLOCKS, right = to - FA_BLANK_CLOCKS, last_four = right / 4 * 4;
        uint8_t row[FA_ROW_PIXELS];
        video->collisions |= video->beam.output.raster->paint_row(&video->look, left, right, row);
        if (left <= last_four && last_four < right && paints_in_fours(video, last_four)) right = last_four + 4;
        put(video, row + left, right - left);
    }
    if (video->blank_pending && from < edge) {
        put(video, BLACK, edge - from);
        video->blank_pending = to < edge;
    }
    video->next_pixel += to - from;
}

FA_NOINLINE void paint_until(fa_video *video, int32_t clock) {
    int32_t start = fa_window_start(video);
    if (clock < start) return;
    clock = at_most(clock, start + fa_window_length(video));
    while (video->drawn < clock) {
        if (!video->left_in_line) end_line(video), video->left_in_line = FA_LINE_CLOCKS;
        int32_t from = FA_LINE_CLOCKS - video->left_in_line, length = at_most(video->left_in_line, clock - video->drawn);
        paint_stretch(video, from, from + length);
        video->drawn += length;
        video->left_in_line -= length;
    }
}

/* What registers.h asks for. Pixels and collisions are never owed here, so little is left to do. */
FA_INLINE void draw_until(fa_video *video, int32_t clock) { paint_until(video, clock); }
FA_INLINE void cut(fa_video *video) { (void)video; }
FA_INLINE void survey(fa_video *video) { (void)video; }
FA_INLINE void expect_relatch(fa_video *video) { video->beam.settled = false; }
FA_INLINE void blank_edge(fa_video *video) { video->blank_pending = true; }

void fa_painter_start(fa_video *video, const fa_raster *raster, uint8_t *pixels) {
    video->beam = (fa_beam){.overrun_cycle = fa_overrun_cycle(video), .output.raster = raster, .canvas = pixels};
    show_registers(video);
}

void fa_painter_read(fa_video *video, uint32_t cycle) { paint_until(video, (int32_t)(3 * cycle)); }

void fa_painter_write(fa_video *video, unsigned port, uint8_t value, uint32_t cycle) {
    reach(video, port, cycle);
    fa_video_keep_time(video, port, value, cycle);
#define CASE_OF(port, kind, action) case FA_##port: action; break;
    switch (port) {
        PORTS(CASE_OF)
    default: break;
    }
}

void fa_painter_gray(fa_video *video) {
    uint32_t row = video->current_line > video->first_line ? video->current_line - video->first_line : 0;
    for (; row < video->height; row++)
        for (uint8_t *pixel = video->beam.canvas + row * FA_ROW_PIXELS, *end = pixel + FA_ROW_PIXELS; pixel < end; pixel++)
            *pixel = (*pixel & 15) >> 1;
}
