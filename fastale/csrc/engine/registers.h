/* What each video register does, for the fast path and the general one alike. */
#ifndef FASTALE_REGISTERS_H
#define FASTALE_REGISTERS_H

#include <string.h>

#include "video.h"

enum { HMOVE_BLANK_PIXELS = 8, NONE = -1 };

/* Each path defines these. */
FA_INLINE void draw_until(fa_video *, int32_t clock); /* from the frame's start; drawing never goes back */
FA_INLINE void cut(fa_video *);                       /* the look is about to change */
FA_INLINE void survey(fa_video *);                    /* brings the collisions up to the beam */
FA_INLINE void expect_relatch(fa_video *);            /* the next end of a line will change something */
FA_INLINE void blank_edge(fa_video *);                /* HMOVE blackens a row's first pixels */

/* The look */

#define SHOW(video, part, value)                \
    do {                                        \
        unsigned wanted = (value);              \
        if ((video)->look.part != wanted) {     \
            cut(video);                         \
            (video)->look.part = wanted;        \
        }                                       \
    } while (0)

FA_INLINE void show_mode(fa_video *video, unsigned bits, unsigned values) {
    SHOW(video, mode, (video->look.mode & ~bits) | (values & bits));
}

FA_INLINE void show_shape(fa_video *video, int object) {
    bool shown = object < FA_M0 ? video->look.graphics[object] != 0 : fa_is_shown(video, object);
    SHOW(video, shapes[object], shown ? video->shapes[object] : fa_shape_of(FA_FORM_DISABLED, 0));
}

FA_INLINE void show_graphics(fa_video *video, int player) {
    uint8_t graphics = fa_shown_graphics(video, player);
    if (video->look.graphics[player] == graphics) return;
    cut(video);
    video->look.graphics[player] = graphics;
    video->look.shapes[player] = graphics ? video->shapes[player] : fa_shape_of(FA_FORM_DISABLED, 0);
}

/* Makes the look agree with registers that may have been restored. */
FA_INLINE void show_registers(fa_video *video) {
    video->look.mode = (video->look.mode & FA_MIRRORED) | (video->ctrlpf & (FA_SCORE | FA_PRIORITY)) |
                       (video->vblank & FA_SWITCH_BIT ? FA_BLANKED : 0);
    show_graphics(video, FA_P0);
    show_graphics(video, FA_P1);
    for (int object = 0; object < FA_MOVABLES; object++) show_shape(video, object);
}

/* Shapes */

FA_INLINE void latch_as(fa_video *video, int object, unsigned form) {
    video->shapes[object] = fa_shape_of(form, video->positions[object]);
    show_shape(video, object);
}

FA_INLINE void latch(fa_video *video, int object) { latch_as(video, object, fa_form_of(video, object)); }

FA_INLINE void move(fa_video *video, int object, int distance) {
    int position = video->positions[object] + distance;
    position += position < 0 ? FA_ROW_PIXELS : 0;
    video->positions[object] = (uint8_t)(position < FA_ROW_PIXELS ? position : position - FA_ROW_PIXELS);
}

FA_INLINE void end_line(fa_video *video) {
    static const int8_t STAR_STEPS[4] = {-18, -33, 0, -17};
    show_mode(video, FA_MIRRORED, video->ctrlpf);
    latch(video, FA_P0);
    latch(video, FA_P1);
    if (!video->starfield) return;
    unsigned phase = video->starfield_phase = (video->starfield_phase + 1) % 4;
    move(video, FA_M0, STAR_STEPS[phase]);
    latch_as(video, FA_M0, phase == 2 ? FA_FORM_UNLIT : fa_form_of(video, FA_M0) | (phase == 1) * 8);
}

/* Positions */

FA_INLINE unsigned cycle_in_line(const fa_video *video, uint32_t cycle) {
    return (cycle + video->start_cycle) % FA_LINE_CYCLES;
}

/* Where a reset puts an object that takes `lag` pixels to start. */
FA_INLINE uint8_t beam_position(const fa_video *video, uint32_t cycle, unsigned lag) {
    unsigned clock = 3 * cycle_in_line(video, cycle);
    return (uint8_t)(clock < FA_BLANK_CLOCKS ? lag - 2 : (clock - FA_BLANK_CLOCKS + lag) % FA_ROW_PIXELS);
}

FA_NOINLINE void reset_player(fa_video *video, int player, uint32_t cycle) {
    unsigned position = beam_position(video, cycle, 5), copies = video->nusiz[player] & 7;
    unsigned moved = (position + FA_ROW_PIXELS - video->positions[player]) % FA_ROW_PIXELS;
    unsigned into_copy = fa_player_width(copies) > 8 ? moved : moved % 16;
    bool near_copy = fa_has_copy_at(copies, moved - into_copy), hides_first = !near_copy || into_copy >= 4;
    if (near_copy && into_copy - 4 < fa_player_width(copies)) draw_until(video, (int32_t)(3 * cycle + 11));
    video->positions[player] = (uint8_t)position;
    latch_as(video, player, fa_form_of(video, player) + 8 * hides_first);
    if (hides_first) expect_relatch(video);
}

