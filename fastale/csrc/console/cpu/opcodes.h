/* The fast path's opcodes: the documented ones, and the undocumented NOPs. general.c has the rest. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "../../platform.h"

/* Grouped by what they do with their operand, for the range tests below. */
typedef enum {
    UNDOCUMENTED,
    LDA, LDX, LDY, ORA, AND, EOR, ADC, SBC, CMP, CPX, CPY, BIT, NOP,
    STA, STX, STY,
    ASL, LSR, ROL, ROR, INC, DEC,
    BPL, BMI, BVC, BVS, BCC, BCS, BNE, BEQ,
    JMP, JSR, RTS, RTI, BRK,
    PHA, PLA, PHP, PLP, TAX, TXA, TAY, TYA, TSX, TXS, INX, DEX, INY, DEY, CLC, SEC, CLI, SEI, CLD, SED, CLV,
} fa_operation;

#define FA_READS(operation) (LDA <= (operation) && (operation) <= NOP)
#define FA_STORES(operation) (STA <= (operation) && (operation) <= STY)
#define FA_MODIFIES(operation) (ASL <= (operation) && (operation) <= DEC)
#define FA_JUMPS(operation) (JMP <= (operation) && (operation) <= BRK)

/* Addressing modes, grouped by length. IMP includes the accumulator, IZX is (zp,X), and IZY is
   (zp),Y. */
typedef enum { IMP, IMM, REL, ZP, ZPX, ZPY, IZX, IZY, ABS, ABX, ABY, IND } fa_mode;

#define FA_LENGTH(mode) ((mode) == IMP ? 1 : (mode) < ABS ? 2 : 3)

