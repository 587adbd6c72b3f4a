#include "timer.h"

static uint32_t elapsed(const fa_timer *timer, uint32_t cycle) { return cycle - 1 - timer->started; }

/* Negative once the timer has expired. */
static int32_t count(const fa_timer *timer, uint32_t cycle) {
    return (int32_t)(timer->value - (elapsed(timer, cycle) >> timer->shift) - 1);
}

bool fa_timer_is_valid(const fa_timer *timer) { return timer->value <= 255 && timer->shift <= 10; }

void fa_timer_rebase(fa_timer *timer, uint32_t cycle) {
    timer->started -= cycle;
    timer->expiry_read_at -= cycle;
}

void fa_timer_start(fa_timer *timer, uint8_t value, unsigned interval, uint32_t cycle) {
    static const uint8_t SHIFTS[4] = {0, 3, 6, 10};
    timer->value = value;
    timer->shift = SHIFTS[interval];
    timer->started = cycle;
    timer->expiry_read = false;
}

uint8_t fa_timer_read(fa_timer *timer, uint32_t cycle) {
    if (count(timer, cycle) >= 0) return (uint8_t)count(timer, cycle);

    /* An expired timer falls every cycle until it is read, and then at its old rate. */
    uint32_t span = timer->value << timer->shift, past = elapsed(timer, cycle);
    int32_t falling = (int32_t)(span - past - 1);
    if (falling <= -2 && !timer->expiry_read) {
        timer->expiry_read = true;
        timer->expiry_read_at = cycle;
    }
    if (!timer->expiry_read) return (uint8_t)falling;
    return (uint8_t)(timer->value - (past >> timer->shift) - (timer->expiry_read_at - timer->started - span));
}

uint8_t fa_timer_read_flag(const fa_timer *timer, uint32_t cycle) {
    return count(timer, cycle) < 0 && !timer->expiry_read ? 0x80 : 0;
}

uint32_t fa_timer_cycles_within(const fa_timer *timer, uint32_t cycle, int low, int high) {
    int32_t now = count(timer, cycle);
    return low <= now && now <= high ? ((timer->value - low) << timer->shift) - elapsed(timer, cycle) : 0;
}
