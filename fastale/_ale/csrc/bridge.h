/* Puts the engine under one of ALE's emulators.

   ALE runs every frame, in resets too, through one virtual method of its video chip. Giving that
   one chip its own copy of the method table redirects it, and touches no other emulator. */
#ifndef FASTALE_BRIDGE_H
#define FASTALE_BRIDGE_H

#include "buffers.h"
#include "chips.h"

typedef struct {
    ale_method methods[ALE_VIDEO_TABLE_WORDS];
    uint64_t frames_run, frames_declined, frames_drawn;
    fa_cartridge_kind kind;
    ale_chips chips; /* its `system` is NULL once ALE has destroyed them */
    const int *screen_rows;
    bool shows_current, shows_previous; /* ALE has made its screen from that buffer */
    const fa_raster *raster;
    void *owner, (*release)(void *owner);
    fa_frame_buffer buffers[2];
    fa_console console;
    fa_picture *spare, pictures[3]; /* each buffer has one of the other two */
} fa_bridge;

/* Finds ALE in a library that is loaded already. Gives the symbol that is missing or wrong, or NULL. */
const char *fa_bridge_init(const char *library);

/* The rest take the C++ ALEInterface. This gives the owner of its bridge, or NULL. */
void *fa_bridge_owner(void *interface);

/* Finds the chips, and fills in `kind` and `chips.image`. False if the engine cannot run them. */
bool fa_bridge_survey(fa_bridge *, void *interface);

/* Takes over the frames until ALE destroys the console, as loading a ROM does, and then calls `release`. */
void fa_bridge_attach(fa_bridge *, const fa_rom *, const fa_raster *, void *owner, void (*release)(void *));

/* The buffer that the interface's screen is a copy of. NULL without a bridge, or where ALE blends two. */
fa_frame_buffer *fa_bridge_screen(void *interface);

/* The buffer on show, or with `behind` the other. */
fa_frame_buffer *fa_bridge_buffer(fa_bridge *, bool behind);
void fa_bridge_draw(fa_bridge *, fa_frame_buffer *);

/* Copy the chips and both buffers out and in, within one process and one ROM. Saving gives the size. */
size_t fa_bridge_most_bytes(const fa_bridge *);
size_t fa_bridge_save(fa_bridge *, uint8_t *out);
void fa_bridge_load(fa_bridge *, const uint8_t *in);

#endif
