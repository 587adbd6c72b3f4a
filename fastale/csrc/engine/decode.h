/* Chooses, once for each byte of a ROM, the CPU's quickest handler for the instruction there. */
#ifndef FASTALE_DECODE_H
#define FASTALE_DECODE_H

#include "cartridge.h"

/* A decoded operand is the instruction's own, with a branch's penalty in the high byte. Only
   FA_GENERAL's instruction can lead out of its slice without a jump. */
enum {
    FA_PLAIN = 0x000,    /* plus the opcode; a zero-page operand is the video chip */
    FA_IN_RAM = 0x100,   /* plus the opcode; a zero-page operand in RAM */
    FA_TO_WSYNC = 0x200, /* plus the opcode; a zero-page store to WSYNC */
    FA_GENERAL = 0x300,  /* fetches the instruction over the bus */
    /* These head a loop of two instructions, and skip all but its last rounds by arithmetic. */
    FA_TIMER_WAIT,
    FA_X_COUNTDOWN,
    FA_Y_COUNTDOWN,
    FA_HANDLERS,
};

typedef struct {
    int low, high;
} fa_range;

fa_decoded fa_decode(const fa_rom *, unsigned offset);

/* The counts, of the timer or a register, at which the loop at `code` is sure to go round again.
   If it is no such loop, `high` is 0. */
fa_range fa_looping_counts(const uint8_t *code);

#endif
