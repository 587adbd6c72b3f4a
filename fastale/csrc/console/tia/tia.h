/* The TIA (Television Interface Adaptor): the picture, collisions, paddles and fire buttons. Sound
   is not emulated. A line has 228 clocks, of which the first 68 are blank. A "port" is a register's
   number. timing.c says when frames start and end, and registers.h what writes do.

   On the fast path the CPU only logs its writes. spans.c plays the log when a collision is read,
   and at the frame's end. On the general path painter.c paints at each access. */
#pragma once

#include "shapes.h"

enum { FA_LINE_CYCLES = 76, FA_LINE_CLOCKS = 228, FA_BLANK_CLOCKS = 68, FA_MOST_LINES = 342 };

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

typedef struct {
    uint16_t cycle;
    uint8_t port, value;
} fa_write;

typedef struct {
    /* BRK writes fastest: three times in seven cycles. One more entry marks the end. */
    fa_write writes[((FA_MOST_LINES + 1) * FA_LINE_CYCLES / 7 + 2) * 3 + 1];
} fa_log;

/* What the fast path draws with, and into. */
typedef struct {
    const fa_raster *raster;
    fa_log *log;
    fa_picture *picture;
    const fa_picture *older; /* the picture that this one will be drawn over */
} fa_output;

/* A frame in progress. Its clocks count from the start of the window, and stay within it. */
typedef struct {
    fa_write *logged, *played; /* the end of the log, and of the part already played */
    uint32_t overrun_cycle;    /* from here on, any write ends the frame */
    uint32_t last_access;      /* the cycle of the last read, or of fa_tia_keep_time */
    bool ended;

    int32_t window_start, window_length;
    int32_t drawn;
    int32_t relatch_after; /* the next line's end that changes something, or the window's */
    int32_t blank_until;   /* where the last HMOVE's blank ends */
    bool settled;          /* every shape agrees with its registers */
    fa_span *next_span, *unchecked_span, *last_span;
    const fa_span *older_span;
    fa_output output;
    uint8_t *canvas; /* the frame buffer on the general path, and NULL on the fast one */
    int16_t idle_values[FA_TIA_PORTS]; /* per port, a value whose write changes nothing, or -1 */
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
    /* The "look": all that decides the pixels now. The colours, the playfield and FA_MIRRORED are
       stored only here, and the rest is derived from the registers. */
    fa_span look;
    uint16_t collisions;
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
/* The effects of a write that cannot wait in the log: ending the frame, and dumping the paddles. */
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

/* The fast path. fa_tia_end_picture returns false to give the frame up. */
void fa_tia_start_picture(fa_tia *, const fa_output *);
bool fa_tia_end_picture(fa_tia *);
/* Plays the log, and brings the picture and the collisions up to `cycle`. Call it between any two
   writes in the same cycle, because the log's shortcuts assume that writes are cycles apart. */
void fa_tia_catch_up(fa_tia *, uint32_t cycle);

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
    return tia->reflected[player] ? fa_shapes.reflected[graphics] : graphics;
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

/* Logs a write on the fast path. True if the frame may have ended. */
FA_INLINE bool fa_tia_write(fa_tia *tia, unsigned port, uint8_t value, uint32_t cycle) {
    if (port != FA_WSYNC) *tia->beam.logged++ = (fa_write){(uint16_t)cycle, (uint8_t)port, value};
    if (!FA_RARELY(port <= FA_VBLANK || cycle >= tia->beam.overrun_cycle)) return false;
    fa_tia_keep_time(tia, port, value, cycle);
    return true;
}

/* The first cycle from `cycle` on at which a line starts. */
FA_INLINE uint32_t fa_tia_next_line(const fa_tia *tia, uint32_t cycle) {
    return (cycle + tia->start_cycle + FA_LINE_CYCLES - 1) / FA_LINE_CYCLES * FA_LINE_CYCLES - tia->start_cycle;
}
