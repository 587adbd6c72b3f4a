/* Compiles the memory accesses of compile_instruction.c. A function that returns false leaves the
   instruction to the interpreter. */
#pragma once

#include "compiler.h"

enum { PAGE = 256, RAM_BIT = 0x80, MIRRORED_SPACE = 0x1FFF };
enum { READING = 1, WRITING = 2 };

/* `room` consecutive addresses that are simple memory, with no side effects. 0 if there are
   none. */
typedef struct {
    fa_sum start;
    unsigned room;
} memory;

static memory memory_in_console(size_t field, unsigned address) {
    return (memory){PLUS(CONSOLE, field + address % FA_RAM_BYTES), FA_RAM_BYTES - address % FA_RAM_BYTES};
}

/* Clobbers VALUE. */
static memory memory_at(jit *j, unsigned address, int access) {
    const fa_rom *rom = j->rom;
    if (fa_is_ram(address)) return memory_in_console(offsetof(fa_console, ram), address);
    if (!fa_is_cartridge(address) || access == (READING | WRITING)) return (memory){.room = 0};
    if (fa_is_ram_port(rom, address, access == READING)) return memory_in_console(offsetof(fa_console, cartridge.ram), address);
    if (access == WRITING || !fa_is_pure_rom(rom, address)) return (memory){.room = 0};

    unsigned pure = rom->first_pure + rom->pure_count - address % FA_BANK, in_slice = FA_SLICE - address % FA_SLICE;
    int offset = fa_static_offset(rom, j->offset, address);
    if (offset >= 0) return (memory){PLUS(IMAGE, offset), pure};
    fa_emit_load(j->code, 2, VALUE, PLUS(CONSOLE, offsetof(fa_console, cartridge.offsets) + address / FA_SLICE % 16 * sizeof(uint16_t)));
    EMIT(COPY_POINTER, VALUE, OF(IMAGE, VALUE));
    return (memory){PLUS(VALUE, address % FA_SLICE), in_slice};
}

static fa_sum indexed(jit *j, memory found, fa_register index) {
    if (index && found.room < PAGE) exit_if(j, FA_NOT_BELOW, index, (int32_t)found.room);
    found.start.index = index;
    return found.start;
}

/* Where an instruction's operand lies, as far as is known at compile time. LOW_PAGE is RAM or the
   TIA, and UNUSUAL is left to the interpreter. */
typedef struct {
    enum { UNUSUAL, MEMORY, CHIP, LOW_PAGE, ANYWHERE } kind;
    fa_sum sum;       /* MEMORY's location, or CHIP's address; the last two use ADDRESS */
    fa_sum low_bytes; /* if it has a base: a read crosses a page when this exceeds 255 */
} target;

/* The byte of RAM at the zero-page address in ADDRESS, once RAM_BIT is known to be set. */
static const fa_sum RAM_AT_ADDRESS = {CONSOLE, ADDRESS, (int32_t)offsetof(fa_console, ram) - RAM_BIT};

static target in_low_page(jit *j, fa_sum address) {
    EMIT(COPY, ADDRESS, address);
    EMIT(LOW_BYTE, ADDRESS, OF(ADDRESS));
    return (target){.kind = LOW_PAGE};
}

static target through_pointer(jit *j, unsigned at, fa_register before, fa_register after) {
    memory found = memory_at(j, at, READING);
    if (found.room-- < 2) return (target){.kind = UNUSUAL};
    fa_emit_load(j->code, 2, ADDRESS, indexed(j, found, before));
    if (after) {
        EMIT(LOW_BYTE, SPARE, OF(ADDRESS));
        EMIT(ADD, SPARE, OF(after));
        EMIT(ADD, ADDRESS, OF(after));
    }
    return (target){.kind = ANYWHERE, .low_bytes = OF(after ? SPARE : FA_NO_REGISTER)};
}

static target target_of(jit *j, fa_mode mode, unsigned operand, int access) {
    fa_register index = mode == ZPX || mode == ABX ? X : mode == ZPY || mode == ABY ? Y : FA_NO_REGISTER;
    if (mode == IZX) return through_pointer(j, operand, X, FA_NO_REGISTER);
    if (mode == IZY) return through_pointer(j, operand, FA_NO_REGISTER, Y);
    if (mode == ZPX || mode == ZPY) return in_low_page(j, PLUS(index, operand));

    memory found = memory_at(j, operand, access);
    if (found.room) {
        bool may_cross = index && operand % PAGE && operand % PAGE + found.room > PAGE;
        return (target){MEMORY, indexed(j, found, index), PLUS(may_cross ? index : FA_NO_REGISTER, operand % PAGE)};
    }
    bool is_chip = !fa_is_cartridge(operand) || (access == READING && fa_is_dpc_register(j->rom, operand));
    if (!index) return (target){.kind = is_chip ? CHIP : UNUSUAL, .sum = NUMBER(operand)};
    if (operand >= 2 * PAGE) return (target){.kind = UNUSUAL};
    exit_if(j, FA_NOT_BELOW, index, PAGE - operand % PAGE);
    return in_low_page(j, PLUS(index, operand));
}

