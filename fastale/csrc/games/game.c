/* What follows from a game's row: its screen, its modes and its difficulties. */
#include <string.h>

#include "notation.h"

int fa_screen_height(const fa_game *game) { return game->height ? game->height : game->pal ? 250 : 210; }

bool fa_offers_mode(const fa_game *game, int32_t mode) {
    for (const fa_mode_range *range = game->modes; range < game->modes + FA_MODE_RANGES && range->step; range++)
        if (range->first <= mode && mode <= range->last && (mode - range->first) % range->step == 0) return true;
    return mode == game->modes[0].first;
}

bool fa_offers_difficulty(const fa_game *game, int32_t difficulty) {
    return 0 <= difficulty && difficulty <= 3 && strchr(game->difficulties ? game->difficulties : "0", '0' + difficulty);
}

bool fa_resets_draw(const fa_game *game) { return game->menu != FA_SELECTS || game->before[0].input == FA_IDLE_STEP; }

#define NO_MENU true
#define BY_FORMULA(name, score, lives, over, in_mode, ...) BY_FUNCTION(name, in_mode, )
#define BY_FUNCTION(name, in_mode, ...) \
    static bool name##_is_in(int32_t mode, const uint8_t *ram, const uint8_t *cartridge_ram) { return in_mode; }
#include "table.h"
#undef BY_FUNCTION

bool fa_is_in_mode(const fa_game *game, int32_t mode, const uint8_t *ram, const uint8_t *cartridge_ram) {
    static bool (*const TESTS[])(int32_t, const uint8_t *, const uint8_t *) = {
#define BY_FUNCTION(name, ...) name##_is_in,
#include "table.h"
    };
    return TESTS[game - fa_games](mode, ram, cartridge_ram);
}
