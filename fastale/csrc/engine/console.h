/* An Atari 2600 as ALE runs it, habits included, on one plain struct.

   A cycle is the CPU's, and a clock is a third of one. Times count from the start of the frame,
   and stored ones wrap around as 32-bit numbers. */
#ifndef FASTALE_CONSOLE_H
#define FASTALE_CONSOLE_H

#include "cartridge.h"
#include "cpu.h"
#include "timer.h"
#include "video.h"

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
    fa_controls controls;
    fa_video video;
} fa_console;

/* Call this once, before anything else. */
void fa_engine_init(void);

/* Runs one frame, and leaves its video writes in the log and what it shows in the picture.

   False declines the frame, and leaves all three unusable. That is the answer to everything rare:
   a state that play cannot reach, an undocumented opcode, a frame that does not end in time, or
   one after which ALE would show stray pixels. Any content of the console is safe, as long as its
   bools are 0 or 1 and its cartridge was set up by the functions in cartridge.h. */
bool fa_run_frame(fa_console *, const fa_output *);

#endif
