/* Collisions and pixels from spans, a whole row at a time. A back end includes this after defining:

   row                        one bit for each pixel of a row
   load, repeated             a row from a mask, or from one word over and over
   both, either, without      and, or, and-not
   is_empty
   paint                      160 pixels from the two bits of each one's index among four colours
   HELPER, KERNEL             the attributes of its functions */
#include <string.h>

#include "shapes.h"

HELPER row player(const fa_span *span, int which) {
    fa_shape shape = span->shapes[which];
    uint32_t pattern = fa_shapes.patterns[shape >> 8 & 7][span->graphics[which]];
    return both(load(&fa_shapes.shapes[shape]), repeated(pattern << (shape & 31) | pattern >> (-shape & 31)));
}

HELPER void lay_out(const fa_span *span, row *objects) {
    fa_mask(*playfield)[256] = fa_shapes.playfield[span->mode & FA_MIRRORED];
    objects[FA_P0] = player(span, FA_P0);
    objects[FA_P1] = player(span, FA_P1);
    objects[FA_M0] = load(&fa_shapes.shapes[span->shapes[FA_M0]]);
    objects[FA_M1] = load(&fa_shapes.shapes[span->shapes[FA_M1]]);
    objects[FA_BALL] = load(&fa_shapes.shapes[span->shapes[FA_BALL]]);
    objects[FA_PLAYFIELD] =
        either(either(load(&playfield[0][span->playfield[0]]), load(&playfield[1][span->playfield[1]])),
               load(&playfield[2][span->playfield[2]]));
}

/* The columns that a span passes through. */
HELPER row columns(const fa_span *span) {
    uint32_t start = span[-1].end, rows = (span->end >> 8) - (start >> 8);
    row after_start = load(&fa_shapes.from[rows > 1 ? 0 : start & 255]);
    row after_end = load(&fa_shapes.from[span->end & 255]);
    row before_end = without(load(&fa_shapes.from[0]), after_end);
    row wrapped = both(either(after_start, before_end), repeated(-(uint32_t)(rows > 0)));
    return either(both(after_start, before_end), wrapped);
}

/* X(latch, one object, the other) */
#define LATCHES(X)                                                                         \
    X(0, M0, P1) X(1, M0, P0) X(2, M1, P0) X(3, M1, P1) X(4, P0, PLAYFIELD) X(5, P0, BALL) \
    X(6, P1, PLAYFIELD) X(7, P1, BALL) X(8, M0, PLAYFIELD) X(9, M0, BALL) X(10, M1, PLAYFIELD) \
    X(11, M1, BALL) X(12, BALL, PLAYFIELD) X(13, P0, P1) X(14, M0, M1)

HELPER unsigned collide(const fa_span *span) {
    if (span->mode & FA_BLANKED) return 0;
    row objects[FA_OBJECTS];
    lay_out(span, objects);
    row covered = objects[0], shared = repeated(0);
#define COVER(object) shared = either(shared, both(covered, objects[object])), covered = either(covered, objects[object])
    COVER(1), COVER(2), COVER(3), COVER(4), COVER(5);
    if (is_empty(shared)) return 0;
    shared = both(shared, columns(span));
    unsigned latches = 0;
#define TEST(latch, a, b) latches |= !is_empty(both(both(shared, objects[FA_##a]), objects[FA_##b])) << latch;
    LATCHES(TEST)
    return latches;
}

HELPER bool look_alike(const fa_span *a, const fa_span *b) { return !memcmp(a, b, offsetof(fa_span, end)); }

/* Flags the rows in which `span` differs from the older spans under it. Returns the first of those
   that ends after it. */
HELPER const fa_span *flag_differences(const fa_span *span, const fa_span *older, uint8_t *stale) {
    for (unsigned start = span[-1].end, end; start < span->end; start = end) {
        end = older->end < span->end ? older->end : span->end;
        if (!look_alike(span, older)) {
            unsigned first = start >> 8, last = (end - 1) >> 8;
            stale[first] = stale[last] = true;
            if (last - first > 1) memset(stale + first, true, last - first);
        }
        older += older->end == end;
    }
    return older;
}

/* Whether two spans are equal in all but their collision latches. */
HELPER bool repeats(const fa_span *span, const fa_span *older) {
    static const fa_span LATCHES_ALONE = {.latches = UINT16_MAX};
    uint64_t differences = 0;
    for (size_t at = 0; at < sizeof *span; at += sizeof differences) {
        uint64_t ours, theirs, ignored;
        memcpy(&ours, (const char *)span + at, 8), memcpy(&theirs, (const char *)older + at, 8);
        memcpy(&ignored, (const char *)&LATCHES_ALONE + at, 8);
        differences |= (ours ^ theirs) & ~ignored;
    }
    return !differences;
}

