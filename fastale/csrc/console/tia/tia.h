/* The TIA, the TIA. video_timing.c says when frames start and end, and registers.h what each
   write does.

   On the fast path the CPU only logs its writes. The log is played into spans when a collision is
   read, and at the frame's end (tia.c). On the general path each access paints (painter.c). */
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
enum { FA_SWITCH_BIT = 0x02, FA_DUMP_PADDLES = 0x80, FA_LAST_EARLY_HMOVE = 20 };

typedef struct {
    uint16_t cycle;
    uint8_t port, value;
} fa_write;

typedef struct {
    /* BRK writes the most: three times in seven cycles. One more marks the end. */
    fa_write writes[((FA_MOST_LINES + 1) * FA_LINE_CYCLES / 7 + 2) * 3 + 1];
} fa_log;

/* Where a frame goes. */
typedef struct {
    const fa_raster *raster;
    fa_log *log;
    fa_picture *picture;
    const fa_picture *older; /* another, which this one will be drawn over */
} fa_output;

/* A frame in progress. Its clocks count from the start of the window, and stay within it. */
typedef struct {
    fa_write *logged, *played; /* the ends of the log, and of its played part */
    uint32_t overrun_cycle;    /* from here on, any write ends the frame */
    uint32_t last_access;      /* its cycle, unless it is in the log or a later one is sure to come */
    bool ended;

    int32_t window_start, window_length;
    int32_t drawn;
    int32_t relatch_after; /* the end of a line at which something changes, or else of the window */
    int32_t blank_until;   /* of the last HMOVE */
    bool settled;          /* every shape is as its registers have it */
    fa_span *next_span, *unchecked_span, *last_span;
    const fa_span *older_span;
    fa_output output;
    uint8_t *canvas; /* the frame buffer on the general path, and NULL on the fast one */
    int16_t idle_values[FA_TIA_PORTS]; /* what each port can be given to no effect, or -1 */
} fa_beam;

typedef struct {
    /* The ROM's own. Only the window, `height` lines from `first_line`, has pixels and collisions. */
    uint32_t first_line, height, most_lines;
    bool loses_colour, allows_blanks;
    bool open, grayed;   /* the last call did not end the frame; and has grayed the rows that it left */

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
    /* Shapes and mirroring are latched apart from their registers. */
    fa_shape shapes[FA_MOVABLES];
    /* What the beam shows now. Colours, playfield and FA_MIRRORED live here; the rest follows. */
    fa_span look;
    uint16_t collisions;
    bool blank_pending, starfield;
    uint32_t starfield_phase;

    fa_beam beam;
} fa_tia;

extern int8_t fa_motion_distances[FA_LINE_CYCLES][16]; /* by HMOVE's cycle in its line, and the motion */

void fa_tia_init(void);
void fa_tia_power_on(fa_tia *);
/* Makes `cycle` the new cycle 0. */
void fa_tia_start_frame(fa_tia *, uint32_t cycle);
void fa_tia_keep_time(fa_tia *, unsigned port, uint8_t value, uint32_t cycle);
void fa_tia_end_call(fa_tia *, uint32_t cycle);
/* Latches every shape, and the mirroring, from the registers. */
void fa_tia_latch_all(fa_tia *);

/* The general path. */
void fa_painter_start(fa_tia *, const fa_raster *, uint8_t *pixels);
void fa_painter_read(fa_tia *, uint32_t cycle);
void fa_painter_write(fa_tia *, unsigned port, uint8_t value, uint32_t cycle);
/* ALE grays the rows below the beam when it first leaves a frame open. */
void fa_painter_gray(fa_tia *);

/* The fast path. False from its end gives the frame up. */
void fa_tia_start_picture(fa_tia *, const fa_output *);
bool fa_tia_end_picture(fa_tia *);
/* Plays the log, and brings the picture and the collisions up to `cycle`. It must come between two
   writes in one cycle. */
void fa_tia_catch_up(fa_tia *, uint32_t cycle);

FA_INLINE int32_t fa_window_start(const fa_tia *tia) {
    return (int32_t)(tia->first_line * FA_LINE_CLOCKS - 3 * tia->start_cycle);
}

FA_INLINE int32_t fa_window_length(const fa_tia *tia) { return (int32_t)(tia->height * FA_LINE_CLOCKS); }

FA_INLINE uint32_t fa_overrun_cycle(const fa_tia *tia) {
    return (tia->most_lines + 1) * FA_LINE_CYCLES - tia->start_cycle;
}

/* A PAL picture loses its colour after a frame with an odd number of lines. Bit 0 stands for that. */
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
