// The layout of ALEState.serialize() in ale-py 0.12: where things are, and what may be there.
// Every field is a little-endian int32, and a string is its length and then its bytes.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "words.hpp"

namespace fastale::state {

// Byte offsets from the start, and the size of what follows the payload.
enum : size_t {
    FRAME = 8, EPISODE_FRAME = 12, MODE = 16, DIFFICULTY = 20, PAYLOAD_SIZE = 24, PAYLOAD = 28,
    CYCLES = 74, SYSTEM_GENERATOR = 78, TRAILER = 8,
};
constexpr int32_t YES = int32_t(0xFAB1FAB2), NO = int32_t(0xBAD1BAD2);

// Field numbers within each block.
enum Cpu { PROGRAM_COUNTER = 5, EXECUTION_STATUS = 13, CPU_FIELDS = 14 };
enum Riot { RAM_SIZE = 0, RAM = 1, TIMER_SHIFT = 130, RIOT_FIELDS = 136 };
enum Tia {
    FRAME_STARTED = 0, DISPLAY_START = 1, DISPLAY_STOP = 2, DRAWN_UNTIL = 3, LINE_LEFT = 4,
    LAST_FRAME_LINES = 5, VSYNC_FINISH = 7, ENABLED_OBJECTS = 8, VBLANK = 10, NUSIZ0 = 11, NUSIZ1 = 12,
    BACKGROUND = 16, CTRLPF = 17, MOTIONS = 30, POSITIONS = 41, HMOVE_BLANK = 49, STARFIELD = 50,
    TIA_FIELDS = 54,
};
constexpr int OBJECTS = 5, SOUND_FIELDS = 7, CLOCKS_PER_LINE = 228;

inline size_t inside(const std::string &s, size_t at) {
    if (s.size() < 4 || at > s.size() - 4) throw std::invalid_argument("the emulator state is cut short");
    return at;
}

inline int32_t get(const std::string &s, size_t at) { return int32_t(get_word(&s[inside(s, at)])); }
inline void put(std::string &s, size_t at, int32_t value) { put_word(&s[inside(s, at)], uint32_t(value)); }

inline void append(std::string &s, int32_t value) {
    s.append(4, '\0');
    put(s, s.size() - 4, value);
}

inline void append(std::string &s, const std::string &text) {
    append(s, int32_t(text.size()));
    s += text;
}

inline void require(bool holds, const char *what) {
    if (!holds) throw std::invalid_argument(std::string("the emulator state has a bad ") + what);
}

// Where each block's fields start.
struct Blocks {
    size_t cpu, riot, tia, cart;
    std::string cart_name;

    explicit Blocks(const std::string &s) {
        size_t at = SYSTEM_GENERATOR;
        auto text = [&] {
            size_t length = uint32_t(get(s, at));
            require(length <= s.size() - at - 4, "length field");
            at += 4 + length;
            return std::string_view(s).substr(at - length, length);
        };
        auto block = [&](const char *name, size_t fields) {
            require(text() == name, "layout");
            at += 4 * fields;
            return at - 4 * fields;
        };
        text();
        cpu = block("M6502Low", CPU_FIELDS);
        riot = block("M6532", RIOT_FIELDS);
        tia = block("TIA", TIA_FIELDS);
        block("TIASound", SOUND_FIELDS);
        cart_name = text();
        cart = at;
    }

