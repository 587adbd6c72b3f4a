/* The layout of ALE 0.12's serialised states. Reading checks every field against what play can reach,
   or at least against what the engine can take. */
#include "cursor.h"
#include "state.h"

enum { SOUND_FIELDS = 7, FRACTION_UNITS = 100000000 };

static void cpu_block(cursor *c, fa_cpu *cpu) {
    text(c, "M6502Low", "", "layout");
    BYTE(cpu->a), BYTE(cpu->x), BYTE(cpu->y), BYTE(cpu->sp), BYTE(cpu->last_opcode);
    UP_TO(cpu->pc, 0xFFFF, "program counter");
    FLAG(cpu->negative), FLAG(cpu->overflow);
    constant(c, YES, "flag"); /* B */
    FLAG(cpu->decimal), FLAG(cpu->interrupts_off);
    cpu->zero = !flag(c, !cpu->zero);
    FLAG(cpu->carry);
    UP_TO(cpu->status, FA_JAMMED, "processor status");
}

static void riot_block(cursor *c, fa_console *console) {
    fa_timer *timer = &console->timer;
    text(c, "M6532", "", "layout");
    bytes(c, console->ram, FA_RAM_BYTES, "RAM size");
    BYTE(timer->value), UP_TO(timer->shift, 10, "timer");
    require(c, memchr(FA_TIMER_SHIFTS, (int)timer->shift, sizeof FA_TIMER_SHIFTS), "timer");
    WORD(timer->started), WORD(timer->expiry_read_at), FLAG(timer->expiry_read);
    BYTE(console->port_directions[0]), BYTE(console->port_directions[1]);
}

static void tia_clocks(cursor *c, fa_tia *tia) {
    int32_t frame_start = within(c, -3 * (int32_t)tia->start_cycle, 1 - FA_LINE_CLOCKS, 0, "clock");
    tia->start_cycle = (uint32_t)(-frame_start / 3);
    int32_t window_end = fa_window_start(tia) + fa_window_length(tia);
    constant(c, (uint32_t)fa_window_start(tia), "clock"), constant(c, (uint32_t)window_end, "clock");
    tia->drawn = within(c, tia->drawn, frame_start, window_end, "clock");
    UP_TO(tia->left_in_line, FA_LINE_CLOCKS, "clock");
    require(c, frame_start % 3 == 0 && (tia->drawn - frame_start + tia->left_in_line) % FA_LINE_CLOCKS == 0, "clock");
    WORD(tia->last_frame_lines), WORD(tia->current_line), WORD(tia->vsync_ends);
}

static void tia_block(cursor *c, fa_tia *tia) {
    static const int COLOURS[FA_COLOURS] = {FA_P0_COLOUR, FA_P1_COLOUR, FA_PLAYFIELD_COLOUR, FA_BACKGROUND_COLOUR};
    uint8_t *playfield = tia->look.playfield;
    text(c, "TIA", "", "layout");
    tia_clocks(c, tia);
    derived(c, fa_enabled_objects(tia), "list of objects");
    BYTE(tia->vsync), BYTE(tia->vblank), BYTE(tia->nusiz[0]), BYTE(tia->nusiz[1]);
    for (int i = 0; i < FA_COLOURS; i++) {
        uint32_t fourfold = word(c, tia->look.colours[COLOURS[i]] * 0x01010101u);
        require(c, fourfold == (tia->look.colours[COLOURS[i]] = (uint8_t)fourfold) * 0x01010101u, "colour");
    }
    BYTE(tia->ctrlpf);
    derived(c, (tia->ctrlpf & (FA_SCORE | FA_PRIORITY)) << 5, "priority");
    FLAG(tia->reflected[0]), FLAG(tia->reflected[1]);
    int32_t cells = within(c, playfield[0] >> 4 | playfield[1] << 4 | playfield[2] << 12, 0, 0xFFFFF, "playfield");
    for (int i = 0; i < 3; i++) playfield[i] = (uint8_t)(cells << 4 >> 8 * i);
    BYTE(tia->graphics[0]), BYTE(tia->graphics[1]), BYTE(tia->delayed_graphics[0]), BYTE(tia->delayed_graphics[1]);
    FLAG(tia->enabled[FA_M0]), FLAG(tia->enabled[FA_M1]), FLAG(tia->enabled[FA_BALL]), FLAG(tia->delayed_ball);
    for (int object = 0; object < FA_MOVABLES; object++) UP_TO(tia->motions[object], 15, "sprite motion");
    FLAG(tia->delayed[FA_P0]), FLAG(tia->delayed[FA_P1]), FLAG(tia->delayed[FA_BALL]);
    FLAG(tia->locked[0]), FLAG(tia->locked[1]);
    UP_TO(tia->collisions, 0x7FFF, "list of collisions");
    for (int object = 0; object < FA_MOVABLES; object++) UP_TO(tia->positions[object], FA_ROW_PIXELS - 1, "sprite position");
    derived(c, fa_shown_graphics(tia, FA_P0), "sprite"), derived(c, fa_shown_graphics(tia, FA_P1), "sprite");
    WORD(tia->last_hmove), FLAG(tia->blank_pending), FLAG(tia->starfield);
    UP_TO(tia->starfield_phase, 3, "starfield");
    derived(c, tia->vblank & FA_DUMP_PADDLES ? YES : NO, "flag");
    WORD(tia->dump_ended);

    text(c, "TIASound", "", "layout");
    for (int i = 0; i < SOUND_FIELDS; i++) word(c, 0); /* nothing here plays sound */
}

