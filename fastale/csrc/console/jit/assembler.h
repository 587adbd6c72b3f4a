/* The JIT's assembler: a small virtual instruction set, which any 64-bit processor can encode. It
   has no flags, and knows nothing of the 6502. Arithmetic is on 32 bits. */
#pragma once

#include <stdint.h>

/* FA_CONTEXT and the temporaries are a C function's four arguments. A call clobbers the temporaries,
   leaves the kept registers alone, and sets FA_CONTEXT and the fixed ones back to what fa_emit_fix found. */
typedef enum {
    FA_NO_REGISTER,
    FA_CONTEXT, FA_TEMPORARY_1, FA_TEMPORARY_2, FA_TEMPORARY_3,
    FA_FIXED_1, FA_FIXED_2,
    FA_FIRST_KEPT,
    FA_REGISTERS = FA_FIRST_KEPT + 6,
} fa_register;

/* An operand or an address: base + index + constant. Each is optional, but an index needs a
   base. */
typedef struct {
    fa_register base, index;
    int32_t constant;
} fa_sum;

typedef enum {
    FA_COPY, FA_COPY_POINTER, /* of any sum */
    FA_LOW_BYTE,              /* of a register */
    FA_ADD, FA_SUBTRACT, FA_AND, FA_OR, FA_XOR,   /* with a register or a constant */
    FA_MULTIPLY, FA_SHIFT_LEFT, FA_SHIFT_RIGHT,   /* by a constant */
} fa_arithmetic;

/* Tests of a register against a constant. FA_NOT_BELOW is unsigned >=, and FA_AT_LEAST signed. */
typedef enum { FA_ALWAYS, FA_ANY_BITS, FA_NO_BITS, FA_NOT_BELOW, FA_AT_LEAST } fa_condition;

typedef struct {
    uint8_t *next;
} fa_code;

typedef void (*fa_function)(void);

void fa_emit(fa_code *, fa_arithmetic, fa_register, fa_sum);
void fa_emit_pointer(fa_code *, fa_register, const void *);
/* `bytes` is 1, 2, 4 or 8. Loads extend with zeros. */
void fa_emit_load(fa_code *, int bytes, fa_register, fa_sum address);
void fa_emit_store(fa_code *, int bytes, fa_sum address, fa_register);

/* Returns a handle, with which fa_patch_branch sets the target, once. A target within 1 MiB is quicker. */
uint8_t *fa_emit_branch(fa_code *, fa_condition, fa_register, int32_t constant);
/* A branch that is taken if the four bytes at `address` equal the register. */
uint8_t *fa_emit_branch_if_held(fa_code *, fa_sum address, fa_register);
void fa_patch_branch(uint8_t *branch, const uint8_t *target);
void fa_emit_jump_to(fa_code *, fa_register);

/* The start and the end of a function that C can call, with two arguments and a result. */
void fa_emit_prologue(fa_code *);
void fa_emit_epilogue(fa_code *);
void fa_emit_fix(fa_code *);
void fa_emit_call(fa_code *, fa_function, fa_register result); /* which may be FA_NO_REGISTER */

#ifdef _WIN32
/* Writes Windows's UNWIND_INFO for the prologue. */
enum { FA_UNWINDING_BYTES = 24 };
void fa_describe_prologue(uint8_t *unwinding);
#endif
