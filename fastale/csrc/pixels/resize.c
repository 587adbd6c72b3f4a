/* Runs a plan. Atari rows often equal the row above, and each such run is filtered once. */
#include "resize.h"

#include <math.h>

#include "loops.h"

static size_t reduced_length(const fa_plan *plan) { return (size_t)plan->gather.blocks * FA_BLOCK; }

/* With zeros after the row, every output can take all its taps, which keeps the loops regular. */
static size_t summed_columns(const fa_plan *plan) {
    return plan->row_bytes + (size_t)plan->across.taps * plan->across.step;
}

/* It ends with a byte for each source row, for fa_resize_image. */
static size_t own_scratch_bytes(const fa_plan *plan) {
    size_t ring = plan->down.taps * reduced_length(plan) * sizeof(fa_number) +
                  (plan->source.height + 2) * sizeof(fa_number *);
    size_t sums = summed_columns(plan) * sizeof(float) + plan->row_bytes;
    return FA_LINE + (plan->method == FA_ESTIMATE ? sums : ring) + plan->source.height;
}

size_t fa_scratch_bytes(const fa_plan *plan) {
    return own_scratch_bytes(plan) + (plan->then ? plan->row_bytes + fa_scratch_bytes(plan->then) : 0);
}

static const fa_number *down_weights(const fa_plan *plan, int y) {
    return plan->down.weights + (size_t)y * plan->down.taps;
}

static void blend_box(const fa_plan *plan, const fa_number *const *rows, uint8_t *dst) {
    float share = 1.0f / (float)(plan->across.taps * plan->down.taps);
    for (int e = 0; e < plan->across.count; e++) {
        int64_t sum = 0;
        for (int t = 0; t < plan->down.taps; t++) sum += rows[t][e].i;
        dst[e] = fa_round((float)sum * share);
    }
}

typedef struct {
    const uint8_t *pixels, *repeats;
    size_t row_bytes;
} image;

static inline const uint8_t *read_image_row(void *context, int y, int known) {
    const image *source = context;
    return y - known <= source->repeats[y] ? NULL : source->pixels + y * source->row_bytes;
}

/* The horizontally reduced rows that the current output row needs. */
typedef struct {
    fa_number *ring, *ring_end, *newest;
    const fa_number **by_row; /* valid from -1 to the height, for filters that repeat an edge */
    int last_read, next_row;
    int flat_rows; /* how many of the output rows just above came from `newest` alone */
} row_cache;

FA_INLINE void filter_row(const fa_kernels *k, const fa_plan *plan, const fa_rows *rows,
                          fa_row_reader read, fa_method method, row_cache *cache, int y, uint8_t *dst) {
    int first = plan->down.first[y], taps = plan->down.used[y];
    for (int t = cache->next_row > first ? cache->next_row - first : 0; t < taps; t++) {
        int row = method == FA_FLOAT ? first + t : fa_source_row(plan, y, t);
        const uint8_t *pixels = read(rows->context, row, cache->last_read);
        cache->last_read = row;
        if (pixels) {
            cache->flat_rows = 0;
            cache->newest += reduced_length(plan);
            if (cache->newest == cache->ring_end) cache->newest = cache->ring;
            if (method == FA_FLOAT) k->reduce_float(&plan->across, &plan->gather, pixels, cache->newest);
            else k->reduce_fixed(&plan->across, &plan->gather, plan->across_rounding, pixels, cache->newest);
        }
        cache->by_row[first + t] = cache->newest;
        cache->next_row = first + t + 1;
    }
    const fa_number *const *reduced = cache->by_row + first, *weights = down_weights(plan, y);
    int n = plan->across.count, twin = plan->twins[y], has_twin = twin && twin <= cache->flat_rows;
    cache->flat_rows += reduced[0] == cache->newest;
    if (has_twin && rows->stride && !plan->then) {
        k->copy(dst - twin * rows->stride, dst, n);
        return;
    }
    switch (method) {
    case FA_FLOAT: k->blend_float(reduced, weights, taps, dst, n); break;
    case FA_TWO_TAP: k->blend_linear(reduced, weights, dst, n); break;
    case FA_BOX: blend_box(plan, reduced, dst); break;
    default: k->blend_fixed(reduced, weights, taps, plan->down_rounding, dst, n);
    }
}

