#include "chips.h"

#include <string.h>

enum { PORT_A = 0x280, PORT_B = 0x282, EACH_BYTE = 0x01010101 };

static uint8_t peek(void *device, uint16_t address) {
    return ALE_CALL(device, ALE_DEVICE_PEEK, uint8_t(*)(void *, uint16_t))(device, address);
}

/* Fields that differ only in name: X(ours, ALE's). */
#define CPU_FIELDS(X) \
    X(pc, pc) X(a, a) X(x, x) X(y, y) X(sp, sp) X(last_opcode, last_opcode) X(negative, negative) \
    X(overflow, overflow) X(decimal, decimal) X(interrupts_off, interrupts_off) X(carry, carry)
#define TIMER_FIELDS(X) \
    X(value, value) X(shift, shift) X(started, started) X(expiry_read_at, expiry_read_at) X(expiry_read, expiry_read)
#define VIDEO_FIELDS(X)                                                                                       \
    X(last_frame_lines, last_frame_lines) X(vsync_ends, vsync_ends) X(last_hmove, last_hmove)                 \
    X(dump_ended, dump_ended) X(vsync, vsync) X(vblank, vblank) X(ctrlpf, ctrlpf) X(collisions, collisions)   \
    X(blank_pending, blank_pending) X(starfield, starfield) X(starfield_phase, starfield_phase)               \
    X(enabled[FA_BALL], enabled[2]) X(delayed[FA_BALL], delayed[2]) X(delayed_ball, delayed_ball)             \
    for (int i = 0; i < 2; i++) {                                                                             \
        X(nusiz[i], nusiz[i]) X(graphics[i], graphics[i]) X(delayed_graphics[i], delayed_graphics[i])         \
        X(reflected[i], reflected[i]) X(locked[i], locked[i]) X(delayed[i], delayed[i])                       \
        X(enabled[FA_M0 + i], enabled[i]) X(sound[i], tones[i]) X(sound[2 + i], pitches[i])                   \
        X(sound[4 + i], volumes[i])                                                                           \
    }                                                                                                         \
    for (int i = 0; i < FA_MOVABLES; i++) {                                                                   \
        X(positions[i], positions[i]) X(motions[i], motions[i])                                               \
    }
#define READ(our, their) ours->our = theirs->their, fits &= ours->our == theirs->their;
#define WRITE(our, their) theirs->their = ours->our;

static bool read_cpu(const ale_cpu *theirs, fa_cpu *ours) {
    bool fits = theirs->status <= 1 && theirs->breaking;
    CPU_FIELDS(READ)
    ours->zero = !theirs->not_zero;
    return fits;
}

static void write_cpu(ale_cpu *theirs, const fa_cpu *ours) {
    CPU_FIELDS(WRITE)
    theirs->not_zero = !ours->zero;
    theirs->status = 1;
}

static bool read_timer(const ale_timer *theirs, fa_timer *ours) {
    bool fits = true;
    TIMER_FIELDS(READ)
    return fits;
}

static void write_timer(ale_timer *theirs, const fa_timer *ours) { TIMER_FIELDS(WRITE) }

/* One of ALE's shapes points 160 - (position & ~3) bytes into a row of a table. The table has a
   block for each position & 3, and in it a row for each form. */
typedef struct {
    const uint8_t *start;
    unsigned forms;
} shape_table;

static shape_table table_of(const ale_shapes *shapes, int object) {
    if (object == FA_BALL) return (shape_table){shapes->balls, 4};
    return object < FA_M0 ? (shape_table){shapes->players, 16} : (shape_table){shapes->missiles, 32};
}

static const uint8_t **shape_field(ale_video *video, int object) {
    if (object == FA_BALL) return &video->ball_shape;
    return object < FA_M0 ? &video->player_shapes[object] : &video->missile_shapes[object - FA_M0];
}

static bool read_shape(const ale_shapes *shapes, int object, const uint8_t *pointer, fa_shape *shape) {
    shape_table table = table_of(shapes, object);
    uintptr_t offset = (uintptr_t)pointer - (uintptr_t)table.start;
    *shape = fa_shape_of(FA_FORM_UNLIT, 0);
    if (offset >= 4 * table.forms * ALE_SHAPE_ROW) return pointer == shapes->nothing;
    unsigned row = (unsigned)offset / ALE_SHAPE_ROW % table.forms, block = (unsigned)offset / ALE_SHAPE_ROW / table.forms;
    unsigned form = object < FA_M0 ? FA_PLAYER_FORMS + row : FA_MISSILE_FORMS + row % 4 * 8 + row / 4;
    *shape = fa_shape_of(form, (ALE_SHAPE_ROW - offset % ALE_SHAPE_ROW + block) % FA_ROW_PIXELS);
    return true;
}

