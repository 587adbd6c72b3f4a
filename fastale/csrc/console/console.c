/* Power-on, and a frame from start to end on each of the two paths. */
#include "console.h"

#include <string.h>

enum { RESET_VECTOR = 0xFFFC, EVERY_64_CYCLES = 2 };

void fa_init_tables(void) { fa_shapes_init(), fa_tia_init(); }

void fa_console_init(fa_console *console, const fa_rom *rom, fa_twister *generator) {
    memset(console, 0, sizeof *console);
    for (int at = 0; at < FA_RAM_BYTES; at++) console->ram[at] = (uint8_t)fa_twister_draw(generator);
    fa_twister_draw(generator); /* ALE quirk: it draws a timer value that power-on replaces */
    fa_cartridge_insert(&console->cartridge, rom);
}

void fa_power_on(fa_console *console, fa_twister *generator) {
    console->cycles = 0;
    console->timer.expiry_read_at = 0;
    fa_timer_start(&console->timer, (uint8_t)(25 + fa_twister_draw(generator) % 75), EVERY_64_CYCLES, 0);
    memset(console->port_directions, 0, sizeof console->port_directions);
    fa_tia_power_on(&console->tia);
    fa_cartridge_power_on(&console->cartridge, generator);

    uint8_t low = fa_cartridge_read(&console->cartridge, RESET_VECTOR, 0);
    uint8_t high = console->last_on_bus = fa_cartridge_read(&console->cartridge, RESET_VECTOR + 1, 0);
    console->cpu = (fa_cpu){.pc = (uint16_t)(high << 8 | low), .sp = 0xFF, .last_opcode = console->cpu.last_opcode};
}

/* Makes the present cycle 0. */
static void start_frame(fa_console *console) {
    fa_timer_rebase(&console->timer, console->cycles);
    fa_tia_start_frame(&console->tia, console->cycles);
    if (console->cartridge.rom->kind == FA_DPC) console->cartridge.dpc.music_cycle -= console->cycles;
    console->cycles = 0;
}

bool fa_run_fast(fa_console *console, const fa_raster *raster, fa_picture *picture, unsigned ignored) {
    if (console->cpu.status == FA_JAMMED) return false;
    start_frame(console);
    fa_tia_start_picture(&console->tia, raster, picture, ignored);
    if (!fa_cpu_run_fast(console) || !fa_tia_end_picture(&console->tia)) return false;
    fa_tia_end_call(&console->tia, console->cycles);
    console->cpu.status = FA_FINISHED;
    return true;
}

void fa_run_general(fa_console *console, const fa_raster *raster, uint8_t *pixels) {
    fa_tia *tia = &console->tia;
    if (!tia->open) start_frame(console);
    fa_painter_start(tia, raster, pixels);
    if (console->cpu.status != FA_JAMMED) console->cpu.status = fa_cpu_run_general(console);
    fa_tia_end_call(tia, console->cycles);
    if (tia->open && !tia->grayed) fa_painter_gray(tia);
    tia->grayed = tia->open;
}
