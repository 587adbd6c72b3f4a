/* Each kernel as a scalar loop. These are the portable back end. The SIMD back ends use them for
   tails, and wherever the compiler vectorises them well enough. */
#pragma once

#include <string.h>

#include "kernels.h"

enum { FA_RED = 9798, FA_GREEN = 19235, FA_BLUE = 3735, FA_GRAY_SHIFT = 15 };

/* Visits 0..n in strides; the last one overlaps its neighbour instead of running past n. */
#define FOR_EACH_STRIDE(i, n, stride) \
    for (size_t next = 0, i; i = next + stride <= (size_t)(n) ? next : (size_t)(n) - stride, \
                next < (size_t)(n); next += stride)

FA_INLINE uint8_t fa_saturate(int32_t value) { return (uint8_t)(value > 255 ? 255 : value); }

/* Adding 2^23 leaves the value in the low mantissa bits, rounded half to even. */
FA_INLINE uint8_t fa_round(float value) {
    fa_number sum;
    sum.f = value + 8388608.0f;
    return fa_saturate(sum.i & 0xFFFF);
}

FA_INLINE uint8_t fa_opencv_gray(int red, int green, int blue) {
    int half = 1 << (FA_GRAY_SHIFT - 1);
    return (uint8_t)((FA_RED * red + FA_GREEN * green + FA_BLUE * blue + half) >> FA_GRAY_SHIFT);
}

FA_INLINE void loop_copy(const uint8_t *src, uint8_t *dst, size_t n) { memcpy(dst, src, n); }

FA_INLINE void loop_max(const uint8_t *a, const uint8_t *b, uint8_t *dst, size_t n) {
    for (size_t i = 0; i < n; i++) dst[i] = a[i] > b[i] ? a[i] : b[i];
}

FA_INLINE void loop_mean(const uint8_t *const *frames, int count, uint8_t *dst, size_t n) {
    enum { CHUNK = 512 };
    /* Adding 0.5 keeps the reciprocal's error from rounding an exact quotient down. */
    const float reciprocal = 1.0f / (float)count;
    for (size_t start = 0; start < n; start += CHUNK) {
        size_t length = n - start < CHUNK ? n - start : CHUNK;
        uint16_t sums[CHUNK] = {0};
        for (int f = 0; f < count; f++) {
            const uint8_t *frame = frames[f] + start;
            for (size_t i = 0; i < length; i++) sums[i] += frame[i];
        }
        for (size_t i = 0; i < length; i++)
            dst[start + i] = (uint8_t)(int)(((float)sums[i] + 0.5f) * reciprocal);
    }
}

FA_INLINE void loop_lookup(const fa_table *table, const uint8_t *src, uint8_t *dst, size_t n) {
    for (size_t i = 0; i < n; i++) dst[i] = table->entries[src[i]];
}

FA_INLINE void loop_gray(const uint8_t *rgb, uint8_t *dst, size_t n) {
    for (size_t i = 0; i < n; i++)
        dst[i] = fa_opencv_gray(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);
}

FA_INLINE void loop_gray_planes(const uint8_t *planes, const double *weights,
                                uint8_t *__restrict dst, size_t n) {
    const uint8_t *red = planes, *green = planes + n, *blue = planes + 2 * n;
    if (!weights) {
        for (size_t i = 0; i < n; i++) dst[i] = fa_opencv_gray(red[i], green[i], blue[i]);
        return;
    }
    for (size_t i = 0; i < n; i++)
        dst[i] = (uint8_t)(int)(red[i] * weights[0] + green[i] * weights[1] + blue[i] * weights[2]);
}

FA_INLINE void interleave_planes(const uint8_t *const *planes, int count,
                                 uint8_t *__restrict dst, size_t n) {
    for (size_t i = 0; i < n; i++)
        for (int p = 0; p < count; p++) dst[i * count + p] = planes[p][i];
}

/* Constant counts let the compiler vectorise the usual cases: RGB, and a stack of four. */
FA_INLINE void loop_interleave(const uint8_t *const *planes, int count, uint8_t *dst, size_t n) {
    if (count == 3) interleave_planes(planes, 3, dst, n);
    else if (count == 4) interleave_planes(planes, 4, dst, n);
    else interleave_planes(planes, count, dst, n);
}

