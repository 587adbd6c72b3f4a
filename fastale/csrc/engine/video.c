/* What each video register does, and the spans that this makes of a frame. */
#include "video.h"

#include <string.h>

#include "handlers.h"

enum { HMOVE_BLANK_PIXELS = 8, LAST_EARLY_HMOVE = 20, NONE = -1 };
enum { END_OF_LOG = FA_WSYNC }; /* the one port that is never logged */

/* Spans */

/* Ends a span where drawing stands, because the look is about to change. */
FA_INLINE void cut(fa_video *video) {
    fa_beam *beam = &video->beam;
    int row = (uint16_t)beam->drawn / FA_LINE_CLOCKS, row_start = row << 8;
    int end = beam->drawn - FA_BLANK_CLOCKS + row * (256 - FA_LINE_CLOCKS);
    end = end > row_start ? end : row_start;
    fa_span *span = beam->next_span;
    if (end == span[-1].end || span == beam->last_span) return;
    *span = video->look;
    span->end = (uint16_t)end;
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
    beam->settled = false;
}

/* Gives `clock`, kept within the window. */
FA_NOINLINE int32_t end_lines(fa_video *video, int32_t clock) {
    static const int8_t STAR_STEPS[4] = {-18, -33, 0, -17};
    fa_beam *beam = &video->beam;
    clock = clock < beam->window_length ? clock : beam->window_length;
    while (clock > beam->relatch_after) {
        beam->drawn = beam->relatch_after;
        beam->relatch_after = video->starfield ? beam->drawn + FA_LINE_CLOCKS : beam->window_length;
        show_mode(video, FA_MIRRORED, video->ctrlpf);
        latch(video, FA_P0);
        latch(video, FA_P1);
        if (!video->starfield) break;
        unsigned phase = video->starfield_phase = (video->starfield_phase + 1) % 4;
        move(video, FA_M0, STAR_STEPS[phase]);
        latch_as(video, FA_M0, phase == 2 ? FA_FORM_UNLIT : form_of(video, FA_M0) | (phase == 1) * 8);
    }
    return clock;
}

/* `clock` counts from the start of the frame. Drawing never goes back. */
FA_INLINE void draw_until(fa_video *video, int32_t clock) {
    fa_beam *beam = &video->beam;
    clock -= beam->window_start;
    if (FA_RARELY(clock > beam->relatch_after)) clock = end_lines(video, clock);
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
    beam->output.picture->edge_blanked[row] = true;
    beam->blank_until = row * FA_LINE_CLOCKS + edge;
}

FA_INLINE int motion_distance(int motion, int cycle) {
    int pulses = motion ^ 8, in_time = (70 - 3 * cycle) / 4, lost = (222 - 3 * cycle) / 4;
    if (cycle <= LAST_EARLY_HMOVE) return 8 - (pulses < in_time ? pulses : in_time);
    if (cycle == FA_LINE_CYCLES - 1) return 8 - pulses;
    return pulses > lost ? lost - pulses : 0;
}

static int8_t motion_distances[FA_LINE_CYCLES][16];

void fa_video_init(void) {
    for (int cycle = 0; cycle < FA_LINE_CYCLES; cycle++)
        for (int motion = 0; motion < 16; motion++) motion_distances[cycle][motion] = (int8_t)motion_distance(motion, cycle);
}

FA_INLINE void apply_motion(fa_video *video, int object, int cycle) {
    int distance = motion_distances[cycle][video->motions[object]];
    if (!distance && video->beam.settled) return;
    move(video, object, distance);
    latch(video, object);
}

/* Many games strobe HMOVE on every line, only for its black edge. */
FA_INLINE bool moves_nothing(const fa_video *video, int cycle) {
    static const uint8_t NO_MOTIONS[FA_MOVABLES] = {0};
    return video->beam.settled && !motion_distances[cycle][0] && !memcmp(video->motions, NO_MOTIONS, FA_MOVABLES);
}

FA_INLINE void hmove(fa_video *video, uint32_t cycle) {
    int in_line = cycle_in_line(video, cycle);
    if (video->allows_blanks && (in_line <= LAST_EARLY_HMOVE || in_line == FA_LINE_CYCLES - 1)) blank_edge(&video->beam);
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

/* A PAL picture loses its colour after a frame with an odd number of lines. Bit 0 stands for that. */
FA_INLINE uint8_t shown_colour(const fa_video *video, uint8_t value) {
    return (value & 0xFE) | (video->loses_colour & video->last_frame_lines);
}

FA_INLINE void set_size(fa_video *video, int player, uint8_t value) {
    video->nusiz[player] = value;
    latch(video, player);
    latch(video, FA_M0 + player);
}

FA_INLINE void set_control(fa_video *video, uint8_t value, uint32_t cycle) {
    bool mirrors_now = 3 * cycle_in_line(video, cycle) < FA_BLANK_CLOCKS + FA_ROW_PIXELS / 2 - 1;
    video->ctrlpf = value;
    show_mode(video, FA_SCORE | FA_PRIORITY | (mirrors_now ? FA_MIRRORED : 0), value);
    if ((video->look.mode ^ value) & FA_MIRRORED) expect_relatch(&video->beam);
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
    draw_until(video, 3 * cycle + delay_of(video, port, cycle));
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
        expect_relatch(&video->beam);
    }
    video->motions[FA_M0] = motion;
}