FA_NOINLINE void reset_missile_or_ball(fa_video *video, int object, uint32_t cycle) {
    /* ALE overrides the position in these seven cases, by cycles since HMOVE. */
    static const struct {
        uint8_t object, cycles_since_hmove, clock, position;
    } EXCEPTIONS[] = {
        {FA_M0, 20, 69, 8},  {FA_M1, 3, 18, 3},   {FA_BALL, 18, 60, 10}, {FA_BALL, 18, 69, 10},
        {FA_BALL, 3, 18, 3}, {FA_BALL, 7, 30, 6}, {FA_BALL, 6, 27, 5},
    };
    video->positions[object] = beam_position(video, cycle, 4);
    for (size_t i = 0; i < sizeof EXCEPTIONS / sizeof *EXCEPTIONS; i++)
        if (EXCEPTIONS[i].object == object && 3u * EXCEPTIONS[i].cycles_since_hmove == 3 * cycle - video->last_hmove &&
            EXCEPTIONS[i].clock == 3 * cycle_in_line(video, cycle))
            video->positions[object] = EXCEPTIONS[i].position;
    latch(video, object);
}

FA_INLINE void lock_missile(fa_video *video, int player, bool locked) {
    bool released = video->locked[player] && !locked;
    video->locked[player] = locked;
    if (released) {
        video->positions[FA_M0 + player] = video->positions[player];
        move(video, FA_M0 + player, fa_player_width(video->nusiz[player] & 7) / 2);
        latch(video, FA_M0 + player);
    }
    show_shape(video, FA_M0 + player);
}

FA_INLINE void apply_motion(fa_video *video, int object, int cycle) {
    int distance = fa_motion_distances[cycle][video->motions[object]];
    if (!distance && video->beam.settled) return;
    move(video, object, distance);
    latch(video, object);
}

/* Many games strobe HMOVE on every line, only for its black edge. */
FA_INLINE bool moves_nothing(const fa_video *video, int cycle) {
    static const uint8_t NO_MOTIONS[FA_MOVABLES] = {0};
    return video->beam.settled && !fa_motion_distances[cycle][0] && !memcmp(video->motions, NO_MOTIONS, FA_MOVABLES);
}

FA_INLINE void hmove(fa_video *video, uint32_t cycle) {
    int in_line = cycle_in_line(video, cycle);
    if (video->allows_blanks && (in_line <= FA_LAST_EARLY_HMOVE || in_line == FA_LINE_CYCLES - 1)) blank_edge(video);
    video->last_hmove = 3 * cycle;
    video->starfield = false;
    if (moves_nothing(video, in_line)) return;
    apply_motion(video, FA_P0, in_line);
    apply_motion(video, FA_P1, in_line);
    apply_motion(video, FA_M0, in_line);
    apply_motion(video, FA_M1, in_line);
    apply_motion(video, FA_BALL, in_line);
    video->beam.settled = true;
}

/* Registers */

FA_INLINE void set_size(fa_video *video, int player, uint8_t value) {
    video->nusiz[player] = value;
    latch(video, player);
    latch(video, FA_M0 + player);
}

FA_INLINE void set_control(fa_video *video, uint8_t value, uint32_t cycle) {
    bool mirrors_now = 3 * cycle_in_line(video, cycle) < FA_BLANK_CLOCKS + FA_ROW_PIXELS / 2 - 1;
    video->ctrlpf = value;
    show_mode(video, FA_SCORE | FA_PRIORITY | (mirrors_now ? FA_MIRRORED : 0), value);
    if ((video->look.mode ^ value) & FA_MIRRORED) expect_relatch(video);
    latch(video, FA_BALL);
}

/* How many clocks late a write takes effect. */
FA_INLINE unsigned delay_of(const fa_video *video, unsigned port, uint32_t cycle) {
    static const uint8_t PLAYFIELD_DELAYS[4] = {4, 5, 2, 3};
    switch (port) {
    case FA_PF0: case FA_PF1: case FA_PF2: return PLAYFIELD_DELAYS[(cycle + video->start_cycle) % 4];
    case FA_NUSIZ0: case FA_NUSIZ1: case FA_RESM0: case FA_RESM1: return 8;
    case FA_VBLANK: case FA_REFP0: case FA_REFP1: case FA_GRP0: case FA_GRP1: return 1;
    default: return 0;
    }
}

FA_INLINE void reach(fa_video *video, unsigned port, uint32_t cycle) {
    draw_until(video, (int32_t)(3 * cycle + delay_of(video, port, cycle)));
}

FA_INLINE void set_flag(fa_video *video, int object, bool *flags, bool value) {
    flags[object] = value;
    if (object < FA_M0) show_graphics(video, object);
    else show_shape(video, object);
    if (object == FA_BALL) video->beam.idle_values[FA_GRP1] = NONE;
}

