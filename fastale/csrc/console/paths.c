#include "paths.h"

static bool uses_memo(const fa_paths *paths) { return paths->age < FA_MEMO_AGES; }

/* Most games clear the collision latches in every frame, and read only a few. Once a game has kept to
   that for a while, the others are ignored. If it then needs one, two frames are run again. */
static unsigned latches_to_ignore(const fa_paths *paths) {
    enum { STEADY_FRAMES = 16, ALL_LATCHES = (1 << FA_LATCHES) - 1 };
    return paths->clearing_frames >= STEADY_FRAMES && !uses_memo(paths) ? ALL_LATCHES & ~paths->read_latches : 0;
}

/* Leaves the console and the display as they were if the fast path gives up. */
static bool try_fast_path(fa_paths *paths, fa_display *display, fa_console *console, unsigned ignored) {
    fa_console start;
    memcpy(&start, console, FA_CONSOLE_BYTES);
    int rows;
    if (uses_memo(paths) && fa_memo_recall(paths->memo, paths->age, &start, console, &rows)) {
        fa_display_show(display, &start, rows);
        paths->recalled_frames++;
        return true;
    }
    if (!fa_display_run_fast(display, &start, console, ignored)) {
        memcpy(console, &start, FA_CONSOLE_BYTES);
        paths->clearing_frames = 0;
        return false;
    }
    paths->read_latches |= console->tia.beam.read;
    paths->clearing_frames = console->tia.beam.cleared ? paths->clearing_frames + 1 : 0;
    if (uses_memo(paths)) fa_memo_add(paths->memo, paths->age, &start, console, display->shown->rows);
    return true;
}

/* Leaves no latch unknown if it fails. */
static bool run_on_fast_path(fa_paths *paths, fa_display *display, fa_console *console) {
    unsigned ignored = latches_to_ignore(paths);
    if (try_fast_path(paths, display, console, ignored)) return true;
    if (!ignored && !console->tia.unknown) return false;
    fa_display_find_unknown(display, console);
    return try_fast_path(paths, display, console, 0);
}

void fa_run_frame(fa_paths *paths, fa_display *display, fa_console *console) {
    if (!console->tia.open && run_on_fast_path(paths, display, console)) {
        paths->fast_frames++;
    } else {
        fa_display_run_general(display, console);
        paths->general_frames++;
    }
    paths->age += uses_memo(paths);
}