static const uint8_t *shape_pointer(const ale_shapes *shapes, int object, fa_shape shape) {
    shape_table table = table_of(shapes, object);
    unsigned form = shape >> 8, position = shape & 255;
    if (form == FA_FORM_UNLIT) return shapes->nothing;
    unsigned row = object < FA_M0 ? form - FA_PLAYER_FORMS : form % 8 * 4 + (form - FA_MISSILE_FORMS) / 8;
    return table.start + (position % 4 * table.forms + row) * ALE_SHAPE_ROW + FA_ROW_PIXELS - position / 4 * 4;
}

/* What ALE stores although it follows from the registers. A restored state may contradict them. */
typedef struct {
    uint32_t playfield, colours[FA_COLOURS];
    int32_t frame_start;
    uint8_t enabled_objects, priority_and_score, shown_graphics[2], dumping;
} derived;

#define DERIVED_FIELDS(X)                                                                     \
    X(playfield) X(colours[0]) X(colours[1]) X(colours[2]) X(colours[3]) X(frame_start)       \
    X(enabled_objects) X(priority_and_score) X(shown_graphics[0]) X(shown_graphics[1]) X(dumping)

static derived derive(const fa_video *video) {
    const uint8_t *playfield = video->look.playfield;
    derived all = {
        .playfield = playfield[0] >> 4 | playfield[1] << 4 | playfield[2] << 12,
        .frame_start = (int32_t)(0 - 3 * video->start_cycle),
        .priority_and_score = (video->ctrlpf & (FA_SCORE | FA_PRIORITY)) << 5,
        .shown_graphics = {fa_shown_graphics(video, FA_P0), fa_shown_graphics(video, FA_P1)},
        .dumping = !!(video->vblank & FA_DUMP_PADDLES),
    };
    for (int i = 0; i < FA_COLOURS; i++) all.colours[i] = video->look.colours[i] * (uint32_t)EACH_BYTE;
    all.enabled_objects = (all.shown_graphics[0] != 0) | fa_is_shown(video, FA_M0) << 1 | !!all.shown_graphics[1] << 2 |
                          fa_is_shown(video, FA_M1) << 3 | fa_is_shown(video, FA_BALL) << 4 | !!all.playfield << 5;
    return all;
}

static bool read_video(const ale_shapes *shapes, ale_video *theirs, fa_video *ours) {
    bool fits = !theirs->open_frame;
    VIDEO_FIELDS(READ)
    READ(first_line, first_line) READ(height, height) READ(most_lines, most_lines)
    READ(loses_colour, loses_colour) READ(allows_blanks, allows_blanks)
    ours->start_cycle = (0 - (uint32_t)theirs->frame_start) / 3;
    for (int i = 0; i < FA_COLOURS; i++) ours->look.colours[i] = (uint8_t)theirs->colours[i];
    for (int i = 0; i < 3; i++) ours->look.playfield[i] = (uint8_t)(theirs->playfield << 4 >> 8 * i);
    ours->look.mode = theirs->playfield_shape == shapes->playfields ? 0 : FA_MIRRORED;
    for (int object = 0; object < FA_MOVABLES; object++)
        fits &= read_shape(shapes, object, *shape_field(theirs, object), &ours->shapes[object]);

    derived expected = derive(ours);
#define AGREES(field) fits &= theirs->field == expected.field;
    DERIVED_FIELDS(AGREES)
    return fits;
}

static void write_video(const ale_shapes *shapes, ale_video *theirs, const fa_video *ours) {
    VIDEO_FIELDS(WRITE)
    theirs->playfield_shape = shapes->playfields + (ours->look.mode & FA_MIRRORED) * ALE_PLAYFIELD_ROW;
    for (int object = 0; object < FA_MOVABLES; object++)
        *shape_field(theirs, object) = shape_pointer(shapes, object, ours->shapes[object]);
    derived values = derive(ours);
#define STORE(field) theirs->field = values.field;
    DERIVED_FIELDS(STORE)

    const fa_beam *beam = &ours->beam;
    uint8_t *buffer = theirs->previous_buffer;
    theirs->previous_buffer = theirs->current_buffer;
    theirs->current_buffer = buffer;
    theirs->drawing_at = buffer + beam->output.picture->rows * FA_ROW_PIXELS;
    theirs->window_start = beam->window_start;
    theirs->window_end = beam->window_start + beam->window_length;
    theirs->drawn = beam->window_start + beam->drawn;
    theirs->left_in_line = FA_LINE_CLOCKS - 1 - (beam->drawn - 1) % FA_LINE_CLOCKS;
    theirs->current_line = ours->last_frame_lines;
    theirs->grayed = false;
}

