/* From a screen of palette indices to RGB. */
#pragma once

#include "fused.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint32_t single[256];   /* each colour's three bytes, and a spare one */
    uint8_t runs[256][24];  /* eight pixels of each colour */
} fa_colours;

/* `rgb` has three bytes for each of 256 indices. */
void fa_colours_init(fa_colours *, const uint8_t *rgb);
void fa_colour_screen(const fa_colours *, const uint8_t *indices, int rows, uint8_t *dst);

#ifdef __cplusplus
}
#endif
