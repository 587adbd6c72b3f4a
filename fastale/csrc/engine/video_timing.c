/* When frames start and end, and how far HMOVE moves an object at each time. */
#include <string.h>

#include "video.h"

static int motion_distance(int motion, int cycle) {
    int pulses = motion ^ 8, in_time = (70 - 3 * cycle) / 4, lost = (222 - 3 * cycle) / 4;
    if (cycle <= FA_LAST_EARLY_HMOVE) return 8 - (pulses < in_time ? pulses : in_time);
    if (cycle == FA_LINE_CYCLES - 1) return 8 - pulses;
    return pulses > lost ? lost - pulses : 0;
}

int8_t fa_motion_distances[FA_LINE_CYCLES][16];

void fa_video_init(void) {
    for (int cycle = 0; cycle < FA_LINE_CYCLES; cycle++)
        for (int motion = 0; motion < 16; motion++) fa_motion_distances[cycle][motion] = (int8_t)motion_distance(motion, cycle);
}

void fa_video_latch_all(fa_video *video) {
    video->look.mode = video->ctrlpf & FA_MIRRORED;
    for (int object = 0; object < FA_MOVABLES; object++)
        video->shapes[object] = fa_shape_of(fa_form_of(video, object), video->positions[object]);
}

void fa_video_power_on(fa_video *video) {
    const size_t kept = offsetof(fa_video, start_cycle);
    memset((char *)video + kept, 0, sizeof *video - kept);
    video->left_in_line = FA_LINE_CLOCKS;
    video->vsync_ends = INT32_MAX;
    fa_video_latch_all(video);
}

void fa_video_start_frame(fa_video *video, uint32_t cycle) {
    video->start_cycle = (video->start_cycle + cycle) % FA_LINE_CYCLES;
    video->vsync_ends -= 3 * cycle;
    video->last_hmove -= 3 * cycle;
    video->dump_ended -= cycle;
    video->drawn = fa_window_start(video);
    video->left_in_line = FA_LINE_CLOCKS;
    video->next_pixel = 0;
    video->grayed = false;
    for (int i = 0; video->loses_colour && i < FA_COLOURS; i++)
        video->look.colours[i] = fa_shown_colour(video, video->look.colours[i]);
}

void fa_video_keep_time(fa_video *video, unsigned port, uint8_t value, uint32_t cycle) {
    video->beam.last_access = cycle;
    video->beam.ended |= cycle >= video->beam.overrun_cycle;
    if (port == FA_VBLANK) {
        if (video->vblank & ~value & FA_DUMP_PADDLES) video->dump_ended = cycle;
        video->vblank = value;
    } else if (port == FA_VSYNC) {
        video->vsync = value;
        if (value & FA_SWITCH_BIT) {
            video->vsync_ends = 3 * cycle + FA_LINE_CLOCKS;
        } else if ((int32_t)(3 * cycle) >= (int32_t)video->vsync_ends) {
            video->vsync_ends = INT32_MAX;
            video->beam.ended = true;
        }
    }
}

void fa_video_end_call(fa_video *video, uint32_t cycle) {
    video->open = !video->beam.ended;
    video->current_line = 3 * (cycle + video->start_cycle) / FA_LINE_CLOCKS;
    if (!video->open) video->last_frame_lines = video->current_line;
}
