/* An Atari 2600 as ALE runs it, habits included, on one plain struct.

   A cycle is the CPU's, and a clock is a third of one. Times count from the start of the frame,
   and stored ones wrap around as 32-bit numbers. */
#pragma once

#include "cartridge.h"
#include "cpu/cpu.h"
#include "riot.h"
#include "tia/tia.h"

enum { FA_RAM_BYTES = 128 };

/* The controls, which stand still during a frame. */
typedef struct {
    uint8_t joysticks, switches; /* as ports A and B read */
    bool fire_released[2];
    int32_t paddle_resistances[4];
} fa_controls;

typedef struct fa_console {
    uint8_t ram[FA_RAM_BYTES];
    uint32_t cycles;
    fa_cpu cpu;
    fa_cartridge cartridge;
    fa_timer timer;
    uint8_t port_directions[2];
    uint8_t last_on_bus; /* it counts only if a call starts by fetching from the TIA */
    fa_controls controls;
    fa_tia tia;
} fa_console;

/* How much of it has to be copied. The rest is made anew for each call. */
#define FA_CONSOLE_BYTES offsetof(fa_console, tia.beam)

/* Call this once, before anything else. */
void fa_init_tables(void);

/* A console fresh from the factory, with random RAM. Its tia needs a window, and then power-on. */
void fa_console_init(fa_console *, const fa_rom *, fa_twister *);
void fa_power_on(fa_console *, fa_twister *);

/* The fast path runs a whole new frame, and leaves what it shows in the picture.

   False gives the frame up, and leaves the console and the picture unusable. That is the answer to
   everything rare: a jam, an undocumented opcode, code in the TIA, a frame that does not end
   in time, or one after which ALE would show stray pixels. */
bool fa_run_fast(fa_console *, const fa_output *);
/* The general path takes anything. It starts a frame or goes on with an open one, and paints it. */
void fa_run_general(fa_console *, const fa_raster *, uint8_t *pixels);