/* Four running sums, so that no addition waits for the one before it. */
FA_INLINE float dot(const float *values, int step, const fa_number *weights, int n) {
    float sums[4] = {0};
    int t = 0;
    for (; t + 4 <= n; t += 4)
        for (int i = 0; i < 4; i++) sums[i] += values[(t + i) * step] * weights[t + i].f;
    for (; t < n; t++) sums[0] += values[t * step] * weights[t].f;
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* These two add an output row's source rows to `sums`. In memory, those of one weight go at once. */
FA_INLINE void sum_image_rows(const fa_kernels *k, const fa_plan *plan, const uint8_t *pixels, float *sums, int y) {
    const fa_number *weights = down_weights(plan, y);
    for (int t = 0, count; t < plan->down.used[y]; t += count) {
        for (count = 1; t + count < plan->down.used[y] && count < 256 && weights[t + count].i == weights[t].i;) count++;
        const uint8_t *first = pixels + (size_t)(plan->down.first[y] + t) * plan->row_bytes;
        k->accumulate(first, count, weights[t].f, sums, plan->row_bytes);
    }
}

/* From a reader, each run of equal rows goes at once. */
FA_INLINE void sum_read_rows(const fa_kernels *k, const fa_plan *plan, const fa_rows *rows, float *sums, int y) {
    const fa_number *weights = down_weights(plan, y);
    uint8_t *run = (uint8_t *)(sums + summed_columns(plan));
    float run_weight = 0.0f;
    for (int t = 0, first = plan->down.first[y]; t < plan->down.used[y]; t++) {
        const uint8_t *pixels = rows->read(rows->context, first + t, t ? first + t - 1 : -1);
        if (pixels) {
            if (t) k->accumulate(run, 1, run_weight, sums, plan->row_bytes);
            memcpy(run, pixels, plan->row_bytes);
            run_weight = 0.0f;
        }
        run_weight += weights[t].f;
    }
    k->accumulate(run, 1, run_weight, sums, plan->row_bytes);
}

/* Does the vertical pass first, which vectorises however many taps there are. The result is within
   `margin` of OpenCV's, so only a sum that close to a rounding tie is redone in OpenCV's order. */
FA_INLINE void estimate_row(const fa_kernels *k, const fa_plan *plan, const fa_rows *rows,
                            fa_row_reader read, float *sums, int y, uint8_t *dst) {
    const fa_axis *across = &plan->across;
    const fa_number *weights = down_weights(plan, y);
    const float margin = (float)(across->taps + plan->down.taps + 4) * (2 * 256.0f / (1 << 24));
    int first = plan->down.first[y], taps = plan->down.used[y];
    memset(sums, 0, summed_columns(plan) * sizeof *sums);
    if (read == read_image_row) sum_image_rows(k, plan, ((const image *)rows->context)->pixels, sums, y);
    else sum_read_rows(k, plan, rows, sums, y);

    for (int e = 0; e < across->count; e++) {
        const fa_number *shares = across->weights + (size_t)e * across->taps;
        const float *column_sums = sums + across->first[e];
        float value = across->step == 1 ? dot(column_sums, 1, shares, across->taps)
                                        : dot(column_sums, across->step, shares, across->taps);
        if (fabsf(value - (float)(int)value - 0.5f) <= margin) {
            value = 0.0f;
            for (int t = 0; t < taps; t++)
                value += fa_weigh_float(across, e, read(rows->context, first + t, -1)) * weights[t].f;
        }
        dst[e] = fa_round(value);
    }
}

FA_INLINE void resize_rows(const fa_kernels *k, const fa_plan *plan, const fa_rows *rows,
                           fa_row_reader read, void *scratch) {
    fa_number *ring = (fa_number *)fa_align(scratch);
    row_cache cache = {ring, ring, ring, NULL, -1, -1, 0};
    if (plan->method != FA_ESTIMATE) {
        cache.ring_end += plan->down.taps * reduced_length(plan);
        cache.by_row = (const fa_number **)cache.ring_end + 1;
    }
    uint8_t *between = (uint8_t *)scratch + own_scratch_bytes(plan);
    for (int y = 0; y < plan->down.count; y++) {
        if (rows->wanted && !rows->wanted[y]) {
            cache.flat_rows = 0;
            continue;
        }
        uint8_t *finished = rows->dst + y * rows->stride, *dst = plan->then ? between : finished;
        /* Passing the usual method as a constant lets the compiler drop the others' checks. */
        if (plan->method == FA_FLOAT) filter_row(k, plan, rows, read, FA_FLOAT, &cache, y, dst);
        else if (plan->method == FA_COPY) memcpy(dst, read(rows->context, y, -1), plan->row_bytes);
        else if (plan->method == FA_ESTIMATE) estimate_row(k, plan, rows, read, &ring->f, y, dst);
        else filter_row(k, plan, rows, read, plan->method, &cache, y, dst);
        if (plan->then) fa_resize_image(k, plan->then, between, finished, between + plan->row_bytes);
        if (rows->written) rows->written(rows->context, y);
    }
}

void fa_resize_rows(const fa_kernels *kernels, const fa_plan *plan, const fa_rows *rows, void *scratch) {
    resize_rows(kernels, plan, rows, rows->read, scratch);
}

void fa_resize_image(const fa_kernels *kernels, const fa_plan *plan, const uint8_t *src,
                     uint8_t *dst, void *scratch) {
    if (plan->method == FA_HALVE && plan->source.channels == 1) {
        kernels->halve(src, dst, plan->down.count, plan->across.count);
        return;
    }
    uint8_t *repeats = (uint8_t *)scratch + own_scratch_bytes(plan) - plan->source.height;
    if (plan->method == FA_ESTIMATE) memset(repeats, 0, plan->source.height); /* it gains nothing from repeated rows */
    else kernels->count_repeats(src, plan->row_bytes, plan->source.height, repeats);
    image source = {src, repeats, (size_t)plan->row_bytes};
    fa_rows rows = {read_image_row, NULL, &source, NULL, dst, (size_t)plan->output_bytes};
    resize_rows(kernels, plan, &rows, read_image_row, scratch);
}
