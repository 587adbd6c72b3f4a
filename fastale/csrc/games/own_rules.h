/* The rules of the games that no formula describes. notation.h explains the shorthand. */
#pragma once

#include <string.h>

#include "notation.h"

#define RULES_OF(name) static void judge_##name(fa_tally *t, const uint8_t *ram, const uint8_t *cartridge_ram)

/* Stores a new value, and returns how much it has risen. */
static int32_t rise(int32_t *noted, int32_t value) {
    int32_t old = *noted;
    *noted = value;
    return minus(value, old);
}

/* Stores a timer's byte, and returns whether it has just passed from 255 to 0. */
static bool runs_out(int32_t *noted, uint8_t clock) {
    bool was_last = *noted == 255;
    *noted = clock;
    return was_last && !clock;
}

static void end_with(fa_tally *t, int32_t reward) { t->reward = reward, t->over = true; }

RULES_OF(adventure) {
    bool chalice_is_home = ram[57] == 0x12, eaten = ram[96] == 2;
    if (chalice_is_home) t->reward = 1;
    t->over = chalice_is_home || eaten;
}

static int32_t adventure_lives(const fa_tally *t) { return L; } /* even after the end */

/* Each point holds a signed count: negative for the player's pieces, and positive for the computer's. */
RULES_OF(backgammon) {
    int players_off = s8(-s8(ram[0])), computers_off = s8(ram[14]), players = 0, computers = 0;
    for (int point = 1; point < 28; point++) {
        int pieces = point == 14 ? 0 : s8(ram[point]);
        if (pieces < 0) players -= pieces;
        else computers += pieces;
    }
    if (s8(players) + players_off != 15 || s8(computers) + computers_off != 15) return; /* in mid-move */
    if (players_off == 15) end_with(t, 1);
    else if (computers_off == 15) end_with(t, -1);
}

RULES_OF(casino) {
    bool solitaire = ram[84] == 3, locked = !solitaire && ram[83] & 0x80;
    int32_t won = rise(&S, d(12, 21));
    if (!locked) t->reward = won;
    t->over = solitaire ? S > 0 && ram[30] == 0xAA : S == 0 || (locked && ram[30]);
}

/* The game ends where its level or its score would start again from 0. */
RULES_OF(darkchambers) {
    int32_t *health = &t->kept[0], *level = &t->kept[1], score = d(79, 76) * 10;
    if (ram[85] < *level) {
        end_with(t, 0);
        return;
    }
    *level = ram[85], *health = ram[74] & 31;
    t->over |= !*health;
    t->change = minus(score, S);
    if (score < S) end_with(t, 0);
    else t->reward = rise(&S, score);
}

RULES_OF(hangman) {
    int32_t *computers = &t->kept[0], *players = &t->kept[1], *clock = &t->kept[2];
    t->reward = minus(rise(players, d(107)), rise(computers, d(108)));
    t->over = runs_out(clock, ram[113]) || t->reward;
}

RULES_OF(haunted_house) {
    bool escaped = ram[25] == 0x44, struck_a_match = rise(&t->kept[0], d(2));
    t->reward = 100 * escaped - struck_a_match;
    L = ram[22];
    t->over = escaped || !L;
}

RULES_OF(klax) {
    bool bin_is_full = ram[40] == 4;
    for (int cell = 51; cell <= 75; cell++) bin_is_full &= ram[cell] && (ram[cell] % 4 != 2 || ram[cell] > 14);
    bool out_of_drops = cartridge_ram[105] && cartridge_ram[110] == cartridge_ram[105];
    t->reward = rise(&S, number(cartridge_ram, 100, two_digits, ADDRESSES(54, 53, 52)));
    t->over = out_of_drops || cartridge_ram[29] == 0x99 || bin_is_full;
}

/* A hole is worth its par less its strokes. The game shows either a par, or the strokes of all the
   holes so far, and that counter rolls over. */
RULES_OF(miniature_golf) {
    enum { HOLE, PAR, ROLLED_OVER, COUNTER, COUNTER_AT_TEE };
    int32_t *card = t->kept;
    t->reward = 0;
    if (rise(&card[HOLE], d(47))) {
        int32_t strokes = plus(rise(&card[COUNTER_AT_TEE], card[COUNTER]), card[ROLLED_OVER]);
        card[ROLLED_OVER] = 0;
        if (strokes > 0) t->reward = minus(card[PAR], strokes);
        t->over |= !card[HOLE];
    }
    int32_t par = d(8), counter = par ? card[COUNTER] : d(7);
    if (par) card[PAR] = par;
    if (counter < card[COUNTER]) card[ROLLED_OVER] = plus(card[ROLLED_OVER], card[COUNTER]);
    card[COUNTER] = counter;
}