    size_t of(Cpu field) const { return cpu + 4 * field; }
    size_t of(Riot field, int plus = 0) const { return riot + 4 * (field + plus); }
    size_t of(Tia field, int plus = 0) const { return tia + 4 * (field + plus); }
    bool has_slices() const { return cart_name == "CartridgeE0"; }
};

// The processor ran out of its instruction budget before the game finished drawing.
inline bool is_mid_frame(const std::string &s) { return !(get(s, Blocks(s).of(EXECUTION_STATUS)) & 1); }

// The addresses to read so that an E0 cartridge shows the state's slices, which ALE's restore forgets.
inline std::vector<int> slice_switches(const std::string &s) {
    Blocks at(s);
    std::vector<int> addresses;
    for (int i = 0; at.has_slices() && i < 3; i++) addresses.push_back(0x1FE0 + 8 * i + get(s, at.cart + 4 + 4 * i));
    return addresses;
}

inline std::string ram(const std::string &s) {
    Blocks at(s);
    std::string bytes;
    for (int i = 0; i < 128; i++) bytes += char(get(s, at.of(RAM, i)));
    return bytes;
}

inline void splice(std::string &s, size_t at, size_t length, const std::string &with) {
    s.replace(at, length, with);
    put(s, PAYLOAD_SIZE, int32_t(s.size() - PAYLOAD - TRAILER));
}

// The sticky-action generator is an optional last part of the payload.
inline std::string with_generator(std::string s, const std::string &text) {
    std::string part;
    append(part, YES);
    append(part, text);
    splice(s, s.size() - TRAILER - 4, 4, part);
    return s;
}

inline std::string generator_text(const std::string &with, const std::string &without) {
    return with.substr(without.size() - TRAILER + 4, with.size() - without.size() - 4);
}

// Checks a state from outside against `model`, a state of the same ROM. It covers what ALE
// would use as a length, an index or a pointer offset, and what would make it throw half-way.
inline void check(const std::string &s, const std::string &model, size_t rom_size) {
    Blocks at(s), expected(model);
    auto within = [&](size_t offset, int64_t low, int64_t high) {
        return low <= get(s, offset) && get(s, offset) <= high;
    };
    require(!s.compare(PAYLOAD, CYCLES - PAYLOAD, model, PAYLOAD, CYCLES - PAYLOAD), "ROM hash");
    require(size_t(get(s, PAYLOAD_SIZE)) == s.size() - PAYLOAD - TRAILER, "length field");
    require(s.size() - at.cpu == model.size() - expected.cpu && at.cart_name == expected.cart_name, "layout");
    require(!s.compare(MODE, 8, model, MODE, 8), "mode or difficulty");
    require(!s.compare(s.size() - TRAILER - 4, TRAILER + 4, model, model.size() - TRAILER - 4), "ending");
    require(within(EPISODE_FRAME, 0, INT32_MAX), "frame count");

    // Field by field, a block's flags must still be flags.
    auto check_flags = [&](size_t start, size_t end) {
        for (size_t offset = start; offset < end; offset += 4) {
            int32_t original = get(model, offset - at.cpu + expected.cpu), value = get(s, offset);
            require((original != YES && original != NO) || value == YES || value == NO, "flag");
        }
    };
    check_flags(at.cpu, at.of(CPU_FIELDS));
    check_flags(at.riot, at.of(RIOT_FIELDS));
    check_flags(at.tia, at.of(TIA_FIELDS));
    check_flags(at.cart, s.size() - TRAILER);

    require(within(at.of(EXECUTION_STATUS), 0, 1), "processor status");
    require(get(s, at.of(RAM_SIZE)) == 128 && within(at.of(TIMER_SHIFT), 0, 10), "RAM size or timer");
    for (int i = 0; i < OBJECTS; i++)
        require(within(at.of(POSITIONS, i), 0, 159) && within(at.of(MOTIONS, i), 0, 15), "sprite position");

    int64_t started = get(s, at.of(FRAME_STARTED));
    require(within(CYCLES, 0, INT32_MAX / 4) && within(at.of(FRAME_STARTED), -CLOCKS_PER_LINE, 0), "clock");
    for (Tia field : {DISPLAY_START, DISPLAY_STOP}) {
        int64_t clock = started + get(model, expected.of(field)) - get(model, expected.of(FRAME_STARTED));
        require(within(at.of(field), clock, clock), "clock");
    }
    require(within(at.of(DRAWN_UNTIL), get(s, at.of(DISPLAY_START)), get(s, at.of(DISPLAY_STOP))) &&
                within(at.of(LINE_LEFT), 0, CLOCKS_PER_LINE) &&
                (get(s, at.of(DRAWN_UNTIL)) - started + get(s, at.of(LINE_LEFT))) % CLOCKS_PER_LINE == 0,
            "clock");

    // A cartridge saves its bank, or its slices, and then arrays that each follow their length.
    auto same_as_model = [&](int field) {
        require(get(s, at.cart + 4 * field) == get(model, expected.cart + 4 * field), "cartridge size");
    };
    if (at.has_slices()) {
        same_as_model(0);
        for (int i = 1; i <= 4; i++) require(within(at.cart + 4 * i, 0, 7), "bank");
    } else if (rom_size > 4096 && at.cart_name != "CartridgeFE") {
        require(within(at.cart, 0, int64_t(rom_size / 4096) - 1), "bank");
        if (at.cart_name.find("SC") != std::string::npos) same_as_model(1);
        if (at.cart_name == "CartridgeDPC")
            for (int field : {1, 10, 19, 28, 37}) same_as_model(field);
    }
}

}  // namespace fastale::state
