/* Runs the engine alone on random ROMs and random states, and prints a digest of all that it
   made, for each back end that is named. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "csrc/engine/console.h"
#include "csrc/engine/opcodes.h"

enum { ROMS = 64, FRAMES = 40 };

static uint64_t seed, digest;

static uint32_t below(uint32_t limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 32) % limit;
}

static void note(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) digest = (digest ^ ((const uint8_t *)bytes)[i]) * 1099511628211u;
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
static void write_program(uint8_t *image, size_t size, unsigned wildness) {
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
    scramble(video, sizeof *video);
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

static int play(const fa_raster *raster) {
    /* Each on the heap by itself, so that a sanitizer sees any step outside. */
    fa_rom *rom = malloc(sizeof *rom);
    fa_console *console = malloc(sizeof *console);
    fa_log *log = malloc(sizeof *log);
    fa_picture *picture = malloc(sizeof *picture);
    int ran = 0;
    for (int number = 0; number < ROMS; number++) {
        fa_cartridge_kind kind = number % FA_CARTRIDGE_KINDS;
        uint8_t image[FA_LARGEST_ROM];
        write_program(image, fa_cartridge_specs[kind].size, number / FA_CARTRIDGE_KINDS % 4);
        if (number == ROMS - 1) memset(image, 0, sizeof image); /* BRK, for the longest log */
        if (number == ROMS - 1) image[4095] = 0xF0;
        fa_rom_init(rom, kind, image);
        bool alive = false;
        for (int frame = 0; frame < FRAMES; frame++) {
            if (!alive || frame % 2 == 0) make_up(console, rom);
            alive = fa_run_frame(console, raster, log, picture);
            note(&alive, sizeof alive);
            if (!alive) continue;
            ran++;
            size_t size = (size_t)picture->rows * FA_ROW_PIXELS;
            uint8_t *pixels = malloc(size + !size);
            raster->draw(picture, pixels);
            note(pixels, size);
            free(pixels);
            note(console->ram, sizeof console->ram);
            note(&console->cycles, sizeof console->cycles);
            note(&console->cpu.pc, sizeof console->cpu.pc);
            note(&console->video.collisions, sizeof console->video.collisions);
            note(log->writes, (size_t)log->count * sizeof *log->writes);
        }
    }
    free(rom), free(console), free(log), free(picture);
    return ran;
}

int main(int count, char **names) {
    fa_engine_init();
    for (int i = 1; i < count; i++) {
        const fa_raster *raster = fa_raster_named(names[i]);
        seed = digest = 1;
        int ran = play(raster);
        printf("%s %d %016llx\n", raster->name, ran, (unsigned long long)digest);
    }
    return 0;
}
