/* The DPC (Display Processor Chip), the coprocessor in pitfall2's cartridge. It has a random number
   generator (`noise`), and eight data fetchers that step through a ROM of graphics (`art`). The
   last three fetchers can be voices of the music instead. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FA_FETCHERS = 8, FA_FIRST_VOICE = 5, FA_ART_BYTES = 2048 };
/* Its registers are read at the cartridge's first 64 addresses, and written at the next 64. */
enum { FA_DPC_READ_PORTS = 0x40 };

typedef struct {
    uint8_t tops[FA_FETCHERS], bottoms[FA_FETCHERS];
    uint16_t counts[FA_FETCHERS];
    uint8_t masks[FA_FETCHERS]; /* 255 while the count is between top and bottom, else 0 */
    bool is_voice[FA_FETCHERS];
    uint8_t noise;
    uint32_t music_cycle;  /* when the music was last read */
    double music_fraction; /* of a tick of the music's clock, left over at that read */
} fa_dpc;

/* ALE quirk: the noise steps on every write to the cartridge, and on every read outside its pure
   ROM, even an opcode fetch. The noise reaches pitfall2's RAM. */
static inline void fa_dpc_shift_noise(fa_dpc *dpc) {
    unsigned noise = dpc->noise;
    dpc->noise = (uint8_t)(noise << 1 | (~(noise >> 7 ^ noise >> 5 ^ noise >> 4 ^ noise >> 3) & 1));
}

/* `port` is the address within the cartridge. */
uint8_t fa_dpc_read(fa_dpc *, const uint8_t *art, unsigned port, uint32_t cycle);
void fa_dpc_write(fa_dpc *, unsigned port, uint8_t value);