static void add_crossing_cycle(jit *j, fa_sum low_bytes) {
    if (!low_bytes.base) return;
    EMIT(COPY, SPARE, low_bytes);
    EMIT(SHIFT_RIGHT, SPARE, NUMBER(8));
    EMIT(ADD, CYCLES, OF(SPARE));
}

/* A detour handles a rare case in the cold code. branch_off tests for it, and the code emitted
   between start_detour and end_detour runs it, and then rejoins the end of the hot code. */
static uint8_t *branch_off(jit *j, fa_condition condition, fa_register tested, int32_t constant) {
    return fa_emit_branch(j->code, condition, tested, constant);
}

static void start_detour(jit *j, uint8_t *branch) {
    fa_patch_branch(branch, j->cold.next);
    j->code = &j->cold;
}

static void end_detour(jit *j) {
    jump_to(j, j->hot.next);
    j->code = &j->hot;
}

static void read_chip(jit *j, fa_sum address, fa_sum last_on_bus, fa_register to) {
    EMIT(COPY, ADDRESS, address);
    EMIT(COPY, SPARE, OF(CYCLES, OVERRUN, j->owed));
    EMIT(COPY, VALUE, last_on_bus);
    fa_emit_call(j->code, (fa_function)fa_read_chip, VALUE);
    EMIT(LOW_BYTE, to, OF(VALUE));
}

/* Sets VALUE to ADDRESS's distance into the pure ROM: pure_count or more if it lies outside. */
static void measure_into_rom(jit *j) {
    EMIT(COPY, VALUE, PLUS(ADDRESS, -(FA_CARTRIDGE + j->rom->first_pure)));
    EMIT(AND, VALUE, NUMBER(MIRRORED_SPACE));
}

static fa_sum ram_anywhere(jit *j) {
    exit_if(j, FA_NO_BITS, ADDRESS, RAM_BIT);
    exit_if(j, FA_ANY_BITS, ADDRESS, FA_CARTRIDGE | FA_RIOT_IO_BIT);
    EMIT(LOW_BYTE, ADDRESS, OF(ADDRESS));
    return RAM_AT_ADDRESS;
}

static void read_anywhere(jit *j, fa_sum low_bytes, fa_register to) {
    int first = fa_static_offset(j->rom, j->offset, FA_CARTRIDGE);
    side_exit(j); /* emit it now, or it would land in the middle of the detour */
    measure_into_rom(j);
    uint8_t *not_rom = branch_off(j, FA_NOT_BELOW, VALUE, j->rom->pure_count);
    add_crossing_cycle(j, low_bytes);
    bool is_one_bank = first >= 0 && first == fa_static_offset(j->rom, j->offset, 0xF000);
    if (!is_one_bank) find_in_image(j, VALUE);
    LOAD(to, OF(IMAGE, VALUE, is_one_bank ? first + j->rom->first_pure : 0));

    start_detour(j, not_rom);
    LOAD(to, ram_anywhere(j));
    add_crossing_cycle(j, low_bytes);
    end_detour(j);
}

static bool read(jit *j, target from, fa_sum last_on_bus, fa_register to) {
    switch (from.kind) {
    case MEMORY: add_crossing_cycle(j, from.low_bytes), LOAD(to, from.sum); return true;
    case CHIP: read_chip(j, from.sum, last_on_bus, to); return true;
    case ANYWHERE: read_anywhere(j, from.low_bytes, to); return true;
    case LOW_PAGE: {
        uint8_t *not_ram = branch_off(j, FA_NO_BITS, ADDRESS, RAM_BIT);
        LOAD(to, RAM_AT_ADDRESS);
        start_detour(j, not_ram);
        read_chip(j, OF(ADDRESS), last_on_bus, to);
        end_detour(j);
        return true;
    }
    default: return false;
    }
}

/* Jumps, backward branches and WSYNC check the time, and so does whatever leaves a stretch of this many
   bytes. So an endless loop exits, and between two checks lie at most one wait for a line, one stretch,
   and the instructions at its ends. A skipped delay loop takes longer, but its branch comes before any write. */
enum { STRETCH = 64, MOST_CYCLES_PER_BYTE = 4 };
_Static_assert(FA_LINE_CYCLES + (STRETCH + 6) * MOST_CYCLES_PER_BYTE < FA_JIT_MARGIN, "the margin must cover that");

static void exit_if_late(jit *j) { exit_if(j, FA_AT_LEAST, CYCLES, -FA_JIT_MARGIN - j->owed); }

