#include "buffers.h"

#include "../../csrc/rows.h"

FA_NOINLINE void run_again_and_draw(const fa_frame_buffer *buffer, const fa_raster *raster) {
    fa_console console = buffer->start;
    fa_log log;
    fa_picture picture;
    if (fa_run_frame(&console, raster, &log, &picture)) raster->draw(&picture, buffer->pixels);
}

bool fa_buffer_draw(fa_frame_buffer *buffer, const fa_raster *raster) {
    if (!buffer->undrawn) return false;
    if (buffer->picture)
        raster->draw(buffer->picture, buffer->pixels);
    else
        run_again_and_draw(buffer, raster);
    buffer->undrawn = false;
    buffer->picture = NULL;
    return true;
}

void fa_buffer_forget(fa_frame_buffer *buffer) {
    buffer->rows = 0;
    buffer->undrawn = false;
    buffer->picture = NULL;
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