/* X(opcode, operation, mode, cycles). JSR counts as two bytes: it fetches the third as it runs. */
#define FA_OPCODES(X) \
    X(0xA1, LDA, IZX, 6) X(0xA5, LDA, ZP, 3)  X(0xA9, LDA, IMM, 2) X(0xAD, LDA, ABS, 4) \
    X(0xB1, LDA, IZY, 5) X(0xB5, LDA, ZPX, 4) X(0xB9, LDA, ABY, 4) X(0xBD, LDA, ABX, 4) \
    X(0xA2, LDX, IMM, 2) X(0xA6, LDX, ZP, 3)  X(0xAE, LDX, ABS, 4) X(0xB6, LDX, ZPY, 4) \
    X(0xBE, LDX, ABY, 4) X(0xA0, LDY, IMM, 2) X(0xA4, LDY, ZP, 3)  X(0xAC, LDY, ABS, 4) \
    X(0xB4, LDY, ZPX, 4) X(0xBC, LDY, ABX, 4) X(0x01, ORA, IZX, 6) X(0x05, ORA, ZP, 3) \
    X(0x09, ORA, IMM, 2) X(0x0D, ORA, ABS, 4) X(0x11, ORA, IZY, 5) X(0x15, ORA, ZPX, 4) \
    X(0x19, ORA, ABY, 4) X(0x1D, ORA, ABX, 4) X(0x21, AND, IZX, 6) X(0x25, AND, ZP, 3) \
    X(0x29, AND, IMM, 2) X(0x2D, AND, ABS, 4) X(0x31, AND, IZY, 5) X(0x35, AND, ZPX, 4) \
    X(0x39, AND, ABY, 4) X(0x3D, AND, ABX, 4) X(0x41, EOR, IZX, 6) X(0x45, EOR, ZP, 3) \
    X(0x49, EOR, IMM, 2) X(0x4D, EOR, ABS, 4) X(0x51, EOR, IZY, 5) X(0x55, EOR, ZPX, 4) \
    X(0x59, EOR, ABY, 4) X(0x5D, EOR, ABX, 4) X(0x61, ADC, IZX, 6) X(0x65, ADC, ZP, 3) \
    X(0x69, ADC, IMM, 2) X(0x6D, ADC, ABS, 4) X(0x71, ADC, IZY, 5) X(0x75, ADC, ZPX, 4) \
    X(0x79, ADC, ABY, 4) X(0x7D, ADC, ABX, 4) X(0xE1, SBC, IZX, 6) X(0xE5, SBC, ZP, 3) \
    X(0xE9, SBC, IMM, 2) X(0xED, SBC, ABS, 4) X(0xF1, SBC, IZY, 5) X(0xF5, SBC, ZPX, 4) \
    X(0xF9, SBC, ABY, 4) X(0xFD, SBC, ABX, 4) X(0xC1, CMP, IZX, 6) X(0xC5, CMP, ZP, 3) \
    X(0xC9, CMP, IMM, 2) X(0xCD, CMP, ABS, 4) X(0xD1, CMP, IZY, 5) X(0xD5, CMP, ZPX, 4) \
    X(0xD9, CMP, ABY, 4) X(0xDD, CMP, ABX, 4) X(0xE0, CPX, IMM, 2) X(0xE4, CPX, ZP, 3) \
    X(0xEC, CPX, ABS, 4) X(0xC0, CPY, IMM, 2) X(0xC4, CPY, ZP, 3)  X(0xCC, CPY, ABS, 4) \
    X(0x24, BIT, ZP, 3)  X(0x2C, BIT, ABS, 4) X(0x04, NOP, ZP, 3)  X(0x0C, NOP, ABS, 4) \
    X(0x14, NOP, ZPX, 4) X(0x1A, NOP, IMP, 2) X(0x1C, NOP, ABX, 4) X(0x34, NOP, ZPX, 4) \
    X(0x3A, NOP, IMP, 2) X(0x3C, NOP, ABX, 4) X(0x44, NOP, ZP, 3)  X(0x54, NOP, ZPX, 4) \
    X(0x5A, NOP, IMP, 2) X(0x5C, NOP, ABX, 4) X(0x64, NOP, ZP, 3)  X(0x74, NOP, ZPX, 4) \
    X(0x7A, NOP, IMP, 2) X(0x7C, NOP, ABX, 4) X(0x80, NOP, IMM, 2) X(0x82, NOP, IMM, 2) \
    X(0x89, NOP, IMM, 2) X(0xC2, NOP, IMM, 2) X(0xD4, NOP, ZPX, 4) X(0xDA, NOP, IMP, 2) \
    X(0xDC, NOP, ABX, 4) X(0xE2, NOP, IMM, 2) X(0xEA, NOP, IMP, 2) X(0xF4, NOP, ZPX, 4) \
    X(0xFA, NOP, IMP, 2) X(0xFC, NOP, ABX, 4) \
    X(0x81, STA, IZX, 6) X(0x85, STA, ZP, 3)  X(0x8D, STA, ABS, 4) X(0x91, STA, IZY, 6) \
    X(0x95, STA, ZPX, 4) X(0x99, STA, ABY, 5) X(0x9D, STA, ABX, 5) X(0x86, STX, ZP, 3) \
    X(0x8E, STX, ABS, 4) X(0x96, STX, ZPY, 4) X(0x84, STY, ZP, 3)  X(0x8C, STY, ABS, 4) \
    X(0x94, STY, ZPX, 4) \
    X(0x06, ASL, ZP, 5)  X(0x0A, ASL, IMP, 2) X(0x0E, ASL, ABS, 6) X(0x16, ASL, ZPX, 6) \
    X(0x1E, ASL, ABX, 7) X(0x46, LSR, ZP, 5)  X(0x4A, LSR, IMP, 2) X(0x4E, LSR, ABS, 6) \
    X(0x56, LSR, ZPX, 6) X(0x5E, LSR, ABX, 7) X(0x26, ROL, ZP, 5)  X(0x2A, ROL, IMP, 2) \
    X(0x2E, ROL, ABS, 6) X(0x36, ROL, ZPX, 6) X(0x3E, ROL, ABX, 7) X(0x66, ROR, ZP, 5) \
    X(0x6A, ROR, IMP, 2) X(0x6E, ROR, ABS, 6) X(0x76, ROR, ZPX, 6) X(0x7E, ROR, ABX, 7) \
    X(0xE6, INC, ZP, 5)  X(0xEE, INC, ABS, 6) X(0xF6, INC, ZPX, 6) X(0xFE, INC, ABX, 7) \
    X(0xC6, DEC, ZP, 5)  X(0xCE, DEC, ABS, 6) X(0xD6, DEC, ZPX, 6) X(0xDE, DEC, ABX, 7) \
    X(0x10, BPL, REL, 2) X(0x30, BMI, REL, 2) X(0x50, BVC, REL, 2) X(0x70, BVS, REL, 2) \
    X(0x90, BCC, REL, 2) X(0xB0, BCS, REL, 2) X(0xD0, BNE, REL, 2) X(0xF0, BEQ, REL, 2) \
    X(0x4C, JMP, ABS, 3) X(0x6C, JMP, IND, 5) X(0x20, JSR, IMM, 6) X(0x60, RTS, IMP, 6) \
    X(0x40, RTI, IMP, 6) X(0x00, BRK, IMP, 7) \
    X(0x48, PHA, IMP, 3) X(0x68, PLA, IMP, 4) X(0x08, PHP, IMP, 3) X(0x28, PLP, IMP, 4) \
    X(0xAA, TAX, IMP, 2) X(0x8A, TXA, IMP, 2) X(0xA8, TAY, IMP, 2) X(0x98, TYA, IMP, 2) \
    X(0xBA, TSX, IMP, 2) X(0x9A, TXS, IMP, 2) X(0xE8, INX, IMP, 2) X(0xCA, DEX, IMP, 2) \
    X(0xC8, INY, IMP, 2) X(0x88, DEY, IMP, 2) X(0x18, CLC, IMP, 2) X(0x38, SEC, IMP, 2) \
    X(0x58, CLI, IMP, 2) X(0x78, SEI, IMP, 2) X(0xD8, CLD, IMP, 2) X(0xF8, SED, IMP, 2) \
    X(0xB8, CLV, IMP, 2)

typedef struct {
    uint8_t operation, mode, cycles;
} fa_opcode;

extern const fa_opcode fa_opcodes[256];

FA_INLINE bool fa_crosses_page(unsigned from, unsigned to) { return (from ^ to) & 0xFF00; }

/* What taking a branch adds to its cycles. `next` is the address after it. */
FA_INLINE unsigned fa_branch_penalty(unsigned next, int8_t distance) {
    return 1 + fa_crosses_page(next, next + distance);
}
