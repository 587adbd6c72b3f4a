/* Runs the engine alone on random ROMs and random states, and prints a digest of all that it
   made, for each back end that is named. */
#include "made_up.h"

enum { ROMS = 64, FRAMES = 40 };

static uint64_t digest;

static void note(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) digest = (digest ^ ((const uint8_t *)bytes)[i]) * 1099511628211u;
}

static int play(const fa_raster *raster) {
    /* Each on the heap by itself, so that a sanitizer sees any step outside. */
    fa_rom *rom = malloc(sizeof *rom);
    fa_console *console = malloc(sizeof *console);
    fa_log *log = malloc(sizeof *log);
    fa_picture *picture = malloc(sizeof *picture), *older = malloc(sizeof *older);
    uint8_t *pixels = malloc(FA_MOST_ROWS * FA_ROW_PIXELS);
    fa_picture_clear(older);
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
            alive = fa_run_frame(console, &(fa_output){raster, log, picture, older});
            note(&alive, sizeof alive);
            if (!alive) continue;
            ran++;
            raster->draw(picture, pixels);
            note(pixels, (size_t)picture->rows * FA_ROW_PIXELS);
            memset(picture->stale, false, sizeof picture->stale);
            *older = *picture;
            note(console->ram, sizeof console->ram);
            note(&console->cycles, sizeof console->cycles);
            note(&console->cpu.pc, sizeof console->cpu.pc);
            note(&console->video.collisions, sizeof console->video.collisions);
            for (const fa_write *write = log->writes; write < log->writes + log->count; write++)
                note(&write->port, 1), note(&write->value, 1), note(&write->cycle, 2);
        }
    }
    free(rom), free(console), free(log), free(picture), free(older), free(pixels);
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
