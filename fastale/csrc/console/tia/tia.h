/* The TIA (Television Interface Adaptor): the picture, collisions, paddles and fire buttons. Sound
   is not emulated. A line has 228 clocks, of which the first 68 are blank. A "port" is a register's
   number. timing.c says when frames start and end, and registers.h what writes do.

   On the fast path recorder.c only notes what each write changes, and the pixels are worked out when
   someone looks. On the general path painter.c paints at each access. */
#pragma once

#include "shapes.h"

enum { FA_MOST_LINES = 342 };

enum {
    FA_VSYNC, FA_VBLANK, FA_WSYNC, FA_RSYNC, FA_NUSIZ0, FA_NUSIZ1, FA_COLUP0, FA_COLUP1,
    FA_COLUPF, FA_COLUBK, FA_CTRLPF, FA_REFP0, FA_REFP1, FA_PF0, FA_PF1, FA_PF2,
    FA_RESP0, FA_RESP1, FA_RESM0, FA_RESM1, FA_RESBL, FA_AUDC0, FA_AUDC1, FA_AUDF0,
    FA_AUDF1, FA_AUDV0, FA_AUDV1, FA_GRP0, FA_GRP1, FA_ENAM0, FA_ENAM1, FA_ENABL,
    FA_HMP0, FA_HMP1, FA_HMM0, FA_HMM1, FA_HMBL, FA_VDELP0, FA_VDELP1, FA_VDELBL,
    FA_RESMP0, FA_RESMP1, FA_HMOVE, FA_HMCLR, FA_CXCLR,
    FA_TIA_PORTS = 64,
};
/* FA_SWITCH_BIT turns on VSYNC, VBLANK, ENAM0, ENAM1, ENABL, RESMP0 and RESMP1. */
enum { FA_SWITCH_BIT = 0x02, FA_DUMP_PADDLES = 0x80, FA_LAST_EARLY_HMOVE = 20 };

/* A frame in progress. Its clocks count from the start of the window, and stay within it. */
typedef struct {
    uint32_t overrun_cycle;    /* from here on, any write ends the frame */
    uint32_t last_access;      /* the cycle of the last read, or of fa_tia_keep_time */
    bool ended;

    int32_t window_start, window_length;
    int32_t drawn;
    int32_t relatch_after; /* the next line's end that changes something, or the window's */
    int32_t blank_until;   /* where the last HMOVE's blank ends */
    bool settled;          /* every shape agrees with its registers */

    unsigned lit;          /* a bit for each object that fa_is_lit */
    unsigned possible;     /* the latches that those could still set */
    unsigned suspects;     /* those of them whose shapes are not known to lie apart */
    int32_t checked;       /* how far the suspects have been looked into */
    unsigned ignored;      /* the latches that this frame does not work out */
    unsigned read;         /* those that the game has read */
    bool cleared, misread; /* it has written CXCLR; it has read an unknown latch */

    const fa_raster *raster;
    fa_picture *picture;
    fa_change *next_change, *last_change;
    uint8_t *canvas; /* the frame buffer on the general path, and NULL on the fast one */
    int32_t idle_values[FA_TIA_PORTS]; /* per port, a value whose write changes nothing, or -1 */
} fa_beam;

typedef struct {
    /* Set for each ROM. ALE quirk: only the window, `height` lines from `first_line`, has pixels
       and collisions. */
    uint32_t first_line, height, most_lines;
    bool loses_colour, allows_blanks;
    bool open, grayed;   /* the last call left the frame open; fa_painter_gray has run */

    /* Power-on clears the rest. */
    uint32_t start_cycle; /* how far into its line the frame began */
    uint32_t last_frame_lines, current_line;
    int32_t drawn, left_in_line;     /* clocks, as of the last call's end */
    uint32_t next_pixel;             /* where drawing goes on in the frame buffer, while it is open */
    uint32_t vsync_ends, last_hmove; /* clocks */
    uint32_t dump_ended;             /* a cycle */

    uint8_t vsync, vblank, nusiz[2], ctrlpf;
    uint8_t graphics[2], delayed_graphics[2];
    bool reflected[2], locked[2];                     /* `locked` missiles follow their players */
    bool enabled[FA_MOVABLES], delayed[FA_MOVABLES];  /* not every object has these */
    bool delayed_ball;
    uint8_t positions[FA_MOVABLES], motions[FA_MOVABLES];
    /* ALE quirk: shapes and mirroring are latched at certain events, and can lag their
       registers. */
    fa_shape shapes[FA_MOVABLES];
    /* The colours, the playfield and FA_MIRRORED are stored only here. The rest of the look follows
       from the registers. */
    fa_look look;
    uint16_t collisions;
    uint16_t unknown; /* latches that may be set too, but were ignored since this frame's CXCLR */
    bool blank_pending, starfield;
    uint32_t starfield_phase;

    fa_beam beam;
} fa_tia;

/* Pixels moved, by HMOVE's cycle within its line and the object's motion nibble. */
extern int8_t fa_motion_distances[FA_LINE_CYCLES][16];

