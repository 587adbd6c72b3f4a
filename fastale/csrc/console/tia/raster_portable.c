/* The portable back end, without SIMD, for any little-endian processor. Also picks the back end. */
#include <string.h>

#include "shapes.h"

#define KERNEL static
#define HELPER FA_INLINE

typedef struct {
    uint64_t left, middle, right;
} row;

HELPER row load(const fa_mask *mask) {
    row loaded;
    memcpy(&loaded, mask->words, sizeof loaded);
    return loaded;
}

HELPER row repeated(uint32_t word) {
    uint64_t twice = (uint64_t)word << 32 | word;
    return (row){twice, twice, twice};
}

HELPER row both(row a, row b) { return (row){a.left & b.left, a.middle & b.middle, a.right & b.right}; }
HELPER row either(row a, row b) { return (row){a.left | b.left, a.middle | b.middle, a.right | b.right}; }
HELPER row without(row a, row b) { return (row){a.left & ~b.left, a.middle & ~b.middle, a.right & ~b.right}; }
HELPER bool is_empty(row a) { return !(a.left | a.middle | a.right); }

#define EACH_BYTE UINT64_C(0x0101010101010101)

/* A byte of 0 or 255 for each of the low eight bits. */
HELPER uint64_t spread(uint64_t bits) {
    uint64_t apart = (bits & 255) * EACH_BYTE & UINT64_C(0x8040201008040201);
    return ((apart + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE) * 255;
}

HELPER uint64_t choose(uint64_t mask, uint64_t set, uint64_t clear) { return clear ^ (mask & (set ^ clear)); }

HELPER void paint_bits(uint8_t *pixels, uint64_t low, uint64_t high, int count, const uint64_t *colours) {
    for (int x = 0; x < count; x += 8) {
        uint64_t odd = spread(low >> x);
        uint64_t eight = choose(spread(high >> x), choose(odd, colours[3], colours[2]), choose(odd, colours[1], colours[0]));
        memcpy(pixels + x, &eight, sizeof eight);
    }
}

HELPER void paint(uint8_t *pixels, row low, row high, uint32_t colours) {
    uint64_t wide[FA_COLOURS];
    for (int i = 0; i < FA_COLOURS; i++) wide[i] = (colours >> 8 * i & 255) * EACH_BYTE;
    paint_bits(pixels, low.left, high.left, 64, wide);
    paint_bits(pixels + 64, low.middle, high.middle, 64, wide);
    paint_bits(pixels + 128, low.right, high.right, 32, wide);
}

#include "raster.h"

extern const fa_raster fa_avx2_raster, fa_neon_raster;

const fa_raster *fa_raster_named(const char *name) {
    static const fa_raster portable = {"portable", collide, draw, paint_row};
    const fa_raster *fastest = &portable;
#if defined(FA_HAVE_AVX2)
    fastest = &fa_avx2_raster;
#elif defined(FA_HAVE_NEON)
    fastest = &fa_neon_raster;
#endif
    return strcmp(name, fastest->name) ? &portable : fastest;
}
