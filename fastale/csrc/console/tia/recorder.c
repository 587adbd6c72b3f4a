/* The TIA on the fast path: records the changes that writes make to the look, as a picture.

   The beam looks for collisions only while it has suspects. A latch becomes one when either of its
   objects appears, moves or changes its shape, or the latches are cleared or the screen unblanked. It
   stays one while their shapes overlap. */
#include "registers.h"

/* Changes and collisions */

/* Call it when an object appears or vanishes, or latches are cleared. */
FA_INLINE void find_possible(fa_tia *tia) {
    tia->beam.possible = fa_possible_latches(tia, tia->beam.lit);
    tia->beam.suspects &= tia->beam.possible;
}

FA_INLINE void suspect(fa_tia *tia, unsigned latches) {
    tia->beam.suspects |= tia->beam.possible & latches;
    tia->beam.checked = tia->beam.drawn;
}

FA_INLINE void suspect_all(fa_tia *tia) { suspect(tia, ~0u); }

FA_INLINE void note_change(fa_tia *tia, unsigned word, uint32_t value) {
    fa_beam *beam = &tia->beam;
    uint32_t old = tia->look.words[word];
    tia->look.words[word] = value;
    bool same_shapes = word == FA_COLOUR_WORD || (word <= FA_P1 && (fa_shape)value == (fa_shape)old);
    if (!same_shapes) {
        if (fa_is_lit(value) != fa_is_lit(old)) beam->lit ^= 1 << word, find_possible(tia);
        suspect(tia, fa_latches_of(word));
    }
    if (FA_RARELY(beam->next_change == beam->last_change)) return;
    *beam->next_change++ = (fa_change){(uint16_t)beam->drawn, (uint16_t)word, value};
}

