/* When frames start and end. */
#include "video.h"

static bool is_form_within(fa_shape shape, unsigned first, unsigned count) {
    return (shape >> 8) - first < count && (shape & 255) < FA_ROW_PIXELS;
}

bool fa_video_is_valid(const fa_video *video, uint32_t cycle) {
    for (int object = 0; object < FA_MOVABLES; object++) {
        fa_shape shape = video->shapes[object];
        bool has_form = object < FA_M0 ? is_form_within(shape, FA_PLAYER_FORMS, FA_MISSILE_FORMS)
                                       : is_form_within(shape, FA_MISSILE_FORMS, FA_FORM_UNLIT + 1 - FA_MISSILE_FORMS);
        if (!has_form || video->positions[object] >= FA_ROW_PIXELS || video->motions[object] > 15) return false;
    }
    return video->height - 1 < FA_MOST_ROWS && video->first_line <= FA_MOST_LINES &&
           video->most_lines <= FA_MOST_LINES && video->start_cycle < FA_LINE_CYCLES &&
           video->starfield_phase < 4 && cycle < INT32_MAX / 4;
}

void fa_video_start_frame(fa_video *video, uint32_t cycle, const fa_output *output) {
    video->start_cycle = (video->start_cycle + cycle) % FA_LINE_CYCLES;
    video->vsync_ends -= 3 * cycle;
    video->last_hmove -= 3 * cycle;
    video->dump_ended -= cycle;
    video->beam = (fa_beam){
        .logged = output->log->writes,
        .played = output->log->writes,
        .overrun_cycle = (video->most_lines + 1) * FA_LINE_CYCLES - video->start_cycle,
        .window_start = (int32_t)(video->first_line * FA_LINE_CLOCKS - 3 * video->start_cycle),
        .window_length = (int32_t)(video->height * FA_LINE_CLOCKS),
        .output = *output,
    };
    fa_video_start_picture(video);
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

bool fa_video_end_frame(fa_video *video, uint32_t cycle) {
    fa_beam *beam = &video->beam;
    fa_video_catch_up(video, beam->last_access);
    video->last_frame_lines = (cycle + video->start_cycle) / FA_LINE_CYCLES;
    video->blank_pending = beam->drawn < beam->blank_until;
    beam->output.log->count = (int)(beam->logged - beam->output.log->writes);
    fa_video_end_picture(video);

    /* ALE draws a little ahead of the beam, which shows if the beam stops there. */
    bool inside = 0 < beam->drawn && beam->drawn < beam->window_length;
    bool strays = inside && (beam->drawn % FA_LINE_CLOCKS > FA_BLANK_CLOCKS || video->blank_pending);
    return !strays && beam->next_span != beam->last_span;
}
