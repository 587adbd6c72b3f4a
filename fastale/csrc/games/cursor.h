/* A cursor over the fields of one of ALE's states. It either writes them, or reads and checks them,
   so one description of the layout serves both. Fields are little-endian 32-bit words. */
#pragma once

#include "generator_text.h"

/* Some fields are checked against later ones, so reading takes two passes. */
typedef enum { WRITING, READING, REREADING } fa_pass;

typedef struct {
    fa_pass pass;
    uint8_t *out;
    const uint8_t *in;
    size_t at, size;
    int flags;
    fa_dialect dialect;
    const char *fault; /* the first bad field; nothing is read after it */
} cursor;

static bool require(cursor *c, bool holds, const char *what) {
    if (!holds && !c->fault) c->fault = what;
    return !c->fault;
}

/* Each of these writes `value` and returns it, or returns what it reads. After a fault, each
   returns `value`. */

static uint32_t word(cursor *c, uint32_t value) {
    if (!require(c, c->size - c->at >= 4, "length")) return value;
    uint32_t found = 0;
    for (int shift = 0; shift < 32; shift += 8, c->at++) {
        if (c->pass == WRITING) c->out[c->at] = (uint8_t)(value >> shift);
        else found |= (uint32_t)c->in[c->at] << shift;
    }
    return c->pass == WRITING ? value : found;
}

static int32_t within(cursor *c, int32_t value, int32_t low, int32_t high, const char *what) {
    int32_t found = (int32_t)word(c, (uint32_t)value);
    return require(c, c->pass == WRITING || (low <= found && found <= high), what) ? found : value;
}

#define YES 0xFAB1FAB2u
#define NO 0xBAD1BAD2u

static bool flag(cursor *c, bool value) {
    uint32_t found = word(c, value ? YES : NO);
    return require(c, found == YES || found == NO, "flag") ? found == YES : value;
}

#define WORD(field) ((field) = word(c, (uint32_t)(field)))
#define UP_TO(field, high, what) ((field) = within(c, (int32_t)(field), 0, high, what))
#define BYTE(field) UP_TO(field, 255, "byte")
#define FLAG(field) ((field) = flag(c, field))

static void constant(cursor *c, uint32_t value, const char *what) { require(c, word(c, value) == value, what); }

/* A field that follows from others. It is checked on the second pass. */
static void derived(cursor *c, uint32_t value, const char *what) {
    require(c, word(c, value) == value || c->pass == READING, what);
}

static void text(cursor *c, const char *start, const char *end, const char *what) {
    size_t first = strlen(start), second = strlen(end);
    constant(c, (uint32_t)(first + second), what);
    if (!require(c, c->size - c->at >= first + second, "length")) return;
    if (c->pass == WRITING) memcpy(c->out + c->at, start, first), memcpy(c->out + c->at + first, end, second);
    else require(c, !memcmp(c->in + c->at, start, first) && !memcmp(c->in + c->at + first, end, second), what);
    c->at += first + second;
}

static void bytes(cursor *c, uint8_t *values, int count, const char *what) {
    constant(c, (uint32_t)count, what);
    for (int i = 0; i < count; i++) BYTE(values[i]);
}

/* Writes or checks the word at `length_at`: the number of bytes between it and the cursor. */
static void close_length(cursor *c, size_t length_at) {
    size_t end = c->at;
    if (c->fault) return;
    c->at = length_at;
    constant(c, (uint32_t)(end - length_at - 4), "length field");
    c->at = end;
}

static void generator(cursor *c, fa_twister *twister) {
    size_t length_at = c->at, length = word(c, 0);
    if (!require(c, length <= c->size - c->at, "length field")) return;
    if (c->pass == WRITING) length = (size_t)(fa_print_generator(twister, c->dialect, c->out + c->at) - (c->out + c->at));
    if (c->pass == READING)
        require(c, fa_scan_generator(twister, &c->dialect, c->in + c->at, c->in + c->at + length), "random generator");
    c->at += length;
    close_length(c, length_at);
}
