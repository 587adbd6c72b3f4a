// A quick packing for bytes that mostly equal other bytes: a screen beside the screen before
// it or its own row above, or a state beside another of the same game.
//
// A packed block is a series of (same, repeat, value): `same` bytes equal the reference, then
// `value` comes `repeat` times. Both counts are LEB128, and a repeat of 0 has no value.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

namespace fastale::delta {

inline void put_count(std::string &out, size_t count) {
    for (; count >= 0x80; count >>= 7) out.push_back(char(count | 0x80));
    out.push_back(char(count));
}

inline bool get_count(const std::string &in, size_t &at, size_t &count) {
    count = 0;
    for (int shift = 0; shift < 28 && at < in.size(); shift += 7) {
        uint8_t byte = uint8_t(in[at++]);
        count |= size_t(byte & 0x7F) << shift;
        if (byte < 0x80) return true;
    }
    return false;
}

inline size_t common_length(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    while (i + 32 <= n && !std::memcmp(a + i, b + i, 32)) i += 32;
    while (i + 8 <= n && !std::memcmp(a + i, b + i, 8)) i += 8;
    while (i < n && a[i] == b[i]) i++;
    return i;
}

// Appends n packed bytes to `out`. The reference may be an earlier part of the same buffer.
inline void pack(const uint8_t *bytes, const uint8_t *reference, size_t n, std::string &out) {
    for (size_t i = 0; i < n;) {
        size_t same = common_length(bytes + i, reference + i, n - i);
        i += same;
        size_t repeat = i < n ? 1 + common_length(bytes + i + 1, bytes + i, n - i - 1) : 0;
        put_count(out, same);
        put_count(out, repeat);
        if (repeat) out.push_back(char(bytes[i]));
        i += repeat;
    }
}

// Unpacks n bytes from in[at...], and moves `at` past them. False if the block is malformed.
inline bool unpack(const std::string &in, size_t &at, const uint8_t *reference, size_t n, uint8_t *bytes) {
    // An overlapping reference is copied in pieces that are complete by the time they are read.
    size_t piece = uintptr_t(bytes) > uintptr_t(reference) ? uintptr_t(bytes) - uintptr_t(reference) : n;
    for (size_t i = 0, same, repeat; i < n; i += repeat) {
        if (!get_count(in, at, same) || !get_count(in, at, repeat) || same + repeat > n - i) return false;
        while (same) {
            size_t length = same < piece ? same : piece;
            std::memcpy(bytes + i, reference + i, length);
            i += length;
            same -= length;
        }
        if (repeat && at == in.size()) return false;
        if (repeat) std::memset(bytes + i, in[at++], repeat);
    }
    return true;
}

// How many bytes a single block stands for.
inline size_t unpacked_size(const std::string &in) {
    size_t size = 0;
    for (size_t at = 0, same, repeat; get_count(in, at, same) && get_count(in, at, repeat); at += repeat > 0)
        size += same + repeat;
    return size;
}

constexpr size_t ROW = 160;
inline constexpr uint8_t BLANK_ROW[ROW] = {};

// The first screen is packed against its rows above, and each other against the one before.
inline void pack_screens(const uint8_t *screens, size_t count, size_t size, std::string &out) {
    pack(screens, BLANK_ROW, ROW, out);
    pack(screens + ROW, screens, size - ROW, out);
    pack(screens + size, screens, (count - 1) * size, out);
}

inline bool unpack_screens(const std::string &in, size_t count, size_t size, uint8_t *screens) {
    size_t at = 0;
    return unpack(in, at, BLANK_ROW, ROW, screens) && unpack(in, at, screens, size - ROW, screens + ROW) &&
           unpack(in, at, screens, (count - 1) * size, screens + size) && at == in.size();
}

}  // namespace fastale::delta
