#include "decode.h"

const fa_opcode fa_opcodes[256] = {
#define X(opcode, operation, mode, cycles) [opcode] = {operation, mode, cycles},
    FA_OPCODES(X)
#undef X
};

static unsigned length_at(const uint8_t *code) { return FA_LENGTH(fa_opcodes[code[0]].mode); }

typedef struct {
    int low, high;
} range;

/* The values, of the timer or of X or Y, at which the delay loop at `code` is sure to go round
   again. If `code` is not a delay loop, `high` is 0. */
static range looping_counts(const uint8_t *code) {
    const range none = {0, 0};
    fa_opcode head = fa_opcodes[code[0]];
    unsigned length = length_at(code), address = fa_decode_simple(code).operand;
    fa_operation branch = fa_opcodes[code[length]].operation;
    if ((int8_t)code[length + 1] != -(int)(length + 2)) return none;

    bool loads = head.operation == LDA || head.operation == LDX || head.operation == LDY;
    bool reads_timer = head.mode == ABS && fa_is_riot_io(address) && address & 4;
    if (reads_timer && address & 1) /* TIMINT, which is 0 until the timer expires */
        return (loads || head.operation == BIT) && (branch == BPL || branch == BEQ) ? (range){0, 255} : none;
    if ((reads_timer && loads) || head.operation == DEX || head.operation == DEY)
        return branch == BNE ? (range){1, 255} : branch == BPL ? (range){0, 127} : none;
    return none;
}

/* The unit of bank switching: a piece of this size is always mapped as a whole. */
static unsigned piece_bytes(const fa_rom *rom) { return rom->kind == FA_E0 ? FA_SLICE : rom->kind == FA_2K ? FA_BANK / 2 : FA_BANK; }

/* Whether `length` bytes from `offset` are pure ROM, and are followed by more of the same piece. */
static bool is_straight(const fa_rom *rom, unsigned offset, unsigned length) {
    return offset % piece_bytes(rom) + length < piece_bytes(rom) && fa_is_pure_rom(rom, offset) &&
           fa_is_pure_rom(rom, offset + length - 1);
}

static fa_decoded decode(const fa_rom *rom, unsigned offset) {
    const fa_decoded fetched = {FA_FETCHED, 0};
    const uint8_t *code = rom->image + offset;
    fa_opcode opcode = fa_opcodes[code[0]];
    unsigned length = length_at(code), next = offset + length;
    if (opcode.operation == UNDOCUMENTED || !is_straight(rom, offset, length)) return fetched;

    fa_decoded decoded = fa_decode_simple(code);
    if (opcode.mode == REL) {
        if ((next + (int8_t)code[1]) / piece_bytes(rom) != offset / piece_bytes(rom)) return fetched;
        decoded.operand |= fa_branch_penalty(next, (int8_t)code[1]) << 8;
    } else if (is_straight(rom, offset, length + 2) && looping_counts(code).high) {
        decoded.handler = opcode.operation == DEX   ? FA_X_COUNTDOWN
                          : opcode.operation == DEY ? FA_Y_COUNTDOWN
                                                    : FA_TIMER_WAIT;
    }
    return decoded;
}

void fa_decode_rom(fa_rom *rom) {
    unsigned size = fa_cartridge_specs[rom->kind].size;
    for (unsigned offset = 0; offset < size; offset++) rom->code[offset] = decode(rom, offset);
}

uint32_t fa_idle_cycles(const fa_console *console, unsigned offset, uint32_t cycle) {
    const fa_rom *rom = console->cartridge.rom;
    range counts = looping_counts(rom->image + offset);
    unsigned read_cycles = fa_opcodes[rom->image[offset]].cycles;
    unsigned round = fa_round_cycles(read_cycles, rom->code + offset + FA_LENGTH(ABS));
    uint32_t sure = fa_timer_cycles_within(&console->timer, cycle + read_cycles, counts.low, counts.high);
    return (sure + round - 1) / round * round;
}
