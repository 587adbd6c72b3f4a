/* What a write to each TIA register does, for both paths. */
#pragma once

#include <string.h>

#include "tia.h"

enum { HMOVE_BLANK_PIXELS = 8, NONE = -1 };

/* Each path defines these. */
FA_INLINE void draw_until(fa_tia *, int32_t clock);                  /* from the frame's start; never goes back */
FA_INLINE void note_change(fa_tia *, unsigned word, uint32_t value); /* sets a word of the look */
FA_INLINE void suspect_all(fa_tia *);                                /* blanked objects are about to show */
FA_INLINE void clear_collisions(fa_tia *);
FA_INLINE void expect_relatch(fa_tia *);                             /* the line's end will change something */
FA_INLINE void blank_edge(fa_tia *);                                 /* HMOVE blanks a row's first pixels */

/* The look: what the beam shows */

FA_INLINE void show(fa_tia *tia, unsigned word, uint32_t value) {
    if (tia->look.words[word] != value) note_change(tia, word, value);
}

/* Sets some bits in one byte of the look. */
FA_INLINE void show_bits(fa_tia *tia, size_t offset, uint32_t bits, uint32_t values) {
    unsigned word = offset / 4, shift = 8 * (offset % 4);
    show(tia, word, (tia->look.words[word] & ~(bits << shift)) | (values & bits) << shift);
}

#define SHOW(tia, byte, value) show_bits(tia, offsetof(fa_look, byte), 0xFF, value)

FA_INLINE void show_mode(fa_tia *tia, unsigned bits, unsigned values) {
    if (bits & tia->look.mode & ~values & FA_BLANKED) suspect_all(tia);
    show_bits(tia, offsetof(fa_look, mode), bits, values);
}

FA_INLINE void show_object(fa_tia *tia, int object) {
    uint32_t graphics = object < FA_M0 ? fa_shown_graphics(tia, object) : fa_is_shown(tia, object);
    show(tia, object, (graphics << 16 | tia->shapes[object]) & -(graphics != 0));
}

/* Makes the look agree with registers that may have been restored. */
FA_INLINE void show_registers(fa_tia *tia) {
    unsigned blanked = tia->vblank & FA_SWITCH_BIT ? FA_BLANKED : 0;
    show_mode(tia, 0xFF ^ FA_MIRRORED, (tia->ctrlpf & (FA_SCORE | FA_PRIORITY)) | blanked);
    for (int object = 0; object < FA_MOVABLES; object++) show_object(tia, object);
}

/* Shapes */

FA_INLINE void latch_as(fa_tia *tia, int object, unsigned form) {
    fa_shape shape = tia->shapes[object] = fa_shape_of(form, tia->positions[object]);
    uint32_t word = tia->look.words[object];
    if (word) show(tia, object, (word & ~0xFFFFu) | shape);
}

FA_INLINE void latch(fa_tia *tia, int object) { latch_as(tia, object, fa_form_of(tia, object)); }

FA_INLINE void move(fa_tia *tia, int object, int distance) {
    int position = tia->positions[object] + distance;
    position += position < 0 ? FA_ROW_PIXELS : 0;
    tia->positions[object] = (uint8_t)(position < FA_ROW_PIXELS ? position : position - FA_ROW_PIXELS);
}

/* ALE quirk: the starfield effect is a cycle of four lines that moves, widens and hides missile
   0. */
FA_INLINE void end_line(fa_tia *tia) {
    static const int8_t STAR_STEPS[4] = {-18, -33, 0, -17};
    show_mode(tia, FA_MIRRORED, tia->ctrlpf);
    latch(tia, FA_P0);
    latch(tia, FA_P1);
    if (!tia->starfield) return;
    unsigned phase = tia->starfield_phase = (tia->starfield_phase + 1) % 4;
    move(tia, FA_M0, STAR_STEPS[phase]);
    latch_as(tia, FA_M0, phase == 2 ? FA_EMPTY_FORM : fa_form_of(tia, FA_M0) | (phase == 1) * 8);
}

/* Positions */

