/* The back end for any processor. */
#include "loops.h"

const fa_kernels fa_portable_kernels = {
    .name = "portable",
    .copy = loop_copy,
    .maximum = loop_max,
    .mean = loop_mean,
    .lookup = loop_lookup,
    .gray = loop_gray,
    .gray_planes = loop_gray_planes,
    .interleave = loop_interleave,
    .scale = loop_scale,
    .update_rows = loop_update_rows,
    .equal = loop_equal,
    .reduce_float = loop_reduce_float,
    .reduce_fixed = loop_reduce_fixed,
    .blend_float = loop_blend_float,
    .blend_fixed = loop_blend_fixed,
    .blend_linear = loop_blend_linear,
    .accumulate = loop_accumulate,
    .halve = loop_halve,
};
