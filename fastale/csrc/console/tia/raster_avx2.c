/* The AVX2 back end: a row is one register. */
#include "shapes.h"

#ifdef FA_HAVE_AVX2
#include <immintrin.h>

#define KERNEL static FA_USES_AVX2
#define HELPER FA_INLINE FA_USES_AVX2

typedef __m256i row;

HELPER row load(const fa_mask *mask) { return _mm256_load_si256((const __m256i *)mask); }
HELPER row repeated(uint32_t word) { return _mm256_set1_epi32((int)word); }
HELPER row both(row a, row b) { return _mm256_and_si256(a, b); }
HELPER row either(row a, row b) { return _mm256_or_si256(a, b); }
HELPER row without(row a, row b) { return _mm256_andnot_si256(b, a); }
HELPER bool is_empty(row a) { return _mm256_testz_si256(a, a); }

/* A byte of 0 or 1 for each bit of one of the four words that both lanes hold. */
HELPER row spread(row words, int word) {
    const long long EACH = 0x0101010101010101, first = 4 * word * EACH;
    row bytes = _mm256_shuffle_epi8(words, _mm256_setr_epi64x(first, first + EACH, first + 2 * EACH, first + 3 * EACH));
    return _mm256_min_epu8(both(bytes, _mm256_set1_epi64x((long long)0x8040201008040201)), _mm256_set1_epi8(1));
}

HELPER void paint_word(uint8_t *pixels, row low, row high, int word, row colours) {
    row twos = spread(high, word);
    row indices = _mm256_add_epi8(_mm256_add_epi8(twos, twos), spread(low, word));
    _mm256_storeu_si256((__m256i *)pixels, _mm256_shuffle_epi8(colours, indices));
}

HELPER void paint(uint8_t *pixels, row low, row high, uint32_t colours) {
    row left_low = _mm256_permute4x64_epi64(low, 0x44), left_high = _mm256_permute4x64_epi64(high, 0x44);
    FA_UNROLL(4)
    for (int word = 0; word < 4; word++) paint_word(pixels + 32 * word, left_low, left_high, word, repeated(colours));
    row right_low = _mm256_permute4x64_epi64(low, 0xEE), right_high = _mm256_permute4x64_epi64(high, 0xEE);
    paint_word(pixels + 128, right_low, right_high, 0, repeated(colours));
}

#include "raster.h"

const fa_raster fa_avx2_raster = {"avx2", collide, draw, paint_row};
#endif
