/* Remembers what the first frames after power-on lead to. Most games wipe their RAM at once, so every
   reset soon repeats an earlier one, and so do the no-ops after it.

   A frame follows from the console at its start, and nothing else. A remembered one is used only if
   every byte that it can read is equal, so it is exact. All threads share a ROM's memo. */
#pragma once

#include "console.h"

/* A frame's "age" is the number of frames between power-on and it. */
enum { FA_MEMO_AGES = 512, FA_MEMO_VARIANTS = 8 };

typedef struct {
    uint8_t key[FA_CONSOLE_BYTES], after[FA_CONSOLE_BYTES];
    int rows;
} fa_remembered;

/* All 0 is an empty memo. Pages that no frame has reached take no memory. */
typedef struct {
    struct {
        fa_lock busy;
        uint64_t added; /* each replaces the oldest variant */
    } ages[FA_MEMO_AGES];
    fa_remembered frames[FA_MEMO_VARIANTS][FA_MEMO_AGES];
} fa_memo;

/* Does what fa_run_fast did with this console, and gives the rows reached. False if it is not known. */
bool fa_memo_recall(fa_memo *, unsigned age, const fa_console *before, fa_console *after, int *rows);
void fa_memo_add(fa_memo *, unsigned age, const fa_console *before, const fa_console *after, int rows);