KERNEL unsigned survey(fa_span *span, const fa_span *last, const fa_span **in_step, uint8_t *stale) {
    const fa_span *older = *in_step;
    unsigned latches = 0;
    for (; span < last; span++) {
        if (span[-1].end == older[-1].end)
            for (; span < last && repeats(span, older); span++, older++) latches |= span->latches = older->latches;
        if (span == last) break;
        latches |= span->latches = (uint16_t)collide(span);
        older = flag_differences(span, older, stale);
    }
    *in_step = older;
    return latches;
}

typedef struct {
    row low, high; /* the two bits of each pixel's index among the four colours */
} planes;

HELPER bool has_only_playfield(const fa_span *span) {
    fa_shape disabled = fa_shape_of(FA_FORM_DISABLED, 0);
    return !span->graphics[0] && !span->graphics[1] && span->shapes[FA_M0] == disabled &&
           span->shapes[FA_M1] == disabled && span->shapes[FA_BALL] == disabled;
}

HELPER planes layered(const fa_span *span) {
    row objects[FA_OBJECTS];
    lay_out(span, objects);
    row first = either(objects[FA_P0], objects[FA_M0]), second = either(objects[FA_P1], objects[FA_M1]);
    row field = either(objects[FA_PLAYFIELD], objects[FA_BALL]);
    /* ALE quirk: priority overrules score mode, unless the playfield is the only object enabled. */
    if (span->mode & FA_PRIORITY && !(span->mode & FA_SCORE && has_only_playfield(span)))
        return (planes){either(field, without(second, first)), without(either(first, second), field)};
    if (span->mode & FA_SCORE) {
        row right = load(&fa_shapes.from[FA_ROW_PIXELS / 2]);
        first = either(first, without(objects[FA_PLAYFIELD], right));
        second = either(second, both(objects[FA_PLAYFIELD], right));
    }
    return (planes){without(either(second, field), first), either(first, second)};
}

HELPER uint32_t colours_of(const fa_span *span) {
    uint32_t colours = 0;
    if (!(span->mode & FA_BLANKED)) memcpy(&colours, span->colours, sizeof colours);
    return colours;
}

HELPER void paint_part(uint8_t *pixels, planes shown, uint32_t colours, unsigned start, unsigned end) {
    uint8_t whole[FA_ROW_PIXELS];
    paint(whole, shown.low, shown.high, colours);
    memcpy(pixels + start, whole + start, end - start);
}

/* Draws from row y up to the first row that is not stale, and returns that row. A row's spans are
   merged as bit planes, and painted when the row ends or the colours change. */
HELPER unsigned draw_run(const fa_picture *picture, const fa_span *span, unsigned y, uint8_t *pixels) {
    planes merged = {repeated(0), repeated(0)};
    uint32_t colours = 0;
    for (unsigned x = 0, painted = 0;; x = span++->end & 255) {
        uint32_t own_colours = colours_of(span);
        if (x && own_colours != colours) {
            paint_part(pixels + y * FA_ROW_PIXELS, merged, colours, painted, x);
            painted = x;
        }
        colours = own_colours;

        planes own = layered(span);
        row ahead = load(&fa_shapes.from[x]);
        merged.low = either(without(merged.low, ahead), both(own.low, ahead));
        merged.high = either(without(merged.high, ahead), both(own.high, ahead));
        for (unsigned end = span->end >> 8; y < end; painted = 0, merged = own) {
            uint8_t *line = pixels + y * FA_ROW_PIXELS;
            if (painted) paint_part(line, merged, colours, painted, FA_ROW_PIXELS);
            else paint(line, merged.low, merged.high, colours);
            if (picture->edge_blanked[y]) memset(line, 0, 8);
            if (++y == (unsigned)picture->rows || !picture->stale[y]) return y;
        }
    }
}

KERNEL void draw(const fa_picture *picture, uint8_t *pixels) {
    const fa_span *span = picture->spans;
    const uint8_t *stale = picture->stale, *next;
    for (unsigned y = 0; (next = memchr(stale + y, true, picture->rows - y));) {
        y = (unsigned)(next - stale);
        while (span->end <= y << 8) span++;
        y = draw_run(picture, span, y, pixels);
    }
}

KERNEL unsigned paint_row(const fa_span *look, unsigned left, unsigned right, uint8_t *pixels) {
    fa_span spans[2] = {{.end = (uint16_t)left}, *look};
    spans[1].end = (uint16_t)(right < FA_ROW_PIXELS ? right : 1 << 8);
    planes shown = layered(look);
    paint(pixels, shown.low, shown.high, colours_of(look));
    return collide(&spans[1]);
}
