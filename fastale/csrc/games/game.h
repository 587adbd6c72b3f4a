/* What is known of each game, and its rules: how score, lives and the game's end follow from RAM.
   C++ can include this file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* ALE's action codes. The other inputs are for resets. */
typedef enum {
    FA_NOOP, FA_FIRE, FA_UP, FA_RIGHT, FA_LEFT, FA_DOWN, FA_UPRIGHT, FA_UPLEFT, FA_DOWNRIGHT, FA_DOWNLEFT,
    FA_UPFIRE, FA_RIGHTFIRE, FA_LEFTFIRE, FA_DOWNFIRE, FA_UPRIGHTFIRE, FA_UPLEFTFIRE, FA_DOWNRIGHTFIRE,
    FA_DOWNLEFTFIRE, FA_ACTIONS,
    FA_RESET = FA_ACTIONS, FA_SELECT, /* the console's switches */
    FA_IDLE_STEP,                     /* a whole step of FA_NOOP, as an agent would take it */
} fa_input;

typedef enum { FA_LEFT_JOYSTICK, FA_RIGHT_JOYSTICK, FA_FIRST_PADDLE, FA_SECOND_PADDLE } fa_controller;
/* How a reset gets to the mode. Most games count through theirs with the SELECT switch. */
typedef enum { FA_SELECTS, FA_RANDOM_SELECTS, FA_OPTION_LINES, FA_SELECT_THEN_CUBE } fa_menu;

typedef struct {
    uint16_t input, frames;
} fa_press;

typedef struct {
    int first, last, step;
} fa_mode_range;

/* The tally: what a game's rules remember from frame to frame. */
typedef struct {
    int32_t reward, score, lives; /* the last frame's */
    int32_t change;               /* of the score in that frame, which the reward may not show */
    int32_t kept[5];              /* values that only this game's rules use */
    int32_t mode;                 /* of the last reset */
    bool over, latch;
} fa_tally;

enum { FA_MOST_PRESSES = 3, FA_MODE_RANGES = 3 };

typedef struct {
    const char *name;
    void (*judge)(fa_tally *, const uint8_t *ram, const uint8_t *cartridge_ram);
    bool has_formula;

    int cartridge; /* an fa_cartridge_kind */
    /* The tally's fields in ALE's states, in order: Reward, Score, Over, Lives, F for the latch, or
       a digit for that index of `kept`. `a` to `e` index `kept` too, but ALE saves only whether
       those are 0. */
    const char *saved;
    int first_lives;
    uint32_t minimal_actions; /* a bit for each code */

    /* The rest is 0 unless the row says otherwise. */
    bool pal, hides_hmove;
    int first_line, height; /* 0 for the defaults */
    fa_controller controller;
    int32_t paddle_max;
    bool ignores_fire; /* an action with FIRE is played as FA_NOOP */
    int loads_with_switches; /* the difficulty during ALE's PAL test, before the first reset */

    /* A formula's reward is the change in its score, and then these apply. */
    int32_t ignores_reward;
    bool pays_across_rollover, never_negative, at_most_one, negates;
    bool freezes; /* the score stands still while the game is over */
    int32_t first_kept;
    int32_t rolls_over_at; /* what the score loses when it wraps around; 0 for a million */
    bool tops_out;         /* the digits turn into symbols instead of wrapping around */
    int32_t (*lives_of)(const fa_tally *); /* NULL unless the lives need working out */

    const char *difficulties;              /* as digits, such as "0123"; NULL for "0" */
    fa_mode_range modes[FA_MODE_RANGES];   /* the default comes first */
    fa_menu menu;
    int hold;                              /* frames for which each SELECT is held */
    fa_press before[1];                    /* pressed before the menu is worked */
    fa_press start[FA_MOST_PRESSES];       /* pressed at the end of a reset */
} fa_game;

#ifdef __cplusplus
extern "C" {
#endif

extern const fa_game fa_games[]; /* in the order of table.h */
/* NULL if no game has that name. */
const fa_game *fa_game_named(const char *name);
int fa_screen_height(const fa_game *);
bool fa_offers_mode(const fa_game *, int32_t mode);
/* Difficulty 0 can always be played, even where it is not on offer. */
bool fa_offers_difficulty(const fa_game *, int32_t difficulty);
bool fa_is_in_mode(const fa_game *, int32_t mode, const uint8_t *ram, const uint8_t *cartridge_ram);
/* Whether a reset takes steps, and so draws from the sticky actions' generator. */
bool fa_resets_draw(const fa_game *);

void fa_clear_tally(const fa_game *, fa_tally *, int32_t mode);
/* Applies the rules after a frame. */
void fa_judge(const fa_game *, fa_tally *, const uint8_t *ram, const uint8_t *cartridge_ram);
/* What the score loses when it wraps around. */
int32_t fa_rollover(const fa_game *);
/* The points really won in the frame just judged: its reward, unless the score wrapped around. */
int32_t fa_points_for(const fa_game *, const fa_tally *, int32_t reward);
int32_t fa_lives(const fa_game *, const fa_tally *);

#ifdef __cplusplus
}
#endif