FA_INLINE unsigned cycle_in_line(const fa_tia *tia, uint32_t cycle) {
    return (cycle + tia->start_cycle) % FA_LINE_CYCLES;
}

/* The position that RESP0 to RESBL give an object that takes `lag` pixels to start. */
FA_INLINE uint8_t beam_position(const fa_tia *tia, uint32_t cycle, unsigned lag) {
    unsigned clock = 3 * cycle_in_line(tia, cycle);
    return (uint8_t)(clock < FA_BLANK_CLOCKS ? lag - 2 : (clock - FA_BLANK_CLOCKS + lag) % FA_ROW_PIXELS);
}

/* ALE quirk: RESP hides the first copy until the next latch, unless the new position is in the
   first 4 pixels of an old copy. If it is further into that copy, 11 more clocks are drawn
   first. */
FA_NOINLINE void reset_player(fa_tia *tia, int player, uint32_t cycle) {
    unsigned position = beam_position(tia, cycle, 5), copies = tia->nusiz[player] & 7;
    unsigned moved = (position + FA_ROW_PIXELS - tia->positions[player]) % FA_ROW_PIXELS;
    unsigned into_copy = fa_player_width(copies) > 8 ? moved : moved % 16;
    bool near_copy = fa_has_copy_at(copies, moved - into_copy), hides_first = !near_copy || into_copy >= 4;
    if (near_copy && into_copy - 4 < fa_player_width(copies)) draw_until(tia, (int32_t)(3 * cycle + 11));
    tia->positions[player] = (uint8_t)position;
    latch_as(tia, player, fa_form_of(tia, player) + 8 * hides_first);
    if (hides_first) expect_relatch(tia);
}

FA_NOINLINE void reset_missile_or_ball(fa_tia *tia, int object, uint32_t cycle) {
    /* ALE quirk: the position is overridden in these seven cases, by cycles since HMOVE. */
    static const struct {
        uint8_t object, cycles_since_hmove, clock, position;
    } EXCEPTIONS[] = {
        {FA_M0, 20, 69, 8},  {FA_M1, 3, 18, 3},   {FA_BALL, 18, 60, 10}, {FA_BALL, 18, 69, 10},
        {FA_BALL, 3, 18, 3}, {FA_BALL, 7, 30, 6}, {FA_BALL, 6, 27, 5},
    };
    tia->positions[object] = beam_position(tia, cycle, 4);
    for (size_t i = 0; i < sizeof EXCEPTIONS / sizeof *EXCEPTIONS; i++)
        if (EXCEPTIONS[i].object == object && 3u * EXCEPTIONS[i].cycles_since_hmove == 3 * cycle - tia->last_hmove &&
            EXCEPTIONS[i].clock == 3 * cycle_in_line(tia, cycle))
            tia->positions[object] = EXCEPTIONS[i].position;
    latch(tia, object);
}

FA_INLINE void lock_missile(fa_tia *tia, int player, bool locked) {
    bool released = tia->locked[player] && !locked;
    tia->locked[player] = locked;
    if (released) {
        tia->positions[FA_M0 + player] = tia->positions[player];
        move(tia, FA_M0 + player, fa_player_width(tia->nusiz[player] & 7) / 2);
        latch(tia, FA_M0 + player);
    }
    show_object(tia, FA_M0 + player);
}

FA_INLINE void apply_motion(fa_tia *tia, int object, int cycle) {
    int distance = fa_motion_distances[cycle][tia->motions[object]];
    if (!distance && tia->beam.settled) return;
    move(tia, object, distance);
    latch(tia, object);
}

/* Many games strobe HMOVE on every line, only for its black edge. */
FA_INLINE bool moves_nothing(const fa_tia *tia, int cycle) {
    static const uint8_t NO_MOTIONS[FA_MOVABLES] = {0};
    return tia->beam.settled && !fa_motion_distances[cycle][0] && !memcmp(tia->motions, NO_MOTIONS, FA_MOVABLES);
}

FA_NOINLINE void apply_motions(fa_tia *tia, int cycle) {
    apply_motion(tia, FA_P0, cycle);
    apply_motion(tia, FA_P1, cycle);
    apply_motion(tia, FA_M0, cycle);
    apply_motion(tia, FA_M1, cycle);
    apply_motion(tia, FA_BALL, cycle);
    tia->beam.settled = true;
}

