/* Packs screens by whole rows, for copies in memory. It is quick rather than small, and unpacking
   checks nothing.

   Each row is a byte that says where it comes from, followed by its pixels if it is new. `other` is
   a screen that packer and unpacker both have, or NULL. Both return the end of the packed bytes. */
#pragma once

#include <stdint.h>
#include <string.h>

enum { FA_ROW_BYTES = 160, FA_MOST_PACKED_BYTES = 256 * (1 + FA_ROW_BYTES) };
enum { FA_NEW_ROW, FA_AS_ABOVE, FA_AS_OTHER };

static inline uint8_t *fa_pack_rows(const uint8_t *rows, const uint8_t *other, int count, uint8_t *out) {
    for (int at = 0; at < count * FA_ROW_BYTES; at += FA_ROW_BYTES) {
        if (other && !memcmp(rows + at, other + at, FA_ROW_BYTES)) {
            *out++ = FA_AS_OTHER;
        } else if (at && !memcmp(rows + at, rows + at - FA_ROW_BYTES, FA_ROW_BYTES)) {
            *out++ = FA_AS_ABOVE;
        } else {
            *out++ = FA_NEW_ROW;
            memcpy(out, rows + at, FA_ROW_BYTES);
            out += FA_ROW_BYTES;
        }
    }
    return out;
}

static inline const uint8_t *fa_unpack_rows(const uint8_t *in, const uint8_t *other, int count, uint8_t *rows) {
    const uint8_t *source = NULL;
    for (int at = 0; at < count * FA_ROW_BYTES; at += FA_ROW_BYTES) {
        uint8_t kind = *in++;
        if (kind == FA_AS_OTHER) source = other + at;
        if (kind == FA_NEW_ROW) source = in, in += FA_ROW_BYTES;
        memcpy(rows + at, source, FA_ROW_BYTES);
    }
    return in;
}