FA_INLINE void clear_collisions(fa_tia *tia) {
    tia->collisions = 0;
    tia->unknown = (uint16_t)tia->beam.ignored;
    tia->beam.cleared = true;
    find_possible(tia), suspect_all(tia);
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

FA_INLINE void move_beam(fa_tia *tia, int32_t clock) {
    fa_beam *beam = &tia->beam;
    beam->drawn = clock > beam->drawn ? clock : beam->drawn;
    if (!beam->suspects || beam->checked == beam->drawn) return;
    uint16_t from = (uint16_t)beam->checked, to = (uint16_t)beam->drawn;
    fa_collisions found = beam->raster->collide(&tia->look, beam->suspects, from, to);
    tia->collisions |= found.set;
    beam->possible &= ~found.set;
    beam->suspects = found.suspects;
    beam->checked = to;
}

FA_NOINLINE void end_lines(fa_tia *tia, int32_t clock) {
    fa_beam *beam = &tia->beam;
    while (clock > beam->relatch_after) {
        move_beam(tia, beam->relatch_after);
        beam->relatch_after = tia->starfield ? beam->drawn + FA_LINE_CLOCKS : beam->window_length;
        end_line(tia);
    }
}

FA_INLINE void draw_until(fa_tia *tia, int32_t clock) {
    fa_beam *beam = &tia->beam;
    clock -= beam->window_start;
    clock = clock < beam->window_length ? clock : beam->window_length;
    if (FA_RARELY(clock > beam->relatch_after)) end_lines(tia, clock);
    move_beam(tia, clock);
}

/* HMOVE's blank falls on the next row whose first pixels are still to be drawn. */
FA_INLINE void blank_edge(fa_tia *tia) {
    fa_beam *beam = &tia->beam;
    const uint32_t edge = FA_BLANK_CLOCKS + HMOVE_BLANK_PIXELS;
    uint32_t row = (beam->drawn + FA_LINE_CLOCKS - edge) / FA_LINE_CLOCKS;
    beam->picture->edge_blanked[row] = true;
    beam->blank_until = row * FA_LINE_CLOCKS + edge;
}

/* Writes and reads */

enum { UNSEEN, TIMED, HELD };

/* Draws up to a write's clock, if that takes no more than moving the beam. */
FA_INLINE bool reach_calmly(fa_tia *tia, unsigned port, uint32_t cycle) {
    fa_beam *beam = &tia->beam;
    int32_t clock = (int32_t)(3 * cycle + delay_of(tia, port, cycle)) - beam->window_start;
    bool is_colour = FA_COLUP0 <= port && port <= FA_COLUBK; /* the search for collisions can go on later */
    if (FA_RARELY(clock > beam->relatch_after || (beam->suspects && !is_colour))) return false;
    beam->drawn = clock > beam->drawn ? clock : beam->drawn;
    return true;
}

/* The usual case calls nothing, and so need not save any registers. */
#define RECORDER_OF(port, kind, action)                                                              \
    FA_INLINE void act_on_##port(fa_tia *tia, uint32_t cycle, uint8_t value) {                       \
        if (kind == HELD) tia->beam.idle_values[FA_##port] = value;                                  \
        action;                                                                                      \
    }                                                                                                \
    FA_NOINLINE void draw_up_to_##port(fa_tia *tia, uint32_t cycle, uint8_t value) {                 \
        reach(tia, FA_##port, cycle), act_on_##port(tia, cycle, value);                              \
    }                                                                                                \
    static void record_##port(fa_tia *tia, uint32_t cycle, uint8_t value) {                          \
        if (kind == UNSEEN || reach_calmly(tia, FA_##port, cycle)) act_on_##port(tia, cycle, value); \
        else draw_up_to_##port(tia, cycle, value);                                                   \
    }
PORTS(RECORDER_OF)

#define ADDRESS_OF(port, kind, action) [FA_##port] = record_##port,
const fa_recorder fa_recorders[FA_TIA_PORTS] = {PORTS(ADDRESS_OF)};

bool fa_can_idle(unsigned port) {
#define IS_HELD(port, kind, action) [FA_##port] = kind == HELD,
    static const bool HELD_PORTS[FA_TIA_PORTS] = {PORTS(IS_HELD)};
    return HELD_PORTS[port];
}

void fa_tia_record(fa_tia *tia, uint32_t cycle, uint8_t value, unsigned port) {
    if (fa_recorders[port]) fa_recorders[port](tia, cycle, value);
}

void fa_tia_write(fa_tia *tia, unsigned port, uint8_t value, uint32_t cycle) {
    reach(tia, port, cycle);
    fa_tia_record(tia, cycle, value, port);
    fa_tia_keep_time(tia, port, value, cycle);
}

void fa_tia_read(fa_tia *tia, unsigned latches, uint32_t cycle) {
    tia->beam.read |= latches;
    tia->beam.misread |= (latches & tia->unknown) != 0;
    draw_until(tia, (int32_t)(3 * cycle));
}

/* Frames */

void fa_tia_start_picture(fa_tia *tia, const fa_raster *raster, fa_picture *picture, unsigned ignored) {
    fa_beam *beam = &tia->beam;
    *beam = (fa_beam){
        .overrun_cycle = fa_overrun_cycle(tia),
        .window_start = fa_window_start(tia),
        .window_length = fa_window_length(tia),
        .next_change = picture->changes,
        .last_change = picture->changes + FA_MOST_CHANGES - FA_CLOSING_CHANGES,
        .lit = fa_lit_objects(&tia->look),
        .ignored = ignored,
        .raster = raster,
        .picture = picture,
    };
    tia->unknown |= ignored & ~tia->collisions;
    fa_picture_clear(picture);
    memset(beam->idle_values, NONE, sizeof beam->idle_values);
    expect_relatch(tia);
    if (tia->blank_pending) blank_edge(tia);
    for (uint16_t word = 0; word < FA_ENDED_WORD; word++)
        *beam->next_change++ = (fa_change){0, word, tia->look.words[word]};
    find_possible(tia), suspect_all(tia);
    show_registers(tia);
}

bool fa_tia_end_picture(fa_tia *tia) {
    const fa_beam *beam = &tia->beam;
    draw_until(tia, (int32_t)(3 * beam->last_access));
    fa_picture_end(beam->picture, beam->next_change, (uint16_t)beam->drawn);
    tia->blank_pending = beam->drawn < beam->blank_until;
    tia->drawn = beam->window_start + beam->drawn;
    tia->left_in_line = FA_LINE_CLOCKS - 1 - (beam->drawn - 1) % FA_LINE_CLOCKS;

    /* ALE's stray pixels (painter.c) would show if the frame ends here, so give it up. */
    bool inside = 0 < beam->drawn && beam->drawn < beam->window_length;
    bool strays = inside && (beam->drawn % FA_LINE_CLOCKS > FA_BLANK_CLOCKS || tia->blank_pending);
    /* Unknown latches must follow from this frame alone, so that running it again can find them. */
    bool too_little_known = beam->misread || (tia->unknown && !beam->cleared);
    if (!beam->picture->rows) tia->unknown = 0; /* nothing can have collided since the CXCLR */
    return !strays && !too_little_known && beam->next_change != beam->last_change;
}
