/* The address bus. Bit 12 selects the cartridge. Otherwise bit 7 clear selects the TIA, and bit 7
   set the RIOT: its RAM if bit 9 is clear, and else its I/O, which is the timer and two ports. */
#pragma once

#include "console.h"

enum { FA_RIOT_IO_BIT = 0x200 };

FA_INLINE bool fa_is_cartridge(unsigned address) { return address & FA_CARTRIDGE; }
FA_INLINE bool fa_is_tia(unsigned address) { return !(address & 0x1080); }
FA_INLINE bool fa_is_ram(unsigned address) { return (address & 0x1280) == 0x80; }
FA_INLINE bool fa_is_riot_io(unsigned address) { return (address & 0x1280) == 0x280; }

/* Reads the TIA, the timer, a port, or one of the DPC's registers. */
uint8_t fa_read_chip(fa_console *, unsigned address, uint32_t cycle, uint8_t last_on_bus);
void fa_write_riot_io(fa_console *, unsigned address, uint8_t value, uint32_t cycle);
