"""Python's way to csrc/bridge.c, which puts the frame engine under an ALEInterface."""

import os
import weakref

import ale_py

from fastale._core import backend

cimport cython
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport free, malloc

from fastale._ale.nanobind cimport inner_object


cdef extern from "_ale/csrc/bridge.h" nogil:
    ctypedef enum fa_cartridge_kind:
        pass

    ctypedef struct fa_cartridge_spec:
        const char *name
        int size

    ctypedef struct fa_rom:
        pass

    ctypedef struct fa_raster:
        const char *name

    ctypedef struct ale_chips:
        const uint8_t *image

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


cdef object decoded_roms = weakref.WeakValueDictionary()
cdef bint found_ale = False
fa_engine_init()


@cython.final
@cython.internal
cdef class DecodedRom:
    cdef fa_rom rom
    cdef object __weakref__


cdef DecodedRom decoded(fa_cartridge_kind kind, const uint8_t *image):
    key = kind, <bytes>image[:fa_cartridge_specs[<int>kind].size]
    cdef DecodedRom shared = decoded_roms.get(key)
    if shared is None:
        shared = DecodedRom()
        fa_rom_init(&shared.rom, kind, image)
        decoded_roms[key] = shared  # only now, as another thread may look
    return shared


@cython.final
cdef class Engine:
    """The engine under one loaded ROM, which keeps it alive. It counts its frames."""

    cdef fa_bridge *bridge
    cdef DecodedRom rom
    cdef object __weakref__

    def __cinit__(self):
        self.bridge = <fa_bridge *>malloc(sizeof(fa_bridge))  # most of it is never touched
        if self.bridge == NULL:
            raise MemoryError("no memory for the frame engine")

    def __init__(self):
        raise TypeError("attach() makes an Engine")

    def __dealloc__(self):
        free(self.bridge)

    @property
    def frames_run(self):
        return self.bridge.frames_run

    @property
    def frames_declined(self):
        return self.bridge.frames_declined

    @property
    def frames_drawn(self):
        return self.bridge.frames_drawn

    @property
    def cartridge(self):
        return fa_cartridge_specs[<int>self.bridge.kind].name.decode()

    @property
    def backend(self):
        return self.bridge.raster.name.decode()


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


def attach(ale):
    """Runs the loaded ROM's frames on the engine from now on. None if it cannot run that ROM."""
    if not found_ale or not isinstance(ale, ale_py.ALEInterface):
        return None
    cdef Engine engine = Engine.__new__(Engine)
    if not fa_bridge_survey(engine.bridge, inner_object(ale)):
        return engine_of(ale)
    engine.rom = decoded(engine.bridge.kind, engine.bridge.chips.image)
    raster = backend().encode()
    Py_INCREF(engine)
    fa_bridge_attach(
        engine.bridge, &engine.rom.rom, fa_raster_named(raster), <void *>engine, release
    )
    return engine
