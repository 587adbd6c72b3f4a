/* The cartridge: ROM, bank switching, and any extra RAM or coprocessor. The kinds have their usual
   names, in which SC is the Superchip's RAM. Every kind maps 1 KiB slices of its image into the
   four slots of a 4 KiB address space.

   An address is "pure ROM" if reading it gives the image's byte and has no side effect. */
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
    uint16_t size, art_bytes;        /* of the code, and of the DPC's graphics after it */
    uint16_t first_pure, pure_end; /* the range of pure ROM, within 4 KiB */
    uint16_t first_switch, switches; /* the hotspots: any access to one switches banks */
    uint8_t first_bank;              /* mapped at power-on */
    bool has_ram;
} fa_cartridge_spec;

extern const fa_cartridge_spec fa_cartridge_specs[FA_CARTRIDGE_KINDS];

/* A pre-decoded instruction: see cpu/decode.h. */
typedef struct {
    uint16_t handler, operand;
} fa_decoded;

struct fa_console;

/* Runs the JIT's code until it exits. The flags N and Z go in and out packed as a `result`
   (cpu/instructions.h), and the other registers through the console. */
typedef unsigned (*fa_jit_entry)(struct fa_console *, unsigned result);

/* A ROM never changes, so any number of consoles and threads can share one. */
typedef struct fa_rom {
    fa_cartridge_kind kind;
    uint16_t first_pure, pure_count; /* from its kind's spec */
    uint8_t *jit_memory;             /* this and run_jit are NULL without the JIT */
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

/* `image` holds the kind's `size` and `art_bytes`. fa_decode_rom (cpu/decode.h) must come next. */
void fa_rom_init(fa_rom *, fa_cartridge_kind, const uint8_t *image);
/* Power-on must come next. */
void fa_cartridge_insert(fa_cartridge *, const fa_rom *);
void fa_cartridge_power_on(fa_cartridge *, fa_twister *);
/* Maps the banks or slices that `chosen` names. */
void fa_cartridge_show_chosen(fa_cartridge *);
/* The offset in the image of `address`, as seen by code at the offset `running`. It is -1 if that
   depends on the state of the bank switching. */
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
