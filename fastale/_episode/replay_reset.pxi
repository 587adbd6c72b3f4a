# ReplayResetEnv's episode: it starts inside a demo, and has to keep up with it.

cdef enum EndReason:
    GOING_ON, SUCCESS, LAG, GAME_OVER, LIMIT, LIFE_LOST

END_REASONS = (None, "success", "lag", "game_over", "limit", "life_lost")

cdef struct ReplayOutcome:
    Outcome played
    int64_t start
    uint8_t invalid_transition, increase_entropy, random_reset, as_good_as_demo, end_reason

cdef ReplayOutcome replay_sample
cdef object REPLAY_DTYPE = np.asarray(<ReplayOutcome[:1]>&replay_sample).dtype
_REPLAY_KEYS = ("start", "invalid_transition", "increase_entropy", "random_reset")
cdef OutcomeSpec REPLAY_OUTCOME = OutcomeSpec(REPLAY_DTYPE, [
    *OUTCOME.keys,
    *[Field(REPLAY_DTYPE, name) for name in _REPLAY_KEYS],
    Field(REPLAY_DTYPE, "end_reason", labels=END_REASONS, shown_with="end_reason"),
    Field(REPLAY_DTYPE, "as_good_as_demo", shown_with="end_reason"),
])


@cython.final
cdef class ReplayResetEpisode(Episode):
    """ReplayResetEpisode(game, config, demo, options, script, scores, lowest_nearby, go_to_start)

    `go_to_start(episode)` seeks, and gives the start and the position where its warm-up begins.
    Counts are in demo steps, and one of its own steps is `stride` of those.
    """

    cdef readonly object options
    cdef object go_to_start
    cdef const uint8_t[::1] script
    cdef const double[::1] scores, lowest_nearby
    cdef int stride, demo_skip
    cdef int64_t length, position, steps_left, allowed_lag, entropy_steps, max_steps
    cdef double deficit, peak
    cdef bint loses_points, succeeded
    cdef ReplayOutcome record

    def __init__(self, game, config, demo, options, script, scores, lowest_nearby, go_to_start):
        # Here the step limit counts from the start, not from the beginning of the game.
        super().__init__(game, dataclasses.replace(config, max_steps=None))
        self.config, self.spec = config, REPLAY_OUTCOME.with_keys(*config.optional_info_keys)
        self.max_steps, self.go_to_start = config.max_steps or INT64_MAX, go_to_start
        self.script, self.scores, self.lowest_nearby = script, scores, lowest_nearby
        self.length, self.demo_skip = len(demo), demo.frame_skip
        self.stride = config.frame_skip // self.demo_skip
        self.peak, self.loses_points = demo.returns.max(), np.diff(scores).min() < 0
        self.options = options
        self.allowed_lag, self.deficit = options.allowed_lag, options.allowed_score_deficit
        self.entropy_steps = options.inc_entropy_threshold

    cdef const Outcome *outcome(self) noexcept nogil:
        return &self.record.played

    cdef bint ended(self) noexcept nogil:
        return self.record.end_reason != GOING_ON

    cdef int reset(self) except -1 nogil:
        cdef int64_t start
        with gil:  # which seeking releases while it plays
            start, self.position = self.go_to_start(self)
        self.start_here(start == 0)
        self.record = ReplayOutcome(
            Episode.outcome(self)[0], start, False, False, False, False, GOING_ON
        )
        self.succeeded = False
        return 0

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

    cdef dict loose_ends(self):
        return {
            "replay_outcome": values_of(&self.record, REPLAY_DTYPE),
            "position": self.position,
            "steps_left": self.steps_left,
            "succeeded": self.succeeded,
        }

    cdef checked_loose_ends(self, values):
        record = self.spec.record_from(values["replay_outcome"])
        start = integer("the saved start", record["start"], 0, self.length - 1)
        position = integer("the saved position", values["position"], 0, INT64_MAX // 2)
        if position < start and (start - position) % self.stride:
            raise ValueError("the saved position is between two steps")
        steps_left = integer("steps_left", values["steps_left"], -INT32_MAX, INT32_MAX)
        return record, position, steps_left, flag("succeeded", values["succeeded"])

    cdef int take_loose_ends(self, checked) except -1:
        record, self.position, self.steps_left, self.succeeded = checked
        memcpy(&self.record, (<cnp.ndarray>record).data, sizeof(ReplayOutcome))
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
