/* Works out a resize's weights. Changing any cast, or the order of any operation, changes bytes. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "resize.h"

enum { LINEAR_ONE = 1 << 11, PILLOW_BITS = 22, MOST_GATHERED_FLOAT_TAPS = 6 };

/* One axis of the resize, with its ratios as OpenCV computes them. */
typedef struct {
    int source, target;
    double growth, shrink;
    int is_across;
} span;

static span make_span(int source, int target, int is_across) {
    double growth = (double)target / source;
    return (span){source, target, growth, 1.0 / growth, is_across};
}

static int is_whole(span s) { return fabs(s.shrink - nearbyint(s.shrink)) < DBL_EPSILON; }

/* Each of these sets one output's first source pixel and its weights, and returns their count. */

static int area_taps(span s, int output, int *first, fa_number *weights) {
    const double sliver = 1e-3;
    double start = output * s.shrink, end = start + s.shrink;
    double length = fmin(s.shrink, s.source - start);
    int last = (int)fmin(floor(end), s.source - 1), whole = (int)fmin(ceil(start), last), used = 0;
    *first = whole;
    if (whole - start > sliver) {
        --*first;
        weights[used++].f = (float)((whole - start) / length);
    }
    for (int x = whole; x < last; x++) weights[used++].f = (float)(1.0 / length);
    if (end - last > sliver) weights[used++].f = (float)(fmin(fmin(end - last, 1.0), length) / length);
    return used;
}

static int box_taps(span s, int output, int *first, fa_number *weights) {
    int ratio = s.source / s.target;
    *first = output * ratio;
    for (int t = 0; t < ratio; t++) weights[t].i = 1;
    return ratio;
}

static int two_taps(span s, int left, float fraction, int *first, fa_number *weights) {
    /* At the edges OpenCV drops a column's second tap, but repeats a row. */
    int at_edge = s.is_across && (left < 0 || left >= s.source - 1);
    if (at_edge) {
        left = left < 0 ? 0 : s.source - 1;
        fraction = 0.0f;
    }
    *first = left;
    weights[0].i = (int32_t)lrintf((1.0f - fraction) * LINEAR_ONE);
    weights[1].i = (int32_t)lrintf(fraction * LINEAR_ONE);
    return at_edge ? 1 : 2;
}

static int linear_taps(span s, int output, int *first, fa_number *weights) {
    float centre = (float)((output + 0.5) * s.shrink - 0.5);
    return two_taps(s, (int)floorf(centre), centre - floorf(centre), first, weights);
}

static int enlarging_area_taps(span s, int output, int *first, fa_number *weights) {
    int left = (int)floor(output * s.shrink);
    float spill = (float)((output + 1) - (left + 1) * s.growth);
    return two_taps(s, left, spill <= 0 ? 0.0f : spill - floorf(spill), first, weights);
}

static double tent(int x, double centre, double radius) {
    return fmax(1.0 - fabs((x - centre + 0.5) * (1.0 / radius)), 0.0);
}

static int pillow_taps(span s, int output, int *first, fa_number *weights) {
    double shrink = (double)s.source / s.target, radius = fmax(shrink, 1.0);
    double centre = (output + 0.5) * shrink, total = 0.0;
    int start = (int)fmax(centre - radius + 0.5, 0), end = (int)fmin(centre + radius + 0.5, s.source);
    for (int x = start; x < end; x++) total += tent(x, centre, radius);
    for (int x = start; x < end; x++)
        weights[x - start].i = (int32_t)(0.5 + tent(x, centre, radius) / total * (1 << PILLOW_BITS));
    while (end - start > 1 && !weights[end - start - 1].i) end--;
    *first = start;
    return end - start;
}

typedef int (*tap_rule)(span, int, int *, fa_number *);

static int build_axis(fa_axis *axis, span s, tap_rule rule, int channels, int planes) {
    fa_number *weights = malloc((2 * (size_t)ceil(s.shrink) + 3) * sizeof *weights);
    if (!weights) return 0;
    int first;
    for (int x = 0; x < s.target; x++) {
        int used = rule(s, x, &first, weights);
        if (used > axis->taps) axis->taps = used;
    }
    axis->count = s.target * channels * planes;
    axis->step = channels;
    axis->first = malloc(axis->count * sizeof *axis->first);
    axis->used = malloc(axis->count * sizeof *axis->used);
    axis->weights = calloc((size_t)axis->count * axis->taps, sizeof *axis->weights);
    int ok = axis->first && axis->used && axis->weights;
    for (int e = 0; ok && e < axis->count; e++) {
        int pixel = e / channels;
        axis->used[e] = rule(s, pixel % s.target, &first, weights);
        axis->first[e] = (pixel / s.target * s.source + first) * channels + e % channels;
        memcpy(axis->weights + (size_t)e * axis->taps, weights, axis->used[e] * sizeof *weights);
    }
    free(weights);
    return ok;
}

/* The start of the window for one lane's group of taps, or -1 if they do not fit in one. Windows
   end inside the row, so that no kernel reads past its source. */
static int place_window(const fa_plan *plan, int lane, int first_tap, int taps) {
    const fa_axis *axis = &plan->across;
    int low = plan->row_bytes - FA_WINDOW, high = 0;
    for (int e = 4 * lane; e < 4 * lane + 4 && e < axis->count; e++) {
        for (int t = first_tap; t < first_tap + taps && t < axis->used[e]; t++) {
            int at = axis->first[e] + t * axis->step;
            if (at < low) low = at;
            if (at > high) high = at;
        }
    }
    return low >= 0 && high - low < FA_WINDOW ? low : -1;
}

