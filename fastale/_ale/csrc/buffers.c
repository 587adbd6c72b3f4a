#include "buffers.h"

#include "../../csrc/rows.h"

void fa_buffer_run_again(fa_frame_buffer *buffer, const fa_raster *raster, fa_picture *picture) {
    fa_console console = buffer->start;
    fa_log log;
    fa_run_frame(&console, raster, &log, picture); /* it was not declined the first time */
    buffer->picture = picture;
}

void fa_buffer_forget(fa_frame_buffer *buffer) {
    buffer->rows = 0;
    buffer->undrawn = false;
    buffer->picture = NULL;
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
