/* The DPC, the coprocessor in Pitfall II's cartridge. It has eight fetchers, which step through a
   ROM of art, and a noise register. The last three fetchers can be voices of the music instead. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FA_FETCHERS = 8, FA_FIRST_VOICE = 5, FA_ART_BYTES = 2048 };
/* Its registers are read at the cartridge's first addresses, and written at the next. */
enum { FA_DPC_READ_PORTS = 0x40 };

typedef struct {
    uint8_t tops[FA_FETCHERS], bottoms[FA_FETCHERS];
    uint16_t counts[FA_FETCHERS];
    uint8_t masks[FA_FETCHERS]; /* 255 while a count is between its top and its bottom, and else 0 */
    bool is_voice[FA_FETCHERS];
    uint8_t noise;
    uint32_t music_cycle;  /* when the music was last read */
    double music_fraction; /* of a tick of its clock, left over then */
} fa_dpc;

/* Every access that the DPC notices begins with this. */
static inline void fa_dpc_shift_noise(fa_dpc *dpc) {
    unsigned noise = dpc->noise;
    dpc->noise = (uint8_t)(noise << 1 | (~(noise >> 7 ^ noise >> 5 ^ noise >> 4 ^ noise >> 3) & 1));
}

/* `port` is the address within the cartridge. */
uint8_t fa_dpc_read(fa_dpc *, const uint8_t *art, unsigned port, uint32_t cycle);
void fa_dpc_write(fa_dpc *, unsigned port, uint8_t value);
