/* The console's two frame buffers, which are drawn only when someone looks, and the choice between
   the fast path and the general one for each frame.

   A buffer's first rows are those of its last frame, and a frame follows from the console at its
   start. So that stands for them in a copy, at a fiftieth of their size. */
#pragma once

#include "../rows.h"
#include "console.h"

typedef struct {
    uint8_t *pixels;
    int rows;            /* how many of them `start` stands for; 0 after a frame on the general path */
    bool undrawn;        /* they are not in `pixels` yet */
    fa_picture *picture; /* of those rows. After a copy it has none, until the frame has run again. */
    const void *reader;  /* who last took the changes, or NULL if they are unknown */
    uint8_t changed[FA_MOST_ROWS + 1];
    fa_console start;
} fa_frame_buffer;

typedef struct {
    const fa_raster *raster;
    int height;
    uint64_t fast_frames, general_frames, drawn_frames;
    fa_frame_buffer *shown, *behind, buffers[2];
    fa_picture *spare;
    /* Most of this is never touched, and so takes no memory. */
    _Alignas(16) uint8_t pixels[2][(FA_MOST_ROWS + 1) * FA_ROW_PIXELS];
    fa_picture pictures[3];
} fa_display;

/* Its pixels are unset until it is cleared or loaded. `height` is at least the console's. */
void fa_display_init(fa_display *, const fa_raster *, int height);
void fa_display_clear(fa_display *);
/* Runs until the frame ends, or else for as long as ALE would before leaving it open. */
void fa_display_run_frame(fa_display *, fa_console *);

/* Gives a buffer's pixels, with nothing owed. */
const uint8_t *fa_display_draw(fa_display *, fa_frame_buffer *);
/* Gives a buffer's memory, for the caller to fill. */
uint8_t *fa_buffer_overwrite(fa_frame_buffer *);
/* Flags the rows that were drawn since that reader last asked. False if any row may have changed. */
bool fa_buffer_take_changes(fa_frame_buffer *, const void *reader, uint8_t *changed);

/* Copy both buffers out and in, within one process. Saving gives the end of the bytes. */
#define FA_MOST_DISPLAY_BYTES (2 * (1 + FA_CONSOLE_BYTES + FA_MOST_PACKED_BYTES))
uint8_t *fa_display_save(const fa_display *, uint8_t *out);
void fa_display_load(fa_display *, const fa_rom *, const uint8_t *in);