static bool leaves_stretch(const jit *j, unsigned destination) { return destination / STRETCH != j->offset / STRETCH; }

/* WSYNC. OVERRUN is the start of a line, so this rounds the cycles left until then down to whole
   lines, dividing by a reciprocal. */
static void wait_for_line(jit *j) {
    enum { SHIFT = 22, RECIPROCAL = (1 << SHIFT) / FA_LINE_CYCLES + 1 }; /* exact within a frame */
    pay_down_to(j, 0);
    EMIT(MULTIPLY, CYCLES, NUMBER(-RECIPROCAL));
    EMIT(SHIFT_RIGHT, CYCLES, NUMBER(SHIFT));
    EMIT(MULTIPLY, CYCLES, NUMBER(-FA_LINE_CYCLES));
}

/* Passes the TIA and the cycle to a function, as its first two arguments. */
static void call_tia(jit *j, fa_function function) {
    EMIT(COPY, ADDRESS, OF(CYCLES, OVERRUN, j->owed));
    EMIT(COPY_POINTER, CONSOLE, FIELD(tia));
    fa_emit_call(j->code, function, FA_NO_REGISTER);
}

/* Calls a port's recorder, unless the write is idle. */
static void record(jit *j, unsigned port, fa_register value) {
    fa_sum idle_value = PLUS(CONSOLE, offsetof(fa_console, tia.beam.idle_values) + port * sizeof(int32_t));
    uint8_t *idle = fa_can_idle(port) ? fa_emit_branch_if_held(j->code, idle_value, value) : NULL;
    EMIT(COPY, SPARE, OF(value));
    call_tia(j, (fa_function)fa_recorders[port]);
    if (idle) fa_patch_branch(idle, j->code->next);
}

/* The same for the port in ADDRESS. */
static void record_at_address(jit *j, fa_register value) {
    EMIT(COPY, SPARE, OF(value));
    EMIT(COPY, VALUE, OF(ADDRESS));
    EMIT(SHIFT_LEFT, ADDRESS, NUMBER(fa_lowest_bit(sizeof(int32_t))));
    fa_sum idle_value = {CONSOLE, ADDRESS, offsetof(fa_console, tia.beam.idle_values)};
    uint8_t *idle = fa_emit_branch_if_held(j->code, idle_value, SPARE);
    call_tia(j, (fa_function)fa_tia_record);
    fa_patch_branch(idle, j->code->next);
}

/* Any TIA register but VSYNC and VBLANK, whose writes do more than draw or wait. */
static bool is_ordinary_port(unsigned address) { return fa_is_tia(address) && address % FA_TIA_PORTS >= FA_WSYNC; }

/* Calls a function whose last three arguments are a register's address, the value and the cycle. */
static void call_to_write(jit *j, fa_function function, fa_sum chip, unsigned address, fa_register value) {
    EMIT(COPY, SPARE, OF(value));
    EMIT(COPY, ADDRESS, NUMBER(address));
    EMIT(COPY, VALUE, OF(CYCLES, OVERRUN, j->owed));
    EMIT(COPY_POINTER, CONSOLE, chip);
    fa_emit_call(j->code, function, FA_NO_REGISTER);
}

/* A write to VSYNC may end the frame, which is the interpreter's job. */
static bool write_chip(jit *j, unsigned address, fa_register value) {
    unsigned port = address % FA_TIA_PORTS;
    if (!fa_is_tia(address)) call_to_write(j, (fa_function)fa_write_riot_io, OF(CONSOLE), address, value);
    else if (port == FA_VSYNC) return false;
    else if (port == FA_VBLANK) call_to_write(j, (fa_function)fa_tia_write, FIELD(tia), port, value);
    else if (port == FA_WSYNC) exit_if_late(j), wait_for_line(j);
    else if (fa_recorders[port]) record(j, port, value);
    return true;
}

static void write_low_page(jit *j, fa_register value) {
    side_exit(j); /* before the detour, as in read_anywhere */
    uint8_t *not_ram = branch_off(j, FA_NO_BITS, ADDRESS, RAM_BIT);
    STORE(RAM_AT_ADDRESS, value);
    start_detour(j, not_ram);
    EMIT(AND, ADDRESS, NUMBER(FA_TIA_PORTS - 1));
    EMIT(COPY, SPARE, PLUS(ADDRESS, -(FA_WSYNC + 1)));
    exit_if(j, FA_NOT_BELOW, SPARE, FA_TIA_PORTS);
    record_at_address(j, value);
    end_detour(j);
}

static bool write(jit *j, target to, fa_register value) {
    switch (to.kind) {
    case MEMORY: STORE(to.sum, value); return true;
    case CHIP: return write_chip(j, (unsigned)to.sum.constant, value);
    case LOW_PAGE: write_low_page(j, value); return true;
    case ANYWHERE: STORE(ram_anywhere(j), value); return true;
    default: return false;
    }
}