static const ale_page *page_at(const ale_chips *chips, unsigned address) {
    return &chips->system->pages[address / ALE_PAGE_BYTES];
}

/* ALE's page table tells what is on show. In a restored state the cartridge's own note may not. */
static void read_cartridge(const ale_chips *chips, fa_cartridge *ours) {
    const fa_cartridge_spec *spec = &fa_cartridge_specs[ours->rom->kind];
    for (unsigned slot = 0; slot < FA_SLOTS && spec->switches; slot++) {
        const uint8_t *middle = page_at(chips, FA_CARTRIDGE + slot * FA_SLICE + FA_SLICE / 2)->read_base;
        unsigned address = fa_switch_address(ours->rom, slot, (uintptr_t)middle - (uintptr_t)chips->image);
        if (address) fa_cartridge_read(ours, address);
    }
    if (spec->has_ram) memcpy(ours->ram, page_at(chips, FA_CARTRIDGE)->write_base, sizeof ours->ram);
}

void fa_touch_cartridge(const ale_chips *chips, uint16_t address) { peek(chips->cartridge, address); }

static void write_cartridge(const ale_chips *chips, const fa_cartridge *ours) {
    unsigned previous = 0;
    for (unsigned slot = 0; slot < FA_SLOTS; slot++) {
        unsigned address = fa_switch_address(ours->rom, slot, fa_rom_offset(ours, FA_CARTRIDGE + slot * FA_SLICE));
        if (ours->switched >> slot & 1 && address && address != previous) fa_touch_cartridge(chips, (uint16_t)(previous = address));
    }
    if (fa_cartridge_specs[ours->rom->kind].has_ram)
        memcpy(page_at(chips, FA_CARTRIDGE)->write_base, ours->ram, sizeof ours->ram);
}

static void read_controls(const ale_chips *chips, fa_controls *controls) {
    controls->joysticks = peek(chips->timer, PORT_A);
    controls->switches = peek(chips->timer, PORT_B);
    for (int jack = 0; jack < 2; jack++) {
        ale_object *controller = chips->console->controllers[jack];
        int32_t (*resistance)(void *, int) = ALE_CALL(controller, ALE_READ_ANALOG, int32_t(*)(void *, int));
        controls->fire_released[jack] = ALE_CALL(controller, ALE_READ_DIGITAL, bool (*)(void *, int))(controller, ALE_FIRE_PIN);
        controls->paddle_resistances[2 * jack] = resistance(controller, ALE_PIN_NINE);
        controls->paddle_resistances[2 * jack + 1] = resistance(controller, ALE_PIN_FIVE);
    }
}

static void play_sound(ale_object *sound, uint32_t previous_cycles, const fa_log *log) {
    ALE_CALL(sound, ALE_SOUND_REBASE, void (*)(void *, int32_t))(sound, -(int32_t)previous_cycles);
    for (const fa_write *write = log->writes; write < log->writes + log->count; write++)
        if (FA_AUDC0 <= write->port && write->port <= FA_AUDV1)
            ALE_CALL(sound, ALE_SOUND_SET, void (*)(void *, uint16_t, uint8_t, int32_t))(
                sound, write->port, write->value, write->cycle);
}

bool fa_read_chips(const ale_chips *chips, fa_console *console) {
    console->cycles = chips->system->cycles;
    memcpy(console->ram, chips->timer->ram, sizeof console->ram);
    memcpy(console->port_directions, chips->timer->port_directions, sizeof console->port_directions);
    read_cartridge(chips, &console->cartridge);
    read_controls(chips, &console->controls);
    return read_cpu(chips->system->cpu, &console->cpu) && read_timer(chips->timer, &console->timer) &&
           read_video(chips->shapes, chips->system->video, &console->video);
}