void fa_tia_init(void);
void fa_tia_power_on(fa_tia *);
/* Makes `cycle` the new cycle 0. */
void fa_tia_start_frame(fa_tia *, uint32_t cycle);
/* The effects of a write beyond the picture: ending the frame, and dumping the paddles. */
void fa_tia_keep_time(fa_tia *, unsigned port, uint8_t value, uint32_t cycle);
void fa_tia_end_call(fa_tia *, uint32_t cycle);
/* Latches every shape, and the mirroring, from the registers. */
void fa_tia_latch_all(fa_tia *);

/* The general path. */
void fa_painter_start(fa_tia *, const fa_raster *, uint8_t *pixels);
void fa_painter_read(fa_tia *, uint32_t cycle);
void fa_painter_write(fa_tia *, unsigned port, uint8_t value, uint32_t cycle);
/* ALE quirk: when it first leaves a frame open, it grays the rows below the beam. Only a jammed CPU
   stops early enough for that to show. */
void fa_painter_gray(fa_tia *);

/* The fast path, as in fa_run_fast. fa_tia_end_picture returns false to give the frame up. */
void fa_tia_start_picture(fa_tia *, const fa_raster *, fa_picture *, unsigned ignored);
bool fa_tia_end_picture(fa_tia *);
/* Brings the collisions up to `cycle`, for a read of those latches. */
void fa_tia_read(fa_tia *, unsigned latches, uint32_t cycle);
/* For each port, what records a write on the fast path; NULL if it does nothing to the picture. A
   write of the port's idle value needs no call, unless another access follows within two cycles. */
typedef void (*fa_recorder)(fa_tia *, uint32_t cycle, uint8_t value);
extern const fa_recorder fa_recorders[FA_TIA_PORTS];
/* Whether the port ever has an idle value. */
bool fa_can_idle(unsigned port);
/* Calls the port's recorder, if it has one. */
void fa_tia_record(fa_tia *, uint32_t cycle, uint8_t value, unsigned port);
/* All of any write, without shortcuts. It may end the frame. */
void fa_tia_write(fa_tia *, unsigned port, uint8_t value, uint32_t cycle);

FA_INLINE int32_t fa_window_start(const fa_tia *tia) {
    return (int32_t)(tia->first_line * FA_LINE_CLOCKS - 3 * tia->start_cycle);
}

FA_INLINE int32_t fa_window_length(const fa_tia *tia) { return (int32_t)(tia->height * FA_LINE_CLOCKS); }

FA_INLINE uint32_t fa_overrun_cycle(const fa_tia *tia) {
    return (tia->most_lines + 1) * FA_LINE_CYCLES - tia->start_cycle;
}

/* ALE quirk: a PAL picture loses its colour after a frame with an odd number of lines. Bit 0 of the
   palette index marks that. */
FA_INLINE uint8_t fa_shown_colour(const fa_tia *tia, uint8_t value) {
    return (value & 0xFE) | (tia->loses_colour & tia->last_frame_lines);
}

FA_INLINE unsigned fa_form_of(const fa_tia *tia, int object) {
    if (object == FA_BALL) return FA_MISSILE_FORMS + (tia->ctrlpf >> 4 & 3) * 8;
    uint8_t nusiz = tia->nusiz[object & 1];
    return (object < FA_M0 ? FA_PLAYER_FORMS : FA_MISSILE_FORMS + (nusiz >> 4 & 3) * 8) + (nusiz & 7);
}

FA_INLINE uint8_t fa_shown_graphics(const fa_tia *tia, int player) {
    uint8_t graphics = tia->delayed[player] ? tia->delayed_graphics[player] : tia->graphics[player];
    return fa_shapes.reflected[tia->reflected[player]][graphics];
}

/* For a missile or the ball. */
FA_INLINE bool fa_is_shown(const fa_tia *tia, int object) {
    if (object == FA_BALL) return tia->delayed[FA_BALL] ? tia->delayed_ball : tia->enabled[FA_BALL];
    return tia->enabled[object] & !tia->locked[object - FA_M0];
}

/* From bit 0: player 0, missile 0, player 1, missile 1, the ball and the playfield. */
FA_INLINE unsigned fa_enabled_objects(const fa_tia *tia) {
    const uint8_t *playfield = tia->look.playfield;
    return (fa_shown_graphics(tia, FA_P0) != 0) | fa_is_shown(tia, FA_M0) << 1 |
           (fa_shown_graphics(tia, FA_P1) != 0) << 2 | fa_is_shown(tia, FA_M1) << 3 |
           fa_is_shown(tia, FA_BALL) << 4 | !!(playfield[0] | playfield[1] | playfield[2]) << 5;
}

FA_INLINE unsigned fa_lit_objects(const fa_look *look) {
    unsigned lit = 0;
    for (int object = 0; object < FA_OBJECTS; object++) lit |= fa_is_lit(look->words[object]) << object;
    return lit;
}

/* The latches that the `lit` objects could still set. */
FA_INLINE unsigned fa_possible_latches(const fa_tia *tia, unsigned lit) {
    return fa_shapes.possible[lit] & ~(tia->collisions | tia->unknown);
}

/* The first cycle from `cycle` on at which a line starts. */
FA_INLINE uint32_t fa_tia_next_line(const fa_tia *tia, uint32_t cycle) {
    return (cycle + tia->start_cycle + FA_LINE_CYCLES - 1) / FA_LINE_CYCLES * FA_LINE_CYCLES - tia->start_cycle;
}
