/* Compiles one 6502 instruction, to do what cpu/instructions.h says. A function that returns false
   leaves the instruction to the interpreter. */
#include "../../platform.h"

#ifdef FA_HAVE_JIT
#include "compile_access.h"

enum { CARRY_BIT = 0x100, NEGATIVE_BITS = 0x180 };

static fa_register register_of(fa_operation operation) {
    switch (operation) {
    case LDX: case STX: case CPX: case TAX: case TSX: case INX: case DEX: return X;
    case LDY: case STY: case CPY: case TAY: case INY: case DEY: return Y;
    default: return A;
    }
}

static void take_bit(jit *j, fa_register target, int bit) {
    EMIT(SHIFT_RIGHT, target, NUMBER(bit));
    EMIT(AND, target, NUMBER(1));
}

static void set_flag(jit *j, fa_sum flag, bool value) {
    EMIT(COPY, SPARE, NUMBER(value));
    STORE(flag, SPARE);
}

static void add(jit *j, fa_sum value, bool subtract) {
    EMIT(COPY, VALUE, value);
    if (subtract) EMIT(XOR, VALUE, NUMBER(0xFF));
    take_bit(j, CARRY, 8);
    EMIT(ADD, CARRY, OF(VALUE));
    EMIT(ADD, CARRY, OF(A));
    EMIT(XOR, A, OF(CARRY));
    EMIT(XOR, VALUE, OF(CARRY));
    EMIT(AND, VALUE, OF(A));
    take_bit(j, VALUE, 7);
    STORE(FIELD(cpu.overflow), VALUE);
    EMIT(LOW_BYTE, A, OF(CARRY));
}

static fa_sum last_byte(fa_mode mode, unsigned operand) { return NUMBER(mode < ABS ? operand : operand >> 8); }

static bool compile_read(jit *j, fa_operation operation, fa_mode mode, unsigned operand) {
    fa_register own = register_of(operation), to = operation <= LDY ? own : VALUE;
    fa_sum value = mode <= IMM ? NUMBER(operand) : OF(to);
    if (operation == ADC || operation == SBC) {
        LOAD(SPARE, FIELD(cpu.decimal));
        exit_if(j, FA_ANY_BITS, SPARE, 1);
    }
    if (mode > IMM && !read(j, target_of(j, mode, operand, READING), last_byte(mode, operand), to)) return false;

    switch (operation) {
    case ORA: EMIT(OR, A, value); break;
    case AND: EMIT(AND, A, value); break;
    case EOR: EMIT(XOR, A, value); break;
    case ADC: case SBC: add(j, value, operation == SBC); break;
    case CMP: case CPX: case CPY:
        EMIT(COPY, CARRY, PLUS(own, CARRY_BIT - value.constant));
        if (value.base) EMIT(SUBTRACT, CARRY, value);
        EMIT(LOW_BYTE, RESULT, OF(CARRY));
        return true;
    case BIT: /* N goes in bit 8; bit 7 of A & value is set only if N is too */
        EMIT(COPY, RESULT, OF(VALUE, VALUE));
        EMIT(AND, RESULT, NUMBER(0x100));
        EMIT(COPY, SPARE, value);
        EMIT(AND, SPARE, OF(A));
        EMIT(OR, RESULT, OF(SPARE));
        take_bit(j, VALUE, 6);
        STORE(FIELD(cpu.overflow), VALUE);
        return true;
    case NOP: return true;
    default: EMIT(COPY, own, value); break;
    }
    EMIT(COPY, RESULT, OF(own));
    return true;
}

