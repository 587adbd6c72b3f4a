#include "buffers.h"

#include "../../csrc/rows.h"

static void swap_pictures(fa_frame_buffer *buffer, fa_picture **spare) {
    fa_picture *old = buffer->picture;
    buffer->picture = *spare;
    *spare = old;
}

void fa_buffer_take(fa_frame_buffer *buffer, const fa_console *start, fa_picture **spare) {
    swap_pictures(buffer, spare);
    buffer->rows = buffer->picture->rows;
    buffer->undrawn = true;
    buffer->start = *start;
}

static void run_again(fa_frame_buffer *buffer, const fa_raster *raster, fa_picture **spare) {
    fa_console console = buffer->start;
    fa_log log;
    fa_run_frame(&console, &(fa_output){raster, &log, *spare, buffer->picture}); /* it was not declined the first time */
    swap_pictures(buffer, spare);
}

void fa_buffer_draw(fa_frame_buffer *buffer, const fa_raster *raster, fa_picture **spare) {
    if (buffer->picture->rows != buffer->rows) run_again(buffer, raster, spare);
    raster->draw(buffer->picture, buffer->pixels);
    uint8_t *__restrict changed = buffer->changed, *__restrict stale = buffer->picture->stale;
    for (int y = 0; y <= FA_MOST_ROWS; y++) changed[y] |= stale[y], stale[y] = false;
    buffer->undrawn = false;
}

bool fa_buffer_take_changes(fa_frame_buffer *buffer, const void *reader, uint8_t *changed) {
    bool known = buffer->reader == reader;
    memcpy(changed, buffer->changed, sizeof buffer->changed);
    memset(buffer->changed, false, sizeof buffer->changed);
    buffer->reader = reader;
    return known;
}

void fa_buffer_forget(fa_frame_buffer *buffer) {
    buffer->rows = 0;
    buffer->undrawn = false;
    buffer->reader = NULL;
    fa_picture_clear(buffer->picture);
}

size_t fa_buffer_most_bytes(const fa_frame_buffer *buffer, int height) {
    return 1 + sizeof buffer->start + (size_t)(height - buffer->rows) * (1 + FA_ROW_BYTES);
}

uint8_t *fa_buffer_save(const fa_frame_buffer *buffer, int height, uint8_t *out) {
    *out++ = (uint8_t)buffer->rows;
    if (buffer->rows) {
        memcpy(out, &buffer->start, sizeof buffer->start);
        out += sizeof buffer->start;
    }
    return fa_pack_rows(buffer->pixels + buffer->rows * FA_ROW_PIXELS, NULL, height - buffer->rows, out);
}

const uint8_t *fa_buffer_load(fa_frame_buffer *buffer, int height, const fa_rom *rom, const uint8_t *in) {
    fa_buffer_forget(buffer);
    buffer->rows = *in++;
    if (buffer->rows) {
        memcpy(&buffer->start, in, sizeof buffer->start);
        in += sizeof buffer->start;
        buffer->start.cartridge.rom = rom; /* the saved one may be gone */
        buffer->undrawn = true;
    }
    return fa_unpack_rows(in, NULL, height - buffer->rows, buffer->pixels + buffer->rows * FA_ROW_PIXELS);
}