/* Ends a span here, and works out the collisions up to it. */
FA_INLINE void survey(fa_video *video) {
    fa_beam *beam = &video->beam;
    cut(video);
    video->collisions |= beam->output.raster->survey(beam->unchecked_span, beam->next_span, &beam->older_span, beam->output.picture->stale);
    beam->unchecked_span = beam->next_span;
}

/* X(port, how it is played, what it does). A TIMED write shows from its own clock on. So does a HELD
   one, which is passed over if it repeats its port's value, as half of all writes do. That is safe with a
   delay under six clocks, as the next instruction's access comes later still. */
#define PORTS(X)                                                                            \
    X(VBLANK, TIMED, show_mode(video, FA_BLANKED, value & FA_SWITCH_BIT ? FA_BLANKED : 0))  \
    X(NUSIZ0, TIMED, set_size(video, FA_P0, value))                                         \
    X(NUSIZ1, TIMED, set_size(video, FA_P1, value))                                         \
    X(CTRLPF, TIMED, set_control(video, value, cycle))                                      \
    X(RESP0, TIMED, reset_player(video, FA_P0, cycle))                                      \
    X(RESP1, TIMED, reset_player(video, FA_P1, cycle))                                      \
    X(RESM0, TIMED, reset_missile_or_ball(video, FA_M0, cycle))                             \
    X(RESM1, TIMED, reset_missile_or_ball(video, FA_M1, cycle))                             \
    X(RESBL, TIMED, reset_missile_or_ball(video, FA_BALL, cycle))                           \
    X(RESMP0, TIMED, lock_missile(video, FA_P0, value & FA_SWITCH_BIT))                     \
    X(RESMP1, TIMED, lock_missile(video, FA_P1, value & FA_SWITCH_BIT))                     \
    X(HMOVE, TIMED, hmove(video, cycle))                                                    \
    X(CXCLR, TIMED, (survey(video), video->collisions = 0))                                 \
    X(COLUP0, HELD, SHOW(video, colours[FA_P0_COLOUR], shown_colour(video, value)))         \
    X(COLUP1, HELD, SHOW(video, colours[FA_P1_COLOUR], shown_colour(video, value)))         \
    X(COLUPF, HELD, SHOW(video, colours[FA_PLAYFIELD_COLOUR], shown_colour(video, value)))  \
    X(COLUBK, HELD, SHOW(video, colours[FA_BACKGROUND_COLOUR], shown_colour(video, value))) \
    X(PF0, HELD, SHOW(video, playfield[0], value & 0xF0))                                   \
    X(PF1, HELD, SHOW(video, playfield[1], value))                                          \
    X(PF2, HELD, SHOW(video, playfield[2], value))                                          \
    X(REFP0, HELD, set_flag(video, FA_P0, video->reflected, value & 8))                     \
    X(REFP1, HELD, set_flag(video, FA_P1, video->reflected, value & 8))                     \
    X(ENAM0, HELD, set_flag(video, FA_M0, video->enabled, value & FA_SWITCH_BIT))           \
    X(ENAM1, HELD, set_flag(video, FA_M1, video->enabled, value & FA_SWITCH_BIT))           \
    X(ENABL, HELD, set_flag(video, FA_BALL, video->enabled, value & FA_SWITCH_BIT))         \
    X(VDELP0, HELD, set_flag(video, FA_P0, video->delayed, value & 1))                      \
    X(VDELP1, HELD, set_flag(video, FA_P1, video->delayed, value & 1))                      \
    X(VDELBL, HELD, set_flag(video, FA_BALL, video->delayed, value & 1))                    \
    X(GRP0, HELD, set_graphics(video, FA_P0, value))                                        \
    X(GRP1, HELD, set_graphics(video, FA_P1, value))                                        \
    X(AUDC0, UNSEEN, video->sound[0] = value & 15)                                          \
    X(AUDC1, UNSEEN, video->sound[1] = value & 15)                                          \
    X(AUDF0, UNSEEN, video->sound[2] = value & 31)                                          \
    X(AUDF1, UNSEEN, video->sound[3] = value & 31)                                          \
    X(AUDV0, UNSEEN, video->sound[4] = value & 15)                                          \
    X(AUDV1, UNSEEN, video->sound[5] = value & 15)                                          \
    X(HMP0, UNSEEN, video->motions[FA_P0] = value >> 4)                                     \
    X(HMP1, UNSEEN, video->motions[FA_P1] = value >> 4)                                     \
    X(HMM0, UNSEEN, set_first_missiles_motion(video, value >> 4, cycle))                    \
    X(HMM1, UNSEEN, video->motions[FA_M1] = value >> 4)                                     \
    X(HMBL, UNSEEN, video->motions[FA_BALL] = value >> 4)                                   \
    X(HMCLR, UNSEEN, memset(video->motions, 0, sizeof video->motions))

