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
    fa_picture *picture; /* of an undrawn frame; NULL if the frame has to run again */
    fa_console start;
} fa_frame_buffer;

/* Runs an undrawn frame again, to give it that picture. */
void fa_buffer_run_again(fa_frame_buffer *, const fa_raster *, fa_picture *);
/* Makes `pixels` all that the buffer holds, for someone who is about to write there. */
void fa_buffer_forget(fa_frame_buffer *);

/* Copy a buffer of that height out and in. Both give the end of the bytes. */
size_t fa_buffer_most_bytes(const fa_frame_buffer *, int height);
uint8_t *fa_buffer_save(const fa_frame_buffer *, int height, uint8_t *out);
const uint8_t *fa_buffer_load(fa_frame_buffer *, int height, const fa_rom *, const uint8_t *in);

#endif
