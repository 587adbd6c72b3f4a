// Primers: states whose RAM holds a few 6502 instructions. Restoring one and playing a frame
// reaches the parts of the emulator that ALE's states leave out, where no bridge does (see docs/internals.md).
//
// `model` is any state of the ROM whose game is not over, since ALE would refuse the frame.
// `target` is the state that the emulator is being prepared for.
#pragma once

#include <initializer_list>

#include "state_layout.hpp"

namespace fastale::state {

enum Opcode {
    LDA = 0xA9, LDA_ZERO_PAGE = 0xA5, LDA_ABSOLUTE = 0xAD, STA = 0x85, STX = 0x86, INX = 0xE8, JMP = 0x4C,
};
enum Address {
    VSYNC_PORT = 0x00, WSYNC_PORT = 0x02, NUSIZ0_PORT = 0x04, NUSIZ1_PORT = 0x05, BACKGROUND_PORT = 0x09,
    CTRLPF_PORT = 0x0A, ORIGIN = 0x80,
};

struct Primer {
    std::string bytes;
    const std::string &target;
    Blocks at, from;
    int next = ORIGIN;

    Primer(const std::string &model, const std::string &target)
        : bytes(model), target(target), at(model), from(target) {
        // From the target's RAM, ALE recounts the lives that some games do not save.
        bytes.replace(at.of(RAM), 4 * 128, target, from.of(RAM), 4 * 128);
        put(bytes, CYCLES, 0);
        put(bytes, at.of(PROGRAM_COUNTER), ORIGIN);
        for (Tia field : {FRAME_STARTED, DISPLAY_START, DISPLAY_STOP, DRAWN_UNTIL, VSYNC_FINISH, ENABLED_OBJECTS, VBLANK})
            set(field, 0);
        set(LINE_LEFT, CLOCKS_PER_LINE);
        set(LAST_FRAME_LINES, 1);  // after an odd count, PAL keeps its colours odd
        set(HMOVE_BLANK, NO);
        set(STARFIELD, NO);
        for (int i = 0; i < OBJECTS; i++) put(bytes, at.of(POSITIONS, i), get(target, from.of(POSITIONS, i)));
    }

    int wanted(Tia field) const { return get(target, from.of(field)); }
    void set(Tia field, int32_t value) { put(bytes, at.of(field), value); }
    void set_background(uint8_t colour) { set(BACKGROUND, int32_t(colour * 0x01010101u)); }

    void emit(std::initializer_list<int> code) {
        for (int byte : code) put(bytes, at.of(RAM, next++ - ORIGIN), byte);
    }

    // Ends the program with an endless loop.
    std::string repeat(std::initializer_list<int> code) {
        int start = next;
        emit(code);
        emit({JMP, start, 0});
        return std::move(bytes);
    }
};

// Ends the frame at once. That finishes an open frame, or else swaps the two frame buffers.
inline std::string end_frame(const std::string &model, const std::string &target) {
    return Primer(model, target).repeat({LDA, 0, STA, VSYNC_PORT});
}

// Fills the next frame buffer, and sets the target's sprite masks and cartridge slices.
inline std::string paint(const std::string &model, const std::string &target, uint8_t colour) {
    Primer p(model, target);
    p.set_background(colour);
    p.emit({LDA, p.wanted(NUSIZ0), STA, NUSIZ0_PORT, LDA, p.wanted(NUSIZ1), STA, NUSIZ1_PORT});
    p.emit({LDA, p.wanted(CTRLPF), STA, CTRLPF_PORT});
    for (int address : slice_switches(target)) p.emit({LDA_ABSOLUTE, address & 0xFF, address >> 8});
    return p.repeat({STA, WSYNC_PORT});  // until ALE ends the overlong frame
}

// Starts a frame and never ends it.
inline std::string open_frame(const std::string &model, const std::string &target) {
    return Primer(model, target).repeat({});
}

// Moves an open frame's drawing position to the target's, painting on the way.
inline std::string draw_to_target(const std::string &model, const std::string &target, uint8_t colour) {
    Primer p(model, target);
    p.set_background(colour);
    p.set(DISPLAY_STOP, p.wanted(DRAWN_UNTIL) - p.wanted(DISPLAY_START));
    put(p.bytes, CYCLES, 100000);
    p.emit({LDA_ZERO_PAGE, 0});  // reading the video chip draws without ending the frame
    return p.repeat({});
}

// Draws a line of each even colour, or on a PAL console of each odd one.
inline std::string show_palette(const std::string &model, bool odd) {
    Primer p(model, model);
    p.set(LAST_FRAME_LINES, odd);
    return p.repeat({STA, WSYNC_PORT, STX, BACKGROUND_PORT, INX, INX});
}

}  // namespace fastale::state
