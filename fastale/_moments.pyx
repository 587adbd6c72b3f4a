"""Moves an episode in time: saves and loads its moments, and plays frames from a demo."""

from collections import namedtuple

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from fastale cimport _ale_state as states
from fastale._console cimport Twister
from fastale._emulator cimport RAM_BYTES
from fastale._episode cimport CAPTURE, FIRE_STEPS, PUSH, Episode, Progress
from fastale._machine cimport Snapshot

# All of an episode but its NumPy generator. `counters` is a dict, and the rest are bytes.
Moment = namedtuple("Moment", "state screens pooled stack twister counters")

cdef enum:
    ACTION_CODES = 18
    FRAMES_BETWEEN_SIGNALS = 256


def save_machine(Episode episode not None):
    """The emulator alone, which suits any Config."""
    cdef Snapshot snapshot
    with nogil:
        episode.machine.save(snapshot)
    return snapshot


def load_machine(Episode episode not None, Snapshot snapshot):
    with nogil:
        episode.machine.load(snapshot)


def check_machine(Episode episode not None, Snapshot snapshot):
    states.check(snapshot.first, episode.console.chosen_state, episode.rom.size)
    episode.machine.check_screens(snapshot.second)


def save(Episode episode not None):
    pooled, stack, next_slot = episode.observer.save()
    counters = dict(episode.progress, held=episode.console.held, next_slot=next_slot)
    twister = (<char *>&episode.console.twister)[:sizeof(Twister)]
    return Moment(*save_machine(episode), pooled, stack, twister, counters)


def check(Episode episode not None, moment):
    """Raises ValueError for a moment that load() could not take safely."""
    cdef Twister twister
    cdef Progress progress
    cdef int held, next_slot
    try:
        progress = moment.counters
        held, next_slot = moment.counters["held"], moment.counters["next_slot"]
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"the saved counters are damaged: {error}") from None
    if not 0 <= held < ACTION_CODES or progress.steps < 0:
        raise ValueError("the saved counters are out of range")
    twister.oldest = 624
    if len(moment.twister) == sizeof(Twister):
        memcpy(&twister, <const char *>moment.twister, sizeof(Twister))
    if twister.oldest >= 624:
        raise ValueError("the saved sticky-action generator is damaged")
    check_machine(episode, (moment.state, moment.screens))
    episode.observer.check(moment.pooled, moment.stack, next_slot)


def load(Episode episode not None, moment, bint with_randomness):
    load_machine(episode, (moment.state, moment.screens))
    episode.observer.load(moment.pooled, moment.stack, moment.counters["next_slot"])
    episode.progress = moment.counters
    episode.console.held = moment.counters["held"]
    if with_randomness:
        memcpy(&episode.console.twister, <const char *>moment.twister, sizeof(Twister))
    elif not episode.started:
        episode.console.twister.seed(episode.ale_seed)
    episode.started = True
    episode.logging = False
    episode.adopt_progress()


def play_blind(Episode episode not None, const uint8_t[::1] codes):
    """Plays one frame for each code, without looking at the screen."""
    cdef Py_ssize_t start, frame
    for start in range(0, len(codes), FRAMES_BETWEEN_SIGNALS):
        with nogil:
            for frame in range(start, min(start + FRAMES_BETWEEN_SIGNALS, codes.shape[0])):
                episode.play_frame(codes[frame], True)
        PyErr_CheckSignals()


def play_opening(Episode episode not None, const uint8_t[::1] codes):
    """Plays the frames of a recorded reset, and starts the stack as that reset would."""
    cdef int skip = episode.rules.frame_skip
    cdef bint pooled = episode.rules.fire == FIRE_STEPS and len(codes) >= 2 * skip
    episode.console.held = 0
    play_blind(episode, codes[:len(codes) - (skip if pooled else 0)])
    episode.observer.capture_alone(episode.machine.screen())
    if pooled:
        episode.play_step(0, &codes[len(codes) - skip], skip, False, CAPTURE)
    episode.observer.start()


def play_watching(Episode episode not None, const uint8_t[::1] codes):
    """Plays steps and stacks their frames. If they do not come out even, the first is short."""
    cdef Py_ssize_t done = 0
    cdef int frames, skip = episode.rules.frame_skip
    with nogil:
        while done < codes.shape[0]:
            frames = (codes.shape[0] - done) % skip or skip
            episode.play_step(0, &codes[done], frames, False, PUSH)
            done += frames


def set_progress(Episode episode not None, steps, frame_origin, raw_reward, score):
    episode.progress = Progress(
        steps=steps, frame_origin=frame_origin, lives_seen=episode.machine.lives(), life_lost=False,
        ended=episode.machine.game_over(), raw_reward=raw_reward, score=score,
    )


def trace(Episode episode not None, const uint8_t[::1] codes, int frames):
    """Plays steps of `frames` codes until game over, and gives each one's reward and RAM."""
    cdef Py_ssize_t done = 0, steps = len(codes) // frames, frame
    cdef double[::1] rewards = np.zeros(steps)
    cdef uint8_t[:, ::1] rams = np.zeros((steps, RAM_BYTES), np.uint8)
    with nogil:
        while done < steps and not episode.machine.game_over():
            episode.progress.raw_reward = 0
            for frame in range(done * frames, (done + 1) * frames):
                episode.play_frame(codes[frame], True)
            rewards[done] = episode.progress.raw_reward
            memcpy(&rams[done, 0], episode.machine.ram(), RAM_BYTES)
            done += 1
    return rewards.base[:done], rams.base[:done]


def ram(Episode episode not None):
    return <bytes>episode.machine.ram()[:RAM_BYTES]


def game_over(Episode episode not None):
    return <bint>episode.machine.game_over()


def start_log(Episode episode not None):
    """From now on, notes the action that each frame really gets. Loading a moment ends this."""
    episode.logging = True


def read_log(Episode episode not None):
    """The action codes since the game began, or None if the log has ended."""
    return (<char *>episode.log.data())[:episode.log.size()] if episode.logging else None
