from libc.stdint cimport int64_t, uint8_t, uint32_t
from libcpp.vector cimport vector
from numpy.random cimport bitgen_t

from fastale._console cimport Console
from fastale._machine cimport Machine
from fastale._observer cimport CellMaker, Observer

cdef enum LifeLoss:
    IGNORE, RESTART, CONTINUE, FLAG

cdef enum Fire:
    NO_FIRE, FIRE_STEPS, FIRE_FRAMES

# What a step does with its screens.
cdef enum Pixels:
    SKIP, CAPTURE, PUSH

cdef struct Rules:
    int frame_skip, frames_pooled, lead_frames, noop_min, noop_max
    int64_t max_frames, max_steps
    double reward_bound
    LifeLoss life_loss
    Fire fire
    bint lives_cut_steps, count_last_life, count_reset_frames, resume_by_frame, stale_ending

# With the emulator and the pixels, this is all that a checkpoint needs of an episode.
cdef struct Progress:
    int steps, frame_origin, lives_seen
    bint life_lost, ended
    double raw_reward, score

# What the last reset or step has to report. The fields from `start` on are a replay's.
cdef struct Outcome:
    double reward, raw_reward, score
    int64_t lives, episode_frame_number, frame_number
    uint8_t terminated, truncated, game_over
    int64_t start
    uint8_t invalid_transition, increase_entropy, random_reset, as_good_as_demo, end_reason


cdef class Episode:
    cdef readonly object config, rom, seeds
    cdef readonly Console console
    cdef readonly Observer observer
    cdef readonly bint started, new_game
    cdef Machine machine
    cdef CellMaker cells
    cdef Rules rules
    cdef Progress progress
    cdef Outcome outcome
    cdef vector[int] codes
    cdef Pixels step_pixels
    cdef bint mid_step, cut_early

    cdef object _generator, seeded_state
    cdef bitgen_t *bits
    cdef uint32_t ale_seed
    cdef bint seeded
    cdef int fixed_noops

    cdef bint logging
    cdef vector[uint8_t] log

    cdef int at_limit(self) except -1 nogil
    cdef int game_ended(self) except -1 nogil
    cdef int lost_life(self, bint count_last) except -1 nogil
    cdef int play_frame(self, int code, bint scripted) except -1 nogil
    cdef int play_step(
        self, int code, const uint8_t *script, int frames, bint watch_lives, Pixels pixels,
        bint cut=*,
    ) except -1 nogil
    cdef int report(self) except -1 nogil
    cdef int adopt_progress(self) except -1 nogil
    cdef int lead_in(self, int code, const uint8_t *script) except -1 nogil
    cdef int advance(self, int code, const uint8_t *script) except -1 nogil
    cdef int start_step(self, int action) except -1 nogil
    cdef int step(self, int action) except -1 nogil

    cdef int draw_noops(self) noexcept nogil
    cdef int start_game(self) except -1 nogil
    cdef int play_or_restart(self, int code) except -1 nogil
    cdef int begin(self, bint same_game, bint capture) except -1 nogil
    cdef int press_fire(self) except -1 nogil
    cdef int finish_reset(self) except -1 nogil
    cdef int reset(self) except -1 nogil
    cdef dict info(self)
