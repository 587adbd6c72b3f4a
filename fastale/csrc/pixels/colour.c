#include "colour.h"

#include <string.h>

enum { GROUP = 8 };

static void colour_row(const uint8_t *indices, const fa_colours *table, uint8_t *dst) {
    /* Stores overlap, so the last ones would reach past the row. */
    uint8_t row[3 * FA_SCREEN_WIDTH + GROUP];
    for (int x = 0; x < FA_SCREEN_WIDTH; x += GROUP) {
        uint64_t group;
        memcpy(&group, indices + x, GROUP);
        if (group == indices[x] * UINT64_C(0x0101010101010101)) memcpy(row + 3 * x, table->runs[indices[x]], 32);
        else for (int i = x; i < x + GROUP; i++) memcpy(row + 3 * i, &table->single[indices[i]], 4);
    }
    memcpy(dst, row, 3 * FA_SCREEN_WIDTH);
}

void fa_colours_init(fa_colours *table, const uint8_t *rgb) {
    memset(table, 0, sizeof *table);
    for (int index = 0; index < 256; index++) {
        memcpy(&table->single[index], rgb + 3 * index, 3);
        for (int i = 0; i < GROUP; i++) memcpy(table->runs[index] + 3 * i, rgb + 3 * index, 3);
    }
}

void fa_colour_screen(const fa_colours *table, const uint8_t *indices, int rows, uint8_t *dst) {
    for (int y = 0; y < rows; y++, indices += FA_SCREEN_WIDTH, dst += 3 * FA_SCREEN_WIDTH) {
        if (y && !memcmp(indices, indices - FA_SCREEN_WIDTH, FA_SCREEN_WIDTH)) memcpy(dst, dst - 3 * FA_SCREEN_WIDTH, 3 * FA_SCREEN_WIDTH);
        else colour_row(indices, table, dst);
    }
}
