/* A translation in the making, and the ways in which its code goes on from an instruction. */
#pragma once

#include "../bus.h"
#include "../cpu/decode.h"
#include "assembler.h"
#include "../cpu/opcodes.h"

#define CONSOLE FA_CONTEXT
#define ADDRESS FA_TEMPORARY_1
#define SPARE FA_TEMPORARY_2
#define VALUE FA_TEMPORARY_3
#define KEPT(number) ((fa_register)(FA_FIRST_KEPT + number))
#define A KEPT(0)
#define CYCLES KEPT(1)  /* less OVERRUN, so negative, and less the cycles that are owed */
#define X KEPT(2)
#define Y KEPT(3)
#define RESULT KEPT(4)  /* as in instructions.h */
#define CARRY KEPT(5)   /* in bit 8; the other bits mean nothing */
#define LOG KEPT(6)     /* fa_beam's `logged` */
#define OVERRUN KEPT(7) /* and its `overrun_cycle` */
#define IMAGE KEPT(8)
#define ORIGIN KEPT(9)  /* the address at which the image would start if it were all on show */

/* Cycles are added only where paths meet, so each instruction starts owing a fixed number. */
typedef struct {
    uint32_t start; /* within the translation; 0 until it is compiled */
    int32_t owed;
} entry;

typedef struct {
    uint8_t *branch;
    unsigned offset;
} forward_branch;

typedef struct {
    const fa_rom *rom;
    fa_code hot, cold, *code; /* `code` is one of those two */
    entry *entries;           /* by offset in the image */
    bool promised[FA_LARGEST_ROM]; /* what the entry owes is settled */
    forward_branch branches[2 * FA_LARGEST_ROM];
    unsigned branch_count;
    /* Both go on at ADDRESS with nothing owed: in C, and in the translation if it can. */
    const uint8_t *exit, *dispatch;
    const uint8_t *read_chip, *idle_cycles; /* thunks */

    /* Of the instruction at hand. */
    unsigned offset;
    int32_t owed;
    const uint8_t *side_exit;
} jit;

/* Translates the instruction at j->offset. False if the next one does not follow it. */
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

/* Code that leaves this instruction to C. Nothing but temporaries may have changed. */
static inline const uint8_t *side_exit(jit *j) {
    if (!j->side_exit) {
        j->side_exit = j->cold.next;
        fa_emit(&j->cold, FA_ADD, CYCLES, NUMBER(j->entries[j->offset].owed));
        fa_emit(&j->cold, FA_COPY, ADDRESS, PLUS(ORIGIN, j->offset));
        fa_patch_branch(fa_emit_branch(&j->cold, FA_ALWAYS, FA_NO_REGISTER, 0), j->exit);
    }
    return j->side_exit;
}

static inline void exit_if(jit *j, fa_condition condition, fa_register tested, int32_t constant) {
    branch_to(j, side_exit(j), condition, tested, constant);
}

/* Makes what is owed now what the instruction at `offset` expects. */
static inline void settle_with(jit *j, unsigned offset) {
    if (!j->promised[offset]) j->entries[offset].owed = j->owed;
    j->promised[offset] = true;
    pay_down_to(j, j->entries[offset].owed);
}

static inline void go_to(jit *j, unsigned offset, fa_condition condition, fa_register tested, int32_t constant) {
    settle_with(j, offset);
    j->branches[j->branch_count++] = (forward_branch){fa_emit_branch(j->code, condition, tested, constant), offset};
}

/* Puts in `target` where ADDRESS lies in the image now, as fa_rom_offset does. It takes SPARE. */
static inline void find_in_image(jit *j, fa_register target) {
    EMIT(COPY, SPARE, OF(ADDRESS));
    EMIT(SHIFT_RIGHT, SPARE, NUMBER(9));
    EMIT(AND, SPARE, NUMBER(15 * sizeof(uint16_t)));
    fa_emit_load(j->code, 2, SPARE, (fa_sum){CONSOLE, SPARE, offsetof(fa_console, cartridge.offsets)});
    EMIT(COPY, target, OF(ADDRESS));
    EMIT(AND, target, NUMBER(FA_SLICE - 1));
    EMIT(ADD, target, OF(SPARE));
}
