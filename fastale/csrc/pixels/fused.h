/* The fused pass from screens of palette indices to one frame: colour, pool, gray and resize, a row
   at a time, for the rows that changed. */
#pragma once

#include "resize.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { FA_NO_GRAY, FA_GRAY_FIRST, FA_GRAY_BEFORE_RESIZE, FA_GRAY_LAST } fa_gray_stage;

/* What to compute. It never changes, so envs with the same options share one. */
typedef struct {
    const fa_kernels *kernels;
    int screen_height, height, width;
    fa_filter filter;
    int pool_size, pool_mean, pool_last; /* pool_last: after the resize */
    fa_gray_stage gray_stage;
    const double *gray_weights;
    fa_table tables[3]; /* red, green and blue, or gray alone when it comes first */
    /* Set by fa_recipe_plan. Screen row y affects the frame's rows first_shown[y]..end_shown[y]. */
    fa_plan *plan;
    uint16_t first_shown[FA_MAX_SCREEN_HEIGHT], end_shown[FA_MAX_SCREEN_HEIGHT];
} fa_recipe;

/* One env's captured screens: the frames to pool, which the next ones are also compared with. */
typedef struct {
    uint8_t *screens;
    uint8_t changed[FA_MAX_SCREEN_HEIGHT];
    uint8_t *scratch;
} fa_screens;

/* Returns 0 when memory runs out. */
int fa_recipe_plan(fa_recipe *recipe);
size_t fa_fused_scratch_bytes(const fa_recipe *recipe);

/* Brings `frame` up to date with the changed rows, and clears their flags. `lingering`, if
   given, is one more screen for a max pool that comes before the resize. */
void fa_fused_render(const fa_recipe *recipe, fa_screens *screens, const uint8_t *lingering,
                     uint8_t *frame);

#ifdef __cplusplus
}
#endif
