/* What each 6502 instruction does, for both paths. It is all inlined, so a constant opcode compiles
   to its own case alone.

   ALE quirk: all of an instruction's cycles are added before it touches its operand, and the only
   dummy accesses are the few that are written out here. */
#pragma once

#include "../bus.h"
#include "opcodes.h"

enum { STACK = 0x100, BREAK_VECTOR = 0xFFFE };

/* The most used part of a running CPU, for the compiler to keep in registers. The rest stays in
   console->cpu. */
typedef struct {
    fa_console *console;
    uint32_t cycles;
    uint8_t a, x, y;
    bool carry;
    unsigned result; /* N and Z: Z if the low byte is 0, and N if bit 7 or 8 is set */

    /* These last for one instruction. */
    uint16_t pc; /* of the next byte to fetch */
    uint8_t last_on_bus;
    bool just_wrote;
    bool writes_again; /* it makes several writes, which all fall in one cycle */
    bool disturbed; /* a bank may have switched, or the frame ended */
} core;

FA_INLINE bool is_zero(const core *c) { return !(c->result & 0xFF); }
FA_INLINE bool is_negative(const core *c) { return c->result & 0x180; }
FA_INLINE unsigned result_with(bool negative, bool zero) { return negative << 8 | !zero; }

FA_INLINE core core_of(fa_console *console, unsigned result) {
    const fa_cpu *cpu = &console->cpu;
    return (core){console, console->cycles, cpu->a, cpu->x, cpu->y, cpu->carry, result, cpu->pc, 0, false, false, false};
}

/* Writes the registers back; the caller stores N and Z. */
FA_INLINE void write_back(const core *c) {
    fa_cpu *cpu = &c->console->cpu;
    c->console->cycles = c->cycles;
    cpu->pc = c->pc, cpu->a = c->a, cpu->x = c->x, cpu->y = c->y, cpu->carry = c->carry;
}

FA_INLINE void write_back_with_flags(const core *c) {
    write_back(c);
    c->console->cpu.negative = is_negative(c), c->console->cpu.zero = is_zero(c);
}

/* The fast path and the general one each define this. */
FA_INLINE void write_tia(core *, unsigned port, uint8_t value);

FA_INLINE uint8_t read_byte(core *c, unsigned address) {
    fa_console *console = c->console;
    uint8_t value;
    if (fa_is_cartridge(address)) {
        if (FA_RARELY(!fa_is_pure_rom(console->cartridge.rom, address))) {
            value = fa_cartridge_read(&console->cartridge, address, c->cycles);
            c->disturbed = true;
        } else {
            value = console->cartridge.rom->image[fa_rom_offset(&console->cartridge, address)];
        }
    } else if (FA_RARELY(!fa_is_ram(address))) {
        value = fa_read_chip(console, address, c->cycles, c->last_on_bus);
    } else {
        value = console->ram[address % FA_RAM_BYTES];
    }
    c->just_wrote = false;
    return c->last_on_bus = value;
}

FA_INLINE uint16_t read_word(core *c, unsigned low_at, unsigned high_at) {
    uint8_t low = read_byte(c, low_at);
    return low | read_byte(c, high_at) << 8;
}

FA_INLINE uint16_t fetch_operand(core *c, fa_mode mode) {
    uint16_t operand = mode == IMP ? 0 : read_byte(c, c->pc++);
    return FA_LENGTH(mode) == 3 ? operand | read_byte(c, c->pc++) << 8 : operand;
}

FA_INLINE void write_byte(core *c, unsigned address, uint8_t value) {
    fa_console *console = c->console;
    if (fa_is_ram(address)) {
        console->ram[address % FA_RAM_BYTES] = value;
    } else if (FA_RARELY(fa_is_cartridge(address))) {
        fa_cartridge_write(&console->cartridge, address, value);
        c->disturbed = true;
    } else if (FA_RARELY(fa_is_riot_io(address))) {
        fa_write_riot_io(console, address, value, c->cycles);
    } else {
        unsigned port = address % FA_TIA_PORTS;
        write_tia(c, port, value);
        /* WSYNC halts the CPU only if the access before it was a read. */
        if (port == FA_WSYNC && !c->just_wrote) c->cycles = fa_tia_next_line(&console->tia, c->cycles);
    }
    c->just_wrote = true;
    c->last_on_bus = value;
}

FA_INLINE void push(core *c, uint8_t value) { write_byte(c, STACK | c->console->cpu.sp--, value); }
FA_INLINE uint8_t pull(core *c) { return read_byte(c, STACK | ++c->console->cpu.sp); }
FA_INLINE void dummy_read_stack(core *c) { read_byte(c, STACK | c->console->cpu.sp); }