FA_INLINE void hmove(fa_tia *tia, uint32_t cycle) {
    int in_line = cycle_in_line(tia, cycle);
    bool is_late = in_line > FA_LAST_EARLY_HMOVE && in_line != FA_LINE_CYCLES - 1;
    if (!FA_RARELY(is_late || !tia->allows_blanks)) blank_edge(tia);
    tia->last_hmove = 3 * cycle;
    tia->starfield = false;
    if (FA_RARELY(!moves_nothing(tia, in_line))) apply_motions(tia, in_line);
}

/* Registers */

FA_INLINE void set_size(fa_tia *tia, int player, uint8_t value) {
    tia->nusiz[player] = value;
    latch(tia, player);
    latch(tia, FA_M0 + player);
}

/* ALE quirk: a change of mirroring in the right half of a line waits for the line's end. */
FA_INLINE void set_control(fa_tia *tia, uint8_t value, uint32_t cycle) {
    bool mirrors_now = 3 * cycle_in_line(tia, cycle) < FA_BLANK_CLOCKS + FA_ROW_PIXELS / 2 - 1;
    tia->ctrlpf = value;
    show_mode(tia, FA_SCORE | FA_PRIORITY | (mirrors_now ? FA_MIRRORED : 0), value);
    if ((tia->look.mode ^ value) & FA_MIRRORED) expect_relatch(tia);
    latch(tia, FA_BALL);
}

/* How many clocks late a write takes effect. */
FA_INLINE unsigned delay_of(const fa_tia *tia, unsigned port, uint32_t cycle) {
    switch (port) {
    case FA_PF0: case FA_PF1: case FA_PF2: return (cycle + tia->start_cycle + 2) % 4 + 2; /* to a cell's start */
    case FA_NUSIZ0: case FA_NUSIZ1: case FA_RESM0: case FA_RESM1: return 8;
    case FA_VBLANK: case FA_REFP0: case FA_REFP1: case FA_GRP0: case FA_GRP1: return 1;
    default: return 0;
    }
}

/* Draws up to the clock at which a write takes effect. */
FA_INLINE void reach(fa_tia *tia, unsigned port, uint32_t cycle) {
    draw_until(tia, (int32_t)(3 * cycle + delay_of(tia, port, cycle)));
}

FA_INLINE void set_flag(fa_tia *tia, int object, bool *flags, bool value) {
    flags[object] = value;
    show_object(tia, object);
    if (object == FA_BALL) tia->beam.idle_values[FA_GRP1] = NONE;
}

FA_INLINE void set_graphics(fa_tia *tia, int player, uint8_t value) {
    if (tia->graphics[player] != value) {
        tia->beam.idle_values[FA_GRP0 + !player] = NONE;
        tia->graphics[player] = value;
        if (!tia->delayed[player]) show_object(tia, player);
    }
    if (tia->delayed_graphics[!player] != tia->graphics[!player]) {
        tia->delayed_graphics[!player] = tia->graphics[!player];
        if (tia->delayed[!player]) show_object(tia, !player);
    }
    if (player == FA_P0 || tia->delayed_ball == tia->enabled[FA_BALL]) return;
    tia->delayed_ball = tia->enabled[FA_BALL];
    if (tia->delayed[FA_BALL]) show_object(tia, FA_BALL);
}

/* ALE quirk: changing HMM0 from 7 to 6, exactly 21 cycles after HMOVE, starts the starfield. */
FA_INLINE void set_first_missiles_motion(fa_tia *tia, uint8_t motion, uint32_t cycle) {
    if (FA_RARELY(3 * cycle - tia->last_hmove == 3 * 21) && tia->motions[FA_M0] == 7 && motion == 6) {
        reach(tia, FA_HMM0, cycle);
        tia->starfield = true;
        tia->starfield_phase = 0;
        expect_relatch(tia);
    }
    tia->motions[FA_M0] = motion;
}

