/* The assembler for x86-64, under Windows's calling convention or System V's. */
#include "../../platform.h"

#if defined(FA_HAVE_JIT) && defined(FA_X86_64)
#include <stdbool.h>
#include <string.h>

#include "assembler.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };
enum { PUSH = 0x50, POP = 0x58, CALL = 0xE8, RETURN = 0xC3, DIRECT = 0xC0 };
static const uint8_t GROUP[] = {[FA_ADD] = 0, [FA_OR] = 1, [FA_AND] = 4, [FA_SUBTRACT] = 5, [FA_XOR] = 6};

/* The prologue pushes SAVED, and makes room for RELOADED, which a call to C does not preserve. Below
   those, Windows lends the called function HOME_BYTES. */
#ifdef _WIN32
static const uint8_t NUMBERS[FA_REGISTERS] = {0, RCX, RDX, R8, R9, RSI, RDI, RBX, RBP, R12, R13, R14, R15};
static const uint8_t SAVED[] = {RBX, RBP, R12, R13, R14, R15, RSI, RDI}, RELOADED[] = {RCX};
enum { HOME_BYTES = 32 };
#else
static const uint8_t NUMBERS[FA_REGISTERS] = {0, RDI, RSI, RDX, RCX, R8, R9, RBX, RBP, R12, R13, R14, R15};
static const uint8_t SAVED[] = {RBX, RBP, R12, R13, R14, R15}, RELOADED[] = {RDI, R8, R9};
enum { HOME_BYTES = 0 };
#endif
enum { FRAME_BYTES = HOME_BYTES + 8 * sizeof RELOADED };
_Static_assert((8 + 8 * sizeof SAVED + FRAME_BYTES) % 16 == 0, "with the return address, that must keep the stack aligned");

static void put(fa_code *code, int bytes, int64_t value) {
    memcpy(code->next, &value, bytes);
    code->next += bytes;
}

static bool is_short(int32_t constant) { return constant == (int8_t)constant; }

/* Emits the prefixes and the opcode. `bytes` is the operand size, and `first` is ModRM's reg field:
   a register, or an extension of the opcode. */
static void begin(fa_code *code, int bytes, unsigned opcode, int first, int index, int base) {
    int extension = (bytes == 8) << 3 | first >> 3 << 2 | index >> 3 << 1 | base >> 3;
    if (bytes == 2) put(code, 1, 0x66);
    if (extension || bytes == 1) put(code, 1, 0x40 | extension);
    if (opcode > 0xFF) put(code, 1, opcode >> 8);
    put(code, 1, opcode);
}

static void on_register(fa_code *code, int bytes, unsigned opcode, int first, int second) {
    begin(code, bytes, opcode, first, 0, second);
    put(code, 1, DIRECT | first % 8 << 3 | second % 8);
}

/* An index of RSP means none. */
static void at_address(fa_code *code, int bytes, unsigned opcode, int first, int base, int index, int32_t constant) {
    bool scaled = index != RSP || base % 8 == RSP, is_near = is_short(constant);
    begin(code, bytes, opcode, first, index, base);
    put(code, 1, (is_near ? 0x40 : 0x80) | first % 8 << 3 | (scaled ? RSP : base % 8));
    if (scaled) put(code, 1, index % 8 << 3 | base % 8);
    put(code, is_near ? 1 : 4, constant);
}

static void on_memory(fa_code *code, int bytes, unsigned opcode, int first, fa_sum address) {
    int index = address.index ? NUMBERS[address.index] : RSP;
    at_address(code, bytes, opcode, first, NUMBERS[address.base], index, address.constant);
}

/* `opcode` takes a 32-bit immediate, and `opcode` + 2 an 8-bit one. */
static void with_constant(fa_code *code, unsigned opcode, int first, int second, int32_t constant) {
    on_register(code, 4, opcode + 2 * is_short(constant), first, second);
    put(code, is_short(constant) ? 1 : 4, constant);
}

static void copy(fa_code *code, int bytes, int to, fa_sum from) {
    if (!from.base) {
        begin(code, 4, 0xB8 + to % 8, 0, 0, to);
        put(code, 4, from.constant);
    } else if (from.index || from.constant) {
        on_memory(code, bytes, 0x8D, to, from);
    } else if (to != NUMBERS[from.base]) {
        on_register(code, bytes, 0x8B, to, NUMBERS[from.base]);
    }
}

void fa_emit(fa_code *code, fa_arithmetic operation, fa_register target, fa_sum operand) {
    int to = NUMBERS[target], from = NUMBERS[operand.base];
    switch (operation) {
    case FA_COPY: copy(code, 4, to, operand); break;
    case FA_COPY_POINTER: copy(code, 8, to, operand); break;
    case FA_LOW_BYTE: on_register(code, 1, 0x0FB6, to, from); break;
    case FA_MULTIPLY: with_constant(code, 0x69, to, to, operand.constant); break;
    case FA_SHIFT_LEFT:
    case FA_SHIFT_RIGHT:
        on_register(code, 4, 0xC1, operation == FA_SHIFT_LEFT ? 4 : 5, to);
        put(code, 1, operand.constant);
        break;
    default:
        if (operand.base) on_register(code, 4, GROUP[operation] << 3 | 3, to, from);
        else with_constant(code, 0x81, GROUP[operation], to, operand.constant);
    }
}

