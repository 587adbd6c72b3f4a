/* Accesses to the chips' registers, which are too rare to inline in the CPU. */
#include "bus.h"

enum { FIRST_PADDLE = 0x8, FIRST_FIRE_BUTTON = 0xC, UNCONNECTED = 0xE, OPEN_BUS_BITS = 0x3F };

static bool paddle_is_charged(const fa_tia *tia, int32_t resistance, uint32_t cycle) {
    if (resistance == 0) return true;
    if (resistance == INT32_MAX || tia->vblank & FA_DUMP_PADDLES) return false;
    return cycle > tia->dump_ended + (uint32_t)(int64_t)(1.6 * resistance * 1e-8 * 1.19e6);
}

/* The TIA drives only bits 7 and 6. The callers fill the rest from the last byte on the bus. */
FA_INLINE uint8_t read_input(const fa_console *console, unsigned port, uint32_t cycle) {
    const fa_controls *controls = &console->controls;
    if (port < FIRST_FIRE_BUTTON)
        return paddle_is_charged(&console->tia, controls->paddle_resistances[port & 3], cycle) << 7;
    return port < UNCONNECTED ? controls->fire_released[port & 1] << 7 : 0;
}

/* Not inlined, so that the other reads, which call nothing, need not save registers. */
FA_NOINLINE uint8_t draw_and_read_tia(fa_console *console, unsigned port, uint32_t cycle, uint8_t open_bits) {
    /* Each collision register has two latches, except CXBLPF (6), which has one. */
    unsigned first = port < 7 ? 2 * port : 13, own = port == 6 ? 1 : 3;
    if (console->tia.beam.canvas) fa_painter_read(&console->tia, cycle);
    else fa_tia_read(&console->tia, own << first, cycle);
    if (port >= FIRST_PADDLE) return read_input(console, port, cycle) | open_bits;
    unsigned latches = console->tia.collisions >> first & own;
    return (uint8_t)((latches & 1) << 7 | (latches & 2) << 5) | open_bits;
}

uint8_t fa_read_chip(fa_console *console, unsigned address, uint32_t cycle, uint8_t last_on_bus) {
    if (fa_is_tia(address)) {
        uint8_t port = address & 15, open_bits = last_on_bus & OPEN_BUS_BITS;
        console->tia.beam.last_access = cycle;
        if (port < FIRST_PADDLE || console->tia.beam.canvas) return draw_and_read_tia(console, port, cycle, open_bits);
        return read_input(console, port, cycle) | open_bits;
    }
    if (fa_is_cartridge(address)) return fa_cartridge_read(&console->cartridge, address, cycle);
    if (address & 4)
        return address & 1 ? fa_timer_read_flag(&console->timer, cycle) : fa_timer_read(&console->timer, cycle);
    if (address & 1) return console->port_directions[address >> 1 & 1];
    return address & 2 ? console->controls.switches : console->controls.joysticks;
}

void fa_write_riot_io(fa_console *console, unsigned address, uint8_t value, uint32_t cycle) {
    if ((address & 0x14) == 0x14)
        fa_timer_start(&console->timer, value, address & 3, cycle);
    else if ((address & 7) == 1)
        console->port_directions[0] = value;
}
