"""Python's way to csrc/bridge.c, which puts the frame engine under an ALEInterface."""

import os
import weakref

import ale_py

from fastale._core import backend

cimport cython
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport uint64_t
from libc.stdlib cimport free, malloc

from fastale._ale.nanobind cimport inner_object


cdef extern from "_ale/csrc/bridge.h" nogil:
    ctypedef enum fa_cartridge_kind:
        FA_2K

    ctypedef struct fa_cartridge_spec:
        const char *name
        int size

    ctypedef struct fa_rom:
        void *translation

    ctypedef struct fa_raster:
        const char *name

    ctypedef struct ale_system:
        void *generator

    ctypedef struct ale_timer:
        uint8_t *ram

    ctypedef struct ale_chips:
        ale_system *system
        ale_timer *timer
        const uint8_t *image

    ctypedef struct fa_frame_buffer:
        uint8_t *pixels

    ctypedef struct fa_bridge:
        uint64_t frames_run, frames_declined, frames_drawn
        fa_cartridge_kind kind
        ale_chips chips
        const fa_raster *raster

    const fa_cartridge_spec fa_cartridge_specs[]
    void fa_engine_init()
    void fa_rom_init(fa_rom *, fa_cartridge_kind, const uint8_t *image)
    const fa_raster *fa_raster_named(const char *name)
    const char *fa_bridge_init(const char *library)
    void *fa_bridge_owner(void *interface)
    bint fa_bridge_survey(fa_bridge *, void *interface)
    void fa_bridge_attach(
        fa_bridge *, const fa_rom *, const fa_raster *, void *owner, void (*release)(void *)
    )
    fa_frame_buffer *fa_bridge_buffer(fa_bridge *, bint behind)
    fa_frame_buffer *fa_bridge_screen(void *interface)
    void fa_bridge_draw(fa_bridge *, fa_frame_buffer *)
    size_t fa_bridge_most_bytes(const fa_bridge *)
    size_t fa_bridge_save(fa_bridge *, uint8_t *out)
    void fa_bridge_load(fa_bridge *, const uint8_t *saved)
    bint fa_buffer_take_changes(fa_frame_buffer *, const void *reader, uint8_t *changed)
    void fa_buffer_forget(fa_frame_buffer *)
    void fa_complete_video(const ale_chips *)
    void fa_touch_cartridge(const ale_chips *, uint16_t address)


cdef extern from "csrc/engine/translation.h" nogil:
    void fa_rom_translate(fa_rom *)
    void fa_rom_drop_translation(fa_rom *)


cdef object decoded_roms = weakref.WeakValueDictionary()
cdef bint found_ale = False
fa_engine_init()


@cython.final
@cython.internal
cdef class DecodedRom:
    cdef fa_rom rom
    cdef object __weakref__

    def __dealloc__(self):
        fa_rom_drop_translation(&self.rom)


cdef DecodedRom decoded(fa_cartridge_kind kind, const uint8_t *image, bint translate):
    key = kind, <bytes>image[:fa_cartridge_specs[<int>kind].size], translate
    cdef DecodedRom shared = decoded_roms.get(key)
    if shared is None:
        shared = DecodedRom()
        fa_rom_init(&shared.rom, kind, image)
        if translate:
            fa_rom_translate(&shared.rom)
        decoded_roms[key] = shared  # only now, as another thread may look
    return shared


cdef inline fa_bridge *bridge_of(Engine engine) noexcept nogil:
    return <fa_bridge *>engine._bridge  # C++ modules read the .pxd, and the header is C


