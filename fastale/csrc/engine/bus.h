/* Which device answers at an address. */
#ifndef FASTALE_BUS_H
#define FASTALE_BUS_H

#include "console.h"

enum { FA_TIMER_BIT = 0x200 };

FA_INLINE bool fa_is_cartridge(unsigned address) { return address & FA_CARTRIDGE; }
FA_INLINE bool fa_is_video(unsigned address) { return !(address & 0x1080); }
FA_INLINE bool fa_is_ram(unsigned address) { return (address & 0x1280) == 0x80; }
FA_INLINE bool fa_is_timer_chip(unsigned address) { return (address & 0x1280) == 0x280; }

/* Reads the video chip, the timer, a port, or one of the DPC's registers. */
uint8_t fa_read_chip(fa_console *, unsigned address, uint32_t cycle, uint8_t last_on_bus);
void fa_write_timer_chip(fa_console *, unsigned address, uint8_t value, uint32_t cycle);

#endif
