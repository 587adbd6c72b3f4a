#include "display.h"

void fa_display_init(fa_display *display, const fa_raster *raster, int height) {
    memset(display, 0, offsetof(fa_display, pixels));
    display->raster = raster;
    display->height = height;
    for (int i = 0; i < 2; i++) {
        display->buffers[i].pixels = display->pixels[i];
        display->buffers[i].picture = &display->pictures[i];
    }
    display->shown = &display->buffers[0];
    display->behind = &display->buffers[1];
    display->spare = &display->pictures[2];
}

uint8_t *fa_buffer_overwrite(fa_frame_buffer *buffer) {
    buffer->rows = 0;
    buffer->undrawn = false;
    buffer->reader = NULL;
    fa_picture_clear(buffer->picture);
    return buffer->pixels;
}

void fa_display_clear(fa_display *display) {
    for (int i = 0; i < 2; i++) memset(fa_buffer_overwrite(&display->buffers[i]), 0, (size_t)display->height * FA_ROW_PIXELS);
}

/* Runs a frame into the spare picture, comparing it with the buffer's. If `start` is given, the
   console is first set to it. */
static bool run_fast(fa_display *display, const fa_frame_buffer *buffer, const fa_console *start, fa_console *console) {
    /* The log is too large for a small stack, and one for each console would miss the caches. */
    static _Thread_local fa_log log;
    if (start) memcpy(console, start, FA_CONSOLE_BYTES);
    return fa_run_fast(console, &(fa_output){display->raster, &log, display->spare, buffer->picture});
}

static void take_spare(fa_display *display, fa_frame_buffer *buffer) {
    fa_picture *old = buffer->picture;
    buffer->picture = display->spare;
    display->spare = old;
}

const uint8_t *fa_display_draw(fa_display *display, fa_frame_buffer *buffer) {
    if (!buffer->undrawn) return buffer->pixels;
    if (buffer->picture->rows != buffer->rows) {
        fa_console again;
        run_fast(display, buffer, &buffer->start, &again); /* it succeeded the first time */
        take_spare(display, buffer);
    }
    display->raster->draw(buffer->picture, buffer->pixels);
    uint8_t *__restrict changed = buffer->changed, *__restrict stale = buffer->picture->stale;
    for (int y = 0; y <= FA_MOST_ROWS; y++) changed[y] |= stale[y], stale[y] = false;
    buffer->undrawn = false;
    display->drawn_frames++;
    return buffer->pixels;
}

/* Leaves the console and the buffer as they were if the fast path gives up. */
static bool try_fast_path(fa_display *display, fa_frame_buffer *buffer, fa_console *console) {
    fa_console start;
    memcpy(&start, console, FA_CONSOLE_BYTES);
    if (!run_fast(display, buffer, NULL, console)) {
        memcpy(console, &start, FA_CONSOLE_BYTES);
        return false;
    }
    /* A shorter frame leaves the pending one visible below it, so that one is drawn now. Drawing
       may overwrite the spare picture, in which case the new frame is run again. */
    if (buffer->undrawn && buffer->rows > display->spare->rows) {
        const fa_picture *made = display->spare;
        fa_display_draw(display, buffer);
        if (display->spare != made) run_fast(display, buffer, &start, console);
    }
    take_spare(display, buffer);
    buffer->rows = buffer->picture->rows;
    buffer->undrawn = true;
    memcpy(&buffer->start, &start, FA_CONSOLE_BYTES);
    return true;
}

void fa_display_run_frame(fa_display *display, fa_console *console) {
    if (!console->tia.open) {
        fa_frame_buffer *older = display->behind;
        display->behind = display->shown;
        display->shown = older;
        if (try_fast_path(display, older, console)) {
            display->fast_frames++;
            return;
        }
    }
    fa_display_draw(display, display->shown);
    fa_run_general(console, display->raster, fa_buffer_overwrite(display->shown));
    display->general_frames++;
}

bool fa_buffer_take_changes(fa_frame_buffer *buffer, const void *reader, uint8_t *changed) {
    bool known = buffer->reader == reader;
    memcpy(changed, buffer->changed, sizeof buffer->changed);
    memset(buffer->changed, false, sizeof buffer->changed);
    buffer->reader = reader;
    return known;
}

static uint8_t *save_buffer(const fa_frame_buffer *buffer, int height, uint8_t *out) {
    *out++ = (uint8_t)buffer->rows;
    if (buffer->rows) memcpy(out, &buffer->start, FA_CONSOLE_BYTES), out += FA_CONSOLE_BYTES;
    return fa_pack_rows(buffer->pixels + buffer->rows * FA_ROW_PIXELS, NULL, height - buffer->rows, out);
}

uint8_t *fa_display_save(const fa_display *display, uint8_t *out) {
    return save_buffer(display->behind, display->height, save_buffer(display->shown, display->height, out));
}

static const uint8_t *load_buffer(fa_frame_buffer *buffer, int height, const fa_rom *rom, const uint8_t *in) {
    fa_buffer_overwrite(buffer);
    buffer->rows = *in++;
    if (buffer->rows) {
        memcpy(&buffer->start, in, FA_CONSOLE_BYTES), in += FA_CONSOLE_BYTES;
        buffer->start.cartridge.rom = rom; /* the saved ROM may differ in having JIT code */
        buffer->undrawn = true;
    }
    return fa_unpack_rows(in, NULL, height - buffer->rows, buffer->pixels + buffer->rows * FA_ROW_PIXELS);
}

void fa_display_load(fa_display *display, const fa_rom *rom, const uint8_t *in) {
    load_buffer(display->behind, display->height, rom, load_buffer(display->shown, display->height, rom, in));
}
