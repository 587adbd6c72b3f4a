/* Cartridges. Each kind shows 1 KiB slices of its ROM in the four slots of its address space. */
#pragma once

#include <stddef.h>

#include "../platform.h"
#include "dpc.h"
#include "twister.h"

enum { FA_CARTRIDGE = 0x1000, FA_SLICE = 1024, FA_SLOTS = 4, FA_BANK = FA_SLOTS * FA_SLICE };
enum { FA_LARGEST_ROM = 16384, FA_CARTRIDGE_RAM_BYTES = 128 };

typedef enum { FA_2K, FA_4K, FA_F8, FA_F6, FA_F8SC, FA_F6SC, FA_E0, FA_FE, FA_DPC, FA_CARTRIDGE_KINDS } fa_cartridge_kind;

typedef struct {
    const char *name;
    uint16_t size, art_bytes;        /* of its code, and of the DPC's art that follows */
    uint16_t first_pure, pure_end; /* the addresses, within 4 KiB, that are nothing but ROM */
    uint16_t first_switch, switches; /* those at which any access switches */
    uint8_t first_bank;              /* on show after power-on */
    bool has_ram;
} fa_cartridge_spec;

extern const fa_cartridge_spec fa_cartridge_specs[FA_CARTRIDGE_KINDS];

/* An instruction in ROM, as decode.h describes it. */
typedef struct {
    uint16_t handler, operand;
} fa_decoded;

struct fa_console;

/* Runs a ROM's translation as far as it goes. The negative and zero flags go in and out as a
   `result` (instructions.h), and the rest is in the console. */
typedef unsigned (*fa_jit_entry)(struct fa_console *, unsigned result);

/* A ROM never changes, so any number of consoles and threads can share one. */
typedef struct fa_rom {
    fa_cartridge_kind kind;
    uint16_t first_pure, pure_count; /* from its kind's spec */
    void *jit_memory;                 /* these two are NULL without one */
    fa_jit_entry run_jit;
    uint8_t image[FA_LARGEST_ROM];   /* repeated, if it is shorter than a bank */
    fa_decoded code[FA_LARGEST_ROM]; /* the instruction that would start at each byte */
} fa_rom;

typedef struct {
    const fa_rom *rom;
    uint16_t offsets[16];     /* into the image, by address bits 13 to 10 */
    uint8_t chosen[FA_SLOTS]; /* the bank, or E0's slice for each slot */
    union {
        uint8_t ram[FA_CARTRIDGE_RAM_BYTES];
        fa_dpc dpc;
    };
} fa_cartridge;

/* `image` has the kind's code and art. fa_decode_rom (cpu/decode.h) must come next. */
void fa_rom_init(fa_rom *, fa_cartridge_kind, const uint8_t *image);
/* Power-on must come next. */
void fa_cartridge_insert(fa_cartridge *, const fa_rom *);
void fa_cartridge_power_on(fa_cartridge *, fa_twister *);
/* Puts what `chosen` names on show. */
void fa_cartridge_show_chosen(fa_cartridge *);
/* Where an address lies in the image while the code at `running` runs, or -1 if that may vary. */
int fa_static_offset(const fa_rom *, unsigned running, unsigned address);
bool fa_is_ram_port(const fa_rom *, unsigned address, bool reading);

uint8_t fa_cartridge_read(fa_cartridge *, unsigned address, uint32_t cycle);
void fa_cartridge_write(fa_cartridge *, unsigned address, uint8_t value);

FA_INLINE bool fa_is_dpc_register(const fa_rom *rom, unsigned address) {
    return rom->kind == FA_DPC && address % FA_BANK < FA_DPC_READ_PORTS;
}

FA_INLINE bool fa_is_pure_rom(const fa_rom *rom, unsigned address) {
    return (address & 0xFFF) - rom->first_pure < rom->pure_count;
}

FA_INLINE unsigned fa_rom_offset(const fa_cartridge *cartridge, unsigned address) {
    return cartridge->offsets[address / FA_SLICE % 16] + address % FA_SLICE;
}
