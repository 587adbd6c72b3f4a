/* The general path's CPU, for frames that the fast path gives up. It fetches each instruction over
   the bus, counts them, and knows all 256 opcodes. */
#include "instructions.h"

/* ALE quirk: a call stops after this many instructions, and leaves the frame open for the next.
   qbert and tetris do so around resets, and tic_tac_toe_3d and video_checkers while they think. */
enum { INSTRUCTIONS_IN_A_CALL = 25000 };

FA_INLINE void write_tia(core *c, unsigned port, uint8_t value) {
    fa_painter_write(&c->console->tia, port, value, c->cycles);
}

/* The undocumented opcodes that end in the bits 01011 take an immediate operand, and each is a case
   of its own. */
static void execute_immediate(core *c, uint8_t code, uint8_t value) {
    fa_cpu *cpu = &c->console->cpu;
    uint8_t both = c->a & value, unstable = (c->a | 0xEE) & value;
    switch (code) {
    case 0x4B: c->a = modified(c, LSR, both); break;
    case 0x6B:
        c->a = modified(c, ROR, both);
        cpu->overflow = (both ^ c->a) & 0x40;
        c->carry = both >= (cpu->decimal ? 0x50 : 0x80);
        if (cpu->decimal && (both & 15) >= 5) c->a = (c->a & 0xF0) | ((c->a + 6) & 15);
        if (cpu->decimal && c->carry) c->a += 0x60;
        break;
    case 0x8B: c->result = c->a = unstable & c->x; break;
    case 0xAB: c->result = c->a = c->x = unstable; break;
    case 0xCB: compare(c, c->a & c->x, value), c->x = (uint8_t)c->result; break;
    case 0xEB: consume(c, SBC, value); break;
    default: c->result = c->a = both, c->carry = both >> 7; break;
    }
}

/* In the rest, bits 7 to 5 choose the operation, and bits 4 to 2 the addressing mode.

   ALE quirk: LAX zero page ($A7) takes four cycles, not three. */
FA_NOINLINE void execute_undocumented(core *c, uint8_t code) {
    enum { STORE = 4, LOAD = 5 };
    static const uint8_t MODES[8] = {IZX, ZP, IMM, ABS, IZY, ZPX, ABY, ABX};
    static const uint8_t STORE_CYCLES[8] = {6, 3, 2, 4, 6, 4, 5, 5}, LOAD_CYCLES[8] = {6, 4, 2, 4, 5, 4, 4, 4},
                         MODIFY_CYCLES[8] = {8, 5, 2, 6, 8, 6, 7, 7};
    static const uint8_t FIRST[8] = {ASL, ROL, LSR, ROR, 0, 0, DEC, INC}, THEN[8] = {ORA, AND, EOR, ADC, 0, 0, CMP, SBC};
    fa_cpu *cpu = &c->console->cpu;
    unsigned group = code >> 5, column = code >> 2 & 7;
    fa_mode mode = MODES[column];
    if ((group == STORE || group == LOAD) && code != 0x9C) mode = mode == ZPX ? ZPY : mode == ABX ? ABY : mode;
    c->cycles += (group == STORE ? STORE_CYCLES : group == LOAD ? LOAD_CYCLES : MODIFY_CYCLES)[column];
    uint16_t address = address_of(c, group == LOAD ? LDA : STA, mode, fetch_operand(c, mode));

    if (mode == IMM) {
        execute_immediate(c, code, (uint8_t)address);
    } else if (group == STORE) {
        uint8_t value = code == 0x9C ? c->y : code == 0x9E ? c->x : c->a & c->x;
        if (code == 0x9B) cpu->sp = value;
        write_byte(c, address, code > 0x90 && mode != ZPY ? value & ((address >> 8) + 1) : value);
    } else if (group == LOAD) {
        c->result = c->a = c->x = read_byte(c, address) & (code == 0xBB ? cpu->sp : 0xFF);
        if (code == 0xBB) cpu->sp = c->a;
    } else {
        uint8_t value = modified(c, FIRST[group], read_byte(c, address));
        write_byte(c, address, value);
        consume(c, THEN[group], value);
    }
}

static bool jams(uint8_t code) { return (code & 15) == 2; }

fa_status fa_cpu_run_general(fa_console *console) {
    fa_cpu *cpu = &console->cpu;
    fa_status status = FA_OPEN;
    core c = core_of(console, result_with(cpu->negative, cpu->zero));
    c.last_on_bus = console->last_on_bus;
    for (int count = 0; count < INSTRUCTIONS_IN_A_CALL && status == FA_OPEN; count++) {
        uint8_t code = cpu->last_opcode = read_byte(&c, c.pc++);
#define CASE_OF(opcode, operation, mode, basic_cycles) \
    case opcode: fetch_and_execute(&c, operation, mode, basic_cycles); break;
        switch (code) {
#if FA_CODE_PER_OPCODE
            FA_OPCODES(CASE_OF)
#endif
        default:
            if (!FA_CODE_PER_OPCODE && fa_opcodes[code].operation != UNDOCUMENTED) {
                fetch_and_execute(&c, fa_opcodes[code].operation, fa_opcodes[code].mode, fa_opcodes[code].cycles);
            } else if (jams(code)) {
                c.cycles += 2, status = FA_JAMMED;
            } else {
                core copy = c; /* taking c's address would push it out of the registers */
                execute_undocumented(&copy, code);
                c = copy;
            }
        }
        if (console->tia.beam.ended) status = FA_FINISHED;
    }
    write_back_with_flags(&c);
    console->last_on_bus = c.last_on_bus;
    return status;
}
