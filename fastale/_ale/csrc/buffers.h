/* ALE's two frame buffers, which are drawn only when someone looks.

   A buffer's first rows are those of its last frame, and a frame follows from the console at its
   start. So that stands for them in a copy, at a fiftieth of their size. */
#ifndef FASTALE_BUFFERS_H
#define FASTALE_BUFFERS_H

#include "../../csrc/engine/console.h"

typedef struct {
    uint8_t *pixels;
    int rows;            /* how many of them `start` stands for; 0 if the engine did not run its last frame */
    bool undrawn;        /* they are not in `pixels` yet */
    fa_picture *picture; /* of those rows. After a copy it has none, until the frame has run again. */
    const void *reader;  /* who last took the changes, or NULL if they are unknown */
    uint8_t changed[FA_MOST_ROWS + 1];
    fa_console start;
} fa_frame_buffer;

/* Takes the picture of a frame that began at `start`, and leaves the old one as the spare. */
void fa_buffer_take(fa_frame_buffer *, const fa_console *start, fa_picture **spare);
void fa_buffer_draw(fa_frame_buffer *, const fa_raster *, fa_picture **spare);
/* Flags the rows that were drawn since that reader last asked. False if any row may have changed. */
bool fa_buffer_take_changes(fa_frame_buffer *, const void *reader, uint8_t *changed);
/* Makes `pixels` all that the buffer holds, for someone who is about to write there. */
void fa_buffer_forget(fa_frame_buffer *);

/* Copy a buffer of that height out and in. Both give the end of the bytes. */
size_t fa_buffer_most_bytes(const fa_frame_buffer *, int height);
uint8_t *fa_buffer_save(const fa_frame_buffer *, int height, uint8_t *out);
const uint8_t *fa_buffer_load(fa_frame_buffer *, int height, const fa_rom *, const uint8_t *in);

#endif
