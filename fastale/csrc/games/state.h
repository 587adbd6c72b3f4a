/* The inside of a machine, for the files of this folder. */
#pragma once

#include "../console/paths.h"
#include "machine.h"

enum { FA_MD5_DIGITS = 32, FA_PADDLE_MIN = 27450, FA_PADDLE_MAX = 790196 };

struct fa_program {
    fa_game game;
    const fa_game *row; /* in the table */
    char md5[FA_MD5_DIGITS + 1];
    fa_rom rom;
    fa_memo *memo;
};

/* With the frame buffers, a copy of this is a whole state. */
typedef struct {
    fa_panel panel;
    int32_t paddles[2], paddle_min, paddle_max; /* resistances; paddles[0] is the player's */
    fa_tally tally;
    fa_console console;
} fa_state;

struct fa_machine {
    const fa_program *program;
    const fa_game *game;
    fa_options options;
    fa_state state;
    fa_paths paths;
    fa_display display;
};

/* Runs a frame with that input held, without applying the game's rules. */
void fa_run_input(fa_machine *, fa_input, float strength);
/* Runs such a frame, and then applies the rules. */
void fa_run_and_judge(fa_machine *, fa_input, float strength);
void fa_count_frame(fa_machine *);
/* Sets the console's controls from an input and the paddles. */
void fa_set_controls(fa_machine *, fa_input);
