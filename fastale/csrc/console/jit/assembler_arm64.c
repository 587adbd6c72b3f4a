/* The assembler for arm64, on Linux and macOS. It never touches x18, which macOS reserves. */
#include "../../platform.h"

#if defined(FA_HAVE_JIT) && defined(FA_ARM64)
#include <stdbool.h>
#include <string.h>

#include "assembler.h"

/* Calls preserve x19 to x28. As an operand, 31 is the stack pointer in an address, and else zero. */
enum { SUM = 16, CONSTANT = 17, FIRST_SAVED = 19, SAVED_CONTEXT = 27, FRAME = 29, ZERO = 31, STACK = 31 };
static const uint8_t NUMBERS[FA_REGISTERS] = {0, 0, 1, 2, 3, 19, 20, 21, 22, 23, 24, 25, 26};
enum { SAVED_PAIRS = 5, FRAME_BYTES = 16 * (1 + SAVED_PAIRS) };

/* The 32-bit forms, with all operands 0. WIDE makes them 64-bit. */
static const uint32_t WIDE = 0x80000000, SETS_FLAGS = 0x20000000;
static const uint32_t ADD = 0x0B000000, ADD_IMMEDIATE = 0x11000000, SUBTRACTS = 0x40000000, ADD_SIGN_EXTENDED = 0x0B20C000;
static const uint32_t AND = 0x0A000000, OR = 0x2A000000, XOR = 0x4A000000, TEST = 0x6A000000, TO_IMMEDIATE = 0x18000000;
static const uint32_t MOVE_NOT = 0x12800000, MOVE_ZERO = 0x52800000, MOVE_KEEP = 0x72800000;
static const uint32_t MULTIPLY = 0x1B007C00, MOVE_BITS = 0x53000000;
static const uint32_t AT_SCALED = 0x39000000, AT_UNSCALED = 0x38000000, AT_INDEX = 0x3820C800, LOADS = 0x00400000;
static const uint32_t PAIR_AT = 0xA9000000, PUSH_PAIR = 0xA9800000, POP_PAIR = 0xA8C00000;
static const uint32_t JUMP = 0x14000000, JUMP_IF = 0x54000000, CALL = 0x94000000;
static const uint32_t JUMP_TO = 0xD61F0000, CALL_TO = 0xD63F0000, RETURN = 0xD65F03C0, NOTHING = 0xD503201F;
enum { EQUAL = 0, NOT_EQUAL = 1, NOT_BELOW = 2, AT_LEAST = 10, OPPOSITE = 1 };

static void put(fa_code *code, uint32_t instruction) {
    memcpy(code->next, &instruction, 4);
    code->next += 4;
}

static void on_registers(fa_code *code, uint32_t instruction, int to, int first, int second) {
    put(code, instruction | second << 16 | first << 5 | to);
}

static uint32_t field(int64_t value, int bits) { return (uint32_t)value & ((1u << bits) - 1); }
static bool fits(int64_t value, int bits) { return -(1 << (bits - 1)) <= value && value < 1 << (bits - 1); }

static void set(fa_code *code, uint32_t width, int to, uint64_t value) {
    put(code, width | MOVE_ZERO | field((int64_t)value, 16) << 5 | to);
    for (uint32_t part = 1; value >>= 16; part++) put(code, width | MOVE_KEEP | part << 21 | field((int64_t)value, 16) << 5 | to);
}

static int holding(fa_code *code, int to, int32_t constant) {
    if (constant < 0 && fits(constant, 17)) put(code, MOVE_NOT | (uint32_t)~constant << 5 | to);
    else set(code, 0, to, (uint32_t)constant);
    return to;
}

/* `form` may have WIDE, SETS_FLAGS and SUBTRACTS. */
static void add(fa_code *code, uint32_t form, int to, int from, int32_t constant) {
    if (0 <= constant && constant < 4096) put(code, form | ADD_IMMEDIATE | constant << 10 | from << 5 | to);
    else if (-4096 < constant && constant < 0) add(code, form ^ SUBTRACTS, to, from, -constant);
    else on_registers(code, form | ADD_SIGN_EXTENDED, to, from, holding(code, CONSTANT, constant));
}