void fa_write_chips(const ale_chips *chips, const fa_console *console) {
    if (chips->has_sound) play_sound(chips->system->video->sound, chips->system->cycles, console->video.beam.output.log);
    chips->system->cycles = console->cycles;
    memcpy(chips->timer->ram, console->ram, sizeof console->ram);
    memcpy(chips->timer->port_directions, console->port_directions, sizeof console->port_directions);
    write_cartridge(chips, &console->cartridge);
    write_cpu(chips->system->cpu, &console->cpu);
    write_timer(chips->timer, &console->timer);
    write_video(chips->shapes, chips->system->video, &console->video);
}

/* What a copy holds beside the runs of fields below. */
typedef struct {
    fa_cartridge cartridge;
    ptrdiff_t drawn_pixels;
} loose_parts;

/* The fields that play can change, from `first` to `last`. They point only into ALE's shared tables. */
#define CHANGING_FIELDS(X)                                                                      \
    X(chips->system, cycles, cycles) X(chips->system->cpu, a, status)                           \
    X(chips->timer, ram, port_directions) X(video, open_frame, frame_count)                     \
    X(video, frame_start, colours) X(video, ctrlpf, grayed)
#define RUN_BYTES(chip, first, last) (size_t)((char *)(&(chip)->last + 1) - (char *)&(chip)->first)
#define RUN_AT(chip, first) ((char *)(chip) + ((char *)&(chip)->first - (char *)(chip)))
#define SAVE_RUN(chip, first, last) \
    memcpy(out, RUN_AT(chip, first), RUN_BYTES(chip, first, last)), out += RUN_BYTES(chip, first, last);
#define LOAD_RUN(chip, first, last) \
    memcpy(RUN_AT(chip, first), in, RUN_BYTES(chip, first, last)), in += RUN_BYTES(chip, first, last);

static fa_cartridge cartridge_as_it_is(const ale_chips *chips, const fa_rom *rom) {
    fa_cartridge cartridge = {0};
    fa_cartridge_insert(&cartridge, rom); /* which counts every slot as switched */
    read_cartridge(chips, &cartridge);
    return cartridge;
}

uint8_t *fa_save_chips(const ale_chips *chips, const fa_rom *rom, uint8_t *out) {
    const ale_video *video = chips->system->video;
    loose_parts loose = {.drawn_pixels = video->open_frame ? video->drawing_at - video->current_buffer : 0};
    loose.cartridge = cartridge_as_it_is(chips, rom);
    CHANGING_FIELDS(SAVE_RUN)
    memcpy(out, &loose, sizeof loose);
    return out + sizeof loose;
}

const uint8_t *fa_load_chips(const ale_chips *chips, const fa_rom *rom, const uint8_t *in) {
    ale_video *video = chips->system->video;
    loose_parts loose;
    CHANGING_FIELDS(LOAD_RUN)
    memcpy(&loose, in, sizeof loose);
    fa_cartridge present = cartridge_as_it_is(chips, rom);
    if (!memcmp(present.offsets, loose.cartridge.offsets, sizeof present.offsets)) loose.cartridge.switched = 0;
    loose.cartridge.rom = rom;
    write_cartridge(chips, &loose.cartridge);
    video->drawing_at = video->current_buffer + loose.drawn_pixels;
    return in + sizeof loose;
}

void fa_complete_video(const ale_chips *chips) {
    ale_video *video = chips->system->video;
    int32_t clocks = video->drawn - video->window_start, in_row = clocks % FA_LINE_CLOCKS - FA_BLANK_CLOCKS;
    video->open_frame = video->grayed = !(chips->system->cpu->status & 1);
    video->drawing_at = video->current_buffer + clocks / FA_LINE_CLOCKS * FA_ROW_PIXELS + (in_row > 0 ? in_row : 0);

    /* The shapes are latched apart from their registers, but by a frame's end they have caught up. */
    video->playfield_shape = chips->shapes->playfields + (video->ctrlpf & FA_MIRRORED) * ALE_PLAYFIELD_ROW;
    for (int object = 0; object < FA_MOVABLES; object++) {
        unsigned sizes = object == FA_BALL ? video->ctrlpf & 0x30 : video->nusiz[object % 2];
        unsigned form = (object < FA_M0 ? FA_PLAYER_FORMS : FA_MISSILE_FORMS + (sizes >> 4 & 3) * 8) + (sizes & 7);
        *shape_field(video, object) = shape_pointer(chips->shapes, object, fa_shape_of(form, video->positions[object]));
    }
}
