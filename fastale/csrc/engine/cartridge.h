/* Cartridges. Each kind shows 1 KiB slices of its ROM in the four slots of its address space. */
#ifndef FASTALE_CARTRIDGE_H
#define FASTALE_CARTRIDGE_H

#include <stddef.h>

#include "../platform.h"
#include "cpu.h"

enum { FA_CARTRIDGE = 0x1000, FA_SLICE = 1024, FA_SLOTS = 4, FA_BANK = FA_SLOTS * FA_SLICE };
enum { FA_LARGEST_ROM = 16384, FA_CARTRIDGE_RAM_BYTES = 128 };

typedef enum { FA_2K, FA_4K, FA_F8, FA_F6, FA_F8SC, FA_F6SC, FA_E0, FA_FE, FA_CARTRIDGE_KINDS } fa_cartridge_kind;

typedef struct {
    const char *name;
    uint16_t size;
    uint16_t first_switch, switches; /* addresses, within 4 KiB, at which any access switches */
    bool has_ram;
} fa_cartridge_spec;

extern const fa_cartridge_spec fa_cartridge_specs[FA_CARTRIDGE_KINDS];

/* A ROM never changes, so any number of consoles and threads can share one. */
typedef struct fa_rom {
    fa_cartridge_kind kind;
    uint16_t first_plain, plain_count; /* the addresses, within 4 KiB, that are nothing but ROM */
    void *translation;                 /* these two are NULL without one */
    fa_translated run;
    uint8_t image[FA_LARGEST_ROM];   /* repeated, if it is shorter than a bank */
    fa_decoded code[FA_LARGEST_ROM]; /* the instruction that would start at each byte */
} fa_rom;

typedef struct {
    const fa_rom *rom;
    uint16_t offsets[16]; /* into the image, by address bits 13 to 10 */
    uint8_t switched;     /* a bit for each slot that was switched during the frame */
    uint8_t ram[FA_CARTRIDGE_RAM_BYTES];
} fa_cartridge;

/* `image` has the kind's size. */
void fa_rom_init(fa_rom *, fa_cartridge_kind, const uint8_t *image);
void fa_cartridge_insert(fa_cartridge *, const fa_rom *);
/* The address whose access puts the image's slice at `offset` in a slot, or 0 if none does. */
unsigned fa_switch_address(const fa_rom *, unsigned slot, size_t offset);
/* Where an address lies in the image while the code at `running` runs, or -1 if that may vary. */
int fa_sure_offset(const fa_rom *, unsigned running, unsigned address);
bool fa_is_ram_port(const fa_rom *, unsigned address, bool reading);

uint8_t fa_cartridge_read(fa_cartridge *, unsigned address);
void fa_cartridge_write(fa_cartridge *, unsigned address, uint8_t value);

FA_INLINE bool fa_is_plain_rom(const fa_rom *rom, unsigned address) {
    return (address & 0xFFF) - rom->first_plain < rom->plain_count;
}

FA_INLINE unsigned fa_rom_offset(const fa_cartridge *cartridge, unsigned address) {
    return cartridge->offsets[address / FA_SLICE % 16] + address % FA_SLICE;
}

#endif