FA_INLINE void push_pc(core *c) {
    c->writes_again = true;
    push(c, c->pc >> 8);
    push(c, c->pc & 0xFF);
}

FA_INLINE void pull_pc(core *c) {
    uint8_t low = pull(c);
    c->pc = low | pull(c) << 8;
}

FA_INLINE void push_flags(core *c) {
    const fa_cpu *cpu = &c->console->cpu;
    push(c, is_negative(c) << 7 | cpu->overflow << 6 | 0x30 | cpu->decimal << 3 | cpu->interrupts_off << 2 |
                is_zero(c) << 1 | c->carry);
}

FA_INLINE void pull_flags(core *c) {
    fa_cpu *cpu = &c->console->cpu;
    uint8_t flags = pull(c);
    c->result = result_with(flags & 0x80, flags & 0x02);
    c->carry = flags & 0x01;
    cpu->overflow = flags & 0x40;
    cpu->decimal = flags & 0x08;
    cpu->interrupts_off = flags & 0x04;
}

FA_INLINE uint16_t indexed(core *c, fa_operation operation, uint16_t base, uint8_t index) {
    if (FA_READS(operation)) c->cycles += (base % 256 + index) / 256;
    return base + index;
}

/* ALE quirk: a pointer at $FF takes its high byte from $100, where a 6502 wraps to $00. */
FA_INLINE uint16_t through_pointer(core *c, uint8_t at) {
    if (FA_RARELY(!fa_is_ram(at) || at == 0xFF)) return read_word(c, at, at + 1);
    const uint8_t *pointer = c->console->ram + at % FA_RAM_BYTES;
    c->last_on_bus = pointer[1];
    return pointer[0] | pointer[1] << 8;
}

FA_INLINE uint16_t address_of(core *c, fa_operation operation, fa_mode mode, uint16_t operand) {
    switch (mode) {
    case ZPX: return (uint8_t)(operand + c->x);
    case ZPY: return (uint8_t)(operand + c->y);
    case IZX: return through_pointer(c, (uint8_t)(operand + c->x));
    case IZY: return indexed(c, operation, through_pointer(c, (uint8_t)operand), c->y);
    case ABX: return indexed(c, operation, operand, c->x);
    case ABY: return indexed(c, operation, operand, c->y);
    case IND: return read_word(c, operand, (operand & 0xFF00) | ((operand + 1) & 0xFF));
    default: return operand;
    }
}

/* ALE quirk: decimal mode works on values, not digit by digit, so a digit above 9 counts as its own
   value. */
FA_INLINE int from_decimal(uint8_t digits) { return 10 * (digits >> 4) + (digits & 15); }
FA_INLINE uint8_t to_decimal(uint8_t value) { return value % 100 / 10 << 4 | value % 10; }

FA_INLINE void add(core *c, uint8_t value, bool subtract) {
    fa_cpu *cpu = &c->console->cpu;
    uint8_t a = c->a, addend = subtract ? ~value : value;
    unsigned sum = a + addend + c->carry;
    if (!FA_RARELY(cpu->decimal)) {
        c->a = (uint8_t)sum;
        c->carry = sum >> 8;
        cpu->overflow = (a ^ sum) & (addend ^ sum) & 0x80;
    } else {
        int total = from_decimal(a) + (subtract ? -from_decimal(value) - !c->carry : from_decimal(value) + c->carry);
        /* ALE quirk: below -100 its look-up lands in the table for the opposite conversion. */
        uint8_t wrapped = (uint8_t)(total < 0 ? total + 100 : total);
        c->a = total < -100 ? (uint8_t)from_decimal(wrapped) : to_decimal(wrapped);
        c->carry = subtract ? sum > 0xFF : total > 99;
        cpu->overflow = (a ^ c->a) & (value ^ c->a) & 0x80;
    }
    c->result = c->a;
}

FA_INLINE void compare(core *c, uint8_t held, uint8_t value) {
    c->carry = held >= value;
    c->result = (uint8_t)(held - value);
}

FA_INLINE void consume(core *c, fa_operation operation, uint8_t value) {
    switch (operation) {
    case LDA: c->result = c->a = value; break;
    case LDX: c->result = c->x = value; break;
    case LDY: c->result = c->y = value; break;
    case ORA: c->result = c->a |= value; break;
    case AND: c->result = c->a &= value; break;
    case EOR: c->result = c->a ^= value; break;
    case ADC: add(c, value, false); break;
    case SBC: add(c, value, true); break;
    case CMP: compare(c, c->a, value); break;
    case CPX: compare(c, c->x, value); break;
    case CPY: compare(c, c->y, value); break;
    case BIT:
        c->result = result_with(value & 0x80, !(value & c->a));
        c->console->cpu.overflow = value & 0x40;
        break;
    default: break;
    }
}