FA_INLINE void loop_deinterleave(const uint8_t *src, int count, uint8_t *dst, size_t n) {
    if (count == 4) {
        uint8_t *__restrict a = dst, *__restrict b = dst + n, *__restrict c = dst + 2 * n, *__restrict d = dst + 3 * n;
        for (size_t i = 0; i < n; i++) a[i] = src[4 * i], b[i] = src[4 * i + 1], c[i] = src[4 * i + 2], d[i] = src[4 * i + 3];
        return;
    }
    for (int p = 0; p < count; p++)
        for (size_t i = 0; i < n; i++) dst[p * n + i] = src[i * count + p];
}

/* A key that depends on the word's place makes the sum depend on the words' order. */
FA_INLINE uint64_t hash_term(const uint8_t *at, size_t bytes, uint64_t key) {
    uint64_t word = 0;
    memcpy(&word, at, bytes);
    word ^= key;
    return (word & 0xFFFFFFFF) * (word >> 32);
}

#define GOLDEN 0x9E3779B97F4A7C15 /* 2^64 over the golden ratio */

/* Goes on from `done` bytes, a multiple of 8, whose terms add up to `sum`. */
FA_INLINE uint32_t finish_hash(const uint8_t *src, size_t n, size_t done, uint64_t sum) {
    sum += n < 8 ? hash_term(src, n, GOLDEN) : hash_term(src + n - 8, 8, GOLDEN);
    for (uint64_t key = GOLDEN * (done / 8 + 2); done + 8 <= n; done += 8, key += GOLDEN)
        sum += hash_term(src + done, 8, key);
    return (uint32_t)((sum ^ sum >> 32) * GOLDEN >> 32);
}

FA_INLINE uint32_t loop_hash(const uint8_t *src, size_t n) { return finish_hash(src, n, 0, 0); }

FA_INLINE void loop_scale(const uint8_t *src, float *__restrict dst, size_t n) {
    for (size_t i = 0; i < n; i++) dst[i] = (float)src[i] / 255.0f;
}

static inline int loop_equal(const uint8_t *a, const uint8_t *b, size_t n) {
    return memcmp(a, b, n) == 0;
}

FA_INLINE void count_repeats_by(int (*equal)(const uint8_t *, const uint8_t *, size_t), const uint8_t *rows, size_t n,
                                int count, uint8_t *__restrict repeats) {
    repeats[0] = 0;
    for (int y = 1; y < count; y++, rows += n) repeats[y] = (uint8_t)((repeats[y - 1] + 1) & -equal(rows, rows + n, n));
}

FA_INLINE void loop_count_repeats(const uint8_t *rows, size_t n, int count, uint8_t *repeats) {
    count_repeats_by(loop_equal, rows, n, count, repeats);
}

FA_INLINE int brightest_by(void (*lookup)(const fa_table *, const uint8_t *, uint8_t *, size_t), const fa_table *table,
                           const uint8_t *const *screens, int count, int at, int held, uint8_t *dst) {
    int repeats = held >= 0;
    for (int i = 0; repeats && i < count; i++) repeats = loop_equal(screens[i] + at, screens[i] + held, FA_SCREEN_WIDTH);
    if (repeats) return 0;
    lookup(table, screens[0] + at, dst, FA_SCREEN_WIDTH);
    for (int i = 1; i < count; i++) {
        uint8_t other[FA_SCREEN_WIDTH];
        if (loop_equal(screens[i] + at, screens[0] + at, FA_SCREEN_WIDTH)) continue;
        lookup(table, screens[i] + at, other, FA_SCREEN_WIDTH);
        loop_max(dst, other, dst, FA_SCREEN_WIDTH);
    }
    return 1;
}

/* Emulating a frame evicts much of a screen from the nearer caches, so rows are prefetched. */
enum { ROWS_AHEAD = 10 };

FA_INLINE void fetch_row(const uint8_t *row) {
    for (int x = 0; x < FA_SCREEN_WIDTH; x += FA_LINE) FA_PREFETCH(row + x);
}

FA_INLINE void update_rows_by(int (*equal)(const uint8_t *, const uint8_t *, size_t), const uint8_t *screen,
                              const uint8_t *suspects, uint8_t *kept, uint8_t *displaced, uint8_t *changed, int rows) {
    for (int y = 0; y < rows; y++) {
        if (suspects && !suspects[y]) {
            const uint8_t *next = memchr(suspects + y, 1, rows - y);
            if (!next) return;
            y = (int)(next - suspects);
        }
        int at = y * FA_SCREEN_WIDTH, ahead = at + ROWS_AHEAD * FA_SCREEN_WIDTH;
        if (!suspects && y + ROWS_AHEAD < rows) fetch_row(screen + ahead), fetch_row(kept + ahead);
        if (equal(screen + at, kept + at, FA_SCREEN_WIDTH)) continue;
        if (displaced) memcpy(displaced + at, kept + at, FA_SCREEN_WIDTH);
        memcpy(kept + at, screen + at, FA_SCREEN_WIDTH);
        changed[y] = 1;
    }
}

