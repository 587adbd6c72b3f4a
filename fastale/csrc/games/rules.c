/* Turns the rows of table.h into fa_games, and applies a game's rules after each frame. */
#include "../console/cartridge.h"
#include "own_rules.h"

#define BY_FORMULA(name, score, lives, is_over, ...) RULES_OF(name) { S = (score), L = (lives), t->over = (is_over); }
#define BY_FUNCTION(...)
#include "table.h"
#undef BY_FORMULA
#undef BY_FUNCTION

#define ONE(action) (1 << FA_##action)
enum {
    ALL = (1 << FA_ACTIONS) - 1,
    FOUR_WAYS = ONE(NOOP) | ONE(UP) | ONE(RIGHT) | ONE(LEFT) | ONE(DOWN),
    EIGHT_WAYS = FOUR_WAYS | ONE(UPRIGHT) | ONE(UPLEFT) | ONE(DOWNRIGHT) | ONE(DOWNLEFT),
    SIDEWAYS_AND_FIRE = ONE(NOOP) | ONE(FIRE) | ONE(RIGHT) | ONE(LEFT) | ONE(RIGHTFIRE) | ONE(LEFTFIRE),
    FOUR_WAYS_AND_FIRE = FOUR_WAYS | SIDEWAYS_AND_FIRE | ONE(UPFIRE) | ONE(DOWNFIRE),
};

const fa_game fa_games[] = {
#define BY_FORMULA(name, score, lives, over, in_mode, ...) {#name, judge_##name, true, __VA_ARGS__},
#define BY_FUNCTION(name, in_mode, ...) {#name, judge_##name, false, __VA_ARGS__},
#include "table.h"
};

const fa_game *fa_game_named(const char *name) {
    for (size_t row = 0; row < sizeof fa_games / sizeof *fa_games; row++)
        if (!strcmp(fa_games[row].name, name)) return &fa_games[row];
    return NULL;
}

void fa_clear_tally(const fa_game *game, fa_tally *t, int32_t mode) {
    *t = (fa_tally){.lives = game->first_lives, .kept = {game->first_kept}, .mode = mode};
}

void fa_judge(const fa_game *game, fa_tally *t, const uint8_t *ram, const uint8_t *cartridge_ram) {
    int32_t before = S;
    t->change = 0;
    game->judge(t, ram, cartridge_ram);
    if (!game->has_formula) return;
    if (game->freezes && t->over) S = before;
    int32_t reward = t->change = minus(S, before);
    if (reward < 0) reward = game->never_negative ? 0 : reward + game->pays_across_rollover * fa_rollover(game);
    if (reward > 1 && game->at_most_one) reward = 1;
    if (reward == game->ignores_reward) reward = 0;
    t->reward = game->negates ? minus(0, reward) : reward;
}

int32_t fa_rollover(const fa_game *game) { return game->rolls_over_at ? game->rolls_over_at : 1000000; }

int32_t fa_points_for(const fa_game *game, const fa_tally *t, int32_t reward) {
    int32_t top = fa_rollover(game), before = minus(S, t->change), fall = t->change < reward ? t->change : reward;
    if (game->tops_out && S > top) return before < top ? minus(top, before) : 0;
    /* A fall of over half the counter's range is a wrap-around: no game takes that much at once. */
    return -top <= fall && fall < -top / 2 ? fall + top : reward;
}

int32_t fa_lives(const fa_game *game, const fa_tally *t) {
    return game->lives_of ? game->lives_of(t) : t->over ? 0 : L;
}
