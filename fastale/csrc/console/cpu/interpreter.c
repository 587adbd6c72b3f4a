/* The fast path's CPU. It runs the ROM's JIT code if there is any, and else a handler for each
   decoded instruction. What cannot be decoded ahead is fetched over the bus. */
#include "../jit/jit.h"
#include "decode.h"
#include "handlers.h"
#include "instructions.h"

/* ALE leaves a frame open after 25,000 instructions. Each takes two cycles or more, so below this
   limit they need not be counted. */
enum { CYCLE_LIMIT = 50000 };

FA_INLINE void write_tia(core *c, unsigned port, uint8_t value) {
    fa_tia *tia = &c->console->tia;
    if (FA_RARELY(port <= FA_VBLANK || c->cycles >= tia->beam.overrun_cycle || c->writes_again)) {
        fa_tia_write(tia, port, value, c->cycles);
        c->disturbed = true;
    } else if (port != FA_WSYNC && tia->beam.idle_values[port] != value && fa_recorders[port]) {
        fa_recorders[port](tia, c->cycles, value);
    }
}

/* Fetches one instruction over the bus and runs it. False if it is undocumented. */
FA_NOINLINE bool step(core *c) {
    uint8_t code = c->console->cpu.last_opcode = read_byte(c, c->pc++);
    fa_opcode opcode = fa_opcodes[code];
    if (opcode.operation == UNDOCUMENTED) return false;
    fetch_and_execute(c, opcode.operation, opcode.mode, opcode.cycles);
    return true;
}

/* Decodes the instruction at `pc` by itself, for code in RAM and for what the JIT leaves. False if
   it branches, or has to be fetched over the bus. */
FA_INLINE bool decode_alone(const fa_console *console, uint16_t pc, fa_decoded *decoded) {
    const fa_rom *rom = console->cartridge.rom;
    const uint8_t *code = console->ram + pc % FA_RAM_BYTES;
    if (fa_is_cartridge(pc)) {
        unsigned offset = fa_rom_offset(&console->cartridge, pc);
        if (rom->code[offset].handler == FA_FETCHED) return false;
        code = rom->image + offset;
    } else if (!fa_is_ram(pc) || !fa_is_ram(pc + 2)) {
        return false;
    }
    *decoded = fa_decode_simple(code);
    return fa_opcodes[*code].operation != UNDOCUMENTED && fa_opcodes[*code].mode != REL;
}

/* Skips a countdown to the start of its last round, and returns the cycles skipped. */
FA_INLINE uint32_t count_down(uint8_t *counter, const fa_decoded *branch) {
    uint8_t last = fa_last_count(branch), rounds = *counter - last;
    if (!last && rounds > FA_HIGHEST_BPL_COUNT) return 0;
    *counter = last;
    return rounds * fa_round_cycles(2, branch);
}

/* `at` points into the array `decoded`, whose start is at the CPU address `origin`. */
#define ADDRESS_AT() ((uint16_t)(origin + (at - decoded)))

/* Continues at c.pc, in the ROM's decoded instructions. */
#define LOCATE()                                                                              \
    do {                                                                                      \
        if (FA_RARELY(c.cycles >= CYCLE_LIMIT || !fa_is_cartridge(c.pc))) goto elsewhere;     \
        unsigned offset = fa_rom_offset(&console->cartridge, c.pc);                           \
        origin = c.pc - offset;                                                               \
        at = (decoded = rom->code) + offset;                                                  \
        FA_DISPATCH(at->handler);                                                             \
    } while (0)

#define RUN(opcode, operation, mode, basic_cycles, known_operand)                             \
    do {                                                                                      \
        uint16_t operand = (known_operand);                                                   \
        c.cycles += basic_cycles;                                                             \
        at += FA_LENGTH(mode);                                                                \
        if (mode == REL) {                                                                    \
            if (!is_taken(&c, operation)) FA_DISPATCH(at->handler);                           \
            c.cycles += operand >> 8;                                                         \
            at += (int8_t)operand;                                                            \
            if (FA_RARELY(c.cycles >= CYCLE_LIMIT)) return false;                             \
            FA_DISPATCH(at->handler);                                                         \
        }                                                                                     \
        if (FA_JUMPS(operation)) c.pc = ADDRESS_AT();                                         \
        c.last_on_bus = mode == IMP ? opcode : (uint8_t)(mode < ABS ? operand : operand >> 8); \
        c.just_wrote = c.writes_again = c.disturbed = false;                                  \
        execute(&c, operation, mode, operand);                                                \
        if (FA_RARELY(c.disturbed)) {                                                         \
            if (!FA_JUMPS(operation)) c.pc = ADDRESS_AT();                                    \
            cpu->last_opcode = opcode;                                                        \
            goto between_instructions;                                                        \
        }                                                                                     \
        if (FA_JUMPS(operation) && decoded == alone) goto between_instructions;               \
        if (FA_JUMPS(operation)) LOCATE();                                                    \
        FA_DISPATCH(at->handler);                                                             \
    } while (0)

