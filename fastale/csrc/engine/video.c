/* What each video register does, and the spans that this makes of a frame. */
#include "video.h"

#include <string.h>

enum { HMOVE_BLANK_PIXELS = 8, LAST_EARLY_HMOVE = 20, NEVER = INT32_MAX };

/* Spans */

/* Ends a span where drawing stands, because the look is about to change. */
FA_INLINE void cut(fa_video *video) {
    fa_beam *beam = &video->beam;
    uint32_t row = (uint32_t)beam->drawn / FA_LINE_CLOCKS, clock = (uint32_t)beam->drawn % FA_LINE_CLOCKS;
    uint32_t end = row << 8 | (clock > FA_BLANK_CLOCKS ? clock - FA_BLANK_CLOCKS : 0);
    fa_span *span = beam->next_span;
    if (end == span[-1].end || span == &beam->picture->spans[FA_MOST_SPANS - 1]) return;
    *span = video->look;
    span->end = end;
    beam->next_span++;
}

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

FA_INLINE void show_graphics(fa_video *video, int player) {
    SHOW(video, graphics[player], fa_shown_graphics(video, player));
}

FA_INLINE void show_shape(fa_video *video, int object) {
    bool shown = object < FA_M0 || fa_is_shown(video, object);
    SHOW(video, shapes[object], shown ? video->shapes[object] : fa_shape_of(FA_FORM_DISABLED, 0));
}

/* Shapes */

FA_INLINE unsigned form_of(const fa_video *video, int object) {
    if (object == FA_BALL) return FA_MISSILE_FORMS + (video->ctrlpf >> 4 & 3) * 8;
    uint8_t nusiz = video->nusiz[object & 1];
    return (object < FA_M0 ? FA_PLAYER_FORMS : FA_MISSILE_FORMS + (nusiz >> 4 & 3) * 8) + (nusiz & 7);
}

FA_INLINE void latch_as(fa_video *video, int object, unsigned form) {
    video->shapes[object] = fa_shape_of(form, video->positions[object]);
    show_shape(video, object);
}

FA_INLINE void latch(fa_video *video, int object) { latch_as(video, object, form_of(video, object)); }

FA_INLINE void move(fa_video *video, int object, int distance) {
    int position = video->positions[object] + distance;
    position += position < 0 ? FA_ROW_PIXELS : 0;
    video->positions[object] = (uint8_t)(position < FA_ROW_PIXELS ? position : position - FA_ROW_PIXELS);
}

/* The ends of lines */

/* Most lines' ends change nothing, so they are passed over unless this is called. One counts once
   drawing has gone beyond it. */
FA_INLINE void expect_relatch(fa_beam *beam) {
    int32_t lines = (beam->drawn + FA_LINE_CLOCKS - 1) / FA_LINE_CLOCKS;
    beam->relatch_after = (lines ? lines : 1) * FA_LINE_CLOCKS;
}

FA_NOINLINE void end_lines(fa_video *video, int32_t clock) {
    static const int8_t STAR_STEPS[4] = {-18, -33, 0, -17};
    fa_beam *beam = &video->beam;
    while (clock > beam->relatch_after) {
        beam->drawn = beam->relatch_after;
        beam->relatch_after = video->starfield ? beam->drawn + FA_LINE_CLOCKS : NEVER;
        show_mode(video, FA_MIRRORED, video->ctrlpf);
        latch(video, FA_P0);
        latch(video, FA_P1);
        if (!video->starfield) return;
        unsigned phase = video->starfield_phase = (video->starfield_phase + 1) % 4;
        move(video, FA_M0, STAR_STEPS[phase]);
        latch_as(video, FA_M0, phase == 2 ? FA_FORM_UNLIT : form_of(video, FA_M0) | (phase == 1) * 8);
    }
}

/* `clock` counts from the start of the frame. Drawing never goes back. */
FA_INLINE void draw_until(fa_video *video, int32_t clock) {
    fa_beam *beam = &video->beam;
    clock -= beam->window_start;
    clock = clock < beam->window_length ? clock : beam->window_length;
    if (FA_RARELY(clock > beam->relatch_after)) end_lines(video, clock);
    beam->drawn = clock > beam->drawn ? clock : beam->drawn;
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
    if (near_copy && into_copy - 4 < fa_player_width(copies)) draw_until(video, 3 * cycle + 11);
    video->positions[player] = (uint8_t)position;
    latch_as(video, player, form_of(video, player) + 8 * hides_first);
    if (hides_first) expect_relatch(&video->beam);
}

