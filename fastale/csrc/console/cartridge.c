#include "cartridge.h"

#include <string.h>

enum { E0_SLICES = 8 };

const fa_cartridge_spec fa_cartridge_specs[FA_CARTRIDGE_KINDS] = {
    [FA_2K] = {"2K", 2048, .pure_end = FA_BANK},
    [FA_4K] = {"4K", 4096, .pure_end = FA_BANK},
    [FA_F8] = {"F8", 8192, 0, 0, 0xFF8, 0xFF8, 2, 1, false},
    [FA_F6] = {"F6", 16384, 0, 0, 0xFF6, 0xFF6, 4, 0, false},
    [FA_F8SC] = {"F8SC", 8192, 0, 2 * FA_CARTRIDGE_RAM_BYTES, 0xFF8, 0xFF8, 2, 1, true},
    [FA_F6SC] = {"F6SC", 16384, 0, 2 * FA_CARTRIDGE_RAM_BYTES, 0xFF6, 0xFF6, 4, 0, true},
    [FA_E0] = {"E0", 8192, 0, 0, 0xFE0, 0xFE0, 3 * E0_SLICES, 4, false},
    [FA_FE] = {"FE", 8192, .pure_end = FA_BANK},
    [FA_DPC] = {"DPC", 8192, FA_ART_BYTES, 2 * FA_DPC_READ_PORTS, 0xFC0, 0xFF8, 2, 1, false},
};

void fa_rom_init(fa_rom *rom, fa_cartridge_kind kind, const uint8_t *image) {
    const fa_cartridge_spec *spec = &fa_cartridge_specs[kind];
    rom->kind = kind;
    rom->first_pure = spec->first_pure;
    rom->pure_count = spec->pure_end - spec->first_pure;
    rom->jit_memory = NULL;
    rom->run_jit = NULL;
    for (unsigned at = 0; at < FA_BANK; at += spec->size) memcpy(rom->image + at, image, spec->size + spec->art_bytes);
}

static void show(fa_cartridge *cartridge, unsigned slot) {
    const fa_rom *rom = cartridge->rom;
    unsigned slice = rom->kind == FA_E0 ? cartridge->chosen[slot] : cartridge->chosen[0] * FA_SLOTS + slot;
    unsigned offset = slice * FA_SLICE & (fa_cartridge_specs[rom->kind].size - 1);
    /* FE has no state: it maps its second bank wherever address bit 13 is clear. */
    cartridge->offsets[4 + slot] = (uint16_t)(rom->kind == FA_FE ? offset + FA_BANK : offset);
    cartridge->offsets[12 + slot] = (uint16_t)offset;
}

void fa_cartridge_show_chosen(fa_cartridge *cartridge) {
    for (unsigned slot = 0; slot < FA_SLOTS; slot++) show(cartridge, slot);
}

void fa_cartridge_insert(fa_cartridge *cartridge, const fa_rom *rom) {
    memset(cartridge, 0, sizeof *cartridge);
    cartridge->rom = rom;
    if (rom->kind == FA_DPC) cartridge->dpc.noise = 1;
}

void fa_cartridge_power_on(fa_cartridge *cartridge, fa_twister *generator) {
    const fa_cartridge_spec *spec = &fa_cartridge_specs[cartridge->rom->kind];
    for (unsigned slot = 0; slot < FA_SLOTS; slot++) cartridge->chosen[slot] = (uint8_t)(spec->first_bank + slot);
    fa_cartridge_show_chosen(cartridge);
    for (int at = 0; spec->has_ram && at < FA_CARTRIDGE_RAM_BYTES; at++) cartridge->ram[at] = (uint8_t)fa_twister_draw(generator);
    if (cartridge->rom->kind == FA_DPC) cartridge->dpc.music_cycle = 0, cartridge->dpc.music_fraction = 0;
}

int fa_static_offset(const fa_rom *rom, unsigned running, unsigned address) {
    unsigned bank = rom->kind == FA_FE ? !(address & 0x2000) : rom->kind == FA_E0 ? 1 : running / FA_BANK;
    if (rom->kind == FA_E0 && address % FA_BANK / FA_SLICE < FA_SLOTS - 1) return -1;
    return (int)(bank * FA_BANK + address % FA_BANK);
}

static void switch_at(fa_cartridge *cartridge, unsigned address) {
    const fa_cartridge_spec *spec = &fa_cartridge_specs[cartridge->rom->kind];
    unsigned choice = address % FA_BANK - spec->first_switch;
    if (choice >= spec->switches) return;
    if (cartridge->rom->kind == FA_E0) {
        cartridge->chosen[choice / E0_SLICES] = choice % E0_SLICES;
        show(cartridge, choice / E0_SLICES);
    } else {
        cartridge->chosen[0] = (uint8_t)choice;
        fa_cartridge_show_chosen(cartridge);
    }
}

/* Superchip RAM is written through the first 128 addresses, and read through the next 128. */
bool fa_is_ram_port(const fa_rom *rom, unsigned address, bool reading) {
    return fa_cartridge_specs[rom->kind].has_ram && address % FA_BANK / FA_CARTRIDGE_RAM_BYTES == reading;
}

uint8_t fa_cartridge_read(fa_cartridge *cartridge, unsigned address, uint32_t cycle) {
    const fa_rom *rom = cartridge->rom;
    if (rom->kind == FA_DPC && !fa_is_pure_rom(rom, address)) fa_dpc_shift_noise(&cartridge->dpc);
    if (fa_is_dpc_register(rom, address))
        return fa_dpc_read(&cartridge->dpc, rom->image + fa_cartridge_specs[FA_DPC].size, address % FA_BANK, cycle);
    if (fa_is_ram_port(rom, address, true)) return cartridge->ram[address % FA_CARTRIDGE_RAM_BYTES];
    switch_at(cartridge, address);
    return rom->image[fa_rom_offset(cartridge, address)];
}

void fa_cartridge_write(fa_cartridge *cartridge, unsigned address, uint8_t value) {
    if (cartridge->rom->kind == FA_DPC) {
        fa_dpc_shift_noise(&cartridge->dpc);
        fa_dpc_write(&cartridge->dpc, address % FA_BANK, value);
    }
    if (fa_is_ram_port(cartridge->rom, address, false)) cartridge->ram[address % FA_CARTRIDGE_RAM_BYTES] = value;
    switch_at(cartridge, address);
}
