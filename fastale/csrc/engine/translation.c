/* Lays out a whole ROM's code, with its ways in and out, in memory that can then be run. */
#define _DEFAULT_SOURCE
#include "translation.h"

#ifdef FA_HAVE_TRANSLATOR
#include <stdlib.h>
#include <sys/mman.h>

#include "translator.h"

/* For one instruction, in the hot code or the cold. Pages that are not reached cost nothing. */
enum { MOST_CODE_BYTES = 256 };

static size_t mapped_bytes(const fa_rom *rom) {
    return fa_cartridge_specs[rom->kind].size * (sizeof(entry) + 2 * MOST_CODE_BYTES) + 4 * MOST_CODE_BYTES;
}

static void emit_leave(translator *t) {
    fa_emit_store(t->code, 2, FIELD(cpu.pc), ADDRESS);
    STORE(FIELD(cpu.a), A), STORE(FIELD(cpu.x), X), STORE(FIELD(cpu.y), Y);
    EMIT(SHIFT_RIGHT, CARRY, NUMBER(8));
    EMIT(AND, CARRY, NUMBER(1));
    STORE(FIELD(cpu.carry), CARRY);
    EMIT(ADD, CYCLES, OF(OVERRUN));
    fa_emit_store(t->code, 4, FIELD(cycles), CYCLES);
    fa_emit_store(t->code, 8, FIELD(video.beam.logged), LOG);
    EMIT(COPY, VALUE, OF(RESULT));
    fa_emit_exit(t->code);
}

static void emit_entrance(translator *t) {
    fa_emit_entrance(t->code);
    EMIT(COPY, RESULT, OF(FA_TEMPORARY_1));
    fa_emit_load(t->code, 2, ADDRESS, FIELD(cpu.pc));
    LOAD(A, FIELD(cpu.a)), LOAD(X, FIELD(cpu.x)), LOAD(Y, FIELD(cpu.y));
    LOAD(CARRY, FIELD(cpu.carry));
    EMIT(SHIFT_LEFT, CARRY, NUMBER(8));
    fa_emit_load(t->code, 4, OVERRUN, FIELD(video.beam.overrun_cycle));
    fa_emit_load(t->code, 4, CYCLES, FIELD(cycles));
    EMIT(SUBTRACT, CYCLES, OF(OVERRUN));
    fa_emit_load(t->code, 8, LOG, FIELD(video.beam.logged));
    fa_emit_pointer(t->code, IMAGE, t->rom->image);
}

static void emit_dispatch(translator *t) {
    branch_to(t, t->leave, FA_NO_BITS, ADDRESS, FA_CARTRIDGE);
    branch_to(t, t->leave, FA_AT_LEAST, CYCLES, 0);
    find_in_image(t, VALUE);
    EMIT(COPY, ORIGIN, OF(ADDRESS));
    EMIT(SUBTRACT, ORIGIN, OF(VALUE));
    EMIT(MULTIPLY, VALUE, NUMBER(sizeof(entry)));
    fa_emit_pointer(t->code, ADDRESS, t->entries);
    fa_emit_load(t->code, 4, SPARE, (fa_sum){ADDRESS, VALUE, offsetof(entry, owed)});
    EMIT(SUBTRACT, CYCLES, OF(SPARE));
    fa_emit_load(t->code, 4, SPARE, (fa_sum){ADDRESS, VALUE, offsetof(entry, start)});
    EMIT(COPY_POINTER, ADDRESS, OF(ADDRESS, SPARE));
    fa_emit_jump_to(t->code, ADDRESS);
}

/* Translates in a row until the code jumps, or meets what is translated. Gives the offset after. */
static unsigned translate_run(translator *t, unsigned offset) {
    t->owed = t->entries[offset].owed;
    for (bool follows = true; follows; offset += FA_LENGTH(fa_opcodes[t->rom->image[offset]].mode)) {
        if (t->entries[offset].start) {
            go_to(t, offset, FA_ALWAYS, FA_NO_REGISTER, 0);
            break;
        }
        settle_with(t, offset);
        t->entries[offset].start = (uint32_t)(t->hot.next - (uint8_t *)t->entries);
        t->offset = offset;
        t->way_out = NULL;
        follows = fa_translate_instruction(t);
    }
    return offset;
}

/* Any byte may be jumped to. Reading the image straight through finds nearly all that really are,
   and keeps their code together. Gives the entrance. */
static uint8_t *translate(translator *t) {
    unsigned size = fa_cartridge_specs[t->rom->kind].size;
    t->hot.next = (uint8_t *)(t->entries + size);
    t->cold.next = t->hot.next + (size + 3) * MOST_CODE_BYTES;
    t->code = &t->hot;
    t->read_chip = t->hot.next, fa_emit_gate(t->code, (fa_function)fa_read_chip);
    t->idle_cycles = t->hot.next, fa_emit_gate(t->code, (fa_function)fa_idle_cycles);
    t->leave = t->hot.next, emit_leave(t);
    uint8_t *entrance = t->hot.next;
    emit_entrance(t);
    t->dispatch = t->hot.next, emit_dispatch(t);

    for (unsigned offset = 0; offset < size;) offset = translate_run(t, offset);
    for (unsigned offset = 0; offset < size; offset++)
        if (!t->entries[offset].start) translate_run(t, offset);
    for (const forward_branch *each = t->branches; each < t->branches + t->branch_count; each++)
        fa_aim(each->branch, (uint8_t *)t->entries + t->entries[each->offset].start);
    return entrance;
}

void fa_rom_translate(fa_rom *rom) {
    void *memory = mmap(NULL, mapped_bytes(rom), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED) return;
    rom->translation = memory;
    translator *t = calloc(1, sizeof *t);
    if (t) {
        t->rom = rom;
        t->entries = memory;
        rom->run = (fa_translated)translate(t);
        free(t);
    }
    if (!rom->run || mprotect(memory, mapped_bytes(rom), PROT_READ | PROT_EXEC)) fa_rom_drop_translation(rom);
}

void fa_rom_drop_translation(fa_rom *rom) {
    if (rom->translation) munmap(rom->translation, mapped_bytes(rom));
    rom->translation = NULL;
    rom->run = NULL;
}

#else
void fa_rom_translate(fa_rom *rom) { (void)rom; }
void fa_rom_drop_translation(fa_rom *rom) { (void)rom; }
#endif