@cython.final
cdef class Engine:
    """The engine under one loaded ROM, which keeps it alive. It counts its frames."""

    def __cinit__(self):
        self._bridge = malloc(sizeof(fa_bridge))  # most of it is never touched
        if self._bridge == NULL:
            raise MemoryError("no memory for the frame engine")

    def __init__(self):
        raise TypeError("attach() makes an Engine")

    def __dealloc__(self):
        free(self._bridge)

    cdef bint attached(self) noexcept nogil:
        return self.system() != NULL

    cdef size_t most_bytes(self) noexcept nogil:
        return fa_bridge_most_bytes(bridge_of(self))

    cdef size_t save(self, uint8_t *out) noexcept nogil:
        return fa_bridge_save(bridge_of(self), out)

    cdef void load(self, const uint8_t *saved) noexcept nogil:
        fa_bridge_load(bridge_of(self), saved)

    cdef const uint8_t *pixels(self, bint behind) noexcept nogil:
        cdef fa_frame_buffer *buffer = fa_bridge_buffer(bridge_of(self), behind)
        fa_bridge_draw(bridge_of(self), buffer)
        return buffer.pixels

    cdef bint take_changes(self, const void *reader, uint8_t *rows) noexcept nogil:
        return fa_buffer_take_changes(fa_bridge_buffer(bridge_of(self), False), reader, rows)

    cdef uint8_t *blank_pixels(self, bint behind) noexcept nogil:
        cdef fa_frame_buffer *buffer = fa_bridge_buffer(bridge_of(self), behind)
        fa_buffer_forget(buffer)
        return buffer.pixels

    cdef void complete_video(self) noexcept nogil:
        fa_complete_video(&bridge_of(self).chips)

    cdef void touch_cartridge(self, uint16_t address) noexcept nogil:
        fa_touch_cartridge(&bridge_of(self).chips, address)

    cdef const uint8_t *ram(self) noexcept nogil:
        return bridge_of(self).chips.timer.ram

    cdef void *system(self) noexcept nogil:
        return bridge_of(self).chips.system

    cdef void *generator(self) noexcept nogil:
        return bridge_of(self).chips.system.generator

    @property
    def frames_run(self):
        return bridge_of(self).frames_run

    @property
    def frames_declined(self):
        return bridge_of(self).frames_declined

    @property
    def frames_drawn(self):
        return bridge_of(self).frames_drawn

    @property
    def cartridge(self):
        return fa_cartridge_specs[<int>bridge_of(self).kind].name.decode()

    @property
    def cpu(self):
        return "translator" if (<DecodedRom>self._rom).rom.translation else "interpreter"

    @property
    def backend(self):
        return bridge_of(self).raster.name.decode()


cdef uint8_t *engine_screen(void *interface) noexcept nogil:
    cdef fa_frame_buffer *buffer = fa_bridge_screen(interface) if found_ale else NULL
    return buffer.pixels if buffer else NULL


cdef bint take_screen_changes(void *interface, const void *reader, uint8_t *rows) noexcept nogil:
    cdef fa_frame_buffer *buffer = fa_bridge_screen(interface) if found_ale else NULL
    return buffer != NULL and fa_buffer_take_changes(buffer, reader, rows)


cdef void release(void *engine) noexcept with gil:
    Py_DECREF(<object>engine)


def find_ale():
    """Looks ALE's chips up in ale-py's library. Gives what is missing or out of place, or None."""
    global found_ale
    library = os.fsencode(ale_py._ale_py.__file__)
    cdef const char *missing = fa_bridge_init(library)
    found_ale = missing == NULL
    return None if found_ale else os.fsdecode(missing)


def engine_of(ale):
    """The Engine under an ALEInterface, or None."""
    if not found_ale or not isinstance(ale, ale_py.ALEInterface):
        return None
    cdef void *owner = fa_bridge_owner(inner_object(ale))
    return <Engine>owner if owner else None


def can_translate():
    """Whether this processor has an encoder, and this system lets its code run."""
    return decoded(FA_2K, bytes(fa_cartridge_specs[<int>FA_2K].size), True).rom.translation != NULL


def attach(ale, bint translate=True):
    """Runs the loaded ROM's frames on the engine from now on. None if it cannot run that ROM."""
    if not found_ale or not isinstance(ale, ale_py.ALEInterface):
        return None
    cdef Engine engine = Engine.__new__(Engine)
    cdef fa_bridge *bridge = bridge_of(engine)
    if not fa_bridge_survey(bridge, inner_object(ale)):
        return engine_of(ale)
    cdef DecodedRom rom = decoded(bridge.kind, bridge.chips.image, translate)
    engine._rom = rom
    raster = backend().encode()
    Py_INCREF(engine)
    fa_bridge_attach(bridge, &rom.rom, fa_raster_named(raster), <void *>engine, release)
    return engine
