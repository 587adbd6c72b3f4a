/* The AVX2 back end. Only these functions use AVX2, so the module loads on any x86-64. */
#include "loops.h"

#ifdef FA_HAVE_AVX2
#include <immintrin.h>

#define KERNEL static FA_USES_AVX2
#define APART FA_NOINLINE FA_USES_AVX2 /* for rarer sizes: inlined, they would slow the usual 84x84 */
#define HELPER FA_INLINE FA_USES_AVX2

HELPER __m256i load(const void *p) { return _mm256_loadu_si256((const __m256i *)p); }
HELPER __m128i load_half(const void *p) { return _mm_loadu_si128((const __m128i *)p); }
HELPER __m256 load_floats(const fa_number *p) { return _mm256_loadu_ps(&p->f); }
HELPER void store(void *p, __m256i v) { _mm256_storeu_si256((__m256i *)p, v); }

HELPER __m256i load_lanes(const uint8_t *low, const uint8_t *high) {
    return _mm256_blend_epi32(_mm256_broadcastsi128_si256(load_half(low)),
                              _mm256_broadcastsi128_si256(load_half(high)), 0xF0);
}

/* Four vectors of eight integers become 32 bytes, in order. */
HELPER __m256i narrow(__m256i a, __m256i b, __m256i c, __m256i d) {
    __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

HELPER void maximum(const uint8_t *a, const uint8_t *b, uint8_t *dst, size_t n) {
    if (n < 32) {
        loop_max(a, b, dst, n);
        return;
    }
    /* Stores that straddle cache lines would halve the speed. */
    store(dst, _mm256_max_epu8(load(a), load(b)));
    size_t i = 32 - (uintptr_t)dst % 32;
    FA_UNROLL(4)
    for (; i + 32 <= n; i += 32) store(dst + i, _mm256_max_epu8(load(a + i), load(b + i)));
    i = n - 32;
    store(dst + i, _mm256_max_epu8(load(a + i), load(b + i)));
}

/* At a frame's size glibc's memcpy uses `rep movsb`, which is slower on AMD processors. */
KERNEL void copy(const uint8_t *src, uint8_t *dst, size_t n) { maximum(src, src, dst, n); }

/* A shuffle gives 0 for a negative index, so the XOR takes in only the steps up to the index's own
   run, and those cancel out to its entry. */
HELPER __m256i lookup_half(const uint8_t (*steps)[16], __m256i index) {
    __m256i result = _mm256_setzero_si256();
    for (int k = 0; k < 8; k++) {
        __m256i step = _mm256_broadcastsi128_si256(load_half(steps[k]));
        result = _mm256_xor_si256(result, _mm256_shuffle_epi8(step, index));
        index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
    }
    return result;
}

HELPER __m256i lookup_block(const fa_table *table, __m256i index) {
    __m256i odd = _mm256_slli_epi16(index, 7);
    __m256i half = _mm256_and_si256(_mm256_srli_epi16(index, 1), _mm256_set1_epi8(0x7F));
    __m256i result = lookup_half(table->steps[0], half);
    if (FA_RARELY(_mm256_movemask_epi8(odd))) /* only PAL games show odd indices */
        result = _mm256_blendv_epi8(result, lookup_half(table->steps[1], half), odd);
    return result;
}

KERNEL void lookup(const fa_table *table, const uint8_t *src, uint8_t *dst, size_t n) {
    size_t i = 0;
    for (; i + 32 <= n; i += 32) store(dst + i, lookup_block(table, load(src + i)));
    loop_lookup(table, src + i, dst + i, n - i);
}

HELPER int is_zero(__m256i v) { return _mm256_testz_si256(v, v); }

/* Rows mostly differ only where a sprite is, so this looks up only the 32-byte blocks that do. */
HELPER int brightest_of(const fa_table *table, const uint8_t *const *screens, int count, int at, int held, uint8_t *dst) {
    int differs = 0;
    FA_UNROLL(5)
    for (int x = 0; x < FA_SCREEN_WIDTH; x += 32) {
        if (held >= 0) {
            __m256i difference = _mm256_setzero_si256();
            for (int i = 0; i < count; i++)
                difference = _mm256_or_si256(difference, _mm256_xor_si256(load(screens[i] + at + x), load(screens[i] + held + x)));
            if (is_zero(difference)) continue;
        }
        __m256i first = load(screens[0] + at + x), result = lookup_block(table, first);
        for (int i = 1; i < count; i++) {
            __m256i other = load(screens[i] + at + x);
            if (!is_zero(_mm256_xor_si256(first, other))) result = _mm256_max_epu8(result, lookup_block(table, other));
        }
        store(dst + x, result);
        differs = 1;
    }
    return differs;
}

KERNEL int brightest(const fa_table *table, const uint8_t *const *screens, int count, int at, int held, uint8_t *dst) {
    if (count != 2) return brightest_of(table, screens, count, at, held, dst);
    return brightest_of(table, (const uint8_t *[]){screens[0], screens[1]}, 2, at, held, dst);
}

/* Eight pixels, read as bytes 0..15 and 8..23 so that nothing past them is touched. */
HELPER __m256i gray_block(const uint8_t *rgb) {
    const __m256i red_green = _mm256_setr_epi8(0, -1, 1, -1, 3, -1, 4, -1, 6, -1, 7, -1, 9, -1, 10, -1,
        4, -1, 5, -1, 7, -1, 8, -1, 10, -1, 11, -1, 13, -1, 14, -1);
    const __m256i blue = _mm256_setr_epi8(2, -1, -1, -1, 5, -1, -1, -1, 8, -1, -1, -1, 11, -1, -1, -1,
        6, -1, -1, -1, 9, -1, -1, -1, 12, -1, -1, -1, 15, -1, -1, -1);
    __m256i pixels = load_lanes(rgb, rgb + 8);
    __m256i sum = _mm256_add_epi32(
        _mm256_madd_epi16(_mm256_shuffle_epi8(pixels, red_green), _mm256_set1_epi32(FA_GREEN << 16 | FA_RED)),
        _mm256_madd_epi16(_mm256_shuffle_epi8(pixels, blue), _mm256_set1_epi32(FA_BLUE)));
    sum = _mm256_add_epi32(sum, _mm256_set1_epi32(1 << (FA_GRAY_SHIFT - 1)));
    return _mm256_srli_epi32(sum, FA_GRAY_SHIFT);
}

KERNEL void gray(const uint8_t *rgb, uint8_t *dst, size_t n) {
    size_t i = 0;
    for (; i + 32 <= n; i += 32) {
        const uint8_t *p = rgb + 3 * i;
        store(dst + i, narrow(gray_block(p), gray_block(p + 24), gray_block(p + 48), gray_block(p + 72)));
    }
    loop_gray(rgb + 3 * i, dst + i, n - i);
}

HELPER int equal_vectors(const uint8_t *a, const uint8_t *b, size_t n) {
    __m256i difference = _mm256_xor_si256(load(a + n - 32), load(b + n - 32));
    for (size_t i = 0; i + 32 < n; i += 32)
        difference = _mm256_or_si256(difference, _mm256_xor_si256(load(a + i), load(b + i)));
    return is_zero(difference);
}

KERNEL int equal(const uint8_t *a, const uint8_t *b, size_t n) {
    if (n == FA_SCREEN_WIDTH) return equal_vectors(a, b, FA_SCREEN_WIDTH);
    return n < 32 ? loop_equal(a, b, n) : equal_vectors(a, b, n);
}

/* A screen's row stays in registers for the next comparison, which halves the loads. */
KERNEL FA_FLATTEN void count_repeats(const uint8_t *rows, size_t n, int count, uint8_t *repeats) {
    if (n != FA_SCREEN_WIDTH) {
        count_repeats_by(equal, rows, n, count, repeats);
        return;
    }
    __m256i above[FA_SCREEN_WIDTH / 32] = {0};
    for (int y = 0, run = -1; y < count; y++, rows += n) {
        __m256i difference = _mm256_setzero_si256();
        for (int v = 0; v < FA_SCREEN_WIDTH / 32; v++) {
            __m256i own = load(rows + 32 * v);
            difference = _mm256_or_si256(difference, _mm256_xor_si256(own, above[v]));
            above[v] = own;
        }
        repeats[y] = (uint8_t)(run = (run + 1) & -is_zero(difference));
    }
}

KERNEL FA_FLATTEN void update_rows(const uint8_t *screen, const uint8_t *suspects, uint8_t *kept,
                                   uint8_t *displaced, uint8_t *changed, int rows) {
    update_rows_by(equal, screen, suspects, kept, displaced, changed, rows);
}

/* One horizontal pass, in floats when `rounding` is NULL. */
HELPER void reduce(const fa_gather *gather, int groups, int taps, const fa_rounding *rounding,
                   const uint8_t *src, fa_number *dst) {
    const int32_t *window = gather->windows;
    const uint8_t *shuffle = gather->shuffles;
    const fa_number *weight = gather->weights;
    const __m256i bias = _mm256_set1_epi32(rounding ? rounding->bias : 0);
    const __m256i shift = _mm256_set1_epi32(rounding ? rounding->shift : 0);
    for (const fa_number *end = dst + gather->blocks * FA_BLOCK; dst < end; dst += FA_BLOCK) {
        __m256 sum = _mm256_setzero_ps();
        __m256i fixed = bias;
        for (int g = 0; g < groups; g++, window += 2) {
            __m256i bytes = load_lanes(src + window[0], src + window[1]);
            for (int t = 0; t < taps; t++, shuffle += 32, weight += FA_BLOCK) {
                __m256i pixels = _mm256_shuffle_epi8(bytes, load(shuffle));
                if (rounding) {
                    fixed = _mm256_add_epi32(fixed, _mm256_mullo_epi32(pixels, load(weight)));
                } else {
                    __m256 product = _mm256_mul_ps(_mm256_cvtepi32_ps(pixels), load_floats(weight));
                    sum = g + t ? _mm256_add_ps(sum, product) : product;
                }
            }
        }
        store(dst, rounding ? _mm256_srav_epi32(fixed, shift) : _mm256_castps_si256(sum));
    }
}

HELPER void reduce_unrolled(const fa_gather *gather, const fa_rounding *rounding,
                            const uint8_t *src, fa_number *dst) {
    switch (gather->groups == 1 ? gather->group_taps : 0) {
    case 2: reduce(gather, 1, 2, rounding, src, dst); break;
    case 3: reduce(gather, 1, 3, rounding, src, dst); break;
    case 4: reduce(gather, 1, 4, rounding, src, dst); break;
    default: reduce(gather, gather->groups, gather->group_taps, rounding, src, dst);
    }
}

APART void reduce_any_float(const fa_axis *axis, const fa_gather *gather, const uint8_t *src, fa_number *dst) {
    if (gather->groups) reduce_unrolled(gather, NULL, src, dst);
    else loop_reduce_float(axis, gather, src, dst);
}

KERNEL void reduce_float(const fa_axis *axis, const fa_gather *gather, const uint8_t *src,
                         fa_number *dst) {
    if (gather->groups == 1 && gather->group_taps == 3) reduce(gather, 1, 3, NULL, src, dst);
    else reduce_any_float(axis, gather, src, dst);
}

KERNEL void reduce_fixed(const fa_axis *axis, const fa_gather *gather, fa_rounding rounding,
                         const uint8_t *src, fa_number *dst) {
    if (gather->groups) reduce_unrolled(gather, &rounding, src, dst);
    else loop_reduce_fixed(axis, gather, rounding, src, dst);
}

/* 32 outputs of a vertical pass, in floats when `rounding` is NULL. */
HELPER __m256i blended(const fa_number *const *rows, const fa_number *weights, int taps,
                       const fa_rounding *rounding, size_t first) {
    __m256 sums[4] = {0};
    __m256i fixed[4];
    for (int v = 0; v < 4; v++) fixed[v] = _mm256_set1_epi32(rounding ? rounding->bias : 0);
    for (int t = 0; t < taps; t++) {
        for (int v = 0; v < 4; v++) {
            const fa_number *values = rows[t] + first + 8 * v;
            if (rounding) {
                __m256i product = _mm256_mullo_epi32(load(values), _mm256_set1_epi32(weights[t].i));
                fixed[v] = _mm256_add_epi32(fixed[v], product);
            } else {
                __m256 product = _mm256_mul_ps(load_floats(values), _mm256_set1_ps(weights[t].f));
                sums[v] = t ? _mm256_add_ps(sums[v], product) : product;
            }
        }
    }
    for (int v = 0; v < 4; v++)
        fixed[v] = rounding ? _mm256_srav_epi32(fixed[v], _mm256_set1_epi32(rounding->shift))
                            : _mm256_cvtps_epi32(sums[v]);
    return narrow(fixed[0], fixed[1], fixed[2], fixed[3]);
}

/* A vertical pass over at least 32 outputs. Every load takes exactly one block, because a load that
   spans two recent stores is slow. So the last 32 may reach into the padding, which is not copied out. */
HELPER void blend(const fa_number *const *rows, const fa_number *weights, int taps,
                  const fa_rounding *rounding, uint8_t *__restrict dst, int n) {
    size_t last = ((size_t)n + FA_BLOCK - 1) / FA_BLOCK * FA_BLOCK - 32;
    for (size_t i = 0; i < last; i += 32) store(dst + i, blended(rows, weights, taps, rounding, i));
    uint8_t tail[32];
    store(tail, blended(rows, weights, taps, rounding, last));
    memcpy(dst + last, tail, 16);
    memcpy(dst + n - 16, tail + (n - 16 - last), 16);
}

APART void blend_any_float(const fa_number *const *rows, const fa_number *weights, int taps, uint8_t *dst, int n) {
    if (n < 32) loop_blend_float(rows, weights, taps, dst, n);
    else if (taps == 4) blend(rows, weights, 4, NULL, dst, n);
    else blend(rows, weights, taps, NULL, dst, n);
}

KERNEL void blend_float(const fa_number *const *rows, const fa_number *weights, int taps,
                        uint8_t *dst, int n) {
    if (n >= 32 && taps == 3) blend(rows, weights, 3, NULL, dst, n);
    else blend_any_float(rows, weights, taps, dst, n);
}

KERNEL void blend_fixed(const fa_number *const *rows, const fa_number *weights, int taps,
                        fa_rounding rounding, uint8_t *dst, int n) {
    if (n < 32) loop_blend_fixed(rows, weights, taps, rounding, dst, n);
    else blend(rows, weights, taps, &rounding, dst, n);
}

/* Values and weights fit 16 bits, so a high multiply is the truncated product. */
KERNEL void blend_linear(const fa_number *const *rows, const fa_number *weights, uint8_t *dst,
                         int n) {
    if (n < 32) {
        loop_blend_linear(rows, weights, dst, n);
        return;
    }
    const fa_number *upper = rows[0], *lower = rows[1];
    const __m256i above = _mm256_set1_epi32(weights[0].i), below = _mm256_set1_epi32(weights[1].i);
    FOR_EACH_STRIDE(i, n, 32) {
        __m256i sums[4];
        for (int v = 0; v < 4; v++) {
            __m256i sum = _mm256_add_epi32(_mm256_mulhi_epi16(load(upper + i + 8 * v), above),
                                           _mm256_mulhi_epi16(load(lower + i + 8 * v), below));
            sums[v] = _mm256_srli_epi32(_mm256_add_epi32(sum, _mm256_set1_epi32(2)), 2);
        }
        store(dst + i, narrow(sums[0], sums[1], sums[2], sums[3]));
    }
}

HELPER void add_weighted(__m256i values, float weight, float *sums) {
    __m256 product = _mm256_mul_ps(_mm256_cvtepi32_ps(values), _mm256_set1_ps(weight));
    _mm256_storeu_ps(sums, _mm256_add_ps(_mm256_loadu_ps(sums), product));
}

/* A screen's width at a time, whose totals all stay in registers. */
KERNEL void accumulate(const uint8_t *src, int rows, float weight, float *sums, int n) {
    enum { VECTORS = FA_SCREEN_WIDTH / 16 };
    int x = 0;
    for (; x + FA_SCREEN_WIDTH <= n; x += FA_SCREEN_WIDTH) {
        __m256i totals[VECTORS] = {0};
        for (size_t at = x; at < (size_t)rows * n; at += n)
            for (int v = 0; v < VECTORS; v++)
                totals[v] = _mm256_add_epi16(totals[v], _mm256_cvtepu8_epi16(load_half(src + at + 16 * v)));
        for (int v = 0; v < VECTORS; v++) {
            add_weighted(_mm256_cvtepu16_epi32(_mm256_castsi256_si128(totals[v])), weight, sums + x + 16 * v);
            add_weighted(_mm256_cvtepu16_epi32(_mm256_extracti128_si256(totals[v], 1)), weight, sums + x + 16 * v + 8);
        }
    }
    accumulate_from(x, src, rows, weight, sums, n);
}

KERNEL void halve(const uint8_t *src, uint8_t *dst, int rows, int columns) {
    if (columns < 16) {
        loop_halve(src, dst, rows, columns);
        return;
    }
    const __m256i ones = _mm256_set1_epi8(1);
    for (int y = 0; y < rows; y++, dst += columns) {
        const uint8_t *upper = src + (size_t)4 * y * columns, *lower = upper + 2 * columns;
        FOR_EACH_STRIDE(x, columns, 16) {
            __m256i sum = _mm256_add_epi16(_mm256_maddubs_epi16(load(upper + 2 * x), ones),
                                           _mm256_maddubs_epi16(load(lower + 2 * x), ones));
            __m256i mean = _mm256_mulhrs_epi16(sum, _mm256_set1_epi16(1 << 13)); /* (sum + 2) >> 2 */
            __m128i bytes = _mm_packus_epi16(_mm256_castsi256_si128(mean), _mm256_extracti128_si256(mean, 1));
            _mm_storeu_si128((__m128i *)(dst + x), bytes);
        }
    }
}

KERNEL void mean(const uint8_t *const *frames, int count, uint8_t *dst, size_t n) {
    loop_mean(frames, count, dst, n);
}

KERNEL void gray_planes(const uint8_t *planes, const double *weights, uint8_t *dst, size_t n) {
    loop_gray_planes(planes, weights, dst, n);
}

KERNEL void interleave(const uint8_t *const *planes, int count, uint8_t *dst, size_t n) {
    if (count != 4 || n < 32) {
        loop_interleave(planes, count, dst, n);
        return;
    }
    /* Unpacking stays within each half of a vector, so the inputs are put in an order that suits it. */
    const __m256i order = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
    const uint8_t *sources[4] = {planes[0], planes[1], planes[2], planes[3]};
    for (size_t next = 0; next < n; next += 32) {
        size_t at = next + 32 > n ? n - 32 : next;
        __m256i in[4], *out = (__m256i *)(dst + 4 * at);
        for (int p = 0; p < 4; p++)
            in[p] = _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)(sources[p] + at)), order);
        __m256i early[2] = {_mm256_unpacklo_epi8(in[0], in[1]), _mm256_unpacklo_epi8(in[2], in[3])};
        __m256i late[2] = {_mm256_unpackhi_epi8(in[0], in[1]), _mm256_unpackhi_epi8(in[2], in[3])};
        _mm256_storeu_si256(out, _mm256_unpacklo_epi16(early[0], early[1]));
        _mm256_storeu_si256(out + 1, _mm256_unpackhi_epi16(early[0], early[1]));
        _mm256_storeu_si256(out + 2, _mm256_unpacklo_epi16(late[0], late[1]));
        _mm256_storeu_si256(out + 3, _mm256_unpackhi_epi16(late[0], late[1]));
    }
}

