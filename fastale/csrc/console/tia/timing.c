/* When frames start and end, and how far HMOVE moves an object at each time. */
#include <string.h>

#include "tia.h"

static int motion_distance(int motion, int cycle) {
    int pulses = motion ^ 8, in_time = (70 - 3 * cycle) / 4, lost = (222 - 3 * cycle) / 4;
    if (cycle <= FA_LAST_EARLY_HMOVE) return 8 - (pulses < in_time ? pulses : in_time);
    if (cycle == FA_LINE_CYCLES - 1) return 8 - pulses;
    return pulses > lost ? lost - pulses : 0;
}

int8_t fa_motion_distances[FA_LINE_CYCLES][16];

void fa_tia_init(void) {
    for (int cycle = 0; cycle < FA_LINE_CYCLES; cycle++)
        for (int motion = 0; motion < 16; motion++) fa_motion_distances[cycle][motion] = (int8_t)motion_distance(motion, cycle);
}

void fa_tia_latch_all(fa_tia *tia) {
    tia->look.mode = tia->ctrlpf & FA_MIRRORED;
    for (int object = 0; object < FA_MOVABLES; object++)
        tia->shapes[object] = fa_shape_of(fa_form_of(tia, object), tia->positions[object]);
}

void fa_tia_power_on(fa_tia *tia) {
    const size_t kept = offsetof(fa_tia, start_cycle);
    memset((char *)tia + kept, 0, sizeof *tia - kept);
    tia->left_in_line = FA_LINE_CLOCKS;
    tia->vsync_ends = INT32_MAX;
    fa_tia_latch_all(tia);
}

void fa_tia_start_frame(fa_tia *tia, uint32_t cycle) {
    tia->start_cycle = (tia->start_cycle + cycle) % FA_LINE_CYCLES;
    tia->vsync_ends -= 3 * cycle;
    tia->last_hmove -= 3 * cycle;
    tia->dump_ended -= cycle;
    tia->drawn = fa_window_start(tia);
    tia->left_in_line = FA_LINE_CLOCKS;
    tia->next_pixel = 0;
    tia->grayed = false;
    for (int i = 0; tia->loses_colour && i < FA_COLOURS; i++)
        tia->look.colours[i] = fa_shown_colour(tia, tia->look.colours[i]);
}

void fa_tia_keep_time(fa_tia *tia, unsigned port, uint8_t value, uint32_t cycle) {
    tia->beam.last_access = cycle;
    /* ALE quirk: any write beyond line 290 (PAL: 342) ends the frame, even without VSYNC. */
    tia->beam.ended |= cycle >= tia->beam.overrun_cycle;
    if (port == FA_VBLANK) {
        if (tia->vblank & ~value & FA_DUMP_PADDLES) tia->dump_ended = cycle;
        tia->vblank = value;
    } else if (port == FA_VSYNC) {
        tia->vsync = value;
        if (value & FA_SWITCH_BIT) {
            tia->vsync_ends = 3 * cycle + FA_LINE_CLOCKS;
        } else if ((int32_t)(3 * cycle) >= (int32_t)tia->vsync_ends) {
            tia->vsync_ends = INT32_MAX;
            tia->beam.ended = true;
        }
    }
}

void fa_tia_end_call(fa_tia *tia, uint32_t cycle) {
    tia->open = !tia->beam.ended;
    tia->current_line = 3 * (cycle + tia->start_cycle) / FA_LINE_CLOCKS;
    if (!tia->open) tia->last_frame_lines = tia->current_line;
}
