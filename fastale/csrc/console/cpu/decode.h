/* Pre-decodes the instruction at each byte of a ROM, once, by choosing its quickest handler in the
   interpreter. The JIT reads the same table. */
#pragma once

#include "../bus.h"
#include "opcodes.h"

/* The handlers. A decoded operand is the instruction's own, except that a branch has its extra
   cycles in the high byte. Unless it is a jump or FA_FETCHED, an instruction always leads to
   another in the same bank or slice, so the bank switching need not be consulted. */
enum {
    FA_GENERIC = 0x000,    /* plus the opcode; any zero-page operand is in the TIA */
    FA_IN_RAM = 0x100,   /* plus the opcode; a zero-page operand in RAM */
    FA_TO_WSYNC = 0x200, /* plus the opcode; a zero-page store to WSYNC */
    FA_FETCHED = 0x300,  /* fetches the instruction over the bus */
    /* These start a two-instruction delay loop, and skip to its last rounds by arithmetic. */
    FA_TIMER_WAIT,
    FA_X_COUNTDOWN,
    FA_Y_COUNTDOWN,
    FA_RESUME, /* follows an instruction that was decoded by itself */
    FA_HANDLERS,
};

/* Decodes a documented instruction, apart from what depends on its neighbours or its address. */
FA_INLINE fa_decoded fa_decode_simple(const uint8_t *code) {
    fa_opcode opcode = fa_opcodes[code[0]];
    unsigned length = FA_LENGTH(opcode.mode), handlers = FA_GENERIC;
    if (opcode.mode == ZP && fa_is_ram(code[1])) handlers = FA_IN_RAM;
    else if (opcode.mode == ZP && FA_STORES(opcode.operation) && code[1] == FA_WSYNC) handlers = FA_TO_WSYNC;
    return (fa_decoded){(uint16_t)(handlers + code[0]), length == 1 ? 0 : length == 2 ? code[1] : code[1] | code[2] << 8};
}

/* Fills rom->code. */
void fa_decode_rom(fa_rom *);

/* The cycles that the timer wait at `offset` can skip: those of every round that is sure to be
   followed by another. */
uint32_t fa_idle_cycles(const fa_console *, unsigned offset, uint32_t cycle);

/* The cycles of one round of a delay loop, given those of its first instruction. */
FA_INLINE unsigned fa_round_cycles(unsigned head_cycles, const fa_decoded *branch) {
    return head_cycles + 2 + (branch->operand >> 8);
}

/* The counter at the start of a countdown's last round: 1 under BNE, and 0 under BPL. BPL also
   leaves the loop at once if the counter starts above FA_HIGHEST_BPL_COUNT. */
FA_INLINE uint8_t fa_last_count(const fa_decoded *branch) { return fa_opcodes[branch->handler % 256].operation == BNE; }
enum { FA_HIGHEST_BPL_COUNT = 128 };
