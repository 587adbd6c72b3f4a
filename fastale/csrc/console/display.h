/* The two frame buffers, which are drawn only when someone looks at them.

   ALE quirk: the buffers swap at each frame's start, and rows that a frame does not reach keep the
   pixels of two frames before. Many PAL games do this in every frame.

   The rows that a frame does reach follow from the console at its start. So a copy of a buffer
   holds that console in their place, at a fiftieth of their size. */
#pragma once

#include "../rows.h"
#include "console.h"

typedef struct {
    uint8_t *pixels;
    int rows;             /* the rows that follow from `start`; 0 after the general path */
    bool undrawn;         /* those rows are not in `pixels` yet */
    const void *workshop; /* where their picture was recorded (display.c), or NULL */
    fa_picture *drawn;    /* the picture that `pixels` shows; empty if that is unknown */
    const void *reader;   /* who last took the changes, or NULL if they are unknown */
    uint8_t changed[FA_MOST_ROWS + 1];
    fa_console start;
} fa_frame_buffer;

typedef struct {
    const fa_raster *raster;
    int height;
    uint64_t drawn_frames;
    fa_frame_buffer *shown, *behind, buffers[2];
    /* Most of these pages are never touched, and so take no memory. */
    _Alignas(16) uint8_t pixels[2][(FA_MOST_ROWS + 1) * FA_ROW_PIXELS];
    fa_picture pictures[2];
} fa_display;

/* The pixels are undefined until a clear or a load. `height` is at least the TIA's. */
void fa_display_init(fa_display *, const fa_raster *, int height);
void fa_display_clear(fa_display *);

/* Shows the frame that follows from `start`, which is known to take the fast path and reach `rows`. */
void fa_display_show(fa_display *, const fa_console *start, int rows);
/* These two run a frame as in console.h, and show it. `start` is a copy of the console. */
bool fa_display_run_fast(fa_display *, const fa_console *start, fa_console *, unsigned ignored);
void fa_display_run_general(fa_display *, fa_console *);
/* Works out the console's unknown collision latches, by running its last frame again. Call it before
   serialising the latches, or overwriting the buffer that is shown. */
void fa_display_find_unknown(const fa_display *, fa_console *);

/* Returns a buffer's pixels, after drawing any that are pending. */
const uint8_t *fa_display_draw(fa_display *, fa_frame_buffer *);
/* Drops any pending frame, and returns the buffer's memory for the caller to fill. */
uint8_t *fa_buffer_overwrite(fa_frame_buffer *);
/* Flags the rows drawn since this reader last asked. False if any row may have changed. */
bool fa_buffer_take_changes(fa_frame_buffer *, const void *reader, uint8_t *changed);

/* Copy both buffers out and in, within one process. Saving returns the end of the bytes. */
#define FA_MOST_DISPLAY_BYTES (2 * (1 + FA_CONSOLE_BYTES + FA_MOST_PACKED_BYTES))
uint8_t *fa_display_save(const fa_display *, uint8_t *out);
void fa_display_load(fa_display *, const fa_rom *, const uint8_t *in);
