/* Copies a console's state between ALE's chips and the engine's struct. */
#ifndef FASTALE_CHIPS_H
#define FASTALE_CHIPS_H

#include "../../csrc/engine/console.h"
#include "ale_layout.h"

/* ALE's tables of shapes. */
typedef struct {
    const uint8_t *players, *missiles, *balls, *nothing, *playfields;
} ale_shapes;

typedef struct {
    const ale_shapes *shapes;
    ale_console *console;
    ale_system *system;
    ale_timer *timer;
    ale_object *cartridge;
    const uint8_t *image;
    bool has_sound;
} ale_chips;

/* `console` has the cartridge in. False if the engine's struct cannot stand for ALE's state. */
bool fa_read_chips(const ale_chips *, fa_console *console);
/* Leaves ALE as if it had run the frame that the engine just ran, but for the pixels. */
void fa_write_chips(const ale_chips *, const fa_console *console);

/* Copy ALE's own fields out and in, whatever they hold. Both give the end of the bytes. */
enum { FA_MOST_CHIP_BYTES = sizeof(ale_cpu) + sizeof(ale_timer) + sizeof(ale_video) + sizeof(fa_console) };
uint8_t *fa_save_chips(const ale_chips *, const fa_rom *, uint8_t *out);
const uint8_t *fa_load_chips(const ale_chips *, const fa_rom *, const uint8_t *in);

/* After ALE's restoreState, works out the video chip's fields that its states leave out. */
void fa_complete_video(const ale_chips *);
/* Reads an address of the cartridge, for the switch that this causes. */
void fa_touch_cartridge(const ale_chips *, uint16_t address);

#endif
