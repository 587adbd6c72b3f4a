/* Translates one instruction, to do what instructions.h says. Where one of these gives false, the
   instruction is left to C. */
#include "../platform.h"

#ifdef FA_HAVE_TRANSLATOR
#include "translate_bus.h"

enum { CARRY_BIT = 0x100, NEGATIVE_BITS = 0x180 };

static fa_register register_of(fa_operation operation) {
    switch (operation) {
    case LDX: case STX: case CPX: case TAX: case TSX: case INX: case DEX: return X;
    case LDY: case STY: case CPY: case TAY: case INY: case DEY: return Y;
    default: return A;
    }
}

static void take_bit(translator *t, fa_register target, int bit) {
    EMIT(SHIFT_RIGHT, target, NUMBER(bit));
    EMIT(AND, target, NUMBER(1));
}

static void set_flag(translator *t, fa_sum flag, bool value) {
    EMIT(COPY, SPARE, NUMBER(value));
    STORE(flag, SPARE);
}

static void add(translator *t, fa_sum value, bool subtract) {
    EMIT(COPY, VALUE, value);
    if (subtract) EMIT(XOR, VALUE, NUMBER(0xFF));
    take_bit(t, CARRY, 8);
    EMIT(ADD, CARRY, OF(VALUE));
    EMIT(ADD, CARRY, OF(A));
    EMIT(XOR, A, OF(CARRY));
    EMIT(XOR, VALUE, OF(CARRY));
    EMIT(AND, VALUE, OF(A));
    take_bit(t, VALUE, 7);
    STORE(FIELD(cpu.overflow), VALUE);
    EMIT(LOW_BYTE, A, OF(CARRY));
}

static fa_sum last_byte(fa_mode mode, unsigned operand) { return NUMBER(mode < ABS ? operand : operand >> 8); }

static bool translate_read(translator *t, fa_operation operation, fa_mode mode, unsigned operand) {
    fa_register own = register_of(operation), to = operation <= LDY ? own : VALUE;
    fa_sum value = mode <= IMM ? NUMBER(operand) : OF(to);
    if (operation == ADC || operation == SBC) {
        LOAD(SPARE, FIELD(cpu.decimal));
        leave_if(t, FA_ANY_BITS, SPARE, 1);
    }
    if (mode > IMM && !read(t, target_of(t, mode, operand, READING), last_byte(mode, operand), to)) return false;

    switch (operation) {
    case ORA: EMIT(OR, A, value); break;
    case AND: EMIT(AND, A, value); break;
    case EOR: EMIT(XOR, A, value); break;
    case ADC: case SBC: add(t, value, operation == SBC); break;
    case CMP: case CPX: case CPY:
        EMIT(COPY, CARRY, PLUS(own, CARRY_BIT - value.constant));
        if (value.base) EMIT(SUBTRACT, CARRY, value);
        EMIT(LOW_BYTE, RESULT, OF(CARRY));
        return true;
    case BIT: /* a bit 7 that both have is negative in any case */
        EMIT(COPY, RESULT, OF(VALUE, VALUE));
        EMIT(AND, RESULT, NUMBER(0x100));
        EMIT(COPY, SPARE, value);
        EMIT(AND, SPARE, OF(A));
        EMIT(OR, RESULT, OF(SPARE));
        take_bit(t, VALUE, 6);
        STORE(FIELD(cpu.overflow), VALUE);
        return true;
    case NOP: return true;
    default: EMIT(COPY, own, value); break;
    }
    EMIT(COPY, RESULT, OF(own));
    return true;
}

/* Leaves the new value in RESULT. */
static void modify(translator *t, fa_operation operation, fa_register value) {
    if (operation == LSR || operation == ROR) {
        EMIT(COPY, RESULT, OF(operation == ROR ? CARRY : value));
        if (operation == ROR) EMIT(AND, RESULT, NUMBER(CARRY_BIT)), EMIT(OR, RESULT, OF(value));
        EMIT(SHIFT_RIGHT, RESULT, NUMBER(1));
        EMIT(COPY, CARRY, OF(value));
        EMIT(SHIFT_LEFT, CARRY, NUMBER(8));
    } else if (operation == ASL || operation == ROL) {
        if (operation == ROL) take_bit(t, CARRY, 8), EMIT(ADD, CARRY, OF(value));
        EMIT(COPY, CARRY, OF(operation == ROL ? CARRY : value, value));
        EMIT(LOW_BYTE, RESULT, OF(CARRY));
    } else {
        EMIT(ADD, value, NUMBER(operation == INC ? 1 : -1));
        EMIT(LOW_BYTE, RESULT, OF(value));
    }
}

static void modify_register(translator *t, fa_operation operation, fa_register own) {
    modify(t, operation, own);
    EMIT(COPY, own, OF(RESULT));
}

