/* The JIT's state while it compiles a ROM: its registers, cycle counting, branches and exits.

   Common cases go in the hot code. Rare ones, and exits to the interpreter, go in the cold code. */
#pragma once

#include "../bus.h"
#include "../cpu/decode.h"
#include "assembler.h"
#include "jit.h"

#define CONSOLE FA_CONTEXT
#define ADDRESS FA_TEMPORARY_1
#define SPARE FA_TEMPORARY_2
#define VALUE FA_TEMPORARY_3
#define KEPT(number) ((fa_register)(FA_FIRST_KEPT + number))
#define A KEPT(0)
#define CYCLES KEPT(1)  /* the cycle, less OVERRUN (so negative) and less the cycles owed */
#define X KEPT(2)
#define Y KEPT(3)
#define RESULT KEPT(4)  /* N and Z, as in cpu/instructions.h */
#define CARRY KEPT(5)   /* in bit 8; the other bits mean nothing */
#define OVERRUN FA_FIXED_1 /* fa_beam's `overrun_cycle` */
#define IMAGE FA_FIXED_2

/* Where the code for one ROM offset starts. Cycles are added to CYCLES only where paths meet, so
   each instruction starts with a fixed number that are owed: spent, but not yet added. */
typedef struct {
    uint32_t start; /* from the first entry; 0 until it is compiled */
    int32_t owed;
} entry;

typedef struct {
    uint8_t *branch;
    unsigned offset;
} forward_branch;

typedef struct {
    const fa_rom *rom;
    fa_code hot, cold, *code; /* `code` is one of those two */
    uint8_t *block;           /* which holds both */
    entry *entries;           /* by offset in the image */
    bool promised[FA_LARGEST_ROM]; /* the entry's `owed` is fixed */
    forward_branch branches[2 * FA_LARGEST_ROM];
    unsigned branch_count;
    /* Both continue at ADDRESS with no cycles owed: in the interpreter, or in compiled code. */
    const uint8_t *exit, *dispatch;

    /* For the instruction being compiled. */
    unsigned offset;
    int32_t owed;
    const uint8_t *side_exit;
} jit;

/* Compiles the instruction at j->offset. False if its code never falls through to the next. */
bool fa_jit_instruction(jit *j);

#define OF(...) ((fa_sum){.base = __VA_ARGS__})
#define PLUS(base, constant) ((fa_sum){base, FA_NO_REGISTER, (int32_t)(constant)})
#define NUMBER(constant) PLUS(FA_NO_REGISTER, constant)
#define FIELD(name) PLUS(CONSOLE, offsetof(fa_console, name))
#define EMIT(operation, target, operand) fa_emit(j->code, FA_##operation, target, operand)
#define LOAD(target, address) fa_emit_load(j->code, 1, target, address)
#define STORE(address, source) fa_emit_store(j->code, 1, address, source)

static inline void branch_to(jit *j, const uint8_t *target, fa_condition condition, fa_register tested, int32_t constant) {
    fa_patch_branch(fa_emit_branch(j->code, condition, tested, constant), target);
}

static inline void jump_to(jit *j, const uint8_t *target) { branch_to(j, target, FA_ALWAYS, FA_NO_REGISTER, 0); }

static inline void pay_down_to(jit *j, int32_t owed) {
    if (j->owed != owed) EMIT(ADD, CYCLES, NUMBER(j->owed - owed));
    j->owed = owed;
}

/* Cold code that hands this instruction to the interpreter. It may be reached only while the
   instruction has changed nothing but temporaries. */
static inline const uint8_t *side_exit(jit *j) {
    if (!j->side_exit) {
        j->side_exit = j->cold.next;
        fa_emit(&j->cold, FA_ADD, CYCLES, NUMBER(j->entries[j->offset].owed));
        fa_emit_load(&j->cold, 4, ADDRESS, FIELD(origin));
        fa_emit(&j->cold, FA_ADD, ADDRESS, NUMBER(j->offset));
        fa_patch_branch(fa_emit_branch(&j->cold, FA_ALWAYS, FA_NO_REGISTER, 0), j->exit);
    }
    return j->side_exit;
}

static inline void exit_if(jit *j, fa_condition condition, fa_register tested, int32_t constant) {
    branch_to(j, side_exit(j), condition, tested, constant);
}

/* Adds cycles until those owed are what the code at `offset` expects. The first path to reach an
   offset decides that number. */
static inline void settle_with(jit *j, unsigned offset) {
    if (!j->promised[offset]) j->entries[offset].owed = j->owed;
    j->promised[offset] = true;
    pay_down_to(j, j->entries[offset].owed);
}

static inline void go_to(jit *j, unsigned offset, fa_condition condition, fa_register tested, int32_t constant) {
    settle_with(j, offset);
    j->branches[j->branch_count++] = (forward_branch){fa_emit_branch(j->code, condition, tested, constant), offset};
}

/* Sets `target` to ADDRESS's offset in the image, as fa_rom_offset does. Clobbers SPARE. */
static inline void find_in_image(jit *j, fa_register target) {
    EMIT(COPY, SPARE, OF(ADDRESS));
    EMIT(SHIFT_RIGHT, SPARE, NUMBER(9));
    EMIT(AND, SPARE, NUMBER(15 * sizeof(uint16_t)));
    fa_emit_load(j->code, 2, SPARE, (fa_sum){CONSOLE, SPARE, offsetof(fa_console, cartridge.offsets)});
    EMIT(COPY, target, OF(ADDRESS));
    EMIT(AND, target, NUMBER(FA_SLICE - 1));
    EMIT(ADD, target, OF(SPARE));
}