static void dpc_fields(cursor *c, fa_dpc *dpc) {
    bytes(c, dpc->tops, FA_FETCHERS, "cartridge size"), bytes(c, dpc->bottoms, FA_FETCHERS, "cartridge size");
    constant(c, FA_FETCHERS, "cartridge size");
    for (int i = 0; i < FA_FETCHERS; i++) UP_TO(dpc->counts[i], FA_ART_BYTES - 1, "fetcher");
    bytes(c, dpc->masks, FA_FETCHERS, "cartridge size");
    constant(c, FA_FETCHERS - FA_FIRST_VOICE, "cartridge size");
    for (int i = FA_FIRST_VOICE; i < FA_FETCHERS; i++) FLAG(dpc->is_voice[i]);
    BYTE(dpc->noise), WORD(dpc->music_cycle);
    /* ALE quirk: pitfall2's fraction is saved rounded down. Restoring the middle of its range makes
       it save the same again. */
    int32_t units = within(c, (int32_t)(dpc->music_fraction * FRACTION_UNITS), -FRACTION_UNITS, FRACTION_UNITS, "music");
    dpc->music_fraction = (units + (c->flags & FA_EXACT && units > 0 && units < FRACTION_UNITS ? 0.5 : 0)) / FRACTION_UNITS;
}

static void cartridge_block(cursor *c, fa_cartridge *cartridge) {
    fa_cartridge_kind kind = cartridge->rom->kind;
    const fa_cartridge_spec *spec = &fa_cartridge_specs[kind];
    text(c, "Cartridge", spec->name, "layout");
    if (kind == FA_E0) {
        constant(c, FA_SLOTS, "cartridge size");
        for (int slot = 0; slot < FA_SLOTS - 1; slot++) UP_TO(cartridge->chosen[slot], 7, "bank");
        constant(c, 7, "bank");
    } else if (spec->switches) {
        UP_TO(cartridge->chosen[0], spec->switches - 1, "bank");
    }
    if (spec->has_ram) bytes(c, cartridge->ram, FA_CARTRIDGE_RAM_BYTES, "cartridge size");
    if (kind == FA_DPC) dpc_fields(c, &cartridge->dpc);
}

/* ALE quirk: it writes miniature_golf's counters as flags, and reads those back as numbers. */
static void lossy_counter(cursor *c, int32_t *counter) {
    bool as_flag = c->pass == WRITING && !(c->flags & FA_EXACT);
    int32_t found = (int32_t)word(c, !as_flag ? (uint32_t)*counter : *counter ? YES : NO);
    if (!(c->flags & FA_OWN_COUNTERS)) *counter = found;
}

