/* Loading a ROM, and starting a game in a chosen mode, with the same presses as ALE. */
#include <string.h>

#include "notation.h"
#include "state.h"

/* ALE hangs on a menu that never reaches the mode; we give up after PATIENCE frames or steps. Real
   menus take a few thousand at most. */
enum { PATIENCE = 50000, WARM_UP_FRAMES = 60, RESET_FRAMES = 4 };

static void power_on(fa_machine *m) {
    fa_power_on(&m->state.console, &m->state.panel.console_generator);
    fa_display_clear(&m->display);
    fa_enter_memo(&m->paths);
}

static void press(fa_machine *m, fa_input input, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        if (input == FA_IDLE_STEP) fa_step(m, FA_NOOP, 1);
        else if (input == FA_SELECT) fa_run_input(m, input, 1);
        else fa_run_and_judge(m, input, 1);
    }
    if (input == FA_RESET) m->state.panel.sticky.action = FA_NOOP, m->state.panel.sticky.strength = 1;
    if (input == FA_SELECT) fa_run_and_judge(m, FA_NOOP, 1), fa_count_frame(m);
}

/* Charges `presses` to the patience that is left. False once it has run out. */
static bool can_spend(int *patience, int presses) { return (*patience -= presses) >= 0; }

static void tap(fa_machine *m, fa_input action) { fa_step(m, action, 1), fa_step(m, FA_NOOP, 1); }

/* double_dunk's menu has a line for each bit of the mode. */
static void set_option_lines(fa_machine *m, int *patience) {
    static const uint8_t SHOWN_BY[4] = {0x08, 0x10, 0x04, 0x20};
    const uint8_t *ram = m->state.console.ram;
    press(m, FA_SELECT, 1);
    for (int bit = -1; bit < 4; bit++) {
        for (uint8_t line = ram[48]; ram[48] == line && can_spend(patience, 2);) tap(m, FA_DOWN);
        if (bit < 0) continue; /* the first line has no option */
        bool wanted = m->state.panel.mode >> bit & 1;
        while (!(ram[0] & SHOWN_BY[bit]) == wanted && can_spend(patience, 2)) tap(m, wanted ? FA_RIGHT : FA_LEFT);
    }
    press(m, FA_RESET, RESET_FRAMES);
    tap(m, FA_UPFIRE);
}

static void choose_cube(fa_machine *m, int *patience) {
    const uint8_t *ram = m->state.console.ram;
    int32_t cube = m->state.tally.kept[0] = m->state.panel.mode < 100 ? 1 : m->state.panel.mode / 100;
    while (d(31) != cube && can_spend(patience, 1)) fa_step(m, FA_RIGHT, 1);
}

static void select_mode(fa_machine *m, int *patience) {
    const fa_console *console = &m->state.console;
    /* adventure lays out its world by how long SELECT is held. */
    bool randomly = m->game->menu == FA_RANDOM_SELECTS;
    press(m, m->game->before[0].input, m->game->before[0].frames);
    while (!fa_is_in_mode(m->program->row, m->state.panel.mode, console->ram, console->cartridge.ram)) {
        int hold = randomly ? 2 + (int)(fa_twister_draw(&m->state.panel.sticky.generator) % 256) : m->game->hold;
        if (!can_spend(patience, hold + 1)) break;
        press(m, FA_SELECT, hold);
        if (randomly) fa_step(m, FA_NOOP, 1);
    }
    press(m, FA_RESET, RESET_FRAMES);
    if (m->game->menu == FA_SELECT_THEN_CUBE) choose_cube(m, patience);
}

bool fa_reset(fa_machine *m) {
    const fa_game *game = m->game;
    fa_state *state = &m->state;
    int patience = PATIENCE;
    state->panel.episode_frame_number = 0;
    state->paddles[0] = state->paddles[1] = plus(state->paddle_min, state->paddle_max) / 2;
    power_on(m);
    press(m, FA_NOOP, WARM_UP_FRAMES);
    press(m, FA_RESET, RESET_FRAMES);
    fa_clear_tally(game, &state->tally, state->panel.mode);
    if (game->menu == FA_OPTION_LINES) set_option_lines(m, &patience);
    else if (game->hold || game->menu != FA_SELECTS) select_mode(m, &patience);
    press(m, FA_RESET, RESET_FRAMES);
    for (int i = 0; i < FA_MOST_PRESSES; i++) press(m, game->start[i].input, game->start[i].frames);
    return patience >= 0;
}

static void set_tv(fa_tia *tia, const fa_game *game, bool pal) {
    tia->first_line = game->first_line ? game->first_line : 34;
    tia->height = pal == game->pal ? fa_screen_height(game) : 210;
    tia->most_lines = pal ? 342 : 290;
    tia->loses_colour = pal;
    tia->allows_blanks = !game->hides_hmove;
}

bool fa_load_rom(fa_machine *m, uint32_t seed) {
    const fa_game *game = m->game;
    const fa_options *options = &m->options;
    fa_state *state = &m->state;
    memset(state, 0, sizeof *state);
    fa_twister_seed(&state->panel.sticky.generator, seed);
    fa_twister_seed(&state->panel.console_generator, options->console_seed);
    fa_console_init(&state->console, &m->program->rom, &state->panel.console_generator);

    /* ALE quirk: it plays these frames as NTSC to detect PAL, and they leave their trace in RAM. */
    set_tv(&state->console.tia, game, false);
    power_on(m);
    state->panel.difficulty = game->loads_with_switches;
    fa_set_controls(m, FA_NOOP);
    for (int frame = 0; frame < WARM_UP_FRAMES; frame++) fa_run_frame(&m->paths, &m->display, &state->console);
    set_tv(&state->console.tia, game, game->pal);
    power_on(m);

    bool has_paddles = game->controller >= FA_FIRST_PADDLE;
    int32_t paddle_max = game->paddle_max ? game->paddle_max : options->paddle_max;
    state->paddle_min = has_paddles && options->paddle_min != -1 ? options->paddle_min : FA_PADDLE_MIN;
    state->paddle_max = has_paddles && paddle_max != -1 ? paddle_max : FA_PADDLE_MAX;
    state->panel.difficulty = 0;
    state->panel.mode = game->modes[0].first;
    return fa_reset(m);
}