KERNEL void deinterleave(const uint8_t *src, int count, uint8_t *dst, size_t n) {
    loop_deinterleave(src, count, dst, n);
}

KERNEL uint32_t hash(const uint8_t *src, size_t n) {
    static const uint64_t first_keys[4] = {2 * GOLDEN, 3 * GOLDEN, 4 * GOLDEN, 5 * GOLDEN};
    __m256i keys = _mm256_loadu_si256((const __m256i *)first_keys), sums = _mm256_setzero_si256();
    size_t done = 0;
    for (; done + 32 <= n; done += 32) {
        __m256i words = _mm256_xor_si256(_mm256_loadu_si256((const __m256i *)(src + done)), keys);
        sums = _mm256_add_epi64(sums, _mm256_mul_epu32(words, _mm256_srli_epi64(words, 32)));
        keys = _mm256_add_epi64(keys, _mm256_set1_epi64x((long long)(4 * GOLDEN)));
    }
    uint64_t each[4];
    _mm256_storeu_si256((__m256i *)each, sums);
    return finish_hash(src, n, done, each[0] + each[1] + each[2] + each[3]);
}

KERNEL void scale(const uint8_t *src, float *dst, size_t n) { loop_scale(src, dst, n); }

const fa_kernels fa_avx2_kernels = {
    .name = "avx2",
    .copy = copy,
    .maximum = maximum,
    .mean = mean,
    .lookup = lookup,
    .gray = gray,
    .gray_planes = gray_planes,
    .interleave = interleave,
    .deinterleave = deinterleave,
    .hash = hash,
    .scale = scale,
    .update_rows = update_rows,
    .equal = equal,
    .count_repeats = count_repeats,
    .brightest = brightest,
    .reduce_float = reduce_float,
    .reduce_fixed = reduce_fixed,
    .blend_float = blend_float,
    .blend_fixed = blend_fixed,
    .blend_linear = blend_linear,
    .accumulate = accumulate,
    .halve = halve,
};
#endif
