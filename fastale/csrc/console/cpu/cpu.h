/* The 6502. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* How the last call to run a frame ended. A jammed CPU runs nothing more until power-on. */
typedef enum { FA_OPEN, FA_FINISHED, FA_JAMMED } fa_status;

typedef struct {
    uint16_t pc;
    uint8_t a, x, y, sp, last_opcode;
    uint8_t status; /* an fa_status */
    bool negative, overflow, decimal, interrupts_off, zero, carry;
} fa_cpu;

/* An instruction in ROM, as decode.h describes it. */
typedef struct {
    uint16_t handler, operand;
} fa_decoded;

struct fa_console;

/* Runs a ROM's translation as far as it goes. The negative and zero flags go in and out as a
   `result` (instructions.h), and the rest is in the console. */
typedef unsigned (*fa_jit_entry)(struct fa_console *, unsigned result);

/* The fast path: runs until the TIA ends the frame. False gives the frame up. */
bool fa_cpu_run_fast(struct fa_console *);
