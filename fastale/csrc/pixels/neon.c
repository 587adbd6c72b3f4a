/* The arm64 back end. The compiler vectorises most of loops.h for NEON by itself. Written out here
   are the kernels that need table look-ups or a fixed order of sums. */
#include "loops.h"

#ifdef FA_HAVE_NEON
#include <arm_neon.h>

static uint8x16x4_t load_quarter(const uint8_t *entries) {
    return (uint8x16x4_t){{vld1q_u8(entries), vld1q_u8(entries + 16), vld1q_u8(entries + 32),
                           vld1q_u8(entries + 48)}};
}

/* An index outside a quarter of the table leaves the result as it is. */
static void lookup(const fa_table *table, const uint8_t *src, uint8_t *dst, size_t n) {
    uint8x16x4_t quarters[4];
    for (int q = 0; q < 4; q++) quarters[q] = load_quarter(table->entries + 64 * q);
    size_t i = 0;
    for (; i + 16 <= n; i += 16) {
        uint8x16_t index = vld1q_u8(src + i), result = vqtbl4q_u8(quarters[0], index);
        for (int q = 1; q < 4; q++) {
            index = vsubq_u8(index, vdupq_n_u8(64));
            result = vqtbx4q_u8(result, quarters[q], index);
        }
        vst1q_u8(dst + i, result);
    }
    loop_lookup(table, src + i, dst + i, n - i);
}

/* One horizontal pass, in floats when `rounding` is NULL. */
FA_INLINE void reduce(const fa_gather *gather, const fa_rounding *rounding, const uint8_t *src,
                      fa_number *dst) {
    const int32_t *window = gather->windows;
    const uint8_t *shuffle = gather->shuffles;
    const fa_number *weight = gather->weights;
    for (const fa_number *end = dst + gather->blocks * FA_BLOCK; dst < end; dst += FA_BLOCK) {
        float32x4_t sums[2] = {vdupq_n_f32(0), vdupq_n_f32(0)};
        int32x4_t fixed[2];
        fixed[0] = fixed[1] = vdupq_n_s32(rounding ? rounding->bias : 0);
        for (int g = 0; g < gather->groups; g++, window += 2) {
            uint8x16_t bytes[2] = {vld1q_u8(src + window[0]), vld1q_u8(src + window[1])};
            for (int t = 0; t < gather->group_taps; t++) {
                for (int lane = 0; lane < 2; lane++, shuffle += 16, weight += 4) {
                    int32x4_t pixels = vreinterpretq_s32_u8(vqtbl1q_u8(bytes[lane], vld1q_u8(shuffle)));
                    if (rounding) fixed[lane] = vmlaq_s32(fixed[lane], pixels, vld1q_s32(&weight->i));
                    else sums[lane] = vaddq_f32(sums[lane], vmulq_f32(vcvtq_f32_s32(pixels), vld1q_f32(&weight->f)));
                }
            }
        }
        for (int lane = 0; lane < 2; lane++) {
            if (rounding) vst1q_s32(&dst[4 * lane].i, vshlq_s32(fixed[lane], vdupq_n_s32(-rounding->shift)));
            else vst1q_f32(&dst[4 * lane].f, sums[lane]);
        }
    }
}

static void reduce_float(const fa_axis *axis, const fa_gather *gather, const uint8_t *src,
                         fa_number *dst) {
    if (gather->groups) reduce(gather, NULL, src, dst);
    else loop_reduce_float(axis, gather, src, dst);
}

static void reduce_fixed(const fa_axis *axis, const fa_gather *gather, fa_rounding rounding,
                         const uint8_t *src, fa_number *dst) {
    if (gather->groups) reduce(gather, &rounding, src, dst);
    else loop_reduce_fixed(axis, gather, rounding, src, dst);
}

/* One vertical pass over at least 16 outputs, in floats when `rounding` is NULL. */
FA_INLINE void blend(const fa_number *const *rows, const fa_number *weights, int taps,
                     const fa_rounding *rounding, uint8_t *dst, int n) {
    FOR_EACH_STRIDE(i, n, 16) {
        float32x4_t sums[4];
        int32x4_t fixed[4];
        for (int v = 0; v < 4; v++) {
            sums[v] = vdupq_n_f32(0);
            fixed[v] = vdupq_n_s32(rounding ? rounding->bias : 0);
        }
        for (int t = 0; t < taps; t++) {
            for (int v = 0; v < 4; v++) {
                const fa_number *values = rows[t] + i + 4 * v;
                if (rounding) fixed[v] = vmlaq_n_s32(fixed[v], vld1q_s32(&values->i), weights[t].i);
                else sums[v] = vaddq_f32(sums[v], vmulq_n_f32(vld1q_f32(&values->f), weights[t].f));
            }
        }
        uint16x4_t words[4];
        for (int v = 0; v < 4; v++)
            words[v] = vqmovun_s32(rounding ? vshlq_s32(fixed[v], vdupq_n_s32(-rounding->shift))
                                            : vcvtnq_s32_f32(sums[v]));
        vst1q_u8(dst + i, vcombine_u8(vqmovn_u16(vcombine_u16(words[0], words[1])),
                                      vqmovn_u16(vcombine_u16(words[2], words[3]))));
    }
}

static void blend_float(const fa_number *const *rows, const fa_number *weights, int taps,
                        uint8_t *dst, int n) {
    if (n < 16) loop_blend_float(rows, weights, taps, dst, n);
    else blend(rows, weights, taps, NULL, dst, n);
}

static void blend_fixed(const fa_number *const *rows, const fa_number *weights, int taps,
                        fa_rounding rounding, uint8_t *dst, int n) {
    if (n < 16) loop_blend_fixed(rows, weights, taps, rounding, dst, n);
    else blend(rows, weights, taps, &rounding, dst, n);
}

static int brightest(const fa_table *table, const uint8_t *const *screens, int count, int at, int held, uint8_t *dst) {
    return brightest_by(lookup, table, screens, count, at, held, dst);
}

const fa_kernels fa_neon_kernels = {
    .name = "neon",
    .copy = loop_copy,
    .maximum = loop_max,
    .mean = loop_mean,
    .lookup = lookup,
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
    .reduce_float = reduce_float,
    .reduce_fixed = reduce_fixed,
    .blend_float = blend_float,
    .blend_fixed = blend_fixed,
    .blend_linear = loop_blend_linear,
    .accumulate = loop_accumulate,
    .halve = loop_halve,
};
#endif