/* The masks tell the compiler which device the operand is in, so it drops the code for the rest. */
#define HANDLERS_OF(opcode, operation, mode, cycles)                                          \
    FA_HANDLER(generic_##opcode, FA_GENERIC + opcode)                                         \
    RUN(opcode, operation, mode, cycles, mode == ZP ? at->operand & 0x7F : at->operand);      \
    FA_HANDLER(in_ram_##opcode, FA_IN_RAM + opcode)                                           \
    if (mode == ZP) RUN(opcode, operation, mode, cycles, (at->operand & 0x7F) | 0x80);        \
    FA_HANDLER(to_wsync_##opcode, FA_TO_WSYNC + opcode)                                       \
    if (mode == ZP && FA_STORES(operation)) RUN(opcode, operation, mode, cycles, FA_WSYNC);   \
    goto fetched;

#define ADDRESSES_OF(opcode, operation, mode, cycles)                                         \
    [FA_GENERIC + opcode] = &&generic_##opcode, [FA_IN_RAM + opcode] = &&in_ram_##opcode,     \
    [FA_TO_WSYNC + opcode] = &&to_wsync_##opcode,

bool fa_cpu_run_fast(fa_console *console) {
    fa_cpu *const cpu = &console->cpu;
    const fa_rom *const rom = console->cartridge.rom;
    const fa_decoded *decoded = rom->code, *at = decoded;
    fa_decoded alone[4] = {{0, 0}, {FA_RESUME, 0}, {FA_RESUME, 0}, {FA_RESUME, 0}};
    unsigned origin = 0;
    core c = core_of(console, result_with(cpu->negative, cpu->zero));
    FA_HANDLER_TABLE(FA_HANDLERS, FA_OPCODES(ADDRESSES_OF) [FA_FETCHED] = &&fetch, [FA_TIMER_WAIT] = &&timer_wait,
                     [FA_X_COUNTDOWN] = &&x_countdown, [FA_Y_COUNTDOWN] = &&y_countdown, [FA_RESUME] = &&resume);

between_instructions:
    if (console->tia.beam.ended || !fa_is_cartridge(c.pc)) goto elsewhere;
    if (!rom->run_jit || c.cycles + FA_JIT_MARGIN >= console->tia.beam.overrun_cycle) LOCATE();
    write_back(&c);
    c = core_of(console, rom->run_jit(console, c.result));
elsewhere:
    /* An opcode read from the TIA depends on the last byte on the bus, which is not kept here. */
    if (c.cycles >= CYCLE_LIMIT || fa_is_tia(c.pc)) return false;
    if (console->tia.beam.ended) {
        write_back_with_flags(&c);
        return true;
    }
    if (decode_alone(console, c.pc, alone)) {
        origin = c.pc;
        at = decoded = alone;
        FA_DISPATCH(at->handler);
    } else {
        /* Works on a copy, because taking c's address would push it out of the registers. */
        core copy = {console, c.cycles, c.a, c.x, c.y, c.carry, c.result, c.pc, 0, false, false, false};
        if (!step(&copy)) return false;
        c = copy;
        goto between_instructions;
    }

    FA_EACH_HANDLER {
#if FA_CODE_PER_OPCODE
        FA_OPCODES(HANDLERS_OF)
#else
    default: {
        uint8_t code = (uint8_t)handler;
        const fa_opcode known = fa_opcodes[code];
        RUN(code, known.operation, known.mode, known.cycles, at->operand);
    }
#endif

        FA_HANDLER(timer_wait, FA_TIMER_WAIT)
        c.cycles += fa_idle_cycles(console, (unsigned)(at - rom->code), c.cycles);
        FA_DISPATCH(FA_GENERIC + rom->image[at - rom->code]);
        FA_HANDLER(x_countdown, FA_X_COUNTDOWN)
        c.cycles += count_down(&c.x, at + 1);
        FA_DISPATCH(FA_GENERIC + rom->image[at - rom->code]);
        FA_HANDLER(y_countdown, FA_Y_COUNTDOWN)
        c.cycles += count_down(&c.y, at + 1);
        FA_DISPATCH(FA_GENERIC + rom->image[at - rom->code]);
        FA_HANDLER(resume, FA_RESUME)
        c.pc = ADDRESS_AT();
        goto between_instructions;
        FA_HANDLER(fetch, FA_FETCHED)
        goto fetched;
    }
fetched:
    c.pc = ADDRESS_AT();
    goto elsewhere;
}
