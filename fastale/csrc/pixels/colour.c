#include "colour.h"

#include <string.h>

enum { GROUP = 8, ROW_BYTES = 3 * FA_SCREEN_WIDTH };

static void colour_group(const uint8_t *indices, const fa_colours *table, uint8_t *dst) {
    uint64_t group;
    memcpy(&group, indices, GROUP);
    if (group == (group << 8 | group >> 56)) { /* all of one colour */
        memcpy(dst, table->runs[(uint8_t)group], 3 * GROUP);
        return;
    }
    /* Four bytes are one store, and the next pixel overwrites the spare one. */
    for (int i = 0; i < GROUP; i++) memcpy(dst + 3 * i, &table->single[indices[i]], i < GROUP - 1 ? 4 : 3);
}

/* In pieces, because gcc would copy a whole row with a slow string instruction. */
static void repeat_row_above(uint8_t *dst) {
    for (int i = 0; i < ROW_BYTES; i += ROW_BYTES / 5) memcpy(dst + i, dst + i - ROW_BYTES, ROW_BYTES / 5);
}

void fa_colours_init(fa_colours *table, const uint8_t *rgb) {
    memset(table, 0, sizeof *table);
    for (int index = 0; index < 256; index++) {
        memcpy(&table->single[index], rgb + 3 * index, 3);
        for (int i = 0; i < GROUP; i++) memcpy(table->runs[index] + 3 * i, rgb + 3 * index, 3);
    }
}

void fa_colour_screen(const fa_colours *table, const uint8_t *indices, int rows, uint8_t *dst) {
    for (int y = 0; y < rows; y++, indices += FA_SCREEN_WIDTH, dst += ROW_BYTES) {
        if (y && !memcmp(indices, indices - FA_SCREEN_WIDTH, FA_SCREEN_WIDTH)) repeat_row_above(dst);
        else for (int x = 0; x < FA_SCREEN_WIDTH; x += GROUP) colour_group(indices + x, table, dst + 3 * x);
    }
}
