/* Chooses, once for each byte of a ROM, the CPU's quickest handler for the instruction there. */
#pragma once

#include "../console.h"
#include "opcodes.h"

/* A decoded operand is the instruction's own, with a branch's penalty in the high byte. Only
   FA_FETCHED's instruction can lead out of what is on show without a jump. */
enum {
    FA_GENERIC = 0x000,    /* plus the opcode; a zero-page operand is the TIA */
    FA_IN_RAM = 0x100,   /* plus the opcode; a zero-page operand in RAM */
    FA_TO_WSYNC = 0x200, /* plus the opcode; a zero-page store to WSYNC */
    FA_FETCHED = 0x300,  /* fetches the instruction over the bus */
    /* These head a loop of two instructions, and skip all but its last rounds by arithmetic. */
    FA_TIMER_WAIT,
    FA_X_COUNTDOWN,
    FA_Y_COUNTDOWN,
    FA_HANDLERS,
};

/* Fills rom->code. */
void fa_decode_rom(fa_rom *);

/* The cycles of those rounds of the timer wait at `offset` that are sure to be followed by another. */
uint32_t fa_idle_cycles(const fa_console *, unsigned offset, uint32_t cycle);

/* One round of a loop of two instructions, the second of which branches back to the first. */
FA_INLINE unsigned fa_round_cycles(unsigned head_cycles, const fa_decoded *branch) {
    return head_cycles + 2 + (branch->operand >> 8);
}

/* The count at the start of a countdown's last round. Under BPL a higher one than this is the last too. */
FA_INLINE uint8_t fa_last_count(const fa_decoded *branch) { return fa_opcodes[branch->handler % 256].operation == BNE; }
enum { FA_HIGHEST_BPL_COUNT = 128 };