/* Leaves the new value in RESULT. */
static void modify(jit *j, fa_operation operation, fa_register value) {
    if (operation == LSR || operation == ROR) {
        EMIT(COPY, RESULT, OF(operation == ROR ? CARRY : value));
        if (operation == ROR) EMIT(AND, RESULT, NUMBER(CARRY_BIT)), EMIT(OR, RESULT, OF(value));
        EMIT(SHIFT_RIGHT, RESULT, NUMBER(1));
        EMIT(COPY, CARRY, OF(value));
        EMIT(SHIFT_LEFT, CARRY, NUMBER(8));
    } else if (operation == ASL || operation == ROL) {
        if (operation == ROL) take_bit(j, CARRY, 8), EMIT(ADD, CARRY, OF(value));
        EMIT(COPY, CARRY, OF(operation == ROL ? CARRY : value, value));
        EMIT(LOW_BYTE, RESULT, OF(CARRY));
    } else {
        EMIT(ADD, value, NUMBER(operation == INC ? 1 : -1));
        EMIT(LOW_BYTE, RESULT, OF(value));
    }
}

static void modify_register(jit *j, fa_operation operation, fa_register own) {
    modify(j, operation, own);
    EMIT(COPY, own, OF(RESULT));
}

static bool compile_modify(jit *j, fa_operation operation, fa_mode mode, unsigned operand) {
    target place = target_of(j, mode, operand, READING | WRITING);
    if (place.kind == LOW_PAGE) {
        exit_if(j, FA_NO_BITS, ADDRESS, RAM_BIT);
        place = (target){.kind = MEMORY, .sum = RAM_AT_ADDRESS};
    } else if (place.kind == CHIP && is_ordinary_port(operand)) {
        exit_if_late(j); /* WSYNC's own check would come after the flags have changed */
    } else if (place.kind != MEMORY) {
        return false;
    }
    read(j, place, last_byte(mode, operand), VALUE);
    modify(j, operation, VALUE);
    return write(j, place, RESULT);
}

static void compile_branch(jit *j, fa_operation operation, unsigned operand) {
    static const struct {
        fa_register flag;
        int bits;
    } TESTS[] = {{RESULT, NEGATIVE_BITS}, {SPARE, 1}, {CARRY, CARRY_BIT}, {RESULT, 0xFF}};
    unsigned pair = (operation - BPL) / 2, destination = j->offset + FA_LENGTH(REL) + (int8_t)operand;
    bool if_set = (operation - BPL) % 2 != (operation >= BNE);
    if (destination <= j->offset || leaves_stretch(j, destination)) exit_if_late(j);
    if (TESTS[pair].flag == SPARE) LOAD(SPARE, FIELD(cpu.overflow));
    j->owed += operand >> 8;
    go_to(j, destination, if_set ? FA_ANY_BITS : FA_NO_BITS, TESTS[pair].flag, TESTS[pair].bits);
    j->owed -= operand >> 8;
}

/* Returns the location `change` bytes from the stack pointer, or exits unless the stack is in RAM
   all the way there. Clobbers SPARE and VALUE. */
static fa_sum stack_in_ram(jit *j, int change) {
    LOAD(SPARE, FIELD(cpu.sp));
    EMIT(COPY, VALUE, PLUS(SPARE, -RAM_BIT + (change < 0 ? change : 0)));
    exit_if(j, FA_NOT_BELOW, VALUE, FA_RAM_BYTES - (change < 0 ? -change : change));
    return (fa_sum){CONSOLE, SPARE, RAM_AT_ADDRESS.constant + change};
}

/* Leaves the new stack pointer in SPARE too. */
static void move_stack(jit *j, int change) {
    LOAD(SPARE, FIELD(cpu.sp));
    EMIT(ADD, SPARE, NUMBER(change));
    STORE(FIELD(cpu.sp), SPARE);
}

static void jump_to_address(jit *j) {
    pay_down_to(j, 0);
    jump_to(j, j->dispatch);
}