RULES_OF(othello) {
    int32_t *frames_without_cursor = &t->kept[0];
    t->reward = rise(&S, d(78) - d(80));
    *frames_without_cursor = ram[64] ? 0 : plus(*frames_without_cursor, 1);
    t->over = *frames_without_cursor > 50;
}

/* ALE quirk: qbert's byte of lives is signed on x86-64, and unsigned on arm64 Linux. We follow
   x86-64 everywhere. */
RULES_OF(qbert) {
    int32_t spare = s8(ram[8]), before = t->kept[0];
    if (rise(&t->kept[0], spare) == -1) L = minus(L, 1);
    t->over = spare == -2 || (spare == 2 && before == -1);
    t->reward = t->over ? 0 : rise(&S, d(89, 90, 91));
}

static int32_t riverraid_digit(int picture) { return picture % 8 || picture > 72 ? 0 : picture / 8; }

/* kept[0] is the picture that shows the lives: $58 for all four, $59 for the last, or a digit. */
RULES_OF(riverraid) {
    t->reward = rise(&S, number(ram, 10, riverraid_digit, ADDRESSES(77, 79, 81, 83, 85, 87)));
    t->over = t->kept[0] == 0x59 && ram[64] == 0x58;
    t->kept[0] = ram[64];
}

static int32_t riverraid_lives(const fa_tally *t) {
    return t->over ? 0 : t->kept[0] == 0x58 ? 4 : t->kept[0] == 0x59 ? 1 : t->kept[0] / 8 + 1;
}

RULES_OF(superman) {
    int32_t seconds = kept(d(99) * 60 + d(98));
    t->over = ram[31] & 0x40 && ram[0] == 0xAC && ram[1] == 0xF2;
    t->reward = t->over ? 5999 - seconds : 0;
}

static bool wins_the_set(int games, int others) { return games == 7 || (games >= 6 && games - others >= 2); }

RULES_OF(tennis) {
    int32_t games = rise(&t->kept[0], ram[71] - ram[72]), points = rise(&t->kept[1], ram[69] - ram[70]);
    t->reward = games ? games : points;
    t->over = wins_the_set(ram[71], ram[72]) || wins_the_set(ram[72], ram[71]);
}

RULES_OF(tetris) {
    t->change = rise(&S, d(114, 113));
    t->reward = t->change > 0 ? t->change : 0;
    t->over = ram[115] & 0x80;
    t->latch = !t->over;
    if (t->over) S = 0;
}

RULES_OF(tic_tac_toe_3d) {
    t->reward = 0;
    if (ram[126] == 0x10 && ram[127] == 0xF3) end_with(t, ram[97] == 8 ? 1 : -1);
    t->over |= !memchr(ram + 26, 0, 64); /* a draw */
}

/* In the modes above 10 the aim is to lose. */
RULES_OF(video_checkers) {
    bool has_pieces[2] = {false, false};
    for (int square = 0; square < 35; square++) {
        int piece = ram[square] & 0x7F, side = ram[square] >> 7;
        has_pieces[side] |= square % 9 != 8 && (piece == 0x10 || piece == 0x20);
    }
    if (!has_pieces[0] || !has_pieces[1]) end_with(t, has_pieces[0] == (t->mode > 10) ? -1 : 1);
}

RULES_OF(video_chess) {
    t->reward = 0;
    if (ram[97] == 0x82 && ram[110] <= 1) end_with(t, ram[110] ? -1 : 1);
}

/* kept[0] is the cube's number, which a reset sets. */
RULES_OF(video_cube) {
    int32_t whole_faces = 0;
    for (const uint8_t *face = ram + 32; face < ram + 32 + 6 * 9; face += 9) whole_faces += !memcmp(face, face + 1, 8);
    int32_t gained = rise(&t->kept[1], whole_faces);
    bool out_of_time = runs_out(&t->kept[2], ram[91]);
    t->reward = out_of_time ? -1 : gained;
    t->over = out_of_time || whole_faces == 6;
}

RULES_OF(word_zapper) {
    if (!ram[79]) return; /* ALE quirk: word_zapper then pays the last reward again */
    t->reward = rise(&S, 2 - s8(ram[92]));
    t->over = S == 3 || !ram[94];
}
