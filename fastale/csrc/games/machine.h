/* A machine is a game in a console, played as ALE plays it: loading, resets, steps, and saved
   states. One thread at a time may use it. This is all that Cython sees of the emulator, and C++
   can include it. */
#pragma once

#include <stddef.h>

#include "../console/twister.h"
#include "game.h"

/* A game with its ROM. Any number of machines and threads can share one. */
typedef struct fa_program fa_program;
typedef struct fa_machine fa_machine;

/* ALE's settings. */
typedef struct {
    double stickiness;
    int32_t frame_skip, frame_limit; /* a limit of 0 or less is none */
    int32_t reward_min, reward_max;
    int32_t paddle_min, paddle_max; /* -1 for the default */
    uint32_t console_seed;
    bool truncates_on_lost_life;
    bool single_precision_paddles; /* not a setting: some of ALE's builds are so */
} fa_options;

typedef struct {
    fa_twister generator;
    int32_t action; /* the code that a sticky frame repeats */
    float strength; /* and the paddle's strength with it */
} fa_sticky;

/* The part of a machine's state that callers may read and write. */
typedef struct {
    fa_sticky sticky;
    fa_twister console_generator; /* only power-on draws from it */
    int32_t frame_number, episode_frame_number;
    int32_t mode, difficulty; /* must be on offer; a new mode waits for the next reset */
} fa_panel;

/* How ALE's states print a generator depends on the C++ library that it was built with. */
typedef enum { FA_LIBSTDCXX, FA_LIBCXX } fa_dialect;

/* Flags for ALE's states. */
enum {
    FA_WITH_GENERATOR = 1, /* writing: add the sticky actions' generator */
    /* Writing: save in full the counters that ALE reduces to flags. Reading: expect those, and
       derive what a state leaves out, where ALE would keep what the console had before. */
    FA_EXACT = 2,
    FA_OWN_COUNTERS = 4, /* reading: the state has those as flags, so keep the machine's */
};
enum { FA_MOST_STATE_BYTES = 20000 };

typedef struct {
    uint64_t fast, general, drawn;
    uint64_t recalled; /* the fast ones that came from the memo */
} fa_frame_counts;

#ifdef __cplusplus
extern "C" {
#endif

/* Call this once, before anything else. */
void fa_machines_init(void);

/* The cartridge kind of that name, such as "F8", or -1. */
int fa_cartridge_named(const char *name);
const char *fa_cartridge_name(int kind);
/* NULL if memory runs out or the image is too short. `md5` has 32 digits. */
fa_program *fa_program_new(const fa_game *, const char *md5, const uint8_t *image, size_t size, bool use_jit);
bool fa_program_has_jit(const fa_program *);
void fa_program_free(fa_program *);

/* NULL if memory runs out. Call fa_load_rom or fa_machine_load next, and free() at the end. */
fa_machine *fa_machine_new(const fa_program *, const char *raster);
const char *fa_raster_name(const fa_machine *);
fa_options *fa_options_of(fa_machine *);
fa_panel *fa_panel_of(fa_machine *);
fa_frame_counts fa_frames_of(const fa_machine *);

/* These two return false if the game's menu never reached the mode. */
bool fa_load_rom(fa_machine *, uint32_t seed);
bool fa_reset(fa_machine *);
/* Makes `action` (below FA_ACTIONS) the held one, unless the old one sticks. */
void fa_stick(fa_machine *, int action, float strength);
/* Plays one frame of the held action, and returns its reward. Does nothing after the game's end. */
int32_t fa_play_frame(fa_machine *);
/* ALE's `act`. */
int32_t fa_step(fa_machine *, int action, float strength);
void fa_poke(fa_machine *, int address, uint8_t value);
/* Applies the rules to RAM from another emulator. `afresh` marks the first frame of a game. */
void fa_follow(fa_machine *, const uint8_t *ram, bool afresh);

bool fa_game_over(const fa_machine *);
bool fa_truncated(const fa_machine *);
int32_t fa_lives_left(const fa_machine *);
/* fa_points_for (game.h), for the frame that was just played or followed. */
int32_t fa_points_won(const fa_machine *, int32_t reward);
/* The score by the game's own counter. False if its states have none. */
bool fa_points(const fa_machine *, int64_t *points);
const uint8_t *fa_ram(const fa_machine *);

/* The frame buffer on screen, or the one behind it: to read, and to overwrite. */
const uint8_t *fa_pixels(fa_machine *, bool behind);
uint8_t *fa_overwrite_pixels(fa_machine *, bool behind);
/* Flags the screen's rows drawn since this reader last asked. False if any row may have changed. */
bool fa_take_changes(fa_machine *, const void *reader, uint8_t *rows);

/* Copy a state between machines of one game in this process. The copy leaves out the panel's two
   generators and its held action. Saving returns the size. */
enum { FA_MOST_COPY_BYTES = 88000 };
size_t fa_machine_save(const fa_machine *, uint8_t *out);
void fa_machine_load(fa_machine *, const uint8_t *saved);

/* The bytes of ALE 0.12's ALEState.serialize(). Writing returns the size. Reading is safe on any
   bytes: it returns NULL, or else names the bad field and changes nothing. It does not touch the
   frame buffers. */
size_t fa_write_state(const fa_machine *, int flags, fa_dialect, uint8_t *out);
const char *fa_read_state(fa_machine *, int flags, const uint8_t *bytes, size_t size, fa_dialect *found);

#ifdef __cplusplus
}
#endif
