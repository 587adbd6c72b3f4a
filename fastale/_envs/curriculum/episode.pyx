"""The backward algorithm's episode: it starts inside a demo and has to keep up with it."""

import dataclasses
import weakref

import numpy as np

from fastale._envs.demos.demo import script_of
from fastale._envs.demos.seeking import seek

cimport cython
from libc.math cimport exp
from libc.stdint cimport INT64_MAX, int64_t, uint8_t

from fastale._episode.episode cimport OUTCOME, Episode, Field, Move, Outcome, OutcomeSpec

cdef enum EndReason:
    GOING_ON, SUCCESS, LAG, GAME_OVER, LIMIT, LIFE_LOST

END_REASONS = (None, "success", "lag", "game_over", "limit", "life_lost")

cdef struct ReplayOutcome:
    Outcome played
    int64_t start
    uint8_t invalid_transition, increase_entropy, random_reset, as_good_as_demo, end_reason

cdef ReplayOutcome sample
cdef object DTYPE = np.asarray(<ReplayOutcome[:1]>&sample).dtype
_KEYS = ("start", "invalid_transition", "increase_entropy", "random_reset")
cdef OutcomeSpec REPLAY_OUTCOME = OutcomeSpec(DTYPE, [
    *OUTCOME.keys,
    *[Field(DTYPE, name) for name in _KEYS],
    Field(DTYPE, "end_reason", labels=END_REASONS, shown_with="end_reason"),
    Field(DTYPE, "as_good_as_demo", shown_with="end_reason"),
])


def lowest_ahead(values, width):
    """For each i, the least of values[i:i + width]."""
    lowest, covered = np.array(values), 1
    while covered < min(width, len(values)):
        shift = min(covered, width - covered)
        lowest[:-shift] = np.minimum(lowest[:-shift], lowest[shift:])
        covered += shift
    return lowest


_lowest_in_use = weakref.WeakValueDictionary()


cdef lowest_within(demo, lag):
    """The demo's lowest score in each stretch of 2 * lag + 1 steps. Its envs share one array."""
    lowest = _lowest_in_use.get((demo, lag))
    if lowest is None:
        lowest = _lowest_in_use[demo, lag] = lowest_ahead(demo.returns, 2 * lag + 1)
    return lowest


def endings(records):
    """The start of each episode that ended in these records, and whether it matched the demo."""
    ended = records[(records["end_reason"] != GOING_ON) & (records["played"]["repeated"] == 0)]
    return zip(ended["start"].tolist(), ended["as_good_as_demo"].astype(bool).tolist(), strict=True)


@cython.final
cdef class ReplayResetEpisode(Episode):
    """ReplayResetEpisode(game, config, demo, options, starting_points, index)

    It starts at `starting_points[index]`, which others may change. Counts are in demo steps,
    and one of its own steps is `stride` of those.
    """

    cdef object demo, options, starting_points
    cdef const uint8_t[::1] script
    cdef const double[::1] scores, lowest_nearby
    cdef int index, stride, demo_skip
    cdef int64_t length, position, steps_left, allowed_lag, entropy_steps, max_steps
    cdef double deficit, peak
    cdef bint loses_points, succeeded
    cdef ReplayOutcome record

    def __init__(self, game, config, demo, options, starting_points, index):
        # Here the step limit counts from the start, not from the beginning of the game.
        super().__init__(game, dataclasses.replace(config, max_steps=None))
        self.config, self.spec = config, REPLAY_OUTCOME.with_keys(*config.optional_info_keys)
        self.max_steps = config.max_steps or INT64_MAX
        self.demo, self.options = demo, options
        self.starting_points, self.index = starting_points, index
        self.script, self.scores = script_of(demo)
        self.lowest_nearby = lowest_within(demo, options.allowed_lag)
        self.length, self.demo_skip = len(demo), demo.frame_skip
        self.stride = config.frame_skip // demo.frame_skip
        self.peak, self.loses_points = np.max(demo.returns), np.min(np.diff(self.scores)) < 0
        self.allowed_lag, self.deficit = options.allowed_lag, options.allowed_score_deficit
        self.entropy_steps = options.inc_entropy_threshold

    cdef const Outcome *outcome(self) noexcept nogil:
        return &self.record.played

    cdef bint ended(self) noexcept nogil:
        return self.record.end_reason != GOING_ON

    cdef int reset(self) except -1 nogil:
        cdef int64_t start = self.go_to_start()
        self.start_here(start == 0)
        self.record = ReplayOutcome(
            Episode.outcome(self)[0], start, False, False, False, False, GOING_ON
        )
        self.succeeded = False
        return 0

    cdef int64_t go_to_start(self) except -1 with gil:
        """Draws the start, and seeks to it. That needs the GIL, but releases it while playing."""
        options, generator = self.options, self.randomness.generator
        start = int(self.starting_points[self.index])
        if generator.random() < options.frac_sample:
            start = int(generator.integers(start, self.length))
        warm_up = min(options.reset_steps_ignored, start) // self.stride * self.stride
        try:
            seek(self, self.demo, start - warm_up)
        except BaseException:  # such as Ctrl-C, which leaves the game somewhere on the way
            self.abandon()
            raise
        self.position = start - warm_up
        return start

    cdef Move move(self, int action, float strength) noexcept nogil:
        cdef Move move = Episode.move(self, action, strength)
        if self.position < self.record.start:
            move.script = &self.script[self.position * self.demo_skip]
        return move

    cdef int step(self, Move move) except -1 nogil:
        cdef ReplayOutcome *record = &self.record
        cdef bint warming_up = move.script != NULL
        Episode.step(self, move)
        record.played = Episode.outcome(self)[0]
        record.invalid_transition = warming_up
        record.increase_entropy = self.position < record.start + self.entropy_steps
        self.position += self.stride

        cdef EndReason reason = GOING_ON if warming_up else self.judge()
        if self.position - record.start >= self.max_steps:
            record.played.truncated = record.played.game_over = True
        if record.played.terminated:
            reason = GAME_OVER if self.game_over() else LIFE_LOST
        elif not reason and record.played.truncated:
            reason = LIMIT
        record.end_reason, record.played.ends_game = reason, reason != GOING_ON
        record.played.terminated |= reason == LAG
        record.played.truncated |= reason == SUCCESS
        record.random_reset = reason == SUCCESS
        record.as_good_as_demo = self.succeeded or self.matches(
            self.scores[self.length], reason == GAME_OVER
        )
        return 0

    cdef bint reaches(self, double score) noexcept nogil:
        return self.record.played.score >= score - self.deficit

    cdef bint matches(self, double score, bint game_over) noexcept nogil:
        """Whether the agent has that score. If the start had it and points can be lost, the agent
        must also keep it to the end."""
        cdef bint earned = score - self.deficit > self.scores[self.record.start]
        cdef bint lasted = game_over or self.position >= self.length
        return self.reaches(score) and (earned or lasted or not self.loses_points)

    cdef EndReason judge(self) noexcept nogil:
        cdef int64_t played = self.position - 1
        if self.succeeded:
            self.steps_left -= self.stride
            return SUCCESS if self.steps_left <= 0 else GOING_ON
        # From a start after the demo's peak, its final score is the one to match.
        if self.matches(self.peak, False) or (
            self.position >= self.length and self.reaches(self.scores[self.length])
        ):
            self.succeeded = True
            self.steps_left = <int64_t>exp(7 * self.randomness.uniform())
        elif played > self.allowed_lag and not self.reaches(
            self.lowest_nearby[min(played - self.allowed_lag, self.length - 1)]
        ):
            return LAG
        return GOING_ON