static int windows_fit(const fa_plan *plan, int group_taps) {
    for (int lane = 0; 4 * lane < plan->across.count; lane++)
        for (int tap = 0; tap < plan->across.taps; tap += group_taps)
            if (place_window(plan, lane, tap, group_taps) < 0) return 0;
    return 1;
}

static int build_gather(fa_plan *plan) {
    const fa_axis *axis = &plan->across;
    fa_gather *gather = &plan->gather;
    gather->blocks = (axis->count + FA_BLOCK - 1) / FA_BLOCK;
    int taps = axis->taps < FA_WINDOW ? axis->taps : FA_WINDOW;
    while (taps && !windows_fit(plan, taps)) taps--;
    if (!taps) return 1;
    int groups = (axis->taps + taps - 1) / taps;
    size_t vectors = (size_t)gather->blocks * groups * taps;
    gather->groups = groups;
    gather->group_taps = taps;
    gather->windows = malloc((size_t)gather->blocks * groups * 2 * sizeof *gather->windows);
    /* One allocation, with the tables on whole cache lines. */
    gather->memory = calloc(2 * vectors + 2, 32);
    if (!gather->windows || !gather->memory) return 0;
    gather->shuffles = fa_align(gather->memory);
    gather->weights = (fa_number *)(gather->shuffles + 32 * vectors);
    memset(gather->shuffles, 0x80, 32 * vectors); /* shuffles in a zero */
    for (int e = 0; e < gather->blocks * FA_BLOCK; e++) {
        for (int g = 0; g < groups; g++) {
            size_t group = (size_t)(e / FA_BLOCK) * groups + g;
            int window = place_window(plan, e / 4, g * taps, taps);
            gather->windows[2 * group + e / 4 % 2] = window;
            for (int t = 0, tap = g * taps; t < taps && e < axis->count && tap < axis->used[e]; t++, tap++) {
                size_t slot = (group * taps + t) * FA_BLOCK + e % FA_BLOCK;
                gather->shuffles[4 * slot] = (uint8_t)(axis->first[e] + tap * axis->step - window);
                gather->weights[slot] = axis->weights[(size_t)e * axis->taps + tap];
            }
        }
    }
    return 1;
}

static int find_twins(fa_plan *plan) {
    enum { FARTHEST = 8 };
    const fa_axis *down = &plan->down;
    plan->twins = calloc(down->count, 1);
    for (int y = 0; plan->twins && y < down->count; y++) {
        const fa_number *own = down->weights + (size_t)y * down->taps;
        for (int above = y < FARTHEST ? y : FARTHEST; above; above--)
            if (!memcmp(own, own - (size_t)above * down->taps, down->taps * sizeof *own)) plan->twins[y] = (uint8_t)above;
    }
    return plan->twins != NULL;
}

static tap_rule choose_method(fa_plan *plan, span across, span down, fa_filter filter) {
    int whole = is_whole(across) && is_whole(down);
    if (across.source == across.target && down.source == down.target) {
        plan->method = FA_COPY;
        return box_taps;
    }
    if (filter == FA_PILLOW || filter == FA_PILLOW_12) {
        plan->method = FA_WIDE;
        plan->across_rounding = plan->down_rounding = (fa_rounding){1 << (PILLOW_BITS - 1), PILLOW_BITS};
        return pillow_taps;
    }
    if (across.source == 2 * across.target && down.source == 2 * down.target) {
        plan->method = FA_HALVE;
        plan->down_rounding = (fa_rounding){2, 2};
        return box_taps;
    }
    if (filter == FA_AREA && across.shrink >= 1 && down.shrink >= 1) {
        plan->method = whole ? FA_BOX : FA_FLOAT;
        return whole ? box_taps : area_taps;
    }
    plan->method = FA_TWO_TAP;
    plan->across_rounding.shift = 4;
    return filter == FA_AREA ? enlarging_area_taps : linear_taps;
}

fa_plan *fa_plan_new(fa_layout source, int height, int width, fa_filter filter) {
    fa_plan *plan = calloc(1, sizeof *plan);
    if (!plan) return NULL;
    plan->source = source;
    plan->row_bytes = source.width * source.channels * source.planes;
    plan->output_bytes = width * source.channels * source.planes;

    /* Pillow rounds between its two passes. From version 13 it may take the vertical one first. */
    int rows_lost = source.height - height, columns_lost = source.width - width;
    int down_first = filter == FA_PILLOW && columns_lost && rows_lost > 0 && rows_lost > 2 * columns_lost;
    if (down_first) {
        plan->then = fa_plan_new((fa_layout){1, source.width, source.channels, source.planes}, 1, width, filter);
        width = source.width;
    }
    span across = make_span(source.width, width, 1), down = make_span(source.height, height, 0);
    tap_rule rule = choose_method(plan, across, down, filter);
    if ((down_first && !plan->then) ||
        !build_axis(&plan->across, across, rule, source.channels, source.planes) ||
        !build_axis(&plan->down, down, rule, 1, 1) || !build_gather(plan) || !find_twins(plan)) {
        fa_plan_free(plan);
        return NULL;
    }
    if (plan->method == FA_FLOAT && plan->across.taps > MOST_GATHERED_FLOAT_TAPS)
        plan->method = FA_ESTIMATE;
    return plan;
}

static void free_axis(fa_axis *axis) {
    free(axis->first);
    free(axis->used);
    free(axis->weights);
}

void fa_plan_free(fa_plan *plan) {
    if (!plan) return;
    fa_plan_free(plan->then);
    free_axis(&plan->across);
    free_axis(&plan->down);
    free(plan->gather.windows);
    free(plan->gather.memory);
    free(plan->twins);
    free(plan);
}