FA_INLINE void loop_update_rows(const uint8_t *screen, const uint8_t *suspects, uint8_t *kept, uint8_t *displaced,
                                uint8_t *changed, int rows) {
    update_rows_by(loop_equal, screen, suspects, kept, displaced, changed, rows);
}

/* OpenCV rounds each product and adds them in this order; any other order changes bytes. */
FA_INLINE float fa_weigh_float(const fa_axis *axis, int output, const uint8_t *src) {
    const fa_number *weights = axis->weights + (size_t)output * axis->taps;
    const uint8_t *pixels = src + axis->first[output];
    float sum = 0.0f;
    for (int t = 0; t < axis->used[output]; t++) sum += (float)pixels[t * axis->step] * weights[t].f;
    return sum;
}

FA_INLINE void loop_reduce_float(const fa_axis *axis, const fa_gather *gather, const uint8_t *src,
                                 fa_number *dst) {
    (void)gather;
    for (int e = 0; e < axis->count; e++) dst[e].f = fa_weigh_float(axis, e, src);
}

FA_INLINE void loop_reduce_fixed(const fa_axis *axis, const fa_gather *gather, fa_rounding rounding,
                                 const uint8_t *src, fa_number *dst) {
    (void)gather;
    for (int e = 0; e < axis->count; e++) {
        const fa_number *weights = axis->weights + (size_t)e * axis->taps;
        const uint8_t *pixels = src + axis->first[e];
        int32_t sum = rounding.bias;
        for (int t = 0; t < axis->used[e]; t++) sum += pixels[t * axis->step] * weights[t].i;
        dst[e].i = sum >> rounding.shift;
    }
}

FA_INLINE void loop_blend_float(const fa_number *const *rows, const fa_number *weights, int taps,
                                uint8_t *dst, int n) {
    for (int i = 0; i < n; i++) {
        float sum = rows[0][i].f * weights[0].f;
        for (int t = 1; t < taps; t++) sum += rows[t][i].f * weights[t].f;
        dst[i] = fa_round(sum);
    }
}

FA_INLINE void loop_blend_fixed(const fa_number *const *rows, const fa_number *weights, int taps,
                                fa_rounding rounding, uint8_t *dst, int n) {
    for (int i = 0; i < n; i++) {
        int32_t sum = rounding.bias;
        for (int t = 0; t < taps; t++) sum += rows[t][i].i * weights[t].i;
        dst[i] = fa_saturate(sum >> rounding.shift);
    }
}

/* OpenCV truncates each of the two products before it adds them. */
FA_INLINE void loop_blend_linear(const fa_number *const *rows, const fa_number *weights,
                                 uint8_t *__restrict dst, int n) {
    const int32_t *upper = &rows[0]->i, *lower = &rows[1]->i;
    const int32_t above = weights[0].i, below = weights[1].i;
    for (int i = 0; i < n; i++)
        dst[i] = (uint8_t)((((upper[i] * above) >> 16) + ((lower[i] * below) >> 16) + 2) >> 2);
}

/* Columns `first` to n. */
FA_INLINE void accumulate_from(int first, const uint8_t *src, int rows, float weight, float *__restrict sums, int n) {
    enum { CHUNK = 256 };
    for (int start = first; start < n; start += CHUNK) {
        int length = n - start < CHUNK ? n - start : CHUNK;
        uint16_t totals[CHUNK] = {0};
        for (int y = 0; y < rows; y++)
            for (int i = 0; i < length; i++) totals[i] += src[(size_t)y * n + start + i];
        for (int i = 0; i < length; i++) sums[start + i] += (float)totals[i] * weight;
    }
}

FA_INLINE void loop_accumulate(const uint8_t *src, int rows, float weight, float *sums, int n) {
    accumulate_from(0, src, rows, weight, sums, n);
}

FA_INLINE void loop_halve(const uint8_t *src, uint8_t *__restrict dst, int rows,
                          int columns) {
    for (int y = 0; y < rows; y++, dst += columns) {
        const uint8_t *upper = src + (size_t)4 * y * columns, *lower = upper + 2 * columns;
        for (int x = 0; x < columns; x++)
            dst[x] = (uint8_t)((upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) >> 2);
    }
}
