/* Where ale-py 0.12 keeps its chips, on 64-bit Linux and macOS. ALE promises none of this, so
   bridge.c checks what it can before using any, and a trial game checks the rest. Its bools are
   bytes here, as only 0 and 1 are sure to be a C bool. */
#ifndef FASTALE_ALE_LAYOUT_H
#define FASTALE_ALE_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

typedef void (*ale_method)(void);

/* Any C++ object with virtual methods. */
typedef struct {
    const ale_method *methods;
} ale_object;

#define ALE_CALL(object, slot, type) ((type)((const ale_object *)(object))->methods[slot])

/* Slots in the method tables. A table starts two words into its symbol. */
enum { ALE_TABLE_HEAD = 2, ALE_DESTROY = 0, ALE_DELETE = 1 };
enum { ALE_DEVICE_RESET = 3, ALE_DEVICE_PEEK = 8, ALE_CARTRIDGE_IMAGE = 14 };
enum { ALE_MEDIA_UPDATE = 2, ALE_MEDIA_CURRENT = 3, ALE_MEDIA_PREVIOUS = 4 };
enum { ALE_SOUND_REBASE = 3, ALE_SOUND_SET = 11 };
enum { ALE_READ_DIGITAL = 2, ALE_READ_ANALOG = 3 };
/* The video chip's symbol holds two tables: a device's, and a media source's. */
enum { ALE_VIDEO_MEDIA_TABLE = 22, ALE_VIDEO_TABLE_WORDS = 31 };

enum { ALE_FIRE_PIN = 4, ALE_PIN_FIVE = 0, ALE_PIN_NINE = 1 };
enum { ALE_PAGE_BYTES = 64, ALE_SHAPE_ROW = 320, ALE_PLAYFIELD_ROW = 640 };

typedef struct {
    ale_object object;
    uint8_t a, x, y, sp, last_opcode;
    uint16_t pc;
    uint8_t negative, overflow, breaking, decimal, interrupts_off, not_zero, carry;
    uint8_t status; /* 1 after a finished frame, and 0 in an open one */
} ale_cpu;

typedef struct {
    ale_object object;
    void *system, *console;
    uint8_t ram[128];
    uint32_t value, shift, started, expiry_read_at;
    uint8_t expiry_read, port_directions[2];
} ale_timer;

typedef struct {
    ale_object object;
    void *system;
    ale_object media;
    void *console, *settings;
    ale_object *sound;
    uint8_t loses_colour, open_frame;
    int32_t frame_count;
    uint8_t *current_buffer, *previous_buffer, *drawing_at;
    uint32_t first_column, width, unused[2], first_line, height, window_offsets[2];
    int32_t frame_start, window_start, window_end, drawn, left_in_line;
    uint32_t last_frame_lines, current_line, most_lines, vsync_ends;
    uint8_t enabled_objects, vsync, vblank, nusiz[2], priority_and_score;
    uint32_t colours[4];
    uint8_t unused_tables[548];
    uint8_t ctrlpf, reflected[2];
    uint32_t playfield;
    uint8_t graphics[2], delayed_graphics[2], enabled[3], delayed_ball, motions[5], delayed[3], locked[2];
    uint16_t collisions, positions[5];
    uint8_t shown_graphics[2];
    /* These point into ALE's tables. */
    const uint8_t *ball_shape, *missile_shapes[2], *player_shapes[2], *playfield_shape;
    uint8_t volumes[2], tones[2], pitches[2];
    uint32_t dump_ended;
    uint8_t dumping;
    uint32_t last_hmove;
    uint8_t blank_pending, allows_blanks, starfield;
    uint32_t starfield_phase;
    uint8_t unused_flags[6], grayed, skips_pixels;
} ale_video;

typedef struct {
    uint8_t *read_base, *write_base;
    ale_object *device;
} ale_page;

typedef struct {
    ale_object object;
    ale_page *pages;
    void *unused[101];
    ale_cpu *cpu;
    ale_video *video;
    void *generator;
    uint32_t cycles;
} ale_system;

typedef struct {
    ale_object object;
    void *owner;
    ale_object *controllers[2];
    void *event;
    ale_object *media;
    void *unused[86];
    ale_system *system;
} ale_console;

typedef struct {
    struct {
        void *unused[5];
        ale_console *console;
    } *host;
} ale_interface;

#if UINTPTR_MAX == UINT64_MAX
#define ALE_AT(type, field, offset) _Static_assert(offsetof(type, field) == offset, #field)
ALE_AT(ale_cpu, status, 23);
ALE_AT(ale_timer, expiry_read, 168);
ALE_AT(ale_video, frame_start, 112);
ALE_AT(ale_video, ctrlpf, 720);
ALE_AT(ale_video, ball_shape, 760);
ALE_AT(ale_video, grayed, 842);
ALE_AT(ale_system, cycles, 848);
ALE_AT(ale_console, system, 736);
#endif

#endif
