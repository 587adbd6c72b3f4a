#include "bridge.h"

#include <stdio.h>
#include <string.h>

#ifndef _WIN32
#include <dlfcn.h>
#endif

enum { TIMER_PAGE = 0x280 / ALE_PAGE_BYTES, CARTRIDGE_PAGE = 0x1FC0 / ALE_PAGE_BYTES };
enum { DEVICE = ALE_TABLE_HEAD, MEDIA = ALE_VIDEO_MEDIA_TABLE };

static struct {
    /* Method tables, by which objects are recognised. */
    const ale_method *console, *system, *cpu, *timer, *video, *silence, *joystick, *paddles;
    const ale_method *cartridges[FA_CARTRIDGE_KINDS];
    const int *(*screen)(void *interface); /* it starts with its number of rows */
    ale_shapes shapes;
} ale;

/* The methods that we stand in for */

static fa_bridge *bridge_of(const void *object, int table) {
    return (fa_bridge *)(((const ale_object *)object)->methods - table);
}

static void call_ales_own(void *object, int slot) { ((void (*)(void *))ale.video[slot])(object); }

static fa_frame_buffer *buffer_at(fa_bridge *bridge, const uint8_t *pixels) {
    return &bridge->buffers[pixels != bridge->buffers[0].pixels];
}

fa_frame_buffer *fa_bridge_buffer(fa_bridge *bridge, bool behind) {
    const ale_video *video = bridge->chips.system->video;
    return buffer_at(bridge, behind ? video->previous_buffer : video->current_buffer);
}

void fa_bridge_draw(fa_bridge *bridge, fa_frame_buffer *buffer) {
    if (!buffer->undrawn) return;
    fa_buffer_draw(buffer, bridge->raster, &bridge->spare);
    bridge->frames_drawn++;
}

static bool run_from_chips(fa_bridge *bridge, const fa_frame_buffer *buffer, fa_log *log, fa_console *console) {
    *console = bridge->console;
    return fa_run_frame(console, &(fa_output){bridge->raster, log, bridge->spare, buffer->picture});
}

static void run_frame(void *media) {
    fa_bridge *bridge = bridge_of(media, MEDIA);
    fa_frame_buffer *buffer = fa_bridge_buffer(bridge, !bridge->chips.system->video->open_frame);
    fa_log log;
    fa_console console;
    if (!fa_read_chips(&bridge->chips, &bridge->console) || !run_from_chips(bridge, buffer, &log, &console)) {
        bridge->frames_declined++;
        fa_bridge_draw(bridge, buffer);
        fa_buffer_forget(buffer);
        call_ales_own(media, MEDIA + ALE_MEDIA_UPDATE);
        return;
    }
    /* Below a frame that stops short, the buffer's older pixels show. Drawing them may take the spare picture. */
    if (buffer->undrawn && buffer->rows > bridge->spare->rows) {
        const fa_picture *made = bridge->spare;
        fa_bridge_draw(bridge, buffer);
        if (bridge->spare != made) run_from_chips(bridge, buffer, &log, &console);
    }
    bridge->frames_run++;
    fa_write_chips(&bridge->chips, &console);
    fa_buffer_take(buffer, &bridge->console, &bridge->spare);
}

/* ALE asks for a buffer after every frame. While its screen has no rows, nobody will look. */
static uint8_t *look_at(fa_bridge *bridge, uint8_t *pixels) {
    if (*bridge->screen_rows) fa_bridge_draw(bridge, buffer_at(bridge, pixels));
    return pixels;
}

static uint8_t *current_buffer(void *media) {
    fa_bridge *bridge = bridge_of(media, MEDIA);
    bridge->shows_current = true;
    return look_at(bridge, bridge->chips.system->video->current_buffer);
}

static uint8_t *previous_buffer(void *media) {
    fa_bridge *bridge = bridge_of(media, MEDIA);
    bridge->shows_previous = true;
    return look_at(bridge, bridge->chips.system->video->previous_buffer);
}

static void reset(void *device) {
    fa_bridge *bridge = bridge_of(device, DEVICE);
    for (int i = 0; i < 2; i++) fa_buffer_forget(&bridge->buffers[i]); /* ALE clears both */
    call_ales_own(device, DEVICE + ALE_DEVICE_RESET);
}

