/* Runs random ROM images on the JIT and on the interpreter, and compares all that they make. */
#include "csrc/console/jit/jit.h"
#include "made_up.h"

enum { CELL = 32, FIRST_CELL = 0x107, CELLS = 117, FRAMES = 24 };

static unsigned cell_address(void) { return below(8) << 13 | FA_CARTRIDGE | (FIRST_CELL + CELL * below(CELLS)); }

static unsigned first_switch(const fa_cartridge_spec *spec) { return spec->switches ? spec->first_switch : FA_BANK; }

static unsigned any_address(const fa_cartridge_spec *spec) {
    unsigned mirror = below(8) << 13;
    switch (below(10)) {
    case 0: return below(65536);
    case 1: return mirror | (2 + below(0x300));
    case 2: return mirror | (0x280 + below(32));
    case 3: return mirror | FA_CARTRIDGE | below(spec->art_bytes ? 0x80 : 0x180);
    case 4: return mirror | FA_CARTRIDGE | (first_switch(spec) - below(2) * below(256) + below(spec->switches + 1)) % FA_BANK;
    case 5: return mirror | FA_CARTRIDGE | (FA_SLICE * below(4) - below(256)) % FA_BANK;
    case 6: return mirror | FA_CARTRIDGE | below(FA_BANK);
    default: return mirror | below(2) << 8 | (0x80 + below(128));
    }
}

static uint8_t *put_instruction(uint8_t *at, uint8_t code, unsigned operand) {
    memcpy(at, (uint8_t[]){code, (uint8_t)operand, (uint8_t)(operand >> 8)}, 3);
    return at + (code == 0x20 ? 3 : FA_LENGTH(fa_opcodes[code].mode));
}

/* Up to eight bytes that end where they lead, unless they call a cell or branch to one. */
static uint8_t *put_piece(uint8_t *at, const uint8_t *cell, const fa_cartridge_spec *spec) {
    static const uint8_t LOOP_HEADS[] = {0xCA, 0x88, 0xAD, 0xAE, 0x2C}, LOOP_ENDS[] = {0xD0, 0x10, 0xD0, 0xF0};
    if (!below(60)) {
        uint8_t *end = put_instruction(at, LOOP_HEADS[below(sizeof LOOP_HEADS)], 0x284 + below(2));
        return put_instruction(end, LOOP_ENDS[below(sizeof LOOP_ENDS)], (unsigned)(at - end - 2));
    }
    if (!below(12)) { /* a pointer that leads somewhere */
        unsigned address = any_address(spec), pointer = 0x80 + below(128);
        at = put_instruction(put_instruction(at, 0xA9, address), 0x85, pointer);
        return put_instruction(put_instruction(at, 0xA9, address >> 8), 0x85, pointer + 1);
    }
    if (!below(150)) { /* a return to anywhere */
        unsigned address = below(2) ? any_address(spec) : FA_CARTRIDGE + first_switch(spec) + below(2);
        at = put_instruction(put_instruction(at, 0xA9, address >> 8), 0x48, 0);
        return put_instruction(put_instruction(put_instruction(at, 0xA9, address), 0x48, 0), 0x60, 0);
    }
    if (!below(150)) return put_instruction(at, 0x6C, any_address(spec) | 0xFF * below(2));
    uint8_t code = (uint8_t)below(256);
    fa_opcode opcode = fa_opcodes[code];
    bool goes_anywhere = FA_JUMPS(opcode.operation) && code != 0x20 && code != 0x4C;
    if (opcode.operation == UNDOCUMENTED || (goes_anywhere && below(40))) return at;
    if (opcode.mode == REL) return put_instruction(at, code, (unsigned)(cell - at - 2) + CELL * (below(4) - !below(8)));
    if (FA_JUMPS(opcode.operation) && !goes_anywhere) return put_instruction(at, code, cell_address());
    return put_instruction(at, code, opcode.mode >= ABS ? any_address(spec) : 2 + below(254));
}

