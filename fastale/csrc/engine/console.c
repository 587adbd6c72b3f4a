/* A frame from start to end, and the parts of the bus that the CPU seldom needs. */
#include "bus.h"

enum { FIRST_PADDLE = 0x8, FIRST_FIRE_BUTTON = 0xC, UNCONNECTED = 0xE, OPEN_BUS_BITS = 0x3F };

void fa_engine_init(void) { fa_shapes_init(), fa_video_init(); }

static bool paddle_is_charged(const fa_video *video, int32_t resistance, uint32_t cycle) {
    if (resistance == 0) return true;
    if (resistance == INT32_MAX || video->vblank & FA_DUMP_PADDLES) return false;
    return cycle > video->dump_ended + (uint32_t)(1.6 * resistance * 1e-8 * 1.19e6);
}

/* The two bits that the video chip drives. */
static uint8_t read_video(fa_console *console, unsigned port, uint32_t cycle) {
    const fa_controls *controls = &console->controls;
    console->video.beam.last_access = cycle;
    if (port < FIRST_PADDLE) return fa_video_read_collisions(&console->video, port, cycle);
    if (port < FIRST_FIRE_BUTTON)
        return paddle_is_charged(&console->video, controls->paddle_resistances[port & 3], cycle) << 7;
    return port < UNCONNECTED ? controls->fire_released[port & 1] << 7 : 0;
}

uint8_t fa_read_chip(fa_console *console, unsigned address, uint32_t cycle, uint8_t last_on_bus) {
    if (fa_is_video(address)) return read_video(console, address & 15, cycle) | (last_on_bus & OPEN_BUS_BITS);
    if (address & 4)
        return address & 1 ? fa_timer_read_flag(&console->timer, cycle) : fa_timer_read(&console->timer, cycle);
    if (address & 1) return console->port_directions[address >> 1 & 1];
    return address & 2 ? console->controls.switches : console->controls.joysticks;
}

void fa_write_timer_chip(fa_console *console, unsigned address, uint8_t value, uint32_t cycle) {
    if ((address & 0x14) == 0x14)
        fa_timer_start(&console->timer, value, address & 3, cycle);
    else if ((address & 7) == 1)
        console->port_directions[0] = value;
}

static bool is_valid(const fa_console *console) {
    for (int paddle = 0; paddle < 4; paddle++)
        if (console->controls.paddle_resistances[paddle] < 0) return false;
    return fa_timer_is_valid(&console->timer) && fa_video_is_valid(&console->video, console->cycles);
}

bool fa_run_frame(fa_console *console, const fa_output *output) {
    if (!is_valid(console)) return false;
    fa_timer_rebase(&console->timer, console->cycles);
    fa_video_start_frame(&console->video, console->cycles, output);
    console->cycles = 0;
    console->cartridge.switched = 0;
    return fa_cpu_run(console) && fa_video_end_frame(&console->video, console->cycles);
}
