#include "display.h"

/* Where a thread records its frames. A picture is too large for a small stack, and one for each console
   would miss the caches. Most frames are drawn at once or never, so only the last one is kept. */
typedef struct {
    fa_picture picture;
    const fa_frame_buffer *made_for; /* NULL once the picture is of no use */
} workshop;

static FA_THREAD_LOCAL workshop own_workshop;

void fa_display_init(fa_display *display, const fa_raster *raster, int height) {
    memset(display, 0, offsetof(fa_display, pixels));
    display->raster = raster;
    display->height = height;
    for (int i = 0; i < 2; i++) {
        display->buffers[i].pixels = display->pixels[i];
        display->buffers[i].drawn = &display->pictures[i];
    }
    display->shown = &display->buffers[0];
    display->behind = &display->buffers[1];
}

uint8_t *fa_buffer_overwrite(fa_frame_buffer *buffer) {
    buffer->rows = 0;
    buffer->undrawn = false;
    buffer->reader = NULL;
    buffer->workshop = NULL;
    fa_picture_clear(buffer->drawn);
    return buffer->pixels;
}

void fa_display_clear(fa_display *display) {
    for (int i = 0; i < 2; i++) memset(fa_buffer_overwrite(&display->buffers[i]), 0, (size_t)display->height * FA_ROW_PIXELS);
}

static bool run_fast(const fa_display *display, workshop *shop, fa_console *console, unsigned ignored) {
    shop->made_for = NULL;
    return fa_run_fast(console, display->raster, &shop->picture, ignored);
}

/* Runs a buffer's frame again, which succeeded the first time. Returns all the collisions after it. */
static uint16_t run_again(const fa_display *display, workshop *shop, const fa_frame_buffer *buffer) {
    fa_console again;
    memcpy(&again, &buffer->start, FA_CONSOLE_BYTES);
    run_fast(display, shop, &again, 0);
    shop->made_for = buffer;
    return again.tia.collisions;
}

void fa_display_find_unknown(const fa_display *display, fa_console *console) {
    if (!console->tia.unknown) return;
    console->tia.collisions = run_again(display, &own_workshop, display->shown);
    console->tia.unknown = 0;
}

const uint8_t *fa_display_draw(fa_display *display, fa_frame_buffer *buffer) {
    if (!buffer->undrawn) return buffer->pixels;
    workshop *shop = &own_workshop;
    /* Either may have had another frame since, so each must name the other. */
    if (shop->made_for != buffer || buffer->workshop != shop) run_again(display, shop, buffer);
    fa_picture_draw(display->raster, &shop->picture, buffer->drawn, buffer->pixels, buffer->changed);
    shop->made_for = NULL;
    buffer->undrawn = false;
    display->drawn_frames++;
    return buffer->pixels;
}

static void swap_buffers(fa_display *display) {
    fa_frame_buffer *older = display->behind;
    display->behind = display->shown;
    display->shown = older;
}

void fa_display_show(fa_display *display, const fa_console *start, int rows) {
    swap_buffers(display);
    fa_frame_buffer *buffer = display->shown;
    /* A shorter frame leaves the pending one visible below it, so that one is drawn now. */
    if (buffer->undrawn && buffer->rows > rows) fa_display_draw(display, buffer);
    buffer->workshop = NULL;
    buffer->rows = rows;
    buffer->undrawn = true;
    memcpy(&buffer->start, start, FA_CONSOLE_BYTES);
}

bool fa_display_run_fast(fa_display *display, const fa_console *start, fa_console *console, unsigned ignored) {
    workshop *shop = &own_workshop;
    if (!run_fast(display, shop, console, ignored)) return false;
    /* That buffer is about to be shown. If its pending frame is drawn first, this picture is lost. */
    shop->made_for = display->behind;
    display->behind->workshop = NULL;
    fa_display_show(display, start, shop->picture.rows);
    display->shown->workshop = shop;
    return true;
}

void fa_display_run_general(fa_display *display, fa_console *console) {
    if (!console->tia.open) swap_buffers(display);
    fa_display_draw(display, display->shown);
    fa_run_general(console, display->raster, fa_buffer_overwrite(display->shown));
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
