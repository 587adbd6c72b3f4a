/* Runs the engine alone on random ROMs and random states, and prints a digest of all that it
   made, for each back end that is named. It also holds the fast path to the general one. */
#include "csrc/console/paths.h"
#include "made_up.h"

enum { ROMS = 72, FRAMES = 40 };

static uint64_t digest;

static void note(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) digest = (digest ^ ((const uint8_t *)bytes)[i]) * 1099511628211u;
}

static void note_all(const fa_console *console, const uint8_t *pixels) {
    const fa_tia *tia = &console->tia;
    note(pixels, tia->height * FA_ROW_PIXELS);
    note(console->ram, sizeof console->ram);
    note(&console->cycles, sizeof console->cycles);
    note(&console->cpu.pc, sizeof console->cpu.pc);
    note(&tia->collisions, sizeof tia->collisions);
    note(tia->positions, sizeof tia->positions);
    note(&tia->drawn, sizeof tia->drawn);
}

static void play(const fa_raster *raster) {
    /* Each on the heap by itself, so that a sanitizer sees any step outside. */
    fa_rom *rom = malloc(sizeof *rom);
    fa_console *console = malloc(sizeof *console), *twin = malloc(sizeof *twin);
    fa_display *display = malloc(sizeof *display);
    fa_paths paths = {.age = FA_MEMO_AGES};
    fa_display_init(display, raster, FA_MOST_ROWS);
    for (int number = 0; number < ROMS; number++) {
        fa_cartridge_kind kind = number % FA_CARTRIDGE_KINDS;
        uint8_t image[FA_LARGEST_ROM] = {0};
        write_program(image, fa_cartridge_specs[kind].size, number / FA_CARTRIDGE_KINDS % 4);
        if (number == ROMS - FA_CARTRIDGE_KINDS + FA_4K) memset(image, 0, sizeof image), image[4095] = 0xF0; /* BRK, for the most writes */
        fa_rom_init(rom, kind, image), fa_decode_rom(rom);
        for (int frame = 0; frame < FRAMES; frame++) {
            if (frame % 2 == 0) make_up(console, rom), fa_display_clear(display);
            size_t size = console->tia.height * FA_ROW_PIXELS;
            uint8_t *painted = memcpy(malloc(size), fa_display_draw(display, console->tia.open ? display->shown : display->behind), size);
            *twin = *console;
            fa_run_general(twin, raster, painted);
            uint64_t before = digest;
            note_all(twin, painted);
            uint64_t expected = digest;
            free(painted);

            fa_run_frame(&paths, display, console);
            digest = before;
            note_all(console, fa_display_draw(display, display->shown));
            if (digest != expected) printf("the paths differ in frame %d of ROM %d\n", frame, number);
        }
    }
    printf("%s %d %d %016llx\n", raster->name, (int)paths.fast_frames, (int)paths.general_frames, (unsigned long long)digest);
    free(rom), free(console), free(twin), free(display);
}

int main(int count, char **names) {
    fa_init_tables();
    for (int i = 1; i < count; i++) {
        seed = digest = 1;
        play(fa_raster_named(names[i]));
    }
    return 0;
}
