/* The arm64 back end: a row is two registers. */
#include "shapes.h"

#ifdef FA_HAVE_NEON
#include <arm_neon.h>

#define KERNEL static
#define HELPER FA_INLINE

typedef struct {
    uint32x4_t left, right;
} row;

HELPER row load(const fa_mask *mask) { return (row){vld1q_u32(mask->words), vld1q_u32(mask->words + 4)}; }
HELPER row repeated(uint32_t word) { return (row){vdupq_n_u32(word), vdupq_n_u32(word)}; }
HELPER row both(row a, row b) { return (row){vandq_u32(a.left, b.left), vandq_u32(a.right, b.right)}; }
HELPER row either(row a, row b) { return (row){vorrq_u32(a.left, b.left), vorrq_u32(a.right, b.right)}; }
HELPER row without(row a, row b) { return (row){vbicq_u32(a.left, b.left), vbicq_u32(a.right, b.right)}; }
HELPER bool is_empty(row a) { return !vmaxvq_u32(vorrq_u32(a.left, a.right)); }

/* A byte of 0 or 255 for each of the 16 pixels of a block. */
HELPER uint8x16_t spread(row bits, int block) {
    uint8x16_t bytes = vreinterpretq_u8_u32(block < 8 ? bits.left : bits.right);
    uint8x16_t chosen = vqtbl1q_u8(bytes, vcombine_u8(vdup_n_u8(block % 8 * 2), vdup_n_u8(block % 8 * 2 + 1)));
    return vtstq_u8(chosen, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)));
}

HELPER void paint(uint8_t *pixels, row low, row high, uint32_t colours) {
    uint8x16_t table = vreinterpretq_u8_u32(vdupq_n_u32(colours));
    FA_UNROLL(10)
    for (int block = 0; block < FA_ROW_PIXELS / 16; block++) {
        uint8x16_t indices = vbslq_u8(vdupq_n_u8(1), spread(low, block), vandq_u8(spread(high, block), vdupq_n_u8(2)));
        vst1q_u8(pixels + 16 * block, vqtbl1q_u8(table, indices));
    }
}

#include "raster.h"

const fa_raster fa_neon_raster = {"neon", collide, draw, paint_row};
#endif
