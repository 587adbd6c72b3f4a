/* Resizing as OpenCV and Pillow do it: plans hold the weights, and a resizer streams rows. */
#pragma once

#include "kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { FA_AREA, FA_LINEAR, FA_PILLOW, FA_PILLOW_12 } fa_filter;

/* The arithmetic that a filter comes down to at given sizes. */
typedef enum {
    FA_COPY,
    FA_FLOAT,    /* area, in OpenCV's own order of sums */
    FA_ESTIMATE, /* area with many taps: summed in a faster order, and redone near a tie */
    FA_BOX,      /* area by whole ratios */
    FA_HALVE,    /* area or linear by exactly two */
    FA_TWO_TAP,  /* linear, and area when it enlarges */
    FA_WIDE,     /* Pillow's bilinear */
} fa_method;

/* A source row is `planes` runs of `width` pixels, each of `channels` bytes. */
typedef struct {
    int height, width, channels, planes;
} fa_layout;

/* Never changes once made, so threads can share it. */
typedef struct fa_plan {
    fa_method method;
    fa_layout source;
    int row_bytes, output_bytes; /* of a source row and of a finished row */
    fa_axis across, down;
    fa_gather gather;
    uint8_t *twins; /* for each output row, how far above it one has the same weights, or 0 */
    fa_rounding across_rounding, down_rounding;
    struct fa_plan *then; /* if given, this plan resizes the height, and `then` the width */
} fa_plan;

/* NULL when memory runs out. */
fa_plan *fa_plan_new(fa_layout source, int height, int width, fa_filter filter);
void fa_plan_free(fa_plan *plan);

/* The source row of an output row's tap. Two-tap filters repeat the edge rows. */
FA_INLINE int fa_source_row(const fa_plan *plan, int y, int tap) {
    int row = plan->down.first[y] + tap;
    return row < 0 ? 0 : row < plan->source.height ? row : plan->source.height - 1;
}

/* Returns source row y, valid until the next call. It may return NULL if the row equals row
   `known`, the last one read. `known` is -1 when the pixels are needed in any case. */
typedef const uint8_t *(*fa_row_reader)(void *context, int y, int known);

/* Writes the output rows flagged in `wanted` (all, if NULL) to dst + y * stride, and calls
   `written`, if given, after each. `scratch` holds fa_scratch_bytes(plan). Unless the stride
   is 0, earlier output rows may be read back, so `written` must not change them. */
typedef struct {
    fa_row_reader read;
    void (*written)(void *context, int y);
    void *context;
    const uint8_t *wanted;
    uint8_t *dst;
    size_t stride;
} fa_rows;

size_t fa_scratch_bytes(const fa_plan *plan);
void fa_resize_rows(const fa_kernels *kernels, const fa_plan *plan, const fa_rows *rows, void *scratch);
void fa_resize_image(const fa_kernels *kernels, const fa_plan *plan, const uint8_t *src,
                     uint8_t *dst, void *scratch);

#ifdef __cplusplus
}
#endif
