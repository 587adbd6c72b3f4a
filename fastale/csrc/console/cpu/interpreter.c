/* The fast path's CPU. It runs the ROM's JIT code if there is any, and else a handler for each
   pre-decoded instruction. Whatever neither can run is fetched over the bus. */
#include "../handlers.h"
#include "decode.h"
#include "instructions.h"

/* ALE leaves a frame open after 25,000 instructions. Each takes two cycles or more, so below this
   limit they need not be counted. */
enum { CYCLE_LIMIT = 50000 };

FA_INLINE void write_tia(core *c, unsigned port, uint8_t value) {
    if (c->just_wrote) fa_tia_catch_up(&c->console->tia, c->cycles);
    c->disturbed |= fa_tia_write(&c->console->tia, port, value, c->cycles);
}

/* Fetches one instruction over the bus and runs it. False if it is undocumented. */
FA_NOINLINE bool step(core *c) {
    uint8_t code = c->console->cpu.last_opcode = read_byte(c, c->pc++);
    fa_opcode opcode = fa_opcodes[code];
    if (opcode.operation == UNDOCUMENTED) return false;
    c->cycles += opcode.cycles;
    execute(c, opcode.operation, opcode.mode, fetch_operand(c, opcode.mode));
    return true;
}

/* Skips a countdown to the start of its last round, and returns the cycles skipped. */
FA_INLINE uint32_t count_down(uint8_t *counter, const fa_decoded *branch) {
    uint8_t last = fa_last_count(branch), rounds = *counter - last;
    if (!last && rounds > FA_HIGHEST_BPL_COUNT) return 0;
    *counter = last;
    return rounds * fa_round_cycles(2, branch);
}

/* Continues at c.pc. `origin` is a CPU address less its offset in the image, in this bank. */
#define LOCATE()                                                                              \
    do {                                                                                      \
        if (FA_RARELY(c.cycles >= CYCLE_LIMIT || !fa_is_cartridge(c.pc))) goto elsewhere;     \
        unsigned offset = fa_rom_offset(&console->cartridge, c.pc);                           \
        origin = c.pc - offset;                                                               \
        at = rom->code + offset;                                                              \
        FA_DISPATCH(at->handler);                                                             \
    } while (0)

#define ADDRESS_OF(decoded) ((uint16_t)(origin + ((decoded) - rom->code)))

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
        if (FA_JUMPS(operation)) c.pc = ADDRESS_OF(at);                                       \
        c.last_on_bus = mode == IMP ? opcode : (uint8_t)(mode < ABS ? operand : operand >> 8); \
        c.just_wrote = c.disturbed = false;                                                   \
        execute(&c, operation, mode, operand);                                                \
        if (FA_RARELY(c.disturbed)) {                                                         \
            if (!FA_JUMPS(operation)) c.pc = ADDRESS_OF(at);                                  \
            cpu->last_opcode = opcode;                                                        \
            goto between_instructions;                                                        \
        }                                                                                     \
        if (FA_JUMPS(operation)) LOCATE();                                                    \
        FA_DISPATCH(at->handler);                                                             \
    } while (0)

/* The masks tell the compiler which device the operand is in, so it drops the code for the rest. */
#define HANDLERS_OF(opcode, operation, mode, cycles)                                          \
    FA_HANDLER(generic_##opcode, FA_GENERIC + opcode)                                             \
    RUN(opcode, operation, mode, cycles, mode == ZP ? at->operand & 0x7F : at->operand);      \
    FA_HANDLER(in_ram_##opcode, FA_IN_RAM + opcode)                                           \
    if (mode == ZP) RUN(opcode, operation, mode, cycles, (at->operand & 0x7F) | 0x80);        \
    FA_HANDLER(to_wsync_##opcode, FA_TO_WSYNC + opcode)                                       \
    if (mode == ZP && FA_STORES(operation)) RUN(opcode, operation, mode, cycles, FA_WSYNC);   \
    goto fetched;

#define ADDRESSES_OF(opcode, operation, mode, cycles)                                         \
    [FA_GENERIC + opcode] = &&generic_##opcode, [FA_IN_RAM + opcode] = &&in_ram_##opcode,         \
    [FA_TO_WSYNC + opcode] = &&to_wsync_##opcode,

bool fa_cpu_run_fast(fa_console *console) {
    fa_cpu *const cpu = &console->cpu;
    const fa_rom *const rom = console->cartridge.rom;
    const fa_decoded *at = rom->code;
    unsigned origin = 0;
    core c = core_of(console, result_with(cpu->negative, cpu->zero));
    FA_HANDLER_TABLE(FA_HANDLERS, FA_OPCODES(ADDRESSES_OF) [FA_FETCHED] = &&fetch, [FA_TIMER_WAIT] = &&timer_wait,
                     [FA_X_COUNTDOWN] = &&x_countdown, [FA_Y_COUNTDOWN] = &&y_countdown);

between_instructions:
    if (console->tia.beam.ended) goto elsewhere;
    if (!rom->run_jit || c.cycles >= console->tia.beam.overrun_cycle) LOCATE();
    write_back(&c);
    c = core_of(console, rom->run_jit(console, c.result));
elsewhere:
    /* An opcode read from the TIA depends on the last byte on the bus, which is not kept here. */
    if (c.cycles >= CYCLE_LIMIT || fa_is_tia(c.pc)) return false;
    if (console->tia.beam.ended) {
        write_back_with_flags(&c);
        return true;
    }
    {
        /* Works on a copy, because taking c's address would push it out of the registers. */
        core copy = {console, c.cycles, c.a, c.x, c.y, c.carry, c.result, c.pc, 0, false, false};
        if (!step(&copy)) return false;
        c = copy;
        goto between_instructions;
    }

    FA_EACH_HANDLER {
        FA_OPCODES(HANDLERS_OF)

        FA_HANDLER(timer_wait, FA_TIMER_WAIT)
        c.cycles += fa_idle_cycles(console, (unsigned)(at - rom->code), c.cycles);
        FA_DISPATCH(FA_GENERIC + rom->image[at - rom->code]);
        FA_HANDLER(x_countdown, FA_X_COUNTDOWN)
        c.cycles += count_down(&c.x, at + 1);
        FA_DISPATCH(FA_GENERIC + rom->image[at - rom->code]);
        FA_HANDLER(y_countdown, FA_Y_COUNTDOWN)
        c.cycles += count_down(&c.y, at + 1);
        FA_DISPATCH(FA_GENERIC + rom->image[at - rom->code]);
        FA_HANDLER(fetch, FA_FETCHED)
        goto fetched;
    }
fetched:
    c.pc = ADDRESS_OF(at);
    goto elsewhere;
}