/* A logical instruction can hold a constant that is one run of ones. */
static void combine(fa_code *code, uint32_t instruction, int to, int from, int32_t constant) {
    uint32_t bits = (uint32_t)constant, above_run = bits + (bits & (0 - bits));
    if (!above_run || above_run & bits) {
        on_registers(code, instruction, to, from, holding(code, CONSTANT, constant));
    } else {
        int low = fa_lowest_bit(bits), length = fa_lowest_bit(above_run) - low;
        on_registers(code, (instruction ^ TO_IMMEDIATE) | (length - 1) << 10, to, from, (32 - low) % 32);
    }
}

static void shift_left(fa_code *code, int to, int distance) {
    on_registers(code, MOVE_BITS | (31 - distance) << 10, to, to, (32 - distance) % 32);
}

static void copy(fa_code *code, uint32_t width, int to, fa_sum from) {
    int base = NUMBERS[from.base];
    if (from.index) on_registers(code, width | ADD, to, base, NUMBERS[from.index]), base = to;
    if (!from.base) holding(code, to, from.constant);
    else if (from.constant) add(code, width, to, base, from.constant);
    else if (to != base) on_registers(code, width | OR, to, ZERO, base);
}

void fa_emit(fa_code *code, fa_arithmetic operation, fa_register target, fa_sum operand) {
    const uint32_t FORMS[] = {[FA_ADD] = ADD, [FA_SUBTRACT] = ADD | SUBTRACTS, [FA_AND] = AND, [FA_OR] = OR, [FA_XOR] = XOR};
    int to = NUMBERS[target], from = NUMBERS[operand.base];
    int32_t constant = operand.constant;
    switch (operation) {
    case FA_COPY: copy(code, 0, to, operand); break;
    case FA_COPY_POINTER: copy(code, WIDE, to, operand); break;
    case FA_LOW_BYTE: combine(code, AND, to, from, 0xFF); break;
    case FA_MULTIPLY: on_registers(code, MULTIPLY, to, to, holding(code, CONSTANT, constant)); break;
    case FA_SHIFT_LEFT: shift_left(code, to, constant); break;
    case FA_SHIFT_RIGHT: on_registers(code, MOVE_BITS | 31 << 10, to, to, constant); break;
    default:
        if (operand.base) on_registers(code, FORMS[operation], to, to, from);
        else if (operation <= FA_SUBTRACT) add(code, FORMS[operation] & SUBTRACTS, to, to, constant);
        else combine(code, FORMS[operation], to, to, constant);
    }
}

void fa_emit_pointer(fa_code *code, fa_register to, const void *pointer) { set(code, WIDE, NUMBERS[to], (uintptr_t)pointer); }

/* An address can have an index or a constant, but not both. */
static void on_memory(fa_code *code, uint32_t form, int bytes, int value, fa_sum address) {
    int base = NUMBERS[address.base], index = NUMBERS[address.index];
    int32_t offset = address.constant;
    form |= (uint32_t)fa_lowest_bit(bytes) << 30;
    if (address.index && offset) on_registers(code, WIDE | ADD, SUM, base, index), base = SUM;
    if (address.index && !offset) on_registers(code, form | AT_INDEX, value, base, index);
    else if (offset >= 0 && offset % bytes == 0 && offset / bytes < 4096) put(code, form | AT_SCALED | offset / bytes << 10 | base << 5 | value);
    else if (fits(offset, 9)) put(code, form | AT_UNSCALED | field(offset, 9) << 12 | base << 5 | value);
    else on_registers(code, form | AT_INDEX, value, base, holding(code, CONSTANT, offset));
}

void fa_emit_load(fa_code *code, int bytes, fa_register to, fa_sum address) { on_memory(code, LOADS, bytes, NUMBERS[to], address); }
void fa_emit_store(fa_code *code, int bytes, fa_sum address, fa_register from) { on_memory(code, 0, bytes, NUMBERS[from], address); }

