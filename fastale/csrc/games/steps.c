/* From an action to the console's controls, and ALE's step. */
#include <math.h>
#include <string.h>

#include "notation.h"
#include "state.h"

/* The four directions are the right joystick's bits in SWCHA. */
enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8, FIRE = 16 };
enum { RESET_SWITCH = 1, SELECT_SWITCH = 2, SWITCHES_AT_REST = 0x3F, PADDLE_STEP = 23000 };

static const uint8_t BUTTONS[FA_SELECT + 1] = {
    0, FIRE, UP, RIGHT, LEFT, DOWN, UP | RIGHT, UP | LEFT, DOWN | RIGHT, DOWN | LEFT,
    FIRE | UP, FIRE | RIGHT, FIRE | LEFT, FIRE | DOWN, FIRE | UP | RIGHT, FIRE | UP | LEFT, FIRE | DOWN | RIGHT,
    FIRE | DOWN | LEFT,
};

static void move_paddles(fa_machine *m, unsigned buttons, float strength) {
    fa_state *state = &m->state;
    /* ALE quirk: a move too large for an int becomes INT32_MIN, as the cast gives on x86-64. */
    double exact = PADDLE_STEP * fabs(strength);
    if (m->options.single_precision_paddles) exact = PADDLE_STEP * fabsf(strength);
    int32_t move = exact < 2147483648.0 ? (int32_t)exact : INT32_MIN;
    state->paddles[0] = plus(state->paddles[0], buttons & LEFT ? move : buttons & RIGHT ? minus(0, move) : 0);
    for (int32_t *paddle = state->paddles; paddle < state->paddles + 2; paddle++) {
        if (*paddle < state->paddle_min) *paddle = state->paddle_min;
        if (*paddle > state->paddle_max) *paddle = state->paddle_max;
    }
}

void fa_set_controls(fa_machine *m, fa_input input) {
    fa_controller controller = m->game->controller;
    unsigned buttons = BUTTONS[input], pressed = (input == FA_RESET) * RESET_SWITCH | (input == FA_SELECT) * SELECT_SWITCH;
    fa_controls *controls = &m->state.console.controls;
    *controls = (fa_controls){0xFF, (uint8_t)((SWITCHES_AT_REST ^ pressed) | m->state.panel.difficulty << 6),
                              {true, true}, {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX}};
    if (controller < FA_FIRST_PADDLE) {
        controls->joysticks ^= (buttons & ~FIRE) << (controller == FA_LEFT_JOYSTICK ? 4 : 0);
        controls->fire_released[controller] = !(buttons & FIRE);
        return;
    }
    bool second = controller == FA_SECOND_PADDLE;
    if (buttons & FIRE) controls->joysticks ^= 0x80 >> second;
    controls->paddle_resistances[second] = m->state.paddles[0];
    controls->paddle_resistances[!second] = m->state.paddles[1];
    /* ALE quirk: pong has paddles in the right port too, and they stay at resistance 0. */
    if (second) controls->paddle_resistances[2] = controls->paddle_resistances[3] = 0;
}

void fa_run_input(fa_machine *m, fa_input input, float strength) {
    if (m->game->controller >= FA_FIRST_PADDLE) move_paddles(m, BUTTONS[input], strength);
    fa_set_controls(m, input);
    fa_run_frame(&m->paths, &m->display, &m->state.console);
}

static void judge(fa_machine *m) {
    fa_console *console = &m->state.console;
    fa_judge(m->game, &m->state.tally, console->ram, console->cartridge.ram);
    /* ALE quirk: it reads all of RAM over the bus after a frame, which leaves the last byte
       there. */
    console->last_on_bus = console->ram[FA_RAM_BYTES - 1];
}

void fa_run_and_judge(fa_machine *m, fa_input input, float strength) { fa_run_input(m, input, strength), judge(m); }

void fa_follow(fa_machine *m, const uint8_t *ram, bool afresh) {
    if (afresh) fa_clear_tally(m->game, &m->state.tally, m->state.panel.mode);
    memcpy(m->state.console.ram, ram, FA_RAM_BYTES);
    judge(m);
}

void fa_poke(fa_machine *m, int address, uint8_t value) {
    m->state.console.last_on_bus = m->state.console.ram[address] = value;
}

void fa_count_frame(fa_machine *m) {
    fa_panel *panel = &m->state.panel;
    panel->frame_number = plus(panel->frame_number, 1);
    panel->episode_frame_number = plus(panel->episode_frame_number, 1);
}

bool fa_game_over(const fa_machine *m) { return m->state.tally.over; }
int32_t fa_lives_left(const fa_machine *m) { return fa_lives(m->game, &m->state.tally); }
int32_t fa_points_won(const fa_machine *m, int32_t reward) { return fa_points_for(m->game, &m->state.tally, reward); }

bool fa_truncated(const fa_machine *m) {
    const fa_options *options = &m->options;
    return (options->frame_limit > 0 && m->state.panel.episode_frame_number >= options->frame_limit) ||
           (options->truncates_on_lost_life && fa_lives_left(m) < m->game->first_lives);
}

void fa_stick(fa_machine *m, int action, float strength) {
    fa_sticky *sticky = &m->state.panel.sticky;
    if (fa_twister_draw(&sticky->generator) / 4294967296.0 >= m->options.stickiness)
        sticky->action = action, sticky->strength = strength;
    fa_twister_draw(&sticky->generator); /* ALE quirk: it draws for a second player too */
}

int32_t fa_play_frame(fa_machine *m) {
    const fa_sticky *sticky = &m->state.panel.sticky;
    if (fa_game_over(m) || fa_truncated(m)) return 0;
    bool ignored = m->game->ignores_fire && BUTTONS[sticky->action] & FIRE;
    if (sticky->action != FA_NOOP) fa_leave_memo(&m->paths);
    fa_run_and_judge(m, ignored ? FA_NOOP : (fa_input)sticky->action, sticky->strength);
    fa_count_frame(m);
    return m->state.tally.reward;
}

int32_t fa_step(fa_machine *m, int action, float strength) {
    int32_t reward = 0;
    for (int frame = 0; frame < m->options.frame_skip; frame++) {
        fa_stick(m, action, strength);
        reward = plus(reward, fa_play_frame(m));
    }
    reward = reward < m->options.reward_min ? m->options.reward_min : reward;
    return reward > m->options.reward_max ? m->options.reward_max : reward;
}