static bool translate_modify(translator *t, fa_operation operation, fa_mode mode, unsigned operand) {
    target place = target_of(t, mode, operand, READING | WRITING);
    if (place.kind == LOW_PAGE) {
        leave_if(t, FA_NO_BITS, ADDRESS, RAM_BIT);
        place = (target){.kind = MEMORY, .sum = RAM_AT_ADDRESS};
    } else if (place.kind == CHIP && is_plain_port(operand)) {
        leave_if_overrun(t); /* the write's own check would come too late */
    } else if (place.kind != MEMORY) {
        return false;
    }
    read(t, place, last_byte(mode, operand), VALUE);
    modify(t, operation, VALUE);
    return write(t, place, RESULT);
}

static void translate_branch(translator *t, fa_operation operation, unsigned operand) {
    static const struct {
        fa_register flag;
        int bits;
    } TESTS[] = {{RESULT, NEGATIVE_BITS}, {SPARE, 1}, {CARRY, CARRY_BIT}, {RESULT, 0xFF}};
    unsigned pair = (operation - BPL) / 2, destination = t->offset + FA_LENGTH(REL) + (int8_t)operand;
    bool if_set = (operation - BPL) % 2 != (operation >= BNE);
    if (destination <= t->offset) leave_if_overrun(t);
    if (TESTS[pair].flag == SPARE) LOAD(SPARE, FIELD(cpu.overflow));
    t->owed += operand >> 8;
    go_to(t, destination, if_set ? FA_ANY_BITS : FA_NO_BITS, TESTS[pair].flag, TESTS[pair].bits);
    t->owed -= operand >> 8;
}

/* Loads the stack pointer into SPARE, if it stays in RAM on its way to `change` bytes from there. */
static fa_sum stack_in_ram(translator *t, int change) {
    LOAD(SPARE, FIELD(cpu.sp));
    EMIT(COPY, VALUE, PLUS(SPARE, -RAM_BIT + (change < 0 ? change : 0)));
    leave_if(t, FA_NOT_BELOW, VALUE, FA_RAM_BYTES - (change < 0 ? -change : change));
    return (fa_sum){CONSOLE, SPARE, RAM_AT_ADDRESS.constant + change};
}

/* Leaves it in SPARE too. */
static void move_stack(translator *t, int change) {
    LOAD(SPARE, FIELD(cpu.sp));
    EMIT(ADD, SPARE, NUMBER(change));
    STORE(FIELD(cpu.sp), SPARE);
}

static void jump_to_address(translator *t) {
    pay_down_to(t, 0);
    jump_to(t, t->dispatch);
}

static void jump(translator *t, unsigned address) {
    int offset = fa_is_cartridge(address) ? fa_sure_offset(t->rom, t->offset, address) : -1;
    if (offset < 0) {
        EMIT(COPY, ADDRESS, NUMBER(address));
        jump_to_address(t);
    } else {
        offset %= fa_cartridge_specs[t->rom->kind].size;
        EMIT(COPY, ORIGIN, NUMBER(address - offset));
        go_to(t, offset, FA_ALWAYS, FA_NO_REGISTER, 0);
    }
}

static bool translate_jump(translator *t, fa_operation operation, fa_mode mode, unsigned operand) {
    leave_if_overrun(t);
    if (operation == JMP && mode == ABS) {
        jump(t, operand);
    } else if (operation == JMP) {
        memory pointer = memory_at(t, operand, READING);
        if (pointer.room < 2 || operand % PAGE == PAGE - 1) return false;
        fa_emit_load(t->code, 2, ADDRESS, pointer.start);
        jump_to_address(t);
    } else if (operation == JSR && fa_is_plain_rom(t->rom, t->offset + 2)) {
        fa_sum top = stack_in_ram(t, -1);
        EMIT(COPY, VALUE, PLUS(ORIGIN, t->offset + 2));
        fa_emit_store(t->code, 2, top, VALUE);
        move_stack(t, -2);
        jump(t, operand | t->rom->image[t->offset + 2] << 8);
    } else if (operation == RTS) {
        fa_sum top = stack_in_ram(t, 2);
        top.constant--;
        fa_emit_load(t->code, 2, ADDRESS, top);
        measure_into_rom(t); /* it reads the byte before the one that it returns to */
        leave_if(t, FA_NOT_BELOW, VALUE, t->rom->plain_count);
        move_stack(t, 2);
        EMIT(ADD, ADDRESS, NUMBER(1));
        jump_to_address(t);
    } else {
        return false;
    }
    return true;
}

/* Shifts one more flag into VALUE from the right, by `distance`. SPARE holds it. */
static void append_flag(translator *t, int distance) {
    EMIT(SHIFT_LEFT, VALUE, NUMBER(distance));
    EMIT(OR, VALUE, OF(SPARE));
}

