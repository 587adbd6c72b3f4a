/* Collisions and pixels from looks, a whole row at a time. A back end includes this after defining:

   row                        one bit for each pixel of a row
   load, repeated             a row from a mask, or from one word over and over
   both, either, without      and, or, and-not
   is_empty
   paint                      160 pixels from the two bits of each one's index among four colours
   HELPER, KERNEL             the attributes of its functions */
#include <string.h>

#include "shapes.h"

/* The pixels that each object covers, if the players' graphics are all set. */
HELPER void lay_out_shapes(const fa_look *look, row *objects) {
    fa_mask(*playfield)[256] = fa_shapes.playfield[look->mode & FA_MIRRORED];
    for (int object = 0; object < FA_MOVABLES; object++)
        objects[object] = load(&fa_shapes.shapes[look->objects[object].shape]);
    objects[FA_PLAYFIELD] =
        either(either(load(&playfield[0][look->playfield[0]]), load(&playfield[1][look->playfield[1]])),
               load(&playfield[2][look->playfield[2]]));
}

HELPER void apply_graphics(const fa_look *look, row *objects) {
    for (int player = FA_P0; player <= FA_P1; player++) {
        fa_shape shape = look->objects[player].shape;
        uint32_t pattern = fa_shapes.patterns[shape >> 8 & 7][look->objects[player].graphics];
        objects[player] = both(objects[player], repeated(pattern << (shape & 31) | pattern >> (-shape & 31)));
    }
}

/* The columns that the beam passes through between two places. */
HELPER row columns(unsigned start, unsigned end) {
    unsigned rows = (end >> 8) - (start >> 8);
    row after_start = load(&fa_shapes.from[rows > 1 ? 0 : start & 255]);
    row after_end = load(&fa_shapes.from[end & 255]);
    row before_end = without(load(&fa_shapes.from[0]), after_end);
    row wrapped = both(either(after_start, before_end), repeated(-(uint32_t)(rows > 0)));
    return either(both(after_start, before_end), wrapped);
}

/* Those of the `latches` whose two objects share a pixel `within` a row. */
HELPER unsigned overlapping(const row *objects, unsigned latches, row within) {
    unsigned found = 0;
    for (; latches; latches &= latches - 1) {
        unsigned latch = fa_lowest_bit(latches);
        found |= !is_empty(both(both(objects[FA_PAIRS[latch][0]], objects[FA_PAIRS[latch][1]]), within)) << latch;
    }
    return found;
}

KERNEL fa_collisions collide(const fa_look *look, unsigned suspects, uint16_t from, uint16_t to) {
    if (look->mode & FA_BLANKED) return (fa_collisions){0, 0};
    row objects[FA_OBJECTS];
    lay_out_shapes(look, objects);
    row covered = objects[0], shared = repeated(0);
#define COVER(object) shared = either(shared, both(covered, objects[object])), covered = either(covered, objects[object])
    COVER(1), COVER(2), COVER(3), COVER(4), COVER(5);
    if (is_empty(shared) || !(suspects = overlapping(objects, suspects, shared))) return (fa_collisions){0, 0};
    apply_graphics(look, objects);
    unsigned set = overlapping(objects, suspects, columns(fa_place_at(from), fa_place_at(to)));
    return (fa_collisions){set, suspects & ~set};
}

typedef struct {
    row low, high; /* the two bits of each pixel's index among the four colours */
} planes;

HELPER bool has_only_playfield(const fa_look *look) {
    static const uint32_t NO_MOVABLES[FA_MOVABLES] = {0};
    return !memcmp(look->objects, NO_MOVABLES, sizeof NO_MOVABLES);
}

HELPER planes layered(const fa_look *look) {
    row objects[FA_OBJECTS];
    lay_out_shapes(look, objects);
    apply_graphics(look, objects);
    row first = either(objects[FA_P0], objects[FA_M0]), second = either(objects[FA_P1], objects[FA_M1]);
    row field = either(objects[FA_PLAYFIELD], objects[FA_BALL]);
    /* ALE quirk: priority overrules score mode, unless the playfield is the only object enabled. */
    if (look->mode & FA_PRIORITY && !(look->mode & FA_SCORE && has_only_playfield(look)))
        return (planes){either(field, without(second, first)), without(either(first, second), field)};
    if (look->mode & FA_SCORE) {
        row right = load(&fa_shapes.from[FA_ROW_PIXELS / 2]);
        first = either(first, without(objects[FA_PLAYFIELD], right));
        second = either(second, both(objects[FA_PLAYFIELD], right));
    }
    return (planes){without(either(second, field), first), either(first, second)};
}

HELPER uint32_t colours_of(const fa_look *look) {
    uint32_t colours = 0;
    if (!(look->mode & FA_BLANKED)) memcpy(&colours, look->colours, sizeof colours);
    return colours;
}

HELPER void paint_part(uint8_t *pixels, planes shown, uint32_t colours, unsigned start, unsigned end) {
    uint8_t whole[FA_ROW_PIXELS];
    paint(whole, shown.low, shown.high, colours);
    memcpy(pixels + start, whole + start, end - start);
}

/* Plays a picture's changes, and keeps the layers of the look that they lead to. */
typedef struct {
    const fa_change *next;
    planes layers;
    uint32_t colours;
} playback;

HELPER void play_until(playback *p, fa_look *look, unsigned clock) {
    if (p->next->clock > clock) return;
    do look->words[p->next->word] = p->next->value;
    while ((++p->next)->clock <= clock);
    p->layers = layered(look);
    p->colours = colours_of(look);
}

/* A row's looks are merged as bit planes, and painted when the row ends or the colours change. */
HELPER void draw_row(playback *p, fa_look *look, unsigned y, uint8_t *pixels) {
    const unsigned first_clock = y * FA_LINE_CLOCKS + FA_BLANK_CLOCKS;
    planes merged = {repeated(0), repeated(0)};
    uint32_t colours = 0;
    unsigned painted = 0;
    for (unsigned x = 0; x < FA_ROW_PIXELS; x = p->next->clock - first_clock) {
        play_until(p, look, first_clock + x);
        if (x && p->colours != colours) paint_part(pixels, merged, colours, painted, x), painted = x;
        colours = p->colours;
        row ahead = load(&fa_shapes.from[x]);
        merged.low = either(without(merged.low, ahead), both(p->layers.low, ahead));
        merged.high = either(without(merged.high, ahead), both(p->layers.high, ahead));
    }
    if (painted) paint_part(pixels, merged, colours, painted, FA_ROW_PIXELS);
    else paint(pixels, merged.low, merged.high, colours);
}

KERNEL void draw(const fa_picture *picture, const uint8_t *stale, uint8_t *pixels) {
    playback p = {picture->changes, {repeated(0), repeated(0)}, 0};
    fa_look look = {0};
    for (unsigned y = 0, rows = picture->rows; y < rows; y++) {
        if (!stale[y]) {
            const uint8_t *next = memchr(stale + y, true, rows - y);
            if (!next) return;
            y = (unsigned)(next - stale);
        }
        draw_row(&p, &look, y, pixels + y * FA_ROW_PIXELS);
        if (picture->edge_blanked[y]) memset(pixels + y * FA_ROW_PIXELS, 0, 8);
    }
}

KERNEL void paint_row(const fa_look *look, uint8_t *pixels) {
    planes shown = layered(look);
    paint(pixels, shown.low, shown.high, colours_of(look));
}
