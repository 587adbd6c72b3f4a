/* Seeded random ROMs and states for the engine. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "csrc/console/cpu/decode.h"

static uint64_t seed;

static uint32_t below(uint32_t limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 32) % limit;
}

static inline void scramble(void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)bytes)[i] = (uint8_t)below(256);
}

static inline void toss(bool *flags, int count) {
    for (int i = 0; i < count; i++) flags[i] = below(2);
}

/* Stores to the TIA among other instructions. The wilder, the more of them jump. */
static inline void write_program(uint8_t *image, size_t size, unsigned wildness) {
    scramble(image, size);
    for (size_t at = 0; at + 3 < size && wildness < 3;) {
        uint8_t code = (uint8_t)(below(2) ? 0x84 + below(3) : below(256));
        fa_opcode opcode = fa_opcodes[code];
        bool leaves = FA_JUMPS(opcode.operation) || opcode.mode == REL;
        if (opcode.operation == UNDOCUMENTED || (leaves && below(20) >= wildness * wildness)) continue;
        image[at] = code;
        if (opcode.mode == ZP) image[at + 1] = (uint8_t)(1 + below(FA_CXCLR));
        if (opcode.mode >= ABS && !wildness) image[at + 2] &= 0x02;
        at += FA_LENGTH(opcode.mode);
        if (!wildness && at % 512 > 500 && at + 3 < size) {
            memcpy(image + at, (uint8_t[]){0x4C, 0x00, (uint8_t)(0xF0 + 2 * below(8))}, 3);
            at += 512 - at % 512;
        }
    }
}

/* Each field is as the reader of ALE's states would let it be, but the window can be any. */
static inline void make_up_tia(fa_tia *tia) {
    scramble(tia, offsetof(fa_tia, beam)); /* each frame makes its own beam */
    tia->first_line = below(60);
    tia->height = 1 + below(FA_MOST_ROWS);
    tia->most_lines = below(4) ? FA_MOST_LINES : below(FA_MOST_LINES);
    tia->start_cycle = below(FA_LINE_CYCLES);
    tia->starfield_phase = below(4);
    tia->look.playfield[0] &= 0xF0;
    memset(tia->look.objects, 0, sizeof tia->look.objects);
    tia->look.ended = tia->unknown = 0;
    for (int object = 0; object < FA_MOVABLES; object++) {
        unsigned form = object < FA_M0 ? FA_PLAYER_FORMS + below(16) : (FA_MISSILE_FORMS + below(33)) % FA_FORMS;
        tia->shapes[object] = fa_shape_of(form, below(FA_ROW_PIXELS));
        tia->positions[object] = (uint8_t)below(FA_ROW_PIXELS);
        tia->motions[object] = (uint8_t)below(16);
    }
    bool *flags[] = {&tia->loses_colour, &tia->allows_blanks, &tia->delayed_ball, &tia->blank_pending,
                     &tia->starfield};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) toss(flags[i], 1);
    toss(tia->reflected, 2), toss(tia->locked, 2);
    toss(tia->enabled, FA_MOVABLES), toss(tia->delayed, FA_MOVABLES);
    tia->open = tia->grayed = false;
}

static inline void make_up(fa_console *console, const fa_rom *rom) {
    fa_twister generator;
    fa_twister_seed(&generator, below(UINT32_MAX));
    fa_console_init(console, rom, &generator);
    fa_power_on(console, &generator);
    make_up_tia(&console->tia);
    console->cycles = below(below(100) ? 30000 : UINT32_MAX);
    console->cpu.pc = (uint16_t)(below(4) ? 0xF000 + 512 * below(8) : below(65536));
    console->cpu.sp = (uint8_t)below(256);
    console->cpu.decimal = below(2);
    uint8_t value = (uint8_t)below(256), interval = (uint8_t)below(4);
    fa_timer_start(&console->timer, value, interval, below(30000));
    for (int paddle = 0; paddle < 4; paddle++)
        console->controls.paddle_resistances[paddle] = (int32_t)below(below(100) ? 1000000 : UINT32_MAX);
}