static void gather_flags(translator *t) {
    EMIT(COPY, VALUE, PLUS(RESULT, NEGATIVE_BITS)); /* it passes 511 if either of them is set */
    EMIT(SHIFT_RIGHT, VALUE, NUMBER(9));
    LOAD(SPARE, FIELD(cpu.overflow)), append_flag(t, 1);
    LOAD(SPARE, FIELD(cpu.decimal)), append_flag(t, 3);
    LOAD(SPARE, FIELD(cpu.interrupts_off)), append_flag(t, 1);
    EMIT(LOW_BYTE, SPARE, OF(RESULT));
    EMIT(ADD, SPARE, NUMBER(-1));
    EMIT(SHIFT_RIGHT, SPARE, NUMBER(31)), append_flag(t, 1);
    EMIT(COPY, SPARE, OF(CARRY));
    take_bit(t, SPARE, 8), append_flag(t, 1);
    EMIT(OR, VALUE, NUMBER(0x30));
}

static void push(translator *t, fa_register value) {
    LOAD(ADDRESS, FIELD(cpu.sp));
    write_low_page(t, value);
    move_stack(t, -1);
}

/* The stack may lie on the video chip, which minds that the byte below is read first. */
static void pull(translator *t, fa_register to) {
    const target top = {.kind = LOW_PAGE};
    LOAD(ADDRESS, FIELD(cpu.sp));
    read(t, top, NUMBER(t->rom->image[t->offset]), to);
    move_stack(t, 1);
    EMIT(LOW_BYTE, ADDRESS, OF(SPARE));
    read(t, top, OF(to), to);
}

static bool translate_implied(translator *t, fa_operation operation) {
    fa_register own = register_of(operation);
    switch (operation) {
    case PHA: push(t, A); return true;
    case PHP: gather_flags(t), push(t, VALUE); return true;
    case TXS: STORE(FIELD(cpu.sp), X); return true;
    case INX: case INY: modify_register(t, INC, own); return true;
    case DEX: case DEY: modify_register(t, DEC, own); return true;
    case CLC: case SEC: EMIT(COPY, CARRY, NUMBER(operation == SEC ? CARRY_BIT : 0)); return true;
    case CLI: case SEI: set_flag(t, FIELD(cpu.interrupts_off), operation == SEI); return true;
    case CLD: case SED: set_flag(t, FIELD(cpu.decimal), operation == SED); return true;
    case CLV: set_flag(t, FIELD(cpu.overflow), false); return true;
    case PLA: pull(t, A); break;
    case TAX: case TAY: EMIT(COPY, own, OF(A)); break;
    case TXA: case TYA: EMIT(COPY, A, OF(operation == TXA ? X : Y)); break;
    case TSX: LOAD(X, FIELD(cpu.sp)); break;
    default: return false;
    }
    EMIT(COPY, RESULT, OF(own));
    return true;
}

/* These two skip what the interpreter's loops do, and then the loop's head runs as usual. */
static void skip_timer_wait(translator *t) {
    EMIT(COPY, ADDRESS, NUMBER(t->offset));
    EMIT(COPY, SPARE, OF(CYCLES, OVERRUN, t->owed));
    fa_emit_call(t->code, t->idle_cycles);
    EMIT(ADD, CYCLES, OF(VALUE));
}

static void skip_countdown(translator *t, fa_register counter) {
    const fa_decoded *branch = t->rom->code + t->offset + 1;
    int last = fa_last_count(branch);
    uint8_t *negative = last ? NULL : branch_off(t, FA_NOT_BELOW, counter, FA_HIGHEST_BPL_COUNT + 1);
    EMIT(COPY, SPARE, PLUS(counter, -last));
    EMIT(LOW_BYTE, SPARE, OF(SPARE));
    EMIT(MULTIPLY, SPARE, NUMBER(fa_round_cycles(2, branch)));
    EMIT(ADD, CYCLES, OF(SPARE));
    EMIT(COPY, counter, NUMBER(last));
    if (negative) fa_aim(negative, t->code->next);
}

bool fa_translate_instruction(translator *t) {
    fa_decoded decoded = t->rom->code[t->offset];
    fa_opcode opcode = fa_opcodes[t->rom->image[t->offset]];
    fa_operation operation = opcode.operation;
    fa_mode mode = opcode.mode;
    if (decoded.handler == FA_TIMER_WAIT) skip_timer_wait(t);
    if (decoded.handler == FA_X_COUNTDOWN || decoded.handler == FA_Y_COUNTDOWN) skip_countdown(t, register_of(operation));

    bool translated = true;
    t->owed += opcode.cycles;
    if (decoded.handler == FA_FETCHED) translated = false;
    else if (FA_READS(operation)) translated = translate_read(t, operation, mode, decoded.operand);
    else if (FA_STORES(operation)) translated = write(t, target_of(t, mode, decoded.operand, WRITING), register_of(operation));
    else if (FA_MODIFIES(operation) && mode == IMP) modify_register(t, operation, A);
    else if (FA_MODIFIES(operation)) translated = translate_modify(t, operation, mode, decoded.operand);
    else if (FA_JUMPS(operation)) translated = translate_jump(t, operation, mode, decoded.operand);
    else if (mode == REL) translate_branch(t, operation, decoded.operand);
    else translated = translate_implied(t, operation);

    if (!translated) leave_if(t, FA_ALWAYS, FA_NO_REGISTER, 0);
    return translated && !FA_JUMPS(operation);
}
#endif
