#include "display.h"

/* Where a thread runs its frames. It is too large for a small stack, and one for each console would
   miss the caches. Most frames are drawn at once or never, so it keeps only the last one's picture. */
typedef struct {
    fa_picture picture;
    const fa_frame_buffer *made_for; /* NULL once the picture is of no use */
} workshop;

static _Thread_local workshop this_threads;

void fa_display_init(fa_display *display, const fa_raster *raster, fa_memo *memo, int height) {
    memset(display, 0, offsetof(fa_display, pixels));
    display->raster = raster;
    display->memo = memo;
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
    display->age = 0;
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
    return again.tia.collisions;
}

void fa_display_find_unknown(const fa_display *display, fa_console *console) {
    if (console->tia.unknown) console->tia.collisions = run_again(display, &this_threads, display->shown);
    console->tia.unknown = 0;
}

const uint8_t *fa_display_draw(fa_display *display, fa_frame_buffer *buffer) {
    if (!buffer->undrawn) return buffer->pixels;
    workshop *shop = &this_threads;
    /* Either may have had another frame since, so each must name the other. */
    if (shop->made_for != buffer || buffer->workshop != shop) run_again(display, shop, buffer);
    fa_picture_draw(display->raster, &shop->picture, buffer->drawn, buffer->pixels, buffer->changed);
    buffer->undrawn = false;
    display->drawn_frames++;
    return buffer->pixels;
}

static void swap_buffers(fa_display *display) {
    fa_frame_buffer *older = display->behind;
    display->behind = display->shown;
    display->shown = older;
}

/* Shows a frame of the fast path, without drawing it. `shop` has its picture, or is NULL. */
static void show_undrawn(fa_display *display, const fa_console *start, int rows, workshop *shop) {
    swap_buffers(display);
    fa_frame_buffer *buffer = display->shown;
    /* A shorter frame leaves the pending one visible below it, so that one is drawn now. */
    if (buffer->undrawn && buffer->rows > rows) fa_display_draw(display, buffer), shop = NULL;
    if (shop) shop->made_for = buffer;
    buffer->workshop = shop;
    buffer->rows = rows;
    buffer->undrawn = true;
    memcpy(&buffer->start, start, FA_CONSOLE_BYTES);
    display->fast_frames++;
}

/* Changes nothing but the display's knowledge of the game if the fast path gives up. */
static bool try_fast_path(fa_display *display, fa_console *console, unsigned ignored) {
    fa_console start;
    memcpy(&start, console, FA_CONSOLE_BYTES);
    bool uses_memo = display->age < FA_MEMO_AGES;
    int rows;
    if (uses_memo && fa_memo_recall(display->memo, display->age, &start, console, &rows)) {
        display->recalled_frames++;
        show_undrawn(display, &start, rows, NULL);
        return true;
    }
    workshop *shop = &this_threads;
    if (!run_fast(display, shop, console, ignored)) {
        memcpy(console, &start, FA_CONSOLE_BYTES);
        display->clearing_frames = 0;
        return false;
    }
    display->read_latches |= console->tia.beam.read;
    display->clearing_frames = console->tia.beam.cleared ? display->clearing_frames + 1 : 0;
    if (uses_memo) fa_memo_add(display->memo, display->age, &start, console, shop->picture.rows);
    show_undrawn(display, &start, shop->picture.rows, shop);
    return true;
}

/* Most games clear the collision latches in every frame, and read only a few. Once a game has kept to
   that for a while, the others are ignored. If it then needs one, two frames are run again. */
static unsigned latches_to_ignore(const fa_display *display) {
    enum { WHILE = 16, ALL_LATCHES = (1 << FA_LATCHES) - 1 };
    bool is_habit = display->clearing_frames >= WHILE && display->age == FA_MEMO_AGES;
    return is_habit ? ALL_LATCHES & ~display->read_latches : 0;
}

static bool run_on_fast_path(fa_display *display, fa_console *console) {
    unsigned ignored = latches_to_ignore(display);
    if (try_fast_path(display, console, ignored)) return true;
    if (!ignored && !console->tia.unknown) return false;
    fa_display_find_unknown(display, console);
    return try_fast_path(display, console, 0);
}

void fa_display_run_frame(fa_display *display, fa_console *console) {
    if (console->tia.open || !run_on_fast_path(display, console)) {
        if (!console->tia.open) swap_buffers(display);
        fa_display_draw(display, display->shown);
        fa_run_general(console, display->raster, fa_buffer_overwrite(display->shown));
        display->general_frames++;
    }
    display->age += display->age < FA_MEMO_AGES;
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
    fa_display_leave_memo(display);
    load_buffer(display->behind, display->height, rom, load_buffer(display->shown, display->height, rom, in));
}
