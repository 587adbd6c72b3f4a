/* Nobody waits for a lock here: a thread that finds one taken does without the memo. So a lock that
   stays taken in a forked child does no harm. */
#include "memo.h"

#include <string.h>

/* Most games never set two of the console's times, which then only count the cycles since power-on.
   Those differ from reset to reset, so a time is left out of the key wherever nothing can read it. */
static void make_key(const fa_console *console, fa_console *key) {
    memcpy(key, console, FA_CONSOLE_BYTES);
    if (!console->timer.expiry_read) key->timer.expiry_read_at = 0;
    bool has_paddles = false;
    for (int i = 0; i < 4; i++) has_paddles |= console->controls.paddle_resistances[i] != INT32_MAX;
    if (!has_paddles) key->tia.dump_ended = 0;
}

/* A time from before a frame's start was not set in that frame. Then it has only been moved back. */
static void keep_own_time(uint32_t *after, uint32_t own, uint32_t start) {
    if ((int32_t)*after <= 0) *after = own - start;
}

static const fa_remembered *find(const fa_memo *memo, unsigned age, const fa_console *key) {
    for (unsigned variant = 0; variant < FA_MEMO_VARIANTS && variant < memo->ages[age].added; variant++)
        if (!memcmp(memo->frames[variant][age].key, key, FA_CONSOLE_BYTES)) return &memo->frames[variant][age];
    return NULL;
}

bool fa_memo_recall(fa_memo *memo, unsigned age, const fa_console *before, fa_console *after, int *rows) {
    fa_console key;
    make_key(before, &key);
    if (!fa_try_lock(&memo->ages[age].busy)) return false;
    const fa_remembered *found = find(memo, age, &key);
    if (found) memcpy(after, found->after, FA_CONSOLE_BYTES), *rows = found->rows;
    fa_unlock(&memo->ages[age].busy);
    if (!found) return false;
    keep_own_time(&after->timer.expiry_read_at, before->timer.expiry_read_at, before->cycles);
    keep_own_time(&after->tia.dump_ended, before->tia.dump_ended, before->cycles);
    return true;
}

void fa_memo_add(fa_memo *memo, unsigned age, const fa_console *before, const fa_console *after, int rows) {
    fa_console key;
    make_key(before, &key);
    if (!fa_try_lock(&memo->ages[age].busy)) return;
    if (!find(memo, age, &key)) { /* another thread may have added it */
        fa_remembered *frame = &memo->frames[memo->ages[age].added++ % FA_MEMO_VARIANTS][age];
        memcpy(frame->key, &key, FA_CONSOLE_BYTES);
        memcpy(frame->after, after, FA_CONSOLE_BYTES);
        frame->rows = rows;
    }
    fa_unlock(&memo->ages[age].busy);
}