/* Every slice has its instructions' starts at the cells, so most bank switches lead to sense. */
static void write_cells(uint8_t *image, const fa_cartridge_spec *spec) {
    scramble(image, spec->size);
    for (uint8_t *cell = image + FIRST_CELL % CELL; cell + CELL + 2 < image + spec->size; cell += CELL) {
        uint8_t *at = cell;
        while (at < cell + CELL - 11) at = put_piece(at, cell, spec);
        memset(at, 0xEA, cell + CELL - at);
        unsigned ending = below(8), switching = FA_CARTRIDGE + first_switch(spec) + below(spec->switches + 1);
        if (ending == 0) put_instruction(cell + CELL - 3, 0x4C, cell_address());
        if (ending == 1) put_instruction(cell + CELL - 3, below(2) ? 0xAD : 0x8D, switching);
        if (ending == 2) memcpy(put_instruction(cell, 0x20, (unsigned)(cell - image + 6) | 0xF000), "\x18\x90\x01\x60", 4);
    }
    for (unsigned end = FA_SLICE; end <= spec->size; end += FA_SLICE)
        if (end % FA_BANK == 0 || end == spec->size || spec->switches > 4) {
            put_instruction(image + end - 57, 0x4C, cell_address());
            image[end - 2] = FIRST_CELL & 255, image[end - 1] = 0xF0 | FIRST_CELL >> 8;
        }
}

static struct side {
    fa_rom rom;
    fa_console console;
    fa_picture picture;
    bool ran;
} interpreted, compiled;

static void run(struct side *side, const fa_console *start) {
    memcpy(&side->console, start, sizeof *start);
    side->console.cartridge.rom = &side->rom;
    side->ran = fa_run_fast(&side->console, fa_raster_named("portable"), &side->picture, 0);
    side->console.cartridge.rom = NULL;
}

#define SAME(field, bytes) !memcmp(&interpreted.field, &compiled.field, bytes)

static bool agree(void) {
    if (!interpreted.ran || !compiled.ran) return interpreted.ran == compiled.ran;
    return SAME(console, FA_CONSOLE_BYTES) &&
           SAME(picture, offsetof(fa_picture, changes) + interpreted.picture.count * sizeof(fa_change));
}

int main(int count, char **arguments) {
    int roms = count > 1 ? atoi(arguments[1]) : 0, ran = 0, switched = 0;
    fa_init_tables();
    for (int number = 0; number < roms; number++) {
        fa_cartridge_kind kind = number % FA_CARTRIDGE_KINDS;
        static uint8_t image[FA_LARGEST_ROM];
        seed = number;
        if (below(8)) write_cells(image, &fa_cartridge_specs[kind]);
        else write_program(image, fa_cartridge_specs[kind].size, below(4));
        fa_rom_init(&interpreted.rom, kind, image), fa_decode_rom(&interpreted.rom);
        compiled.rom = interpreted.rom;
        fa_jit_compile(&compiled.rom);
        if (!compiled.rom.run_jit) return puts("no JIT");

        for (int frame = 0; frame < FRAMES; frame++) {
            fa_console start;
            make_up(&start, &interpreted.rom);
            start.cpu.pc = (uint16_t)cell_address();
            start.cpu.decimal &= !below(4);
            /* Short frames end before most programs have run wild. */
            start.tia.most_lines = below(2 << below(8));
            run(&interpreted, &start), run(&compiled, &start);
            if (!agree()) return printf("ROM %d differs in frame %d\n", number, frame);
            ran += compiled.ran;
            switched += compiled.ran && memcmp(compiled.console.cartridge.chosen, start.cartridge.chosen, FA_SLOTS);
        }
        fa_jit_free(&compiled.rom);
    }
    printf("%d frames agree, %d of them with bank switches\n", ran, switched);
    return 0;
}
