/* A translation in the making, and the ways in which its code goes on from an instruction. */
#ifndef FASTALE_TRANSLATOR_H
#define FASTALE_TRANSLATOR_H

#include "bus.h"
#include "decode.h"
#include "machine.h"
#include "opcodes.h"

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
    uint32_t start; /* within the translation; 0 until it is translated */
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
    const uint8_t *leave, *dispatch;
    const uint8_t *read_chip, *idle_cycles; /* gates */

    /* Of the instruction at hand. */
    unsigned offset;
    int32_t owed;
    const uint8_t *way_out;
} translator;

/* Translates the instruction at t->offset. False if the next one does not follow it. */
bool fa_translate_instruction(translator *t);

#define OF(...) ((fa_sum){.base = __VA_ARGS__})
#define PLUS(base, constant) ((fa_sum){base, FA_NO_REGISTER, (int32_t)(constant)})
#define NUMBER(constant) PLUS(FA_NO_REGISTER, constant)
#define FIELD(name) PLUS(CONSOLE, offsetof(fa_console, name))
#define EMIT(operation, target, operand) fa_emit(t->code, FA_##operation, target, operand)
#define LOAD(target, address) fa_emit_load(t->code, 1, target, address)
#define STORE(address, source) fa_emit_store(t->code, 1, address, source)

static inline void branch_to(translator *t, const uint8_t *target, fa_condition condition, fa_register tested, int32_t constant) {
    fa_aim(fa_emit_branch(t->code, condition, tested, constant), target);
}

static inline void jump_to(translator *t, const uint8_t *target) { branch_to(t, target, FA_ALWAYS, FA_NO_REGISTER, 0); }

static inline void pay_down_to(translator *t, int32_t owed) {
    if (t->owed != owed) EMIT(ADD, CYCLES, NUMBER(t->owed - owed));
    t->owed = owed;
}

/* Code that leaves this instruction to C. Nothing but temporaries may have changed. */
static inline const uint8_t *way_out(translator *t) {
    if (!t->way_out) {
        t->way_out = t->cold.next;
        fa_emit(&t->cold, FA_ADD, CYCLES, NUMBER(t->entries[t->offset].owed));
        fa_emit(&t->cold, FA_COPY, ADDRESS, PLUS(ORIGIN, t->offset));
        fa_aim(fa_emit_branch(&t->cold, FA_ALWAYS, FA_NO_REGISTER, 0), t->leave);
    }
    return t->way_out;
}

static inline void leave_if(translator *t, fa_condition condition, fa_register tested, int32_t constant) {
    branch_to(t, way_out(t), condition, tested, constant);
}

/* Makes what is owed now what the instruction at `offset` expects. */
static inline void settle_with(translator *t, unsigned offset) {
    if (!t->promised[offset]) t->entries[offset].owed = t->owed;
    t->promised[offset] = true;
    pay_down_to(t, t->entries[offset].owed);
}

static inline void go_to(translator *t, unsigned offset, fa_condition condition, fa_register tested, int32_t constant) {
    settle_with(t, offset);
    t->branches[t->branch_count++] = (forward_branch){fa_emit_branch(t->code, condition, tested, constant), offset};
}

/* Puts in `target` where ADDRESS lies in the image now, as fa_rom_offset does. It takes SPARE. */
static inline void find_in_image(translator *t, fa_register target) {
    EMIT(COPY, SPARE, OF(ADDRESS));
    EMIT(SHIFT_RIGHT, SPARE, NUMBER(9));
    EMIT(AND, SPARE, NUMBER(15 * sizeof(uint16_t)));
    fa_emit_load(t->code, 2, SPARE, (fa_sum){CONSOLE, SPARE, offsetof(fa_console, cartridge.offsets)});
    EMIT(COPY, target, OF(ADDRESS));
    EMIT(AND, target, NUMBER(FA_SLICE - 1));
    EMIT(ADD, target, OF(SPARE));
}

#endif
