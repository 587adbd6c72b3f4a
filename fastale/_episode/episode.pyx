"""This folder's compiled module. episode.pxd has the contract, and rules.pxi the heart of it."""

import copy
import dataclasses
import math
import operator
import zlib
from functools import lru_cache

import numpy as np

from fastale._ale.calls import Borrowed, emulator_for
from fastale._base.checks import flag, indices, integer, is_sequence, seed_or_none, writable_array
from fastale._base.errors import ResetNeeded
from fastale._core import backend, quantizer
from fastale._emulator.emulator import rom_of
from fastale._episode import continuous, games
from fastale._episode.stored import StoredEpisodeState, record_of, values_in
from fastale._options.advice import known_options
from fastale._options.config import CELL_SIZE, PIXEL_OPTIONS, Config
from fastale._options.presets import configure
from fastale._options.presses import presses_in

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport exp, isfinite
from libc.stdint cimport INT32_MAX, INT64_MAX, UINT32_MAX, int32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from fastale._base.storage.delta cimport pack_screens, unpack_screens
from fastale._base.storage.strings cimport copied
from fastale._base.threads.pool cimport Guard, check_interrupt
from fastale._core cimport (
    FA_MAX_SCREEN_HEIGHT, FA_SCREEN_WIDTH, Quantizer, Recipe, fa_align, fa_kernels, fa_screens,
    kernels_in_use,
)
from fastale._emulator.emulator cimport (
    ACTION_CODES, EMULATOR_BYTES, NOOP, EmulatorState, as_stored, from_stored_pair, wrapped_state
)
from fastale._emulator.machine cimport FA_TWISTER_WORDS, fa_twister, fa_twister_seed
from fastale._episode.rules cimport (
    BY_FRAME, BY_START, BY_STEP, CONTINUE, FLAG, IGNORE, RESTART, rules_of
)

cnp.import_array()

include "observe/observer.pxi"
include "observe/frame_buffer.pxi"
include "observe/stacked.pxi"
include "observe/pixels.pxi"
include "observe/cells.pxi"
include "observe/pipeline.pxi"
include "outcome.pxi"
include "randomness.pxi"
include "state.pxi"
include "rules.pxi"
include "suspension.pxi"
include "scripted.pxi"
include "guarded.pxi"
include "replay_reset.pxi"
