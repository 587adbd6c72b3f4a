"""The backward algorithm's episode: it starts inside a demo and has to keep up with it."""

import numpy as np

from fastale.seeking import seek

cimport cython
from libc.math cimport exp
from libc.stdint cimport INT64_MAX, int64_t, uint8_t

from fastale._episode cimport Episode

cdef enum EndReason:
    GOING_ON, SUCCESS, LAG, GAME_OVER, LIMIT, LIFE_LOST

END_REASONS = (None, "success", "lag", "game_over", "limit", "life_lost")


def lowest_ahead(values, width):
    """For each i, the least of values[i:i + width]."""
    lowest, covered = np.array(values), 1
    while covered < min(width, len(values)):
        shift = min(covered, width - covered)
        lowest[:-shift] = np.minimum(lowest[:-shift], lowest[shift:])
        covered += shift
    return lowest


cdef int go_to_start(ReplayEpisode episode) except -1 with gil:
    options, generator, demo = episode.options, episode.generator, episode.demo
    start = int(episode.starting_points[episode.index])
    if generator.random() < options.frac_sample:
        start = int(generator.integers(start, len(demo)))
    warm_up = min(options.reset_steps_ignored, start) // episode.stride * episode.stride
    try:
        seek(episode, demo, start - warm_up)
    except BaseException:  # such as Ctrl-C, which leaves the game somewhere on the way
        episode.started = False
        raise
    episode.outcome.start, episode.position = start, start - warm_up
    return 0


@cython.final
cdef class ReplayEpisode(Episode):
    """ReplayEpisode(game, config, demo, options, starting_points, index)

    It starts at `starting_points[index]`, which others may change. Counts are in demo steps,
    and one of its own steps is `stride` of those.
    """

    cdef object demo, options, starting_points
    cdef const uint8_t[::1] script
    cdef const double[::1] scores, lowest_nearby
    cdef int index, stride, demo_skip
    cdef int64_t length, position, steps_left, allowed_lag, entropy_steps, max_steps
    cdef double deficit, peak
    cdef bint succeeded

    def __init__(self, game, config, demo, options, starting_points, index):
        super().__init__(game, config)
        self.demo, self.options = demo, options
        self.starting_points, self.index = starting_points, index
        self.script, self.scores = demo._codes, demo._scores
        self.lowest_nearby = lowest_ahead(demo.returns, 2 * options.allowed_lag + 1)
        self.length, self.demo_skip = len(demo), demo.frame_skip
        self.stride = config.frame_skip // demo.frame_skip
        self.peak = np.max(demo.returns)
        self.allowed_lag, self.deficit = options.allowed_lag, options.allowed_score_deficit
        self.entropy_steps = options.inc_entropy_threshold
        # Here the step limit counts from the start, not from the beginning of the game.
        self.max_steps, self.rules.max_steps = self.rules.max_steps, INT64_MAX

    cdef int reset(self) except -1 nogil:
        cdef int noops
        go_to_start(self)
        if self.outcome.start == 0:
            noops = self.draw_noops()
            for _ in range(noops):
                self.play_frame(0, False)
            if noops:
                self.observer.capture_alone(self.machine.screen())
                self.observer.start()
        self.succeeded = False
        self.outcome.invalid_transition = self.outcome.increase_entropy = False
        self.outcome.random_reset = self.outcome.as_good_as_demo = False
        self.outcome.end_reason = GOING_ON
        return self.finish_reset()

    cdef int start_step(self, int action) except -1 nogil:
        return 0 if self.position < self.outcome.start else Episode.start_step(self, action)

    cdef int step(self, int action) except -1 nogil:
        cdef bint warming_up = self.position < self.outcome.start
        self.outcome.invalid_transition = warming_up
        self.outcome.increase_entropy = self.position < self.outcome.start + self.entropy_steps
        self.advance(
            self.codes[action], &self.script[self.position * self.demo_skip] if warming_up else NULL
        )
        self.position += self.stride

        cdef EndReason reason = GOING_ON if warming_up else self.judge()
        if self.outcome.terminated:
            reason = GAME_OVER if self.machine.game_over() else LIFE_LOST
        elif not reason and (
            self.outcome.truncated or self.position - self.outcome.start >= self.max_steps
        ):
            reason = LIMIT
        self.outcome.end_reason = reason
        self.outcome.terminated |= reason == LAG
        self.outcome.truncated |= reason == SUCCESS or reason == LIMIT
        self.outcome.random_reset = reason == SUCCESS
        self.outcome.as_good_as_demo = self.succeeded or self.reaches(self.scores[self.length])
        self.progress.ended = reason != GOING_ON
        return 0

    cdef bint reaches(self, double score) noexcept nogil:
        return self.progress.score >= score - self.deficit

    cdef EndReason judge(self) noexcept nogil:
        cdef int64_t played = self.position - 1
        if self.succeeded:
            self.steps_left -= self.stride
            return SUCCESS if self.steps_left <= 0 else GOING_ON
        # From a start after the demo's peak, its final score is the one to match.
        if self.reaches(self.peak) or (
            self.position >= self.length and self.reaches(self.scores[self.length])
        ):
            self.succeeded = True
            self.steps_left = <int64_t>exp(7 * self.bits.next_double(self.bits.state))
        elif played > self.allowed_lag and not self.reaches(
            self.lowest_nearby[min(played - self.allowed_lag, self.length - 1)]
        ):
            return LAG
        return GOING_ON

    cdef dict info(self):
        cdef dict info = Episode.info(self)
        info["start"] = self.outcome.start
        info["invalid_transition"] = <bint>self.outcome.invalid_transition
        info["increase_entropy"] = <bint>self.outcome.increase_entropy
        info["random_reset"] = <bint>self.outcome.random_reset
        if self.outcome.end_reason:
            info["end_reason"] = END_REASONS[self.outcome.end_reason]
            info["as_good_as_demo"] = <bint>self.outcome.as_good_as_demo
        return info
