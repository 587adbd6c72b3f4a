/* Creates machines, reads their state, and copies them. */
#include <stdlib.h>
#include <string.h>

#include "../console/cpu/decode.h"
#include "../console/jit/jit.h"
#include "state.h"

void fa_machines_init(void) { fa_init_tables(); }

int fa_cartridge_named(const char *name) {
    for (int kind = 0; kind < FA_CARTRIDGE_KINDS; kind++)
        if (!strcmp(fa_cartridge_specs[kind].name, name)) return kind;
    return -1;
}

const char *fa_cartridge_name(int kind) { return fa_cartridge_specs[kind].name; }

fa_program *fa_program_new(const fa_game *game, const char *md5, const uint8_t *image, size_t size, bool use_jit) {
    const fa_cartridge_spec *spec = &fa_cartridge_specs[game->cartridge];
    fa_program *program = size < (size_t)spec->size + spec->art_bytes ? NULL : calloc(1, sizeof *program);
    if (!program || !(program->memo = calloc(1, sizeof *program->memo))) {
        free(program);
        return NULL;
    }
    program->game = *game;
    program->row = fa_game_named(game->name);
    memcpy(program->md5, md5, FA_MD5_DIGITS);
    fa_rom_init(&program->rom, game->cartridge, image);
    fa_decode_rom(&program->rom);
    if (use_jit) fa_jit_compile(&program->rom);
    return program;
}

bool fa_program_has_jit(const fa_program *program) { return program->rom.run_jit != NULL; }

void fa_program_free(fa_program *program) {
    if (program) fa_jit_free(&program->rom), free(program->memo);
    free(program);
}

fa_machine *fa_machine_new(const fa_program *program, const char *raster) {
    fa_machine *m = malloc(sizeof *m);
    if (!m) return NULL;
    memset(m, 0, offsetof(fa_machine, display));
    m->program = program;
    m->game = &program->game;
    m->paths.memo = program->memo;
    m->options = (fa_options){0, 1, 0, INT32_MIN, INT32_MAX, -1, -1, 4753849, false, false};
    fa_display_init(&m->display, fa_raster_named(raster), fa_screen_height(m->game));
    return m;
}

const char *fa_raster_name(const fa_machine *m) { return m->display.raster->name; }
fa_options *fa_options_of(fa_machine *m) { return &m->options; }
fa_panel *fa_panel_of(fa_machine *m) { return &m->state.panel; }
const uint8_t *fa_ram(const fa_machine *m) { return m->state.console.ram; }

fa_frame_counts fa_frames_of(const fa_machine *m) {
    const fa_paths *paths = &m->paths;
    return (fa_frame_counts){paths->fast_frames, paths->general_frames, m->display.drawn_frames, paths->recalled_frames};
}

bool fa_points(const fa_machine *m, int64_t *points) {
    *points = m->game->negates ? -(int64_t)m->state.tally.score : m->state.tally.score;
    return strchr(m->game->saved, 'S');
}

static fa_frame_buffer *buffer_of(fa_machine *m, bool behind) { return behind ? m->display.behind : m->display.shown; }

const uint8_t *fa_pixels(fa_machine *m, bool behind) { return fa_display_draw(&m->display, buffer_of(m, behind)); }

uint8_t *fa_overwrite_pixels(fa_machine *m, bool behind) {
    fa_display_find_unknown(&m->display, &m->state.console);
    return fa_buffer_overwrite(buffer_of(m, behind));
}

bool fa_take_changes(fa_machine *m, const void *reader, uint8_t *rows) {
    return fa_buffer_take_changes(m->display.shown, reader, rows);
}

/* The generators come first in a state, and are most of it. Callers share them between copies. */
#define COPY_START offsetof(fa_state, panel.frame_number)
#define COPY_BYTES (offsetof(fa_state, console) + FA_CONSOLE_BYTES - COPY_START)

_Static_assert(COPY_BYTES + FA_MOST_DISPLAY_BYTES <= FA_MOST_COPY_BYTES, "a copy must fit");

/* Unknown collision latches stay so, since the copy has the frame that they follow from. */
size_t fa_machine_save(const fa_machine *m, uint8_t *out) {
    memcpy(out, (const char *)&m->state + COPY_START, COPY_BYTES);
    return (size_t)(fa_display_save(&m->display, out + COPY_BYTES) - out);
}

void fa_machine_load(fa_machine *m, const uint8_t *saved) {
    memcpy((char *)&m->state + COPY_START, saved, COPY_BYTES);
    m->state.console.cartridge.rom = &m->program->rom;
    fa_display_load(&m->display, &m->program->rom, saved + COPY_BYTES);
    fa_leave_memo(&m->paths);
}