static void jump(jit *j, unsigned address) {
    int offset = fa_is_cartridge(address) ? fa_static_offset(j->rom, j->offset, address) : -1;
    if (offset < 0) {
        EMIT(COPY, ADDRESS, NUMBER(address));
        jump_to_address(j);
    } else {
        offset %= fa_cartridge_specs[j->rom->kind].size;
        EMIT(COPY, ADDRESS, NUMBER(address - offset));
        fa_emit_store(j->code, 4, FIELD(origin), ADDRESS);
        go_to(j, offset, FA_ALWAYS, FA_NO_REGISTER, 0);
    }
}

static bool compile_jump(jit *j, fa_operation operation, fa_mode mode, unsigned operand) {
    exit_if_late(j);
    if (operation == JMP && mode == ABS) {
        jump(j, operand);
    } else if (operation == JMP) {
        memory pointer = memory_at(j, operand, READING);
        if (pointer.room < 2 || operand % PAGE == PAGE - 1) return false;
        fa_emit_load(j->code, 2, ADDRESS, pointer.start);
        jump_to_address(j);
    } else if (operation == JSR && fa_is_pure_rom(j->rom, j->offset + 2)) {
        fa_sum top = stack_in_ram(j, -1);
        fa_emit_load(j->code, 4, VALUE, FIELD(origin));
        EMIT(ADD, VALUE, NUMBER(j->offset + 2));
        fa_emit_store(j->code, 2, top, VALUE);
        move_stack(j, -2);
        jump(j, operand | j->rom->image[j->offset + 2] << 8);
    } else if (operation == RTS) {
        fa_sum top = stack_in_ram(j, 2);
        top.constant--;
        fa_emit_load(j->code, 2, ADDRESS, top);
        measure_into_rom(j); /* RTS reads the address that it pulled, which may be a hotspot */
        exit_if(j, FA_NOT_BELOW, VALUE, j->rom->pure_count);
        move_stack(j, 2);
        EMIT(ADD, ADDRESS, NUMBER(1));
        jump_to_address(j);
    } else {
        return false;
    }
    return true;
}

/* Shifts VALUE left by `distance`, and puts the flag that is in SPARE in bit 0. */
static void append_flag(jit *j, int distance) {
    EMIT(SHIFT_LEFT, VALUE, NUMBER(distance));
    EMIT(OR, VALUE, OF(SPARE));
}

/* Builds the status byte for PHP in VALUE. */
static void gather_flags(jit *j) {
    EMIT(COPY, VALUE, PLUS(RESULT, NEGATIVE_BITS)); /* carries into bit 9 if either is set */
    EMIT(SHIFT_RIGHT, VALUE, NUMBER(9));
    LOAD(SPARE, FIELD(cpu.overflow)), append_flag(j, 1);
    LOAD(SPARE, FIELD(cpu.decimal)), append_flag(j, 3);
    LOAD(SPARE, FIELD(cpu.interrupts_off)), append_flag(j, 1);
    EMIT(LOW_BYTE, SPARE, OF(RESULT));
    EMIT(ADD, SPARE, NUMBER(-1));
    EMIT(SHIFT_RIGHT, SPARE, NUMBER(31)), append_flag(j, 1);
    EMIT(COPY, SPARE, OF(CARRY));
    take_bit(j, SPARE, 8), append_flag(j, 1);
    EMIT(OR, VALUE, NUMBER(0x30));
}

static void push(jit *j, fa_register value) {
    LOAD(ADDRESS, FIELD(cpu.sp));
    write_low_page(j, value);
    move_stack(j, -1);
}

/* Games aim the stack at the TIA, where the dummy read matters: it sets the last byte on the
   bus. */
static void pull(jit *j, fa_register to) {
    const target top = {.kind = LOW_PAGE};
    LOAD(ADDRESS, FIELD(cpu.sp));
    read(j, top, NUMBER(j->rom->image[j->offset]), to);
    move_stack(j, 1);
    EMIT(LOW_BYTE, ADDRESS, OF(SPARE));
    read(j, top, OF(to), to);
}

