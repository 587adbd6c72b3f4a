/* The TIA on the fast path: plays the log of writes into the spans of a picture. */
#include "../handlers.h"
#include "registers.h"

enum { END_OF_LOG = FA_WSYNC }; /* the one port that is never logged */

/* Spans */

/* Ends a span where drawing stands, because the look is about to change. */
FA_INLINE void cut(fa_tia *tia) {
    fa_beam *beam = &tia->beam;
    int row = (uint16_t)beam->drawn / FA_LINE_CLOCKS, row_start = row << 8;
    int end = beam->drawn - FA_BLANK_CLOCKS + row * (256 - FA_LINE_CLOCKS);
    end = end > row_start ? end : row_start;
    fa_span *span = beam->next_span;
    if (end == span[-1].end || span == beam->last_span) return;
    *span = tia->look;
    span->end = (uint16_t)end;
    beam->next_span++;
}

/* The ends of lines */

/* Makes the end of the current line run end_line, once drawing goes beyond it. Other lines' ends
   change nothing, and are skipped. */
FA_INLINE void expect_relatch(fa_tia *tia) {
    fa_beam *beam = &tia->beam;
    int32_t lines = (beam->drawn + FA_LINE_CLOCKS - 1) / FA_LINE_CLOCKS;
    beam->relatch_after = (lines ? lines : 1) * FA_LINE_CLOCKS;
    beam->settled = false;
}

/* Runs the pending ends of lines before `clock`. Returns `clock`, clamped to the window. */
FA_NOINLINE int32_t end_lines(fa_tia *tia, int32_t clock) {
    fa_beam *beam = &tia->beam;
    clock = clock < beam->window_length ? clock : beam->window_length;
    while (clock > beam->relatch_after) {
        beam->drawn = beam->relatch_after;
        beam->relatch_after = tia->starfield ? beam->drawn + FA_LINE_CLOCKS : beam->window_length;
        end_line(tia);
    }
    return clock;
}

FA_INLINE void draw_until(fa_tia *tia, int32_t clock) {
    fa_beam *beam = &tia->beam;
    clock -= beam->window_start;
    if (FA_RARELY(clock > beam->relatch_after)) clock = end_lines(tia, clock);
    beam->drawn = clock > beam->drawn ? clock : beam->drawn;
}

/* HMOVE's blank falls on the next row whose first pixels are still to be drawn. */
FA_INLINE void blank_edge(fa_tia *tia) {
    fa_beam *beam = &tia->beam;
    const uint32_t edge = FA_BLANK_CLOCKS + HMOVE_BLANK_PIXELS;
    uint32_t row = (beam->drawn + FA_LINE_CLOCKS - edge) / FA_LINE_CLOCKS;
    beam->output.picture->edge_blanked[row] = true;
    beam->blank_until = row * FA_LINE_CLOCKS + edge;
}

/* Ends a span here, and works out the collisions up to it. */
FA_INLINE void survey(fa_tia *tia) {
    fa_beam *beam = &tia->beam;
    cut(tia);
    tia->collisions |= beam->output.raster->survey(beam->unchecked_span, beam->next_span, &beam->older_span, beam->output.picture->stale);
    beam->unchecked_span = beam->next_span;
}

/* Plays the log from `next` until END_OF_LOG. */
FA_NOINLINE void play(fa_tia *tia, const fa_write *next) {
    enum { UNSEEN, TIMED, HELD };
    uint32_t cycle;
    uint8_t value;
#define ADDRESS_OF(port, kind, action) [FA_##port] = &&play_##port,
    FA_HANDLER_TABLE(FA_TIA_PORTS, PORTS(ADDRESS_OF) [END_OF_LOG] = &&end, [FA_VSYNC] = &&ignore, [FA_RSYNC] = &&ignore,
                     [FA_AUDC0 ... FA_AUDV1] = &&ignore, [FA_CXCLR + 1 ... FA_TIA_PORTS - 1] = &&ignore);
#define PLAY_NEXT()                                                         \
    do {                                                                    \
        while (tia->beam.idle_values[next->port] == next->value) next++;  \
        cycle = next->cycle, value = next->value;                           \
        FA_DISPATCH(next++->port);                                          \
    } while (0)
#define HANDLER_OF(port, kind, action)                                      \
    FA_HANDLER(play_##port, FA_##port)                                      \
    if (kind != UNSEEN) reach(tia, FA_##port, cycle);                     \
    if (kind == HELD) tia->beam.idle_values[FA_##port] = value;           \
    action;                                                                 \
    PLAY_NEXT();

    PLAY_NEXT();
    FA_EACH_HANDLER {
        PORTS(HANDLER_OF)
        FA_HANDLER(end, END_OF_LOG) return;
        FA_OTHER_HANDLER(ignore) PLAY_NEXT();
    }
}

void fa_tia_start_picture(fa_tia *tia, const fa_output *output) {
    fa_beam *beam = &tia->beam;
    *beam = (fa_beam){
        .logged = output->log->writes,
        .played = output->log->writes,
        .overrun_cycle = fa_overrun_cycle(tia),
        .window_start = fa_window_start(tia),
        .window_length = fa_window_length(tia),
        .output = *output,
    };
    fa_picture_clear(beam->output.picture);
    beam->next_span = beam->unchecked_span = &beam->output.picture->spans[1];
    beam->last_span = &beam->output.picture->spans[FA_MOST_SPANS - 1];
    beam->older_span = &beam->output.older->spans[1];
    memset(beam->idle_values, NONE, sizeof beam->idle_values);
    expect_relatch(tia);
    if (tia->blank_pending) blank_edge(tia);
    show_registers(tia);
}

bool fa_tia_end_picture(fa_tia *tia) {
    const fa_beam *beam = &tia->beam;
    fa_tia_catch_up(tia, beam->last_access);
    fa_picture_end(beam->output.picture, beam->next_span - beam->output.picture->spans, beam->drawn / FA_LINE_CLOCKS, beam->output.older);
    tia->blank_pending = beam->drawn < beam->blank_until;
    tia->drawn = beam->window_start + beam->drawn;
    tia->left_in_line = FA_LINE_CLOCKS - 1 - (beam->drawn - 1) % FA_LINE_CLOCKS;

    /* ALE's stray pixels (painter.c) would show if the frame ends here, so give it up. */
    bool inside = 0 < beam->drawn && beam->drawn < beam->window_length;
    bool strays = inside && (beam->drawn % FA_LINE_CLOCKS > FA_BLANK_CLOCKS || tia->blank_pending);
    return !strays && beam->next_span != beam->last_span;
}

void fa_tia_catch_up(fa_tia *tia, uint32_t cycle) {
    fa_beam *beam = &tia->beam;
    const fa_write *end = beam->logged;
    *beam->logged = (fa_write){.port = END_OF_LOG};
    play(tia, beam->played);
    if (beam->played < end) reach(tia, end[-1].port, end[-1].cycle);
    beam->played = beam->logged;
    draw_until(tia, 3 * cycle);
    survey(tia);
}