/* X(port, kind, action). The kind says how recorder.c takes a write:

   TIMED   draws up to the write's clock, and then acts.
   HELD    the same, but is skipped if it repeats the port's value, as half of all writes do.
           That is safe with a delay under six clocks: the next access draws further anyway.
   UNSEEN  changes no pixel by itself, so it draws nothing. */
#define PORTS(X)                                                                           \
    X(VBLANK, TIMED, show_mode(tia, FA_BLANKED, value & FA_SWITCH_BIT ? FA_BLANKED : 0))   \
    X(NUSIZ0, TIMED, set_size(tia, FA_P0, value))                                          \
    X(NUSIZ1, TIMED, set_size(tia, FA_P1, value))                                          \
    X(CTRLPF, TIMED, set_control(tia, value, cycle))                                       \
    X(RESP0, TIMED, reset_player(tia, FA_P0, cycle))                                       \
    X(RESP1, TIMED, reset_player(tia, FA_P1, cycle))                                       \
    X(RESM0, TIMED, reset_missile_or_ball(tia, FA_M0, cycle))                              \
    X(RESM1, TIMED, reset_missile_or_ball(tia, FA_M1, cycle))                              \
    X(RESBL, TIMED, reset_missile_or_ball(tia, FA_BALL, cycle))                            \
    X(RESMP0, TIMED, lock_missile(tia, FA_P0, value & FA_SWITCH_BIT))                      \
    X(RESMP1, TIMED, lock_missile(tia, FA_P1, value & FA_SWITCH_BIT))                      \
    X(HMOVE, TIMED, hmove(tia, cycle))                                                     \
    X(CXCLR, TIMED, clear_collisions(tia))                                                 \
    X(COLUP0, HELD, SHOW(tia, colours[FA_P0_COLOUR], fa_shown_colour(tia, value)))         \
    X(COLUP1, HELD, SHOW(tia, colours[FA_P1_COLOUR], fa_shown_colour(tia, value)))         \
    X(COLUPF, HELD, SHOW(tia, colours[FA_PLAYFIELD_COLOUR], fa_shown_colour(tia, value)))  \
    X(COLUBK, HELD, SHOW(tia, colours[FA_BACKGROUND_COLOUR], fa_shown_colour(tia, value))) \
    X(PF0, HELD, SHOW(tia, playfield[0], value & 0xF0))                                    \
    X(PF1, HELD, SHOW(tia, playfield[1], value))                                           \
    X(PF2, HELD, SHOW(tia, playfield[2], value))                                           \
    X(REFP0, HELD, set_flag(tia, FA_P0, tia->reflected, value & 8))                        \
    X(REFP1, HELD, set_flag(tia, FA_P1, tia->reflected, value & 8))                        \
    X(ENAM0, HELD, set_flag(tia, FA_M0, tia->enabled, value & FA_SWITCH_BIT))              \
    X(ENAM1, HELD, set_flag(tia, FA_M1, tia->enabled, value & FA_SWITCH_BIT))              \
    X(ENABL, HELD, set_flag(tia, FA_BALL, tia->enabled, value & FA_SWITCH_BIT))            \
    X(VDELP0, HELD, set_flag(tia, FA_P0, tia->delayed, value & 1))                         \
    X(VDELP1, HELD, set_flag(tia, FA_P1, tia->delayed, value & 1))                         \
    X(VDELBL, HELD, set_flag(tia, FA_BALL, tia->delayed, value & 1))                       \
    X(GRP0, HELD, set_graphics(tia, FA_P0, value))                                         \
    X(GRP1, HELD, set_graphics(tia, FA_P1, value))                                         \
    X(HMP0, UNSEEN, tia->motions[FA_P0] = value >> 4)                                      \
    X(HMP1, UNSEEN, tia->motions[FA_P1] = value >> 4)                                      \
    X(HMM0, UNSEEN, set_first_missiles_motion(tia, value >> 4, cycle))                     \
    X(HMM1, UNSEEN, tia->motions[FA_M1] = value >> 4)                                      \
    X(HMBL, UNSEEN, tia->motions[FA_BALL] = value >> 4)                                    \
    X(HMCLR, UNSEEN, memset(tia->motions, 0, sizeof tia->motions))