static void set_wide(fa_code *code, int to, uintptr_t value) {
    begin(code, 8, 0xB8 + to % 8, 0, 0, to);
    put(code, 8, (int64_t)value);
}

void fa_emit_pointer(fa_code *code, fa_register to, const void *pointer) { set_wide(code, NUMBERS[to], (uintptr_t)pointer); }

void fa_emit_load(fa_code *code, int bytes, fa_register to, fa_sum address) {
    on_memory(code, bytes < 4 ? 4 : bytes, bytes < 4 ? 0x0FB5 + bytes : 0x8B, NUMBERS[to], address);
}

void fa_emit_store(fa_code *code, int bytes, fa_sum address, fa_register from) {
    on_memory(code, bytes, bytes == 1 ? 0x88 : 0x89, NUMBERS[from], address);
}

static uint8_t *jump(fa_code *code, unsigned opcode) {
    begin(code, 4, opcode, 0, 0, 0);
    put(code, 4, 0);
    return code->next;
}

uint8_t *fa_emit_branch(fa_code *code, fa_condition condition, fa_register tested, int32_t constant) {
    static const uint16_t JUMPS[] = {
        [FA_ALWAYS] = 0xE9, [FA_ANY_BITS] = 0x0F85, [FA_NO_BITS] = 0x0F84, [FA_NOT_BELOW] = 0x0F83, [FA_AT_LEAST] = 0x0F8D,
    };
    if (condition == FA_ANY_BITS || condition == FA_NO_BITS) {
        int bytes = constant & ~0xFF ? 4 : 1;
        on_register(code, bytes, bytes == 1 ? 0xF6 : 0xF7, 0, NUMBERS[tested]);
        put(code, bytes, constant);
    } else if (condition != FA_ALWAYS) {
        with_constant(code, 0x81, 7, NUMBERS[tested], constant);
    }
    return jump(code, JUMPS[condition]);
}

uint8_t *fa_emit_branch_if_held(fa_code *code, fa_sum address, fa_register value) {
    on_memory(code, 4, 0x39, NUMBERS[value], address);
    return jump(code, 0x0F84);
}

void fa_patch_branch(uint8_t *branch, const uint8_t *target) { put(&(fa_code){branch - 4}, 4, target - branch); }

void fa_emit_jump_to(fa_code *code, fa_register target) { on_register(code, 4, 0xFF, 4, NUMBERS[target]); }

static void push_or_pop(fa_code *code, unsigned opcode, int number) { begin(code, 4, opcode + number % 8, 0, 0, number); }

static void move_stack(fa_code *code, fa_arithmetic direction) {
    on_register(code, 8, 0x83, GROUP[direction], RSP);
    put(code, 1, FRAME_BYTES);
}

void fa_emit_prologue(fa_code *code) {
    for (size_t i = 0; i < sizeof SAVED; i++) push_or_pop(code, PUSH, SAVED[i]);
    move_stack(code, FA_SUBTRACT);
}

void fa_emit_epilogue(fa_code *code) {
    copy(code, 4, RAX, (fa_sum){.base = FA_TEMPORARY_3});
    move_stack(code, FA_ADD);
    for (size_t i = sizeof SAVED; i--;) push_or_pop(code, POP, SAVED[i]);
    put(code, 1, RETURN);
}

#ifdef _WIN32
/* After four bytes come the prologue's steps, from last to first: where each ends, and what it does. */
void fa_describe_prologue(uint8_t *unwinding) {
    enum { VERSION = 1, STEPS = sizeof SAVED + 1, PUSHES = 0, MAKES_ROOM = 2 };
    uint8_t prologue[32], *step = unwinding + 4 + 2 * STEPS;
    fa_code code = {prologue};
    for (size_t i = 0; i < STEPS; i++) {
        if (i < sizeof SAVED) push_or_pop(&code, PUSH, SAVED[i]);
        else move_stack(&code, FA_SUBTRACT);
        *--step = i < sizeof SAVED ? SAVED[i] << 4 | PUSHES : (FRAME_BYTES / 8 - 1) << 4 | MAKES_ROOM;
        *--step = (uint8_t)(code.next - prologue);
    }
    memcpy(unwinding, (uint8_t[]){VERSION, (uint8_t)(code.next - prologue), STEPS, 0}, 4);
}
#endif

/* Stores (0x89) or loads (0x8B) the RELOADED registers. */
static void move_fixed(fa_code *code, unsigned opcode) {
    for (size_t i = 0; i < sizeof RELOADED; i++) at_address(code, 8, opcode, RELOADED[i], RSP, RSP, HOME_BYTES + 8 * (int32_t)i);
}

void fa_emit_fix(fa_code *code) { move_fixed(code, 0x89); }

void fa_emit_call(fa_code *code, fa_function function, fa_register result) {
    int64_t distance = (int64_t)((uintptr_t)function - (uintptr_t)(code->next + 5));
    if (distance == (int32_t)distance) put(code, 1, CALL), put(code, 4, distance);
    else set_wide(code, RAX, (uintptr_t)function), on_register(code, 4, 0xFF, 2, RAX);
    if (result) on_register(code, 4, 0x8B, NUMBERS[result], RAX);
    move_fixed(code, 0x8B);
}
#endif
