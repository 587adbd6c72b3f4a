/* The RIOT (MOS 6532): 128 bytes of RAM, two I/O ports and an interval timer. This is the timer;
   the RAM and the ports are fields of fa_console, reached through bus.h.

   The timer does not tick. A read works its value out from the cycle at which it was started. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t value, shift; /* it started at `value`, and falls every 2^shift cycles */
    uint32_t started, expiry_read_at;
    bool expiry_read;
} fa_timer;

static const uint8_t FA_TIMER_SHIFTS[4] = {0, 3, 6, 10};

/* Makes `cycle` the new cycle 0. */
void fa_timer_rebase(fa_timer *, uint32_t cycle);
/* `interval` chooses among 1, 8, 64 and 1024 cycles. */
void fa_timer_start(fa_timer *, uint8_t value, unsigned interval, uint32_t cycle);
/* The registers INTIM and TIMINT. */
uint8_t fa_timer_read(fa_timer *, uint32_t cycle);
uint8_t fa_timer_read_flag(const fa_timer *, uint32_t cycle);
/* How many cycles, from `cycle` on, the count stays within `low` to `high` (neither negative). */
uint32_t fa_timer_cycles_within(const fa_timer *, uint32_t cycle, int low, int high);
