/* Nobody waits for a lock here: a thread that finds one taken does without the memo. So a lock that
   stays taken in a forked child does no harm. */
#include "memo.h"

#include <string.h>

bool fa_memo_recall(fa_memo *memo, unsigned age, fa_console *console, int *rows) {
    if (!fa_try_lock(&memo->ages[age].busy)) return false;
    bool found = false;
    for (unsigned variant = 0; !found && variant < FA_MEMO_VARIANTS && variant < memo->ages[age].added; variant++) {
        const fa_remembered *frame = &memo->frames[variant][age];
        found = !memcmp(frame->before, console, FA_CONSOLE_BYTES);
        if (found) memcpy(console, frame->after, FA_CONSOLE_BYTES), *rows = frame->rows;
    }
    fa_unlock(&memo->ages[age].busy);
    return found;
}

void fa_memo_add(fa_memo *memo, unsigned age, const fa_console *before, const fa_console *after, int rows) {
    if (!fa_try_lock(&memo->ages[age].busy)) return;
    fa_remembered *frame = &memo->frames[memo->ages[age].added++ % FA_MEMO_VARIANTS][age];
    memcpy(frame->before, before, FA_CONSOLE_BYTES);
    memcpy(frame->after, after, FA_CONSOLE_BYTES);
    frame->rows = rows;
    fa_unlock(&memo->ages[age].busy);
}
