/* The CPU: a MOS 6507, which is an NMOS 6502 with 13 address lines and no interrupts. The
   interpreter, the JIT and the general path all keep their registers here between calls. */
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

struct fa_console;

/* The fast path: runs until the TIA ends the frame. False if it gives the frame up. */
bool fa_cpu_run_fast(struct fa_console *);
/* The general path: runs until the frame ends, the CPU jams, or ALE would leave the frame open. */
fa_status fa_cpu_run_general(struct fa_console *);
