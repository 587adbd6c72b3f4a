/* Seeded random ROMs and states for the engine. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "csrc/engine/console.h"
#include "csrc/engine/opcodes.h"

static uint64_t seed;

static uint32_t below(uint32_t limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 32) % limit;
}

static void scramble(void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)bytes)[i] = (uint8_t)below(256);
}

static void toss(bool *flags, int count) {
    for (int i = 0; i < count; i++) flags[i] = below(2);
}

/* Mostly below `limit`, and now and then anything. */
static uint32_t usually_below(uint32_t limit) { return below(below(100) ? limit : UINT32_MAX); }

/* Stores to the video chip among other instructions. The wilder, the more of them jump. */
static inline void write_program(uint8_t *image, size_t size, unsigned wildness) {
    scramble(image, size);
    for (size_t at = 0; at + 3 < size && wildness < 3;) {
        uint8_t code = (uint8_t)(below(2) ? 0x84 + below(3) : below(256));
        fa_opcode opcode = fa_opcodes[code];
        bool leaves = FA_JUMPS(opcode.operation) || opcode.mode == REL;
        if (opcode.operation == DECLINED || (leaves && below(20) >= wildness * wildness)) continue;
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

static void make_up_video(fa_video *video) {
    scramble(video, offsetof(fa_video, beam)); /* each frame makes its own beam */
    video->first_line = usually_below(60);
    video->height = usually_below(FA_MOST_ROWS + 1);
    video->most_lines = below(4) ? FA_MOST_LINES : usually_below(FA_MOST_LINES);
    video->start_cycle = usually_below(FA_LINE_CYCLES);
    video->starfield_phase = usually_below(4);
    for (int object = 0; object < FA_MOVABLES; object++) {
        unsigned form = object < FA_M0 ? usually_below(16) : FA_MISSILE_FORMS + usually_below(33);
        video->shapes[object] = fa_shape_of(form, usually_below(FA_ROW_PIXELS) % 256);
        video->positions[object] = (uint8_t)usually_below(FA_ROW_PIXELS);
        video->motions[object] = (uint8_t)usually_below(16);
    }
    bool *flags[] = {&video->loses_colour, &video->allows_blanks, &video->delayed_ball, &video->blank_pending,
                     &video->starfield};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) toss(flags[i], 1);
    toss(video->reflected, 2), toss(video->locked, 2);
    toss(video->enabled, FA_MOVABLES), toss(video->delayed, FA_MOVABLES);
}

static void make_up(fa_console *console, const fa_rom *rom) {
    memset(console, 0, sizeof *console);
    make_up_video(&console->video);
    fa_cartridge_insert(&console->cartridge, rom);
    scramble(console->ram, sizeof console->ram);
    console->cycles = usually_below(30000);
    console->cpu.pc = (uint16_t)(below(4) ? 0xF000 + 512 * below(8) : below(65536));
    console->cpu.sp = (uint8_t)below(256);
    console->cpu.decimal = below(2);
    console->timer.value = usually_below(256);
    console->timer.shift = usually_below(11);
    console->timer.started = usually_below(30000);
    for (int paddle = 0; paddle < 4; paddle++)
        console->controls.paddle_resistances[paddle] = (int32_t)usually_below(1000000);
}
