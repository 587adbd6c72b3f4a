#include "cartridge.h"

#include <string.h>

#include "decode.h"

enum { E0_SLICES = 8 };

const fa_cartridge_spec fa_cartridge_specs[FA_CARTRIDGE_KINDS] = {
    [FA_2K] = {"2K", 2048, FA_BANK, 0, false},
    [FA_4K] = {"4K", 4096, FA_BANK, 0, false},
    [FA_F8] = {"F8", 8192, 0xFF8, 2, false},
    [FA_F6] = {"F6", 16384, 0xFF6, 4, false},
    [FA_F8SC] = {"F8SC", 8192, 0xFF8, 2, true},
    [FA_F6SC] = {"F6SC", 16384, 0xFF6, 4, true},
    [FA_E0] = {"E0", 8192, 0xFE0, 3 * E0_SLICES, false},
    [FA_FE] = {"FE", 8192, FA_BANK, 0, false},
};

void fa_rom_init(fa_rom *rom, fa_cartridge_kind kind, const uint8_t *image) {
    const fa_cartridge_spec *spec = &fa_cartridge_specs[kind];
    rom->kind = kind;
    rom->first_plain = spec->has_ram ? 2 * FA_CARTRIDGE_RAM_BYTES : 0;
    rom->plain_count = spec->first_switch - rom->first_plain;
    rom->translation = NULL;
    rom->run = NULL;
    for (unsigned at = 0; at < FA_BANK; at += spec->size) memcpy(rom->image + at, image, spec->size);
    for (unsigned offset = 0; offset < spec->size; offset++) rom->code[offset] = fa_decode(rom, offset);
}

static void show(fa_cartridge *cartridge, unsigned slot, unsigned offset) {
    cartridge->offsets[4 + slot] = cartridge->offsets[12 + slot] = (uint16_t)offset;
    cartridge->switched |= 1 << slot;
}

void fa_cartridge_insert(fa_cartridge *cartridge, const fa_rom *rom) {
    cartridge->rom = rom;
    for (unsigned slot = 0; slot < FA_SLOTS; slot++) {
        show(cartridge, slot, slot * FA_SLICE % fa_cartridge_specs[rom->kind].size);
        if (rom->kind == FA_FE) cartridge->offsets[4 + slot] += FA_BANK; /* address bit 13 is clear */
    }
    if (rom->kind == FA_E0) show(cartridge, FA_SLOTS - 1, (E0_SLICES - 1) * FA_SLICE);
}

unsigned fa_switch_address(const fa_rom *rom, unsigned slot, size_t offset) {
    const fa_cartridge_spec *spec = &fa_cartridge_specs[rom->kind];
    size_t choice = rom->kind == FA_E0 ? slot * E0_SLICES + offset / FA_SLICE : offset / FA_BANK;
    return offset < spec->size && choice < spec->switches ? FA_CARTRIDGE + spec->first_switch + (unsigned)choice : 0;
}

int fa_sure_offset(const fa_rom *rom, unsigned running, unsigned address) {
    unsigned bank = rom->kind == FA_FE ? !(address & 0x2000) : rom->kind == FA_E0 ? 1 : running / FA_BANK;
    if (rom->kind == FA_E0 && address % FA_BANK / FA_SLICE < FA_SLOTS - 1) return -1;
    return (int)(bank * FA_BANK + address % FA_BANK);
}

static void switch_at(fa_cartridge *cartridge, unsigned address) {
    const fa_cartridge_spec *spec = &fa_cartridge_specs[cartridge->rom->kind];
    unsigned choice = address % FA_BANK - spec->first_switch;
    if (choice >= spec->switches) return;
    if (cartridge->rom->kind == FA_E0)
        show(cartridge, choice / E0_SLICES, choice % E0_SLICES * FA_SLICE);
    else
        for (unsigned slot = 0; slot < FA_SLOTS; slot++) show(cartridge, slot, choice * FA_BANK + slot * FA_SLICE);
}

/* Extra RAM is written through the first 128 addresses, and read through the next. */
bool fa_is_ram_port(const fa_rom *rom, unsigned address, bool reading) {
    return fa_cartridge_specs[rom->kind].has_ram && address % FA_BANK / FA_CARTRIDGE_RAM_BYTES == reading;
}

uint8_t fa_cartridge_read(fa_cartridge *cartridge, unsigned address) {
    if (fa_is_ram_port(cartridge->rom, address, true)) return cartridge->ram[address % FA_CARTRIDGE_RAM_BYTES];
    switch_at(cartridge, address);
    return cartridge->rom->image[fa_rom_offset(cartridge, address)];
}

void fa_cartridge_write(fa_cartridge *cartridge, unsigned address, uint8_t value) {
    if (fa_is_ram_port(cartridge->rom, address, false)) cartridge->ram[address % FA_CARTRIDGE_RAM_BYTES] = value;
    switch_at(cartridge, address);
}