FA_NOINLINE void reset_missile_or_ball(fa_video *video, int object, uint32_t cycle) {
    /* ALE mends particular games with these. */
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

/* Blackens the next row whose first pixels are still to be drawn. */
FA_INLINE void blank_edge(fa_beam *beam) {
    const uint32_t edge = FA_BLANK_CLOCKS + HMOVE_BLANK_PIXELS;
    uint32_t row = (beam->drawn + FA_LINE_CLOCKS - edge) / FA_LINE_CLOCKS;
    beam->picture->edge_blanked[row] = true;
    beam->blank_until = row * FA_LINE_CLOCKS + edge;
}

FA_INLINE void apply_motion(fa_video *video, int object, int cycle) {
    int pulses = video->motions[object] ^ 8;
    if (cycle <= LAST_EARLY_HMOVE) {
        int in_time = (70 - 3 * cycle) / 4;
        move(video, object, 8 - (pulses < in_time ? pulses : in_time));
    } else if (cycle == FA_LINE_CYCLES - 1) {
        move(video, object, 8 - pulses);
    } else {
        int lost = (222 - 3 * cycle) / 4;
        move(video, object, pulses > lost ? lost - pulses : 0);
    }
    latch(video, object);
}

FA_INLINE void hmove(fa_video *video, uint32_t cycle) {
    int in_line = cycle_in_line(video, cycle);
    if (video->allows_blanks && (in_line <= LAST_EARLY_HMOVE || in_line == FA_LINE_CYCLES - 1)) blank_edge(&video->beam);
    apply_motion(video, FA_P0, in_line);
    apply_motion(video, FA_P1, in_line);
    apply_motion(video, FA_M0, in_line);
    apply_motion(video, FA_M1, in_line);
    apply_motion(video, FA_BALL, in_line);
    video->last_hmove = 3 * cycle;
    video->starfield = false;
}

/* Registers */

/* A PAL picture loses its colour after a frame with an odd number of lines. Bit 0 stands for that. */
FA_INLINE uint8_t shown_colour(const fa_video *video, uint8_t value) {
    return (value & 0xFE) | (video->loses_colour & video->last_frame_lines);
}

FA_INLINE void set_size(fa_video *video, int player, uint8_t value) {
    video->nusiz[player] = value;
    latch(video, player);
    latch(video, FA_M0 + player);
}

FA_INLINE void set_graphics(fa_video *video, int player, uint8_t value) {
    video->graphics[player] = value;
    video->delayed_graphics[!player] = video->graphics[!player];
    show_graphics(video, FA_P0);
    show_graphics(video, FA_P1);
}

FA_INLINE void set_control(fa_video *video, uint8_t value, uint32_t cycle) {
    bool mirrors_now = 3 * cycle_in_line(video, cycle) < FA_BLANK_CLOCKS + FA_ROW_PIXELS / 2 - 1;
    video->ctrlpf = value;
    show_mode(video, FA_SCORE | FA_PRIORITY | (mirrors_now ? FA_MIRRORED : 0), value);
    if ((video->look.mode ^ value) & FA_MIRRORED) expect_relatch(&video->beam);
    latch(video, FA_BALL);
}

FA_INLINE void set_first_missiles_motion(fa_video *video, uint8_t motion, uint32_t cycle) {
    if (video->motions[FA_M0] == 7 && motion == 6 && 3 * cycle - video->last_hmove == 3 * 21) {
        video->starfield = true;
        video->starfield_phase = 0;
        expect_relatch(&video->beam);
    }
    video->motions[FA_M0] = motion;
}

FA_INLINE unsigned playfield_delay(const fa_video *video, uint32_t cycle) {
    static const uint8_t DELAYS[4] = {4, 5, 2, 3};
    return DELAYS[(cycle + video->start_cycle) % 4];
}

FA_INLINE void play(fa_video *video, fa_write write) {
    const uint32_t cycle = write.cycle;
    const uint8_t value = write.value;
    /* A write takes effect that many clocks late. */
#define AFTER(delay) draw_until(video, 3 * cycle + (delay))
    switch (write.port) {
    case FA_VBLANK: AFTER(1); show_mode(video, FA_BLANKED, value & FA_SWITCH_BIT ? FA_BLANKED : 0); break;
    case FA_NUSIZ0: AFTER(8); set_size(video, FA_P0, value); break;
    case FA_NUSIZ1: AFTER(8); set_size(video, FA_P1, value); break;
    case FA_COLUP0: AFTER(0); SHOW(video, colours[FA_P0_COLOUR], shown_colour(video, value)); break;
    case FA_COLUP1: AFTER(0); SHOW(video, colours[FA_P1_COLOUR], shown_colour(video, value)); break;
    case FA_COLUPF: AFTER(0); SHOW(video, colours[FA_PLAYFIELD_COLOUR], shown_colour(video, value)); break;
    case FA_COLUBK: AFTER(0); SHOW(video, colours[FA_BACKGROUND_COLOUR], shown_colour(video, value)); break;
    case FA_CTRLPF: AFTER(0); set_control(video, value, cycle); break;
    case FA_REFP0: AFTER(1); video->reflected[FA_P0] = value & 8; show_graphics(video, FA_P0); break;
    case FA_REFP1: AFTER(1); video->reflected[FA_P1] = value & 8; show_graphics(video, FA_P1); break;
    case FA_PF0: AFTER(playfield_delay(video, cycle)); SHOW(video, playfield[0], value & 0xF0); break;
    case FA_PF1: AFTER(playfield_delay(video, cycle)); SHOW(video, playfield[1], value); break;
    case FA_PF2: AFTER(playfield_delay(video, cycle)); SHOW(video, playfield[2], value); break;
    case FA_RESP0: AFTER(0); reset_player(video, FA_P0, cycle); break;
    case FA_RESP1: AFTER(0); reset_player(video, FA_P1, cycle); break;
    case FA_RESM0: AFTER(8); reset_missile_or_ball(video, FA_M0, cycle); break;
    case FA_RESM1: AFTER(8); reset_missile_or_ball(video, FA_M1, cycle); break;
    case FA_RESBL: AFTER(0); reset_missile_or_ball(video, FA_BALL, cycle); break;
    case FA_AUDC0: case FA_AUDC1: case FA_AUDV0: case FA_AUDV1: video->sound[write.port - FA_AUDC0] = value & 15; break;
    case FA_AUDF0: case FA_AUDF1: video->sound[write.port - FA_AUDC0] = value & 31; break;
    case FA_GRP0: AFTER(1); set_graphics(video, FA_P0, value); break;
    case FA_GRP1:
        AFTER(1);
        set_graphics(video, FA_P1, value);
        video->delayed_ball = video->enabled[FA_BALL];
        if (video->delayed[FA_BALL]) show_shape(video, FA_BALL);
        break;
    case FA_ENAM0: AFTER(0); video->enabled[FA_M0] = value & FA_SWITCH_BIT; show_shape(video, FA_M0); break;
    case FA_ENAM1: AFTER(0); video->enabled[FA_M1] = value & FA_SWITCH_BIT; show_shape(video, FA_M1); break;
    case FA_ENABL: AFTER(0); video->enabled[FA_BALL] = value & FA_SWITCH_BIT; show_shape(video, FA_BALL); break;
    case FA_HMP0: case FA_HMP1: case FA_HMM1: case FA_HMBL: video->motions[write.port - FA_HMP0] = value >> 4; break;
    case FA_HMM0: AFTER(0); set_first_missiles_motion(video, value >> 4, cycle); break;
    case FA_VDELP0: AFTER(0); video->delayed[FA_P0] = value & 1; show_graphics(video, FA_P0); break;
    case FA_VDELP1: AFTER(0); video->delayed[FA_P1] = value & 1; show_graphics(video, FA_P1); break;
    case FA_VDELBL: AFTER(0); video->delayed[FA_BALL] = value & 1; show_shape(video, FA_BALL); break;
    case FA_RESMP0: AFTER(0); lock_missile(video, FA_P0, value & FA_SWITCH_BIT); break;
    case FA_RESMP1: AFTER(0); lock_missile(video, FA_P1, value & FA_SWITCH_BIT); break;
    case FA_HMOVE: AFTER(0); hmove(video, cycle); break;
    case FA_HMCLR: memset(video->motions, 0, sizeof video->motions); break;
    case FA_CXCLR:
        AFTER(0);
        cut(video);
        video->collisions = 0;
        video->beam.unchecked_span = video->beam.next_span;
        break;
    default: break;
    }
#undef AFTER
}

void fa_video_start_picture(fa_video *video) {
    fa_beam *beam = &video->beam;
    memset(beam->picture->edge_blanked, 0, sizeof beam->picture->edge_blanked);
    beam->picture->spans[0].end = 0;
    beam->next_span = beam->unchecked_span = &beam->picture->spans[1];
    expect_relatch(beam);
    if (video->blank_pending) blank_edge(beam);

    video->look.mode = (video->look.mode & FA_MIRRORED) | (video->ctrlpf & (FA_SCORE | FA_PRIORITY)) |
                       (video->vblank & FA_SWITCH_BIT ? FA_BLANKED : 0);
    for (int i = 0; video->loses_colour && i < FA_COLOURS; i++)
        video->look.colours[i] = shown_colour(video, video->look.colours[i]);
    for (int object = 0; object < FA_MOVABLES; object++) show_shape(video, object);
    show_graphics(video, FA_P0);
    show_graphics(video, FA_P1);
}

void fa_video_catch_up(fa_video *video, uint32_t cycle) {
    fa_beam *beam = &video->beam;
    for (const fa_write *write = beam->played, *end = beam->logged; write < end; write++) play(video, *write);
    beam->played = beam->logged;
    draw_until(video, 3 * cycle);
    cut(video);
    video->collisions |= beam->raster->collide(beam->unchecked_span, beam->next_span);
    beam->unchecked_span = beam->next_span;
}

uint8_t fa_video_read_collisions(fa_video *video, unsigned port, uint32_t cycle) {
    /* Each register has two latches, in bits 7 and 6, but the seventh has only one. */
    fa_video_catch_up(video, cycle);
    unsigned latches = video->collisions >> (port < 7 ? 2 * port : 13) & (port == 6 ? 1 : 3);
    return (uint8_t)((latches & 1) << 7 | (latches & 2) << 5);
}
