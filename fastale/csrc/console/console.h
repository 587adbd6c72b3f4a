/* The Atari 2600 as ALE runs it, in one struct: a 6507 CPU, the TIA, the RIOT and a cartridge. The
   only pointer that outlasts a call is to the shared ROM, so a copy of the struct is a state.

   A cycle is the CPU's, and a clock is the TIA's colour clock, a third of a cycle. Times count from
   the start of the frame, and stored ones wrap around as 32-bit numbers. */
#pragma once

#include "cartridge.h"
#include "cpu/cpu.h"
#include "riot.h"
#include "tia/tia.h"

enum { FA_RAM_BYTES = 128 };

/* The controls do not change during a frame. */
typedef struct {
    uint8_t joysticks, switches; /* the RIOT's SWCHA and SWCHB */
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
    uint8_t last_on_bus; /* matters only if a call first fetches an opcode from the TIA */
    fa_controls controls;
    fa_tia tia;
    uint32_t origin; /* for the JIT's code: a CPU address less its offset in the image, in the running bank */
} fa_console;

/* The bytes that a copy needs. The beam is rebuilt at the start of each call. */
#define FA_CONSOLE_BYTES offsetof(fa_console, tia.beam)

/* Call this once, before anything else. */
void fa_init_tables(void);

/* A new console, with random RAM. The caller then sets the TIA's window, and powers it on. */
void fa_console_init(fa_console *, const fa_rom *, fa_twister *);
void fa_power_on(fa_console *, fa_twister *);

/* The fast path runs one whole frame, and records it in the picture. It does not work out the
   `ignored` collision latches, which the TIA then has as `unknown`.

   It returns false on anything rare, and the console and the picture are then unusable: a jam, an
   undocumented opcode, code run from the TIA, a frame that does not end in time, one after which ALE
   would show stray pixels, one with too many changes for the picture, or one that reads an unknown latch
   or keeps one from an earlier frame. */
bool fa_run_fast(fa_console *, const fa_raster *, fa_picture *, unsigned ignored);
/* The general path handles every case. It starts a frame or continues an open one (one that the
   last call did not end), and paints straight into `pixels`. No latch may be unknown. */
void fa_run_general(fa_console *, const fa_raster *, uint8_t *pixels);
