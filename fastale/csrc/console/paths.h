/* Runs each frame in the cheapest way that is exact: from the memo, on the fast path, or on the general
   one. What it learns about a game affects only the speed, so it is no part of a state. */
#pragma once

#include "display.h"
#include "memo.h"

typedef struct {
    fa_memo *memo;
    unsigned age;             /* of the next frame, or FA_MEMO_AGES if that is not for the memo */
    unsigned read_latches;    /* the collision latches that the game has been seen to read */
    unsigned clearing_frames; /* how many frames in a row have cleared the latches */
    uint64_t fast_frames, general_frames;
    uint64_t recalled_frames; /* the fast ones that came from the memo */
} fa_paths;

/* The memo is for the frames from a power-on until the game may take a course of its own. */
FA_INLINE void fa_enter_memo(fa_paths *paths) { paths->age = 0; }
FA_INLINE void fa_leave_memo(fa_paths *paths) { paths->age = FA_MEMO_AGES; }

/* Runs until the frame ends, or until ALE would leave it open. */
void fa_run_frame(fa_paths *, fa_display *, fa_console *);
