#include "riot.h"

/* The timer's first tick is in the cycle after the write. */
static uint32_t age(const fa_timer *timer, uint32_t cycle) { return cycle - (timer->started + 1); }

/* The count if the timer never sped up on expiry. It is negative once the timer has expired. */
static int32_t slow_count(const fa_timer *timer, uint32_t cycle) {
    return (int32_t)(timer->value + ~(age(timer, cycle) >> timer->shift));
}

/* Cycles since the timer expired. */
static int32_t lateness(const fa_timer *timer, uint32_t cycle) {
    return (int32_t)(age(timer, cycle) - (timer->value << timer->shift));
}

void fa_timer_rebase(fa_timer *timer, uint32_t cycle) {
    timer->started -= cycle;
    timer->expiry_read_at -= cycle;
}

void fa_timer_start(fa_timer *timer, uint8_t value, unsigned interval, uint32_t cycle) {
    /* Assigning a whole struct could fill its padding with anything, and the memo compares bytes. */
    timer->value = value, timer->shift = FA_TIMER_SHIFTS[interval];
    timer->started = cycle, timer->expiry_read = false;
}

/* After expiry the count falls on every cycle. The first read from then on restores the interval,
   and the count stays lower by the cycles that it lost. */
uint8_t fa_timer_read(fa_timer *timer, uint32_t cycle) {
    int32_t count = slow_count(timer, cycle), late = lateness(timer, cycle);
    if (count >= 0) return (uint8_t)count;
    if (timer->expiry_read) return (uint8_t)((uint32_t)count - (uint32_t)lateness(timer, timer->expiry_read_at));
    if (late <= 0) return (uint8_t)~late;
    timer->expiry_read = true;
    timer->expiry_read_at = cycle;
    return (uint8_t)((uint32_t)count - (uint32_t)late);
}

uint8_t fa_timer_read_flag(const fa_timer *timer, uint32_t cycle) {
    return (uint8_t)((slow_count(timer, cycle) < 0 && !timer->expiry_read) << 7);
}

uint32_t fa_timer_cycles_within(const fa_timer *timer, uint32_t cycle, int low, int high) {
    int32_t now = slow_count(timer, cycle);
    return low <= now && now <= high ? ((timer->value - low) << timer->shift) - age(timer, cycle) : 0;
}