static void delete_video(void *device) {
    fa_bridge *bridge = bridge_of(device, DEVICE);
    call_ales_own(device, DEVICE + ALE_DELETE);
    bridge->chips.system = NULL;
    bridge->release(bridge->owner);
}

/* Copies */

size_t fa_bridge_most_bytes(const fa_bridge *bridge) {
    int height = (int)bridge->chips.system->video->height;
    return FA_MOST_CHIP_BYTES + fa_buffer_most_bytes(&bridge->buffers[0], height) + fa_buffer_most_bytes(&bridge->buffers[1], height);
}

size_t fa_bridge_save(fa_bridge *bridge, uint8_t *out) {
    uint8_t *end = fa_save_chips(&bridge->chips, bridge->console.cartridge.rom, out);
    for (int behind = 0; behind < 2; behind++)
        end = fa_buffer_save(fa_bridge_buffer(bridge, behind), (int)bridge->chips.system->video->height, end);
    return (size_t)(end - out);
}

void fa_bridge_load(fa_bridge *bridge, const uint8_t *in) {
    const fa_rom *rom = bridge->console.cartridge.rom;
    in = fa_load_chips(&bridge->chips, rom, in);
    for (int behind = 0; behind < 2; behind++)
        in = fa_buffer_load(fa_bridge_buffer(bridge, behind), (int)bridge->chips.system->video->height, rom, in);
}

/* Finding ALE */

const char *fa_bridge_init(const char *library) {
#if defined(_WIN32) || UINTPTR_MAX != UINT64_MAX
    return "a 64-bit Linux or macOS library";
#else
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle) return library;
#define FIND(variable, name) if (!(variable = dlsym(handle, name))) return name
#define EXPECT(slot, name) if ((void *)ale.video[slot] != dlsym(handle, name)) return name
    FIND(ale.console, "_ZTVN3ale6stella7ConsoleE");
    FIND(ale.system, "_ZTVN3ale6stella6SystemE");
    FIND(ale.cpu, "_ZTVN3ale6stella8M6502LowE");
    FIND(ale.timer, "_ZTVN3ale6stella5M6532E");
    FIND(ale.video, "_ZTVN3ale6stella3TIAE");
    FIND(ale.joystick, "_ZTVN3ale6stella8JoystickE");
    FIND(ale.paddles, "_ZTVN3ale6stella7PaddlesE");
    FIND(ale.silence, "_ZTVN3ale9SoundNullE");
    FIND(ale.screen, "_ZNK3ale12ALEInterface9getScreenEv");
    FIND(ale.shapes.players, "_ZN3ale6stella3TIA18ourPlayerMaskTableE");
    FIND(ale.shapes.missiles, "_ZN3ale6stella3TIA18ourMissleMaskTableE");
    FIND(ale.shapes.balls, "_ZN3ale6stella3TIA16ourBallMaskTableE");
    FIND(ale.shapes.nothing, "_ZN3ale6stella3TIA20ourDisabledMaskTableE");
    FIND(ale.shapes.playfields, "_ZN3ale6stella3TIA17ourPlayfieldTableE");
    EXPECT(DEVICE + ALE_DELETE, "_ZN3ale6stella3TIAD0Ev");
    EXPECT(DEVICE + ALE_DEVICE_RESET, "_ZN3ale6stella3TIA5resetEv");
    EXPECT(MEDIA + ALE_MEDIA_UPDATE, "_ZThn16_N3ale6stella3TIA6updateEv");
    EXPECT(ALE_VIDEO_TABLE_WORDS - 1, "_ZThn16_N3ale6stella3TIA8setSoundERNS0_5SoundE");
    for (int kind = 0; kind < FA_CARTRIDGE_KINDS; kind++) {
        static char name[64];
        const char *ending = fa_cartridge_specs[kind].name;
        snprintf(name, sizeof name, "_ZTVN3ale6stella%dCartridge%sE", (int)(strlen("Cartridge") + strlen(ending)), ending);
        FIND(ale.cartridges[kind], name);
    }
    return NULL;
#endif
}

static bool is_a(const void *object, const ale_method *table) {
    return object && ((const ale_object *)object)->methods == table + ALE_TABLE_HEAD;
}

static ale_console *console_of(void *interface) {
    ale_console *console = ((ale_interface *)interface)->host->console;
    return is_a(console, ale.console) && is_a(console->system, ale.system) ? console : NULL;
}

