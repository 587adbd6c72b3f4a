/* Lays out a ROM's machine code, with its entry, exit and dispatcher. */
#include "jit.h"

#ifdef FA_HAVE_JIT
#include <stdlib.h>
#include <string.h>

#include "code_memory.h"
#include "compiler.h"

/* The code is laid out in blocks, each half hot and half cold, which keeps branches short. There are enough
   for the longest code, and untouched pages cost nothing. The entries lie in the first block. */
enum { HALF_BLOCK = 256 << 10, BLOCK = 2 * HALF_BLOCK, ENTRIES_AT = 512 };
enum { MOST_CODE_BYTES = 1024 }; /* for one instruction, in either half */
_Static_assert((FA_LARGEST_ROM / FA_SLICE + 1) * BLOCK <= FA_MOST_CODE_MEMORY, "any ROM's blocks must fit");

static size_t code_bytes(const fa_rom *rom) { return (size_t)(fa_cartridge_specs[rom->kind].size / FA_SLICE + 1) * BLOCK; }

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
    EMIT(SHIFT_LEFT, VALUE, NUMBER(fa_lowest_bit(sizeof(entry))));
    fa_emit_pointer(j->code, ADDRESS, j->entries);
    fa_emit_load(j->code, 4, SPARE, (fa_sum){ADDRESS, VALUE, offsetof(entry, owed)});
    EMIT(SUBTRACT, CYCLES, OF(SPARE));
    fa_emit_load(j->code, 4, SPARE, (fa_sum){ADDRESS, VALUE, offsetof(entry, start)});
    EMIT(COPY_POINTER, ADDRESS, OF(ADDRESS, SPARE));
    fa_emit_jump_to(j->code, ADDRESS);
}

static void start_block(jit *j, uint8_t *block) {
    j->block = j->hot.next = block;
    j->cold.next = block + HALF_BLOCK;
}

/* Goes on in the next block if this one may not hold another instruction. False if there is none. */
static bool make_room(jit *j) {
    uint8_t *next = j->block + BLOCK;
    if (j->hot.next + MOST_CODE_BYTES < next - HALF_BLOCK && j->cold.next + MOST_CODE_BYTES < next) return true;
    if (next == j->rom->jit_memory + code_bytes(j->rom)) return false;
    jump_to(j, next);
    start_block(j, next);
    return true;
}

/* Compiles instructions in order, until one jumps or the next is already compiled. Returns the
   offset after the last, or 0 if memory ran out. */
static unsigned compile_run(jit *j, unsigned offset) {
    j->owed = j->entries[offset].owed;
    for (bool follows = true; follows; offset += FA_LENGTH(fa_opcodes[j->rom->image[offset]].mode)) {
        if (!make_room(j)) return 0;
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

/* The code is one function, which starts the memory. Any byte may be a jump's target, so each gets code.
   A first pass straight through the image finds nearly all the real instructions, and keeps their code
   together. Returns the bytes that are used, or 0 if memory ran out. */
static size_t compile_rom(jit *j) {
    unsigned size = fa_cartridge_specs[j->rom->kind].size;
    start_block(j, j->rom->jit_memory);
    j->entries = memset(j->block + ENTRIES_AT, 0, size * sizeof(entry));
    j->exit = j->cold.next, j->code = &j->cold, emit_exit(j);
    j->code = &j->hot, emit_entry(j);
    j->dispatch = j->hot.next, emit_dispatch(j);
    j->hot.next = (uint8_t *)(j->entries + size);

    for (unsigned offset = 0; offset < size;)
        if (!(offset = compile_run(j, offset))) return 0;
    for (unsigned offset = 0; offset < size; offset++)
        if (!j->entries[offset].start && !compile_run(j, offset)) return 0;
    for (const forward_branch *each = j->branches; each < j->branches + j->branch_count; each++)
        fa_patch_branch(each->branch, (uint8_t *)j->entries + j->entries[each->offset].start);
    return (size_t)(j->cold.next - j->rom->jit_memory);
}

void fa_jit_compile(fa_rom *rom) {
    jit *j = calloc(1, sizeof *j);
    if (j && (rom->jit_memory = fa_code_open(code_bytes(rom)))) {
        j->rom = rom;
        size_t used = compile_rom(j);
        if (fa_code_seal(rom->jit_memory, used) && used) rom->run_jit = (fa_jit_entry)(uintptr_t)rom->jit_memory;
        else fa_jit_free(rom);
    }
    free(j);
}

void fa_jit_free(fa_rom *rom) {
    if (rom->jit_memory) fa_code_close(rom->jit_memory, code_bytes(rom));
    rom->jit_memory = NULL;
    rom->run_jit = NULL;
}

#else
void fa_jit_compile(fa_rom *rom) { (void)rom; }
void fa_jit_free(fa_rom *rom) { (void)rom; }
#endif