/* A conditional jump reaches only 1 MiB. So room is left after it for a plain one, which reaches 128. */
static uint8_t *jump_if(fa_code *code, uint32_t condition) {
    put(code, JUMP_IF | condition), put(code, NOTHING);
    return code->next - 8;
}

uint8_t *fa_emit_branch(fa_code *code, fa_condition condition, fa_register tested, int32_t constant) {
    static const uint8_t CONDITIONS[] = {
        [FA_ANY_BITS] = NOT_EQUAL, [FA_NO_BITS] = EQUAL, [FA_NOT_BELOW] = NOT_BELOW, [FA_AT_LEAST] = AT_LEAST,
    };
    if (condition == FA_ALWAYS) return put(code, JUMP), code->next - 4;
    if (condition == FA_ANY_BITS || condition == FA_NO_BITS) combine(code, TEST, ZERO, NUMBERS[tested], constant);
    else add(code, SUBTRACTS | SETS_FLAGS, ZERO, NUMBERS[tested], constant);
    return jump_if(code, CONDITIONS[condition]);
}

uint8_t *fa_emit_branch_if_held(fa_code *code, fa_sum address, fa_register value) {
    on_memory(code, LOADS, 4, SUM, address);
    on_registers(code, ADD | SUBTRACTS | SETS_FLAGS, ZERO, SUM, NUMBERS[value]);
    return jump_if(code, EQUAL);
}

void fa_patch_branch(uint8_t *branch, const uint8_t *target) {
    fa_code code = {branch};
    int64_t words = (target - branch) / 4;
    uint32_t emitted;
    memcpy(&emitted, branch, 4);
    if (emitted == JUMP) put(&code, JUMP | field(words, 26));
    else if (fits(words, 19)) put(&code, emitted | field(words, 19) << 5);
    else put(&code, (emitted ^ OPPOSITE) | 2 << 5), put(&code, JUMP | field(words - 1, 26));
}

void fa_emit_jump_to(fa_code *code, fa_register target) { put(code, JUMP_TO | NUMBERS[target] << 5); }

static void on_pair(fa_code *code, uint32_t instruction, int first, int offset) {
    put(code, instruction | field(offset / 8, 7) << 15 | (first + 1) << 10 | STACK << 5 | first);
}

static void move_saved(fa_code *code, uint32_t form) {
    for (int pair = 0; pair < SAVED_PAIRS; pair++) on_pair(code, form | PAIR_AT, FIRST_SAVED + 2 * pair, 16 * (1 + pair));
}

/* The frame pointer and the return address come first, as macOS requires. */
void fa_emit_prologue(fa_code *code) {
    on_pair(code, PUSH_PAIR, FRAME, -FRAME_BYTES);
    add(code, WIDE, FRAME, STACK, 0);
    move_saved(code, 0);
}

void fa_emit_epilogue(fa_code *code) {
    copy(code, 0, 0, (fa_sum){.base = FA_TEMPORARY_3});
    move_saved(code, LOADS);
    on_pair(code, POP_PAIR, FRAME, FRAME_BYTES);
    put(code, RETURN);
}

void fa_emit_fix(fa_code *code) { copy(code, WIDE, SAVED_CONTEXT, (fa_sum){.base = FA_CONTEXT}); }

void fa_emit_call(fa_code *code, fa_function function, fa_register result) {
    int64_t words = (int64_t)((uintptr_t)function - (uintptr_t)code->next) / 4;
    if (fits(words, 26)) put(code, CALL | field(words, 26));
    else set(code, WIDE, SUM, (uintptr_t)function), put(code, CALL_TO | SUM << 5);
    if (result) on_registers(code, OR, NUMBERS[result], ZERO, 0);
    on_registers(code, WIDE | OR, NUMBERS[FA_CONTEXT], ZERO, SAVED_CONTEXT);
}
#endif
