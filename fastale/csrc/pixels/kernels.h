/* The pixel kernels. Each back end (AVX2, NEON, or portable, which is C without SIMD) fills one
   fa_kernels table, and all give the same bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../platform.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    FA_SCREEN_WIDTH = 160,
    FA_MAX_SCREEN_HEIGHT = 256,
    FA_LARGEST_SCREEN = FA_MAX_SCREEN_HEIGHT * FA_SCREEN_WIDTH,
    FA_MAX_POOL = 64,
    FA_LINE = 64,
    FA_BLOCK = 8,   /* outputs that a gather computes at once, as two lanes of four */
    FA_WINDOW = 16, /* source bytes that one lane can reach */
};

/* Rounds up to a cache line of FA_LINE bytes, so allocate that many more than you need. */
FA_INLINE uint8_t *fa_align(void *memory) {
    return (uint8_t *)memory + (FA_LINE - (uintptr_t)memory % FA_LINE) % FA_LINE;
}

/* Area resize works in float32 and the other filters in fixed point. */
typedef union {
    float f;
    int32_t i;
} fa_number;

/* A filter along one axis: output e weighs source[first[e] + t * step] for t < used[e]. */
typedef struct {
    int count, taps, step;
    int32_t *first, *used;
    fa_number *weights; /* count rows of `taps` */
} fa_axis;

/* An fa_axis laid out for byte shuffles. A block's taps are split into groups, so that each lane
   reads a group from one window of the source. `groups` is 0 if the taps are too far apart. */
typedef struct {
    int blocks, groups, group_taps;
    int32_t *windows;   /* [block][group][lane] */
    uint8_t *shuffles;  /* [block][group][tap][32] */
    fa_number *weights; /* [block][group][tap][8] */
    void *memory;       /* holds the shuffles and weights */
} fa_gather;

/* Fixed-point sums end as (sum + bias) >> shift. */
typedef struct {
    int32_t bias, shift;
} fa_rounding;

/* A look-up table. `steps` is the same table for AVX2's 16-byte shuffles: even and odd indices
   apart, in runs of 16 entries, each run XORed with the one before. */
typedef struct {
    uint8_t entries[256];
    uint8_t steps[2][8][16];
} fa_table;

typedef struct {
    const char *name;

    void (*copy)(const uint8_t *src, uint8_t *dst, size_t n);
    void (*maximum)(const uint8_t *a, const uint8_t *b, uint8_t *dst, size_t n);
    void (*mean)(const uint8_t *const *frames, int count, uint8_t *dst, size_t n);
    void (*lookup)(const fa_table *table, const uint8_t *src, uint8_t *dst, size_t n);
    void (*gray)(const uint8_t *rgb, uint8_t *dst, size_t n);
    /* `planes` holds n reds, n greens and n blues. NULL weights mean OpenCV's formula. */
    void (*gray_planes)(const uint8_t *planes, const double *weights, uint8_t *dst, size_t n);
    void (*interleave)(const uint8_t *const *planes, int count, uint8_t *dst, size_t n);
    /* Its inverse. The planes follow each other in `dst`. */
    void (*deinterleave)(const uint8_t *src, int count, uint8_t *dst, size_t n);
    /* For hash tables in memory. It is quick, and no defence against crafted input. */
    uint32_t (*hash)(const uint8_t *src, size_t n);
    void (*scale)(const uint8_t *src, float *dst, size_t n);
    /* Copies the rows of `screen` that differ into `kept`, and sets their `changed` flags. If
       given, `suspects` flags the only rows that can differ, and `displaced` gets the old rows. */
    void (*update_rows)(const uint8_t *screen, const uint8_t *suspects, uint8_t *kept, uint8_t *displaced,
                        uint8_t *changed, int rows);
    int (*equal)(const uint8_t *a, const uint8_t *b, size_t n);
    /* For each of `count` rows of n bytes: how many of the rows just above it are equal to it, modulo 256. */
    void (*count_repeats)(const uint8_t *rows, size_t n, int count, uint8_t *repeats);
    /* Max pool: looks up the row at byte offset `at` in each of `count` screens, and leaves the
       maxima in `dst`. If `held` is not negative, `dst` already has the result for the row at that
       offset, and the kernel may return 0 to say that `dst` has not changed. */
    int (*brightest)(const fa_table *table, const uint8_t *const *screens, int count, int at, int held, uint8_t *dst);

    /* Horizontal passes. They may write up to a whole block past the last output. */
    void (*reduce_float)(const fa_axis *, const fa_gather *, const uint8_t *src, fa_number *dst);
    void (*reduce_fixed)(const fa_axis *, const fa_gather *, fa_rounding, const uint8_t *src,
                         fa_number *dst);
    /* Vertical passes over rows that are padded to whole blocks. */
    void (*blend_float)(const fa_number *const *rows, const fa_number *weights, int taps,
                        uint8_t *dst, int n);
    void (*blend_fixed)(const fa_number *const *rows, const fa_number *weights, int taps,
                        fa_rounding, uint8_t *dst, int n);
    void (*blend_linear)(const fa_number *const *rows, const fa_number *weights, uint8_t *dst,
                         int n);
    /* Adds up to 256 rows of n bytes, all with the same weight, to the sums of their columns. */
    void (*accumulate)(const uint8_t *src, int rows, float weight, float *sums, int n);
    /* Averages 2x2 squares of a gray image into `rows` by `columns` outputs. */
    void (*halve)(const uint8_t *src, uint8_t *dst, int rows, int columns);
} fa_kernels;

extern const fa_kernels fa_portable_kernels;
#ifdef FA_HAVE_AVX2
extern const fa_kernels fa_avx2_kernels;
#endif
#ifdef FA_HAVE_NEON
extern const fa_kernels fa_neon_kernels;
#endif

/* The back ends that this processor can run, fastest first; NULL past the last. */
const fa_kernels *fa_backend(int rank);

void fa_table_init(fa_table *table, const uint8_t *entries);

#ifdef __cplusplus
}
#endif