FA_INLINE uint8_t modified(core *c, fa_operation operation, uint8_t value) {
    bool carry = c->carry;
    switch (operation) {
    case ASL: c->carry = value >> 7, value <<= 1; break;
    case LSR: c->carry = value & 1, value >>= 1; break;
    case ROL: c->carry = value >> 7, value = (uint8_t)(value << 1 | carry); break;
    case ROR: c->carry = value & 1, value = value >> 1 | carry << 7; break;
    case INC: value++; break;
    default: value--; break;
    }
    c->result = value;
    return value;
}

FA_INLINE bool is_taken(const core *c, fa_operation branch) {
    switch (branch) {
    case BPL: return !is_negative(c);
    case BMI: return is_negative(c);
    case BVC: return !c->console->cpu.overflow;
    case BVS: return c->console->cpu.overflow;
    case BCC: return !c->carry;
    case BCS: return c->carry;
    case BNE: return !is_zero(c);
    default: return is_zero(c);
    }
}

FA_INLINE void jump(core *c, fa_operation operation, uint16_t address) {
    switch (operation) {
    case JSR:
        dummy_read_stack(c);
        push_pc(c);
        c->pc = address | read_byte(c, c->pc) << 8;
        break;
    case RTS:
        dummy_read_stack(c);
        pull_pc(c);
        read_byte(c, c->pc++);
        break;
    case RTI:
        dummy_read_stack(c);
        pull_flags(c);
        pull_pc(c);
        break;
    case BRK:
        read_byte(c, c->pc++);
        push_pc(c);
        push_flags(c);
        c->console->cpu.interrupts_off = true;
        c->pc = read_word(c, BREAK_VECTOR, BREAK_VECTOR + 1);
        break;
    default: c->pc = address; break;
    }
}

FA_INLINE void work_on_registers(core *c, fa_operation operation) {
    fa_cpu *cpu = &c->console->cpu;
    switch (operation) {
    case PHA: push(c, c->a); break;
    case PLA: dummy_read_stack(c), c->result = c->a = pull(c); break;
    case PHP: push_flags(c); break;
    case PLP: dummy_read_stack(c), pull_flags(c); break;
    case TAX: c->result = c->x = c->a; break;
    case TXA: c->result = c->a = c->x; break;
    case TAY: c->result = c->y = c->a; break;
    case TYA: c->result = c->a = c->y; break;
    case TSX: c->result = c->x = cpu->sp; break;
    case TXS: cpu->sp = c->x; break;
    case INX: c->result = ++c->x; break;
    case DEX: c->result = --c->x; break;
    case INY: c->result = ++c->y; break;
    case DEY: c->result = --c->y; break;
    case CLC: c->carry = false; break;
    case SEC: c->carry = true; break;
    case CLI: cpu->interrupts_off = false; break;
    case SEI: cpu->interrupts_off = true; break;
    case CLD: cpu->decimal = false; break;
    case SED: cpu->decimal = true; break;
    default: cpu->overflow = false; break;
    }
}

/* Runs an instruction whose bytes have been fetched and whose basic cycles have been added. */
FA_INLINE void execute(core *c, fa_operation operation, fa_mode mode, uint16_t operand) {
    uint16_t address = address_of(c, operation, mode, operand);
    if (FA_READS(operation)) {
        consume(c, operation, mode <= IMM ? (uint8_t)operand : read_byte(c, address));
    } else if (FA_STORES(operation)) {
        write_byte(c, address, operation == STA ? c->a : operation == STX ? c->x : c->y);
    } else if (FA_MODIFIES(operation) && mode == IMP) {
        c->a = modified(c, operation, c->a);
    } else if (FA_MODIFIES(operation)) {
        write_byte(c, address, modified(c, operation, read_byte(c, address)));
    } else if (FA_JUMPS(operation)) {
        jump(c, operation, address);
    } else if (mode != REL) {
        work_on_registers(c, operation);
    } else if (is_taken(c, operation)) {
        c->cycles += fa_branch_penalty(c->pc, (int8_t)operand);
        c->pc += (int8_t)operand;
    }
}

/* Runs an instruction of which only the opcode has been read. */
FA_INLINE void fetch_and_execute(core *c, fa_operation operation, fa_mode mode, unsigned basic_cycles) {
    c->cycles += basic_cycles;
    execute(c, operation, mode, fetch_operand(c, mode));
}