static fa_bridge *bridge_under(void *interface) {
    const ale_console *console = console_of(interface);
    if (!console || console->media->methods[ALE_MEDIA_UPDATE] != (ale_method)run_frame) return NULL;
    return bridge_of(console->media, MEDIA);
}

void *fa_bridge_owner(void *interface) {
    const fa_bridge *bridge = bridge_under(interface);
    return bridge ? bridge->owner : NULL;
}

fa_frame_buffer *fa_bridge_screen(void *interface) {
    fa_bridge *bridge = bridge_under(interface);
    if (!bridge || !bridge->shows_current || bridge->shows_previous) return NULL;
    fa_frame_buffer *buffer = fa_bridge_buffer(bridge, false);
    fa_bridge_draw(bridge, buffer);
    return buffer;
}

static bool is_usual(const ale_video *video, const ale_console *console) {
    return is_a(video, ale.video) && &video->media == console->media && video->console == console &&
           video->first_column == 0 && video->width == FA_ROW_PIXELS && !video->skips_pixels &&
           video->window_offsets[0] == video->first_line * FA_LINE_CLOCKS &&
           video->window_offsets[1] == (video->first_line + video->height) * FA_LINE_CLOCKS;
}

bool fa_bridge_survey(fa_bridge *bridge, void *interface) {
    ale_console *console = console_of(interface);
    if (!console) return false;
    ale_system *system = console->system;
    ale_object *timer = system->pages[TIMER_PAGE].device, *cartridge = system->pages[CARTRIDGE_PAGE].device;
    if (!is_a(system->cpu, ale.cpu) || !is_a(timer, ale.timer) || !is_usual(system->video, console)) return false;
    for (int jack = 0; jack < 2; jack++)
        if (!is_a(console->controllers[jack], ale.joystick) && !is_a(console->controllers[jack], ale.paddles)) return false;

    for (bridge->kind = 0; bridge->kind < FA_CARTRIDGE_KINDS; bridge->kind++) {
        if (!is_a(cartridge, ale.cartridges[bridge->kind])) continue;
        int size = 0;
        const uint8_t *image = ALE_CALL(cartridge, ALE_CARTRIDGE_IMAGE, const uint8_t *(*)(void *, int *))(cartridge, &size);
        bool has_sound = !is_a(system->video->sound, ale.silence);
        bridge->chips = (ale_chips){&ale.shapes, console, system, (ale_timer *)timer, cartridge, image, has_sound};
        bridge->screen_rows = ale.screen(interface);
        return size == fa_cartridge_specs[bridge->kind].size;
    }
    return false;
}

void fa_bridge_attach(fa_bridge *bridge, const fa_rom *rom, const fa_raster *raster, void *owner, void (*release)(void *)) {
    ale_video *video = bridge->chips.system->video;
    bridge->frames_run = bridge->frames_declined = bridge->frames_drawn = 0;
    bridge->shows_current = bridge->shows_previous = false;
    bridge->raster = raster;
    bridge->owner = owner;
    bridge->release = release;
    bridge->buffers[0] = (fa_frame_buffer){.pixels = video->current_buffer, .picture = &bridge->pictures[0]};
    bridge->buffers[1] = (fa_frame_buffer){.pixels = video->previous_buffer, .picture = &bridge->pictures[1]};
    bridge->spare = &bridge->pictures[2];
    for (int i = 0; i < 2; i++) fa_buffer_forget(&bridge->buffers[i]);
    memset(&bridge->console, 0, sizeof bridge->console);
    fa_cartridge_insert(&bridge->console.cartridge, rom);

    memcpy(bridge->methods, ale.video, sizeof bridge->methods);
    bridge->methods[DEVICE + ALE_DELETE] = (ale_method)delete_video;
    bridge->methods[DEVICE + ALE_DEVICE_RESET] = (ale_method)reset;
    bridge->methods[MEDIA + ALE_MEDIA_UPDATE] = (ale_method)run_frame;
    bridge->methods[MEDIA + ALE_MEDIA_CURRENT] = (ale_method)current_buffer;
    bridge->methods[MEDIA + ALE_MEDIA_PREVIOUS] = (ale_method)previous_buffer;
    video->object.methods = bridge->methods + DEVICE;
    video->media.methods = bridge->methods + MEDIA;
}