static void tally_fields(cursor *c, const fa_game *game, fa_tally *tally) {
    for (const char *field = game->saved; *field; field++) {
        switch (*field) {
        case 'R': WORD(tally->reward); break;
        case 'S': WORD(tally->score); break;
        case 'L': WORD(tally->lives); break;
        case 'O': FLAG(tally->over); break;
        case 'F': FLAG(tally->latch); break;
        case '0': case '1': WORD(tally->kept[*field - '0']); break;
        default: lossy_counter(c, &tally->kept[*field - 'a']);
        }
    }
}

static void all_fields(cursor *c, const fa_program *program, fa_state *state) {
    fa_panel *panel = &state->panel;
    WORD(state->paddles[0]), WORD(state->paddles[1]), WORD(panel->frame_number), WORD(panel->episode_frame_number);
    WORD(panel->mode), WORD(panel->difficulty);
    size_t length_at = c->at;
    word(c, 0);
    text(c, program->md5, "", "ROM hash, or is from another game");
    bool difficulty_exists = !panel->difficulty || fa_offers_difficulty(&program->game, panel->difficulty);
    require(c, fa_offers_mode(&program->game, panel->mode) && difficulty_exists, "mode or difficulty");

    text(c, "System", "", "layout");
    WORD(state->console.cycles);
    generator(c, &panel->console_generator);
    cpu_block(c, &state->console.cpu);
    riot_block(c, &state->console);
    tia_block(c, &state->console.tia);
    cartridge_block(c, &state->console.cartridge);
    tally_fields(c, &program->game, &state->tally);
    if (flag(c, c->flags & FA_WITH_GENERATOR)) generator(c, &panel->sticky.generator);
    close_length(c, length_at);
    WORD(state->paddle_min), WORD(state->paddle_max);
}

size_t fa_write_state(const fa_machine *m, int flags, fa_dialect dialect, uint8_t *out) {
    fa_state state = m->state;
    fa_display_find_unknown(&m->display, &state.console);
    cursor c = {WRITING, .out = out, .size = FA_MOST_STATE_BYTES, .flags = flags, .dialect = dialect};
    all_fields(&c, m->program, &state);
    return c.at;
}

/* Derives what a state leaves out. Any saved field that this changes is read again afterwards. */
static void complete(const fa_game *game, fa_state *state) {
    fa_console *console = &state->console;
    fa_tia *tia = &console->tia;
    int32_t clocks = tia->drawn - fa_window_start(tia), in_row = clocks % FA_LINE_CLOCKS - FA_BLANK_CLOCKS;
    tia->open = tia->grayed = console->cpu.status != FA_FINISHED;
    tia->next_pixel = clocks < 0 ? 0 : (uint32_t)(clocks / FA_LINE_CLOCKS * FA_ROW_PIXELS + (in_row > 0 ? in_row : 0));
    fa_tia_latch_all(tia); /* by a frame's end the shapes agree with their registers */
    state->tally.mode = state->panel.mode;
    state->tally.latch = true; /* if it is not saved, it only says that a game has begun */
    fa_judge(game, &state->tally, console->ram, console->cartridge.ram);
}

const char *fa_read_state(fa_machine *m, int flags, const uint8_t *bytes, size_t size, fa_dialect *found) {
    fa_state state = m->state;
    for (fa_pass pass = READING; pass <= REREADING; pass++) {
        cursor c = {pass, .in = bytes, .size = size, .flags = flags};
        all_fields(&c, m->program, &state);
        if (!require(&c, c.at == size, "length")) return c.fault;
        if (pass == READING) *found = c.dialect;
        if (pass == READING && flags & FA_EXACT) complete(m->game, &state);
    }
    /* ALE quirk: it restores an E0 cartridge's slice numbers, but does not map those slices. That
       affects jamesbond, montezuma_revenge and tutankham. */
    if (flags & FA_EXACT || m->game->cartridge != FA_E0) fa_cartridge_show_chosen(&state.console.cartridge);
    state.console.last_on_bus = state.console.ram[FA_RAM_BYTES - 1];
    state.console.tia.unknown = 0;
    m->state = state;
    fa_leave_memo(&m->paths);
    m->paths.clearing_frames = 0; /* whoever restores often also serialises, which needs every latch */
    return NULL;
}