static bool compile_implied(jit *j, fa_operation operation) {
    fa_register own = register_of(operation);
    switch (operation) {
    case PHA: push(j, A); return true;
    case PHP: gather_flags(j), push(j, VALUE); return true;
    case TXS: STORE(FIELD(cpu.sp), X); return true;
    case INX: case INY: modify_register(j, INC, own); return true;
    case DEX: case DEY: modify_register(j, DEC, own); return true;
    case CLC: case SEC: EMIT(COPY, CARRY, NUMBER(operation == SEC ? CARRY_BIT : 0)); return true;
    case CLI: case SEI: set_flag(j, FIELD(cpu.interrupts_off), operation == SEI); return true;
    case CLD: case SED: set_flag(j, FIELD(cpu.decimal), operation == SED); return true;
    case CLV: set_flag(j, FIELD(cpu.overflow), false); return true;
    case PLA: pull(j, A); break;
    case TAX: case TAY: EMIT(COPY, own, OF(A)); break;
    case TXA: case TYA: EMIT(COPY, A, OF(operation == TXA ? X : Y)); break;
    case TSX: LOAD(X, FIELD(cpu.sp)); break;
    default: return false;
    }
    EMIT(COPY, RESULT, OF(own));
    return true;
}

/* These two skip a delay loop's rounds as the interpreter does. Its first instruction follows. */
static void skip_timer_wait(jit *j) {
    EMIT(COPY, ADDRESS, NUMBER(j->offset));
    EMIT(COPY, SPARE, OF(CYCLES, OVERRUN, j->owed));
    fa_emit_call(j->code, (fa_function)fa_idle_cycles, VALUE);
    EMIT(ADD, CYCLES, OF(VALUE));
}

static void skip_countdown(jit *j, fa_register counter) {
    const fa_decoded *branch = j->rom->code + j->offset + 1;
    int last = fa_last_count(branch);
    uint8_t *negative = last ? NULL : branch_off(j, FA_NOT_BELOW, counter, FA_HIGHEST_BPL_COUNT + 1);
    EMIT(COPY, SPARE, PLUS(counter, -last));
    EMIT(LOW_BYTE, SPARE, OF(SPARE));
    EMIT(MULTIPLY, SPARE, NUMBER(fa_round_cycles(2, branch)));
    EMIT(ADD, CYCLES, OF(SPARE));
    EMIT(COPY, counter, NUMBER(last));
    if (negative) fa_patch_branch(negative, j->code->next);
}

bool fa_jit_instruction(jit *j) {
    fa_decoded decoded = j->rom->code[j->offset];
    fa_opcode opcode = fa_opcodes[j->rom->image[j->offset]];
    fa_operation operation = opcode.operation;
    fa_mode mode = opcode.mode;
    if (decoded.handler == FA_TIMER_WAIT) skip_timer_wait(j);
    if (decoded.handler == FA_X_COUNTDOWN || decoded.handler == FA_Y_COUNTDOWN) skip_countdown(j, register_of(operation));

    bool compiled = true;
    j->owed += opcode.cycles;
    if (leaves_stretch(j, j->offset + FA_LENGTH(mode))) exit_if_late(j);
    if (decoded.handler == FA_FETCHED) compiled = false;
    else if (FA_READS(operation)) compiled = compile_read(j, operation, mode, decoded.operand);
    else if (FA_STORES(operation)) compiled = write(j, target_of(j, mode, decoded.operand, WRITING), register_of(operation));
    else if (FA_MODIFIES(operation) && mode == IMP) modify_register(j, operation, A);
    else if (FA_MODIFIES(operation)) compiled = compile_modify(j, operation, mode, decoded.operand);
    else if (FA_JUMPS(operation)) compiled = compile_jump(j, operation, mode, decoded.operand);
    else if (mode == REL) compile_branch(j, operation, decoded.operand);
    else compiled = compile_implied(j, operation);

    if (!compiled) exit_if(j, FA_ALWAYS, FA_NO_REGISTER, 0);
    return compiled && !FA_JUMPS(operation);
}
#endif