/* Plays up to a write to END_OF_LOG. */
FA_NOINLINE void play(fa_video *video, const fa_write *next) {
    enum { UNSEEN, TIMED, HELD };
    uint32_t cycle;
    uint8_t value;
#define ADDRESS_OF(port, kind, action) [FA_##port] = &&play_##port,
    FA_HANDLER_TABLE(FA_VIDEO_PORTS, PORTS(ADDRESS_OF) [END_OF_LOG] = &&end, [FA_VSYNC] = &&ignore, [FA_RSYNC] = &&ignore,
                     [FA_CXCLR + 1 ... FA_VIDEO_PORTS - 1] = &&ignore);
#define PLAY_NEXT()                                                         \
    do {                                                                    \
        while (video->beam.idle_values[next->port] == next->value) next++;  \
        cycle = next->cycle, value = next->value;                           \
        FA_DISPATCH(next++->port);                                          \
    } while (0)
#define HANDLER_OF(port, kind, action)                                      \
    FA_HANDLER(play_##port, FA_##port)                                      \
    if (kind != UNSEEN) reach(video, FA_##port, cycle);                     \
    if (kind == HELD) video->beam.idle_values[FA_##port] = value;           \
    action;                                                                 \
    PLAY_NEXT();

    PLAY_NEXT();
    FA_EACH_HANDLER {
        PORTS(HANDLER_OF)
        FA_HANDLER(end, END_OF_LOG) return;
        FA_OTHER_HANDLER(ignore) PLAY_NEXT();
    }
}

void fa_video_start_picture(fa_video *video) {
    fa_beam *beam = &video->beam;
    fa_picture_clear(beam->output.picture);
    beam->next_span = beam->unchecked_span = &beam->output.picture->spans[1];
    beam->last_span = &beam->output.picture->spans[FA_MOST_SPANS - 1];
    beam->older_span = &beam->output.older->spans[1];
    memset(beam->idle_values, NONE, sizeof beam->idle_values);
    expect_relatch(beam);
    if (video->blank_pending) blank_edge(beam);

    video->look.mode = (video->look.mode & FA_MIRRORED) | (video->ctrlpf & (FA_SCORE | FA_PRIORITY)) |
                       (video->vblank & FA_SWITCH_BIT ? FA_BLANKED : 0);
    for (int i = 0; video->loses_colour && i < FA_COLOURS; i++)
        video->look.colours[i] = shown_colour(video, video->look.colours[i]);
    show_graphics(video, FA_P0);
    show_graphics(video, FA_P1);
    for (int object = 0; object < FA_MOVABLES; object++) show_shape(video, object);
}

void fa_video_end_picture(fa_video *video) {
    const fa_beam *beam = &video->beam;
    fa_picture_end(beam->output.picture, beam->next_span - beam->output.picture->spans, beam->drawn / FA_LINE_CLOCKS, beam->output.older);
}

void fa_video_catch_up(fa_video *video, uint32_t cycle) {
    fa_beam *beam = &video->beam;
    const fa_write *end = beam->logged;
    *beam->logged = (fa_write){.port = END_OF_LOG};
    play(video, beam->played);
    if (beam->played < end) reach(video, end[-1].port, end[-1].cycle);
    beam->played = beam->logged;
    draw_until(video, 3 * cycle);
    survey(video);
}

uint8_t fa_video_read_collisions(fa_video *video, unsigned port, uint32_t cycle) {
    /* Each register has two latches, in bits 7 and 6, but the seventh has only one. */
    fa_video_catch_up(video, cycle);
    unsigned latches = video->collisions >> (port < 7 ? 2 * port : 13) & (port == 6 ? 1 : 3);
    return (uint8_t)((latches & 1) << 7 | (latches & 2) << 5);
}
