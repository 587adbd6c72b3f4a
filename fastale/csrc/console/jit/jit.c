/* Lays out a ROM's machine code, with its entry, exit and dispatcher, and makes it executable. */
#define _DEFAULT_SOURCE
#include "jit.h"

#ifdef FA_HAVE_JIT
#include <stdlib.h>
#include <sys/mman.h>

#include "compiler.h"

/* The most for one instruction, in the hot code or the cold. Untouched pages cost nothing. */
enum { MOST_CODE_BYTES = 256 };

static size_t mapped_bytes(const fa_rom *rom) {
    return fa_cartridge_specs[rom->kind].size * (sizeof(entry) + 2 * MOST_CODE_BYTES) + 4 * MOST_CODE_BYTES;
}

static void emit_exit(jit *j) {
    fa_emit_store(j->code, 2, FIELD(cpu.pc), ADDRESS);
    STORE(FIELD(cpu.a), A), STORE(FIELD(cpu.x), X), STORE(FIELD(cpu.y), Y);
    EMIT(SHIFT_RIGHT, CARRY, NUMBER(8));
    EMIT(AND, CARRY, NUMBER(1));
    STORE(FIELD(cpu.carry), CARRY);
    EMIT(ADD, CYCLES, OF(OVERRUN));
    fa_emit_store(j->code, 4, FIELD(cycles), CYCLES);
    EMIT(COPY, VALUE, OF(RESULT));
    fa_emit_epilogue(j->code);
}

static void emit_entry(jit *j) {
    fa_emit_prologue(j->code);
    EMIT(COPY, RESULT, OF(FA_TEMPORARY_1));
    fa_emit_load(j->code, 2, ADDRESS, FIELD(cpu.pc));
    LOAD(A, FIELD(cpu.a)), LOAD(X, FIELD(cpu.x)), LOAD(Y, FIELD(cpu.y));
    LOAD(CARRY, FIELD(cpu.carry));
    EMIT(SHIFT_LEFT, CARRY, NUMBER(8));
    fa_emit_load(j->code, 4, OVERRUN, FIELD(tia.beam.overrun_cycle));
    fa_emit_load(j->code, 4, CYCLES, FIELD(cycles));
    EMIT(SUBTRACT, CYCLES, OF(OVERRUN));
    fa_emit_pointer(j->code, IMAGE, j->rom->image);
    fa_emit_fix(j->code);
}

/* Jumps to the code for the 6502 address in ADDRESS, or exits if there is none or time is up. */
static void emit_dispatch(jit *j) {
    branch_to(j, j->exit, FA_NO_BITS, ADDRESS, FA_CARTRIDGE);
    branch_to(j, j->exit, FA_AT_LEAST, CYCLES, -FA_JIT_MARGIN);
    find_in_image(j, VALUE);
    EMIT(SUBTRACT, ADDRESS, OF(VALUE));
    fa_emit_store(j->code, 4, FIELD(origin), ADDRESS);
    EMIT(MULTIPLY, VALUE, NUMBER(sizeof(entry)));
    fa_emit_pointer(j->code, ADDRESS, j->entries);
    fa_emit_load(j->code, 4, SPARE, (fa_sum){ADDRESS, VALUE, offsetof(entry, owed)});
    EMIT(SUBTRACT, CYCLES, OF(SPARE));
    fa_emit_load(j->code, 4, SPARE, (fa_sum){ADDRESS, VALUE, offsetof(entry, start)});
    EMIT(COPY_POINTER, ADDRESS, OF(ADDRESS, SPARE));
    fa_emit_jump_to(j->code, ADDRESS);
}

/* Compiles instructions in order, until one jumps or the next is already compiled. Returns the
   offset after the last. */
static unsigned compile_run(jit *j, unsigned offset) {
    j->owed = j->entries[offset].owed;
    for (bool follows = true; follows; offset += FA_LENGTH(fa_opcodes[j->rom->image[offset]].mode)) {
        if (j->entries[offset].start) {
            go_to(j, offset, FA_ALWAYS, FA_NO_REGISTER, 0);
            break;
        }
        settle_with(j, offset);
        j->entries[offset].start = (uint32_t)(j->hot.next - (uint8_t *)j->entries);
        j->offset = offset;
        j->side_exit = NULL;
        follows = fa_jit_instruction(j);
    }
    return offset;
}

/* Any byte may be a jump's target, so each gets code. A first pass straight through the image finds
   nearly all the real instructions, and keeps their code together. Returns the entry. */
static uint8_t *compile_rom(jit *j) {
    unsigned size = fa_cartridge_specs[j->rom->kind].size;
    j->hot.next = (uint8_t *)(j->entries + size);
    j->cold.next = j->hot.next + (size + 3) * MOST_CODE_BYTES;
    j->code = &j->hot;
    j->exit = j->hot.next, emit_exit(j);
    uint8_t *entrance = j->hot.next;
    emit_entry(j);
    j->dispatch = j->hot.next, emit_dispatch(j);

    for (unsigned offset = 0; offset < size;) offset = compile_run(j, offset);
    for (unsigned offset = 0; offset < size; offset++)
        if (!j->entries[offset].start) compile_run(j, offset);
    for (const forward_branch *each = j->branches; each < j->branches + j->branch_count; each++)
        fa_patch_branch(each->branch, (uint8_t *)j->entries + j->entries[each->offset].start);
    return entrance;
}

void fa_jit_compile(fa_rom *rom) {
    void *memory = mmap(NULL, mapped_bytes(rom), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED) return;
    rom->jit_memory = memory;
    jit *j = calloc(1, sizeof *j);
    if (j) {
        j->rom = rom;
        j->entries = memory;
        rom->run_jit = (fa_jit_entry)compile_rom(j);
        free(j);
    }
    if (!rom->run_jit || mprotect(memory, mapped_bytes(rom), PROT_READ | PROT_EXEC)) fa_jit_free(rom);
}

void fa_jit_free(fa_rom *rom) {
    if (rom->jit_memory) munmap(rom->jit_memory, mapped_bytes(rom));
    rom->jit_memory = NULL;
    rom->run_jit = NULL;
}

#else
void fa_jit_compile(fa_rom *rom) { (void)rom; }
void fa_jit_free(fa_rom *rom) { (void)rom; }
#endif
