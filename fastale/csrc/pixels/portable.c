/* The back end for any processor. */
#include "loops.h"

static int brightest(const fa_table *table, const uint8_t *const *screens, int count, int at, int held, uint8_t *dst) {
    return brightest_by(loop_lookup, table, screens, count, at, held, dst);
}

const fa_kernels fa_portable_kernels = {
    .name = "portable",
    .copy = loop_copy,
    .maximum = loop_max,
    .mean = loop_mean,
    .lookup = loop_lookup,
    .gray = loop_gray,
    .gray_planes = loop_gray_planes,
    .interleave = loop_interleave,
    .deinterleave = loop_deinterleave,
    .hash = loop_hash,
    .scale = loop_scale,
    .update_rows = loop_update_rows,
    .equal = loop_equal,
    .count_repeats = loop_count_repeats,
    .brightest = brightest,
    .reduce_float = loop_reduce_float,
    .reduce_fixed = loop_reduce_fixed,
    .blend_float = loop_blend_float,
    .blend_fixed = loop_blend_fixed,
    .blend_linear = loop_blend_linear,
    .accumulate = loop_accumulate,
    .halve = loop_halve,
};