FA_INLINE void set_graphics(fa_video *video, int player, uint8_t value) {
    if (video->graphics[player] != value) video->beam.idle_values[FA_GRP0 + !player] = NONE;
    video->graphics[player] = value;
    video->delayed_graphics[!player] = video->graphics[!player];
    if (!video->delayed[player]) show_graphics(video, player);
    if (video->delayed[!player]) show_graphics(video, !player);
    if (player == FA_P0) return;
    video->delayed_ball = video->enabled[FA_BALL];
    if (video->delayed[FA_BALL]) show_shape(video, FA_BALL);
}

FA_INLINE void set_first_missiles_motion(fa_video *video, uint8_t motion, uint32_t cycle) {
    if (FA_RARELY(3 * cycle - video->last_hmove == 3 * 21) && video->motions[FA_M0] == 7 && motion == 6) {
        reach(video, FA_HMM0, cycle);
        video->starfield = true;
        video->starfield_phase = 0;
        expect_relatch(video);
    }
    video->motions[FA_M0] = motion;
}

/* X(port, how it is played, what it does). A TIMED write shows from its own clock on. So does a HELD
   one, which is passed over if it repeats its port's value, as half of all writes do. That is safe with a
   delay under six clocks, as the next instruction's access comes later still. */
#define PORTS(X)                                                                               \
    X(VBLANK, TIMED, show_mode(video, FA_BLANKED, value & FA_SWITCH_BIT ? FA_BLANKED : 0))     \
    X(NUSIZ0, TIMED, set_size(video, FA_P0, value))                                            \
    X(NUSIZ1, TIMED, set_size(video, FA_P1, value))                                            \
    X(CTRLPF, TIMED, set_control(video, value, cycle))                                         \
    X(RESP0, TIMED, reset_player(video, FA_P0, cycle))                                         \
    X(RESP1, TIMED, reset_player(video, FA_P1, cycle))                                         \
    X(RESM0, TIMED, reset_missile_or_ball(video, FA_M0, cycle))                                \
    X(RESM1, TIMED, reset_missile_or_ball(video, FA_M1, cycle))                                \
    X(RESBL, TIMED, reset_missile_or_ball(video, FA_BALL, cycle))                              \
    X(RESMP0, TIMED, lock_missile(video, FA_P0, value & FA_SWITCH_BIT))                        \
    X(RESMP1, TIMED, lock_missile(video, FA_P1, value & FA_SWITCH_BIT))                        \
    X(HMOVE, TIMED, hmove(video, cycle))                                                       \
    X(CXCLR, TIMED, (survey(video), video->collisions = 0))                                    \
    X(COLUP0, HELD, SHOW(video, colours[FA_P0_COLOUR], fa_shown_colour(video, value)))         \
    X(COLUP1, HELD, SHOW(video, colours[FA_P1_COLOUR], fa_shown_colour(video, value)))         \
    X(COLUPF, HELD, SHOW(video, colours[FA_PLAYFIELD_COLOUR], fa_shown_colour(video, value)))  \
    X(COLUBK, HELD, SHOW(video, colours[FA_BACKGROUND_COLOUR], fa_shown_colour(video, value))) \
    X(PF0, HELD, SHOW(video, playfield[0], value & 0xF0))                                      \
    X(PF1, HELD, SHOW(video, playfield[1], value))                                             \
    X(PF2, HELD, SHOW(video, playfield[2], value))                                             \
    X(REFP0, HELD, set_flag(video, FA_P0, video->reflected, value & 8))                        \
    X(REFP1, HELD, set_flag(video, FA_P1, video->reflected, value & 8))                        \
    X(ENAM0, HELD, set_flag(video, FA_M0, video->enabled, value & FA_SWITCH_BIT))              \
    X(ENAM1, HELD, set_flag(video, FA_M1, video->enabled, value & FA_SWITCH_BIT))              \
    X(ENABL, HELD, set_flag(video, FA_BALL, video->enabled, value & FA_SWITCH_BIT))            \
    X(VDELP0, HELD, set_flag(video, FA_P0, video->delayed, value & 1))                         \
    X(VDELP1, HELD, set_flag(video, FA_P1, video->delayed, value & 1))                         \
    X(VDELBL, HELD, set_flag(video, FA_BALL, video->delayed, value & 1))                       \
    X(GRP0, HELD, set_graphics(video, FA_P0, value))                                           \
    X(GRP1, HELD, set_graphics(video, FA_P1, value))                                           \
    X(HMP0, UNSEEN, video->motions[FA_P0] = value >> 4)                                        \
    X(HMP1, UNSEEN, video->motions[FA_P1] = value >> 4)                                        \
    X(HMM0, UNSEEN, set_first_missiles_motion(video, value >> 4, cycle))                       \
    X(HMM1, UNSEEN, video->motions[FA_M1] = value >> 4)                                        \
    X(HMBL, UNSEEN, video->motions[FA_BALL] = value >> 4)                                      \
    X(HMCLR, UNSEEN, memset(video->motions, 0, sizeof video->motions))

#endif
