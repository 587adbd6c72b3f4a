#include "dpc.h"

/* A port's number is one of these functions times eight, plus a fetcher's number. */
enum { NOISE_OR_MUSIC = 0, ART, MASKED_ART, MASK = 7, SET_TOP, SET_BOTTOM, SET_LOW, SET_HIGH, RESET_NOISE = 14 };

static void set_low_byte(fa_dpc *dpc, unsigned fetcher, uint8_t value) {
    dpc->counts[fetcher] = (dpc->counts[fetcher] & 0x700) | value;
}

/* A voice counts down from its top over and over, and so its mask is a square wave. */
static void advance_voice(fa_dpc *dpc, unsigned voice, uint32_t ticks) {
    int top = dpc->tops[voice], count = (dpc->counts[voice] & 255) - (int)(ticks % (top + 1u));
    count = !top ? 0 : count < 0 ? count + top + 1 : count;
    set_low_byte(dpc, voice, (uint8_t)count);
    if (count <= dpc->bottoms[voice]) dpc->masks[voice] = 0;
    else if (count <= top) dpc->masks[voice] = 255;
}

static uint8_t read_music(fa_dpc *dpc, uint32_t cycle) {
    double exact_ticks = 15750.0 * (int32_t)(cycle - dpc->music_cycle) / 1193191.66666667 + dpc->music_fraction;
    int32_t ticks = (int32_t)exact_ticks;
    dpc->music_cycle = cycle;
    dpc->music_fraction = exact_ticks - ticks;

    uint8_t volume = 0;
    for (unsigned voice = FA_FIRST_VOICE; voice < FA_FETCHERS; voice++) {
        if (!dpc->is_voice[voice]) continue;
        if (ticks > 0) advance_voice(dpc, voice, (uint32_t)ticks);
        volume += dpc->masks[voice] & (voice - 1); /* the three weigh 4, 5 and 6 */
    }
    return volume;
}

uint8_t fa_dpc_read(fa_dpc *dpc, const uint8_t *art, unsigned port, uint32_t cycle) {
    unsigned fetcher = port % FA_FETCHERS, count = dpc->counts[fetcher];
    if (count % 256 == dpc->tops[fetcher]) dpc->masks[fetcher] = 255;
    else if (count % 256 == dpc->bottoms[fetcher]) dpc->masks[fetcher] = 0;
    if (!dpc->is_voice[fetcher]) dpc->counts[fetcher] = (count - 1) % FA_ART_BYTES;

    switch (port / FA_FETCHERS) {
    case NOISE_OR_MUSIC: return fetcher < 4 ? dpc->noise : read_music(dpc, cycle);
    case ART: return art[FA_ART_BYTES - 1 - count];
    case MASKED_ART: return art[FA_ART_BYTES - 1 - count] & dpc->masks[fetcher];
    case MASK: return dpc->masks[fetcher];
    default: return 0;
    }
}

void fa_dpc_write(fa_dpc *dpc, unsigned port, uint8_t value) {
    unsigned fetcher = port % FA_FETCHERS;
    switch (port / FA_FETCHERS) {
    case SET_TOP: dpc->tops[fetcher] = value, dpc->masks[fetcher] = 0; break;
    case SET_BOTTOM: dpc->bottoms[fetcher] = value; break;
    case SET_LOW: set_low_byte(dpc, fetcher, dpc->is_voice[fetcher] ? dpc->tops[fetcher] : value); break;
    case SET_HIGH:
        dpc->counts[fetcher] = (value & 7) << 8 | (dpc->counts[fetcher] & 255);
        dpc->is_voice[fetcher] = fetcher >= FA_FIRST_VOICE && value & 0x10;
        break;
    case RESET_NOISE: dpc->noise = 1; break;
    default: break;
    }
}
