# The rules of reset and step. episode.pxd has the contract.


cdef class Episode:
    """Episode(game, config, emulator=None, observer=None)

    By default it loads an emulator of its own, and observes what the Config says.
    """

    def __init__(self, game, config, emulator=None, observer=None):
        self.emulator = emulator or emulator_for(game)
        self.emulator.choose(config.mode, config.difficulty, config.repeat_action_probability)
        self.config, self.rom = config, self.emulator.rom
        self.spec = OUTCOME.with_keys(*config.optional_info_keys)
        self.observer = observer or observer_for(self.rom, config)
        if config.cell_size:
            self.cell = ScreenCell(self.rom, config.cell_size, config.cell_depth)
        codes = self.rom.actions(config.action_set)
        for code in codes:
            self._action_codes.push_back(code)
        self.action_count = len(codes)
        if config.continuous:
            self.emulator.require_strengths()
            self.continuous_threshold = config.continuous_action_threshold
        presses = presses_in(config.fire_reset, self.rom.actions(bool(config.action_set)))
        self._presses.early_frames, self._presses.frames, self._presses.steps = presses
        self._rules = rules_of(config, presses)
        if config.count_reset_frames and self._rules.max_frames <= self.reset_frames:
            raise ValueError(
                f"max_num_frames_per_episode={self._rules.max_frames} leaves nothing to play: "
                f"resetting {game.name} alone takes {self.reset_frames} frames"
            )
        self.randomness = Randomness()
        self._fixed_noops = -1

    def limit_episodes(self, steps):
        """Truncates as Gymnasium's TimeLimit would: each episode, whatever the game does."""
        self._rules.max_episode_steps = steps

    def imitate(self, peer):
        """Takes on the quirks that the peer's preset leaves out.

        ALE quirk: its vector env misses a life that is won and lost within a step. EnvPool keeps
        a game that ends at a reset's last press, and keeps the step count of one that ends before.
        """
        self._rules.lives_since_step_began = peer == "ale"
        self._rules.resets_as_envpool = peer == "envpool"

    # A step

    cdef Move move(self, int action, float strength) noexcept nogil:
        cdef Move move = new_move(self._action_codes[action], NULL)
        move.strength = strength
        return move

    cdef int step(self, Move move) except -1 nogil:
        cdef Progress *progress = &self._progress
        cdef int64_t lives = self._outcome.lives
        self._hold_as_step(&move, self._rules.frame_skip, self._rules.lives_cut_steps)
        if self._rules.lives_after_steps:
            move.life_lost = self._lost_life()
        if not self._rules.cut_steps and move.script == NULL:
            # ALE quirk: it draws sticky actions for the frames after a game's end too.
            for _ in range(move.played, self._rules.frame_skip):
                self.emulator.stick(move.code, move.strength)
        progress.life_lost, progress.raw_reward = move.life_lost, move.reward
        progress.steps += progress.steps < INT32_MAX
        progress.episode_steps += progress.episode_steps < INT32_MAX
        self._report()
        self._outcome.lives_changed = self._outcome.lives != lives
        if self._rules.lives_since_step_began:
            progress.lives_seen = self._outcome.lives
        progress.ended = self._outcome.terminated or self._outcome.truncated
        return 0

    cdef int _hold_as_step(self, Move *move, int frames, bint watch_lives) except -1 nogil:
        cdef Watching watching
        self._hold_watched(move, frames, watch_lives, &watching, True)
        self.observer.advance(&watching)
        return 0

    cdef int _hold_watched(
        self, Move *move, int frames, bint watch_lives, Watching *watching, bint unplayed_too
    ) except -1 nogil:
        """Plays the move, and has the observer watch its last frames."""
        cdef int frame
        watching.taken = 0
        for frame in range(max(frames - self.observer.span, 0), frames):
            self._hold(move, frame + 1, watch_lives)
            watching.cut, watching.unplayed = move.cut, move.played <= frame
            if unplayed_too or not watching.unplayed:
                self.observer.watch(self.emulator, watching)
        return 0

    cdef int _hold(self, Move *move, int until, bint watch_lives) except -1 nogil:
        """Plays on until the move has had that many frames, or is cut short."""
        cdef bint scripted = move.script != NULL
        while move.played < until and not move.cut:
            if scripted:
                move.code = move.script[move.played]
            move.reward += self._play_frame(move.code, move.strength, scripted)
            move.played += 1
            move.life_lost = watch_lives and self._lost_life()
            move.cut = move.life_lost or (self.game_over() if scripted else self._game_ended())
        return 0

    cdef int _play_frame(self, int code, float strength, bint scripted) except? RAISED nogil:
        """Gives the frame's reward, and adds its points to the score."""
        if scripted:
            self.emulator.sticky.action, self.emulator.sticky.strength = code, 1
        else:
            self.emulator.stick(code, strength)
            if self._at_limit():
                return 0
        if self.emulator.game_over():
            return 0
        if self._logging:
            self._log.push_back(self.emulator.sticky.action)
        cdef int reward = self.emulator.act()
        self._progress.score += self.emulator.points_won(reward)
        return reward

    cdef int _lost_life(self) except -1 nogil:
        cdef int before = self._progress.lives_seen, lives = self.emulator.lives()
        if not self._rules.lives_since_step_began:
            self._progress.lives_seen = lives
        return lives < before and (lives > 0 or self._rules.count_last_life)

    cdef int _game_ended(self) except -1 nogil:
        return self.emulator.game_over() or self._at_limit()

    cdef int _at_limit(self) except -1 nogil:
        cdef int64_t frames = self.emulator.episode_frame_number()
        if not self._rules.count_reset_frames:
            frames -= self._progress.frame_origin
        return frames >= self._rules.max_frames or self._progress.steps >= self._rules.max_steps

    cdef int _report(self) except -1 nogil:
        cdef Outcome *outcome = &self._outcome
        cdef bint over = self.emulator.game_over()
        cdef double bound = self._rules.reward_bound
        outcome.raw_reward, outcome.score = self._progress.raw_reward, self._progress.score
        outcome.reward = min(max(outcome.raw_reward, -bound), bound)
        outcome.lives = self.emulator.lives()
        outcome.frame_number = self.emulator.frame_number()
        outcome.episode_frame_number = self.emulator.episode_frame_number()
        outcome.whole_score = outcome.score + self._progress.opening_score
        outcome.whole_frames = outcome.episode_frame_number - self._progress.first_frame
        outcome.terminated = over or self._progress.life_lost
        outcome.truncated = self._at_limit()
        outcome.game_over = over or outcome.truncated
        outcome.truncated |= self._progress.episode_steps >= self._rules.max_episode_steps
        outcome.steps, outcome.episode_steps = self._progress.steps, self._progress.episode_steps
        outcome.over = over
        outcome.ends_game = (outcome.terminated or outcome.truncated) and not self._resumes()
        outcome.from_reset = outcome.new_stack = outcome.lives_changed = False
        if self._rules.ram_in_info:
            memcpy(outcome.ram, self.emulator.ram(), RAM_BYTES)
        return 0 if self.cell is None else self.show_to(self.cell)

    # A reset

    def reseed(self, seed):
        """Restarts both generators as Gymnasium's AtariEnv would, and leaves the game alone."""
        self.randomness.seed(seed)
        self.seed_stickiness(self.randomness.ale_seed)

    cdef void seed_stickiness(self, uint32_t seed) noexcept nogil:
        fa_twister_seed(&self.emulator.sticky.generator, seed)

    def prepare_reset(self, seed, noops):
        """Gives the next reset its arguments, which the caller has checked."""
        self._seeded = seed is not None
        self._fixed_noops = -1 if noops is None else noops
        if self._seeded:
            self.reseed(seed)

    def seed_as_peers(self, seed, bint divides_draws=False):
        """The next reset loads the ROM with this seed, which also starts the no-ops' MT19937."""
        self.randomness.seed_twister(seed, divides_draws)
        self.started = self._progress.life_lost = False

    def choose_reset(self, bint goes_on):
        """The next reset starts a new game, or goes on as after a lost life if it can."""
        goes_on &= self.started and self._rules.life_loss == CONTINUE and not self._game_ended()
        self._progress.life_lost = goes_on
        self._outcome.game_over &= not goes_on

    cdef int reset(self) except -1 nogil:
        cdef bint same_game = self._resumes() and not self._seeded
        self.new_game, self._resuming = False, same_game
        if same_game and self._rules.life_loss == FLAG:
            return self._finish_reset(False)
        self._open(same_game, True)
        for code in self._presses.frames:
            if self._rules.resets_as_envpool:
                self._play_frame(code, 1, False)
            else:
                self._play_or_restart(code)
        if not self._presses.frames.empty():
            self.observer.watch_alone(self.emulator)
        self._press_steps()
        if self.observer.blind:  # RAM is always current, where pixels may lag as the wrappers' do
            self.observer.watch_alone(self.emulator)
        if self.new_game:
            self._progress.opening_score, self._progress.score = self._progress.score, 0
            self._progress.frame_origin = self.emulator.episode_frame_number()
        cdef bint new_stack = self.new_game or self._rules.resume == BY_STEP
        if new_stack:
            self.observer.begin()
        else:
            self.observer.advance(NULL)
        return self._finish_reset(new_stack)

    cdef bint _resumes(self) noexcept nogil:
        return (
            self._progress.life_lost
            and self._rules.life_loss != RESTART
            and not self._outcome.game_over
        )

    cdef int _open(self, bint same_game, bint watched) except -1 nogil:
        """Goes on after a lost life, or starts a game. Then come the early presses and no-ops."""
        cdef bint alone = True
        cdef int noops = 0
        if same_game and self._rules.resume == BY_FRAME:
            self._play_frame(NOOP, 1, False)
        elif same_game and self._rules.resume == BY_STEP:
            self._step_in_reset(new_move(NOOP, NULL), watched, False)
            alone = self._game_ended()
            same_game = not alone
        if not same_game:
            self._start_game()
        for code in self._presses.early_frames:
            self._play_or_restart(code)
            alone = True
        if not same_game or self._rules.resume == BY_START:
            noops = self._draw_noops(self._rules.replaced_noops)
        for _ in range(0 if self._rules.noop_steps else noops):
            self._play_or_restart(NOOP)
        if watched and alone:
            self.observer.watch_alone(self.emulator)
        if self._rules.noop_steps:
            self._play_noop_steps(noops, watched)
        self._progress.lives_seen = self.emulator.lives()
        return 0

    cdef int _play_noop_steps(self, int count, bint watched) except -1 nogil:
        """As in Dopamine, a step that is cut short starts the game again."""
        for _ in range(count):
            self._progress.lives_seen = self.emulator.lives()
            if self._step_in_reset(new_move(NOOP, NULL), watched, self._rules.lives_cut_steps):
                self._start_game()
                if watched:
                    self.observer.watch_alone(self.emulator)
        return 0

    cdef int _start_game(self) except -1 nogil:
        if self._resuming and not self.new_game:
            self._report()
            self._ending_in_reset = self._outcome
        # The wrappers pass their seed on to every game that starts within one reset.
        if self._seeded:
            self.randomness.rewind()
        if self._seeded or not self.started:
            self.emulator.reload(self.randomness.ale_seed)
        self.emulator.reset()
        self.started = self.new_game = True
        self._progress.steps, self._progress.score, self._progress.frame_origin = 0, 0, INT32_MAX
        self._progress.first_frame = self.emulator.episode_frame_number()
        self._log.clear()
        return 0

    cdef int _draw_noops(self, int replaced) noexcept nogil:
        if self._fixed_noops >= 0:
            return self._fixed_noops
        cdef int drawn = self.randomness.between(self._rules.noop_min, self._rules.noop_max)
        return max(drawn - replaced, 0)

    cdef int _play_or_restart(self, int code) except -1 nogil:
        cdef int steps = self._progress.steps
        self._play_frame(code, 1, False)
        if self._game_ended():
            self._start_game()
            self._progress.steps = steps if self._rules.resets_as_envpool else 0
        return 0

    cdef int _step_in_reset(self, Move move, bint watched, bint watch_lives) except -1 nogil:
        """Gives whether it was cut. Frames cut off go unwatched, as in Stable-Baselines3."""
        cdef Watching watching
        if watched:
            self._hold_watched(&move, self._rules.frame_skip, watch_lives, &watching, False)
        else:
            self._hold(&move, self._rules.frame_skip, watch_lives)
        return move.cut

    cdef int _press_steps(self) except -1 nogil:
        cdef size_t press, count = self._presses.steps.size()
        for press in range(count):
            self._step_in_reset(new_move(self._presses.steps[press], NULL), True, False)
            if (self._rules.life_loss == CONTINUE and self._lost_life()) or self._game_ended():
                # Stable-Baselines3 shows the last step even if it has to begin again.
                self._open(not self._game_ended(), press + 1 < count)
        return 0

    cdef int _finish_reset(self, bint new_stack) except -1 nogil:
        cdef Outcome *outcome = &self._outcome
        self._progress.raw_reward = self._progress.episode_steps = 0
        self._progress.life_lost = self._progress.ended = self._seeded = False
        self._progress.lives_seen = self.emulator.lives()
        self._fixed_noops = -1
        self._report()
        outcome.terminated = outcome.truncated = False
        outcome.from_reset, outcome.new_stack = True, new_stack
        # A reset reports a game's end only if it has replaced that game. Else the next step does.
        outcome.game_over = outcome.ends_game = self._resuming and self.new_game
        if outcome.game_over:
            outcome.score = self._ending_in_reset.score
            outcome.whole_score = self._ending_in_reset.whole_score
            outcome.whole_frames = self._ending_in_reset.whole_frames
        self._resuming = False
        return 0

    cdef int start_here(self, bint with_noops) except -1 nogil:
        cdef double score = self._progress.score
        cdef int noops = self._draw_noops(0) if with_noops else 0
        for _ in range(noops * (self._rules.frame_skip if self._rules.noop_steps else 1)):
            self._play_frame(NOOP, 1, False)
        if noops:
            self.finish_opening(NULL, 0)
        self._progress.score = score
        return self._finish_reset(True)

    cdef void abandon(self) noexcept nogil:
        self.started = False

    # Scripted play

    cdef double play_blind(self, const uint8_t *codes, size_t count) except? RAISED nogil:
        cdef double reward = 0
        cdef size_t frame
        for frame in range(count):
            reward += self._play_frame(codes[frame], 1, True)
        return reward

    cdef int play_watched(self, const uint8_t *codes, int count) except -1 nogil:
        cdef Move move = new_move(NOOP, codes)
        return self._hold_as_step(&move, count, False)

    cdef int watched_opening(self, int frames) noexcept nogil:
        cdef int skip = self._rules.frame_skip, steps = self._presses.steps.size()
        if self._rules.noop_steps and self._presses.frames.empty():
            steps = max(steps, (frames - <int>self._presses.early_frames.size()) // skip)
        return steps * skip if steps * skip <= frames else 0

    cdef int finish_opening(self, const uint8_t *codes, int count) except -1 nogil:
        cdef int step, skip = self._rules.frame_skip
        self.observer.watch_alone(self.emulator)
        for step in range(count // skip):
            self._step_in_reset(new_move(NOOP, codes + step * skip), True, False)
        self.observer.begin()
        return 0

    def start_log(self, bytes so_far=b""):
        """From now on, notes the action that each frame really gets. load() ends this."""
        self._log = copied(so_far)
        self._logging = True

    @property
    def log(self):
        """The action codes since the game began, or None if they are not being noted."""
        return <bytes>self._log if self._logging else None

    # Saving

    cdef int fill(self, EpisodeState state) except -1 nogil:
        self.emulator.save(state.emulator)
        self.observer.save(state.observed)
        state.progress, state.sticky = self._progress, self.emulator.sticky[0]
        state.lives = self.emulator.lives()
        memcpy(state.memory, self.emulator.ram(), RAM_BYTES)
        return 0

    cdef int go_to(self, EpisodeState state, bint with_twister) except -1 nogil:
        self.emulator.load(state.emulator)
        self.arrive(state.progress)
        self.observer.load(state.observed, self.emulator)
        self.emulator.sticky.action = state.sticky.action
        self.emulator.sticky.strength = state.sticky.strength
        if with_twister:
            self.emulator.sticky.generator = state.sticky.generator
        elif not self.started:
            self.seed_stickiness(self.randomness.ale_seed)
        self.started, self._logging = True, False
        return 0

    def save(self):
        cdef EpisodeState state = blank_state(self.rom, self.config)
        with nogil:
            self.fill(state)
        return state

    def load(self, EpisodeState state not None, bint with_twister):
        with nogil:
            self.go_to(state, with_twister)

    def unpacked(self, stored):
        """A stored state as an EpisodeState, or ValueError if it is damaged. Nothing changes."""
        return from_stored(stored, self.emulator, self.config)

    def save_randomness(self):
        """A copy of all that decides later draws, with or without a game in progress."""
        return self.randomness.save() | {"twister": stored_twister(self.emulator.sticky.generator)}

    def load_randomness(self, saved):
        read_twister(saved["twister"], &self.emulator.sticky.generator)
        self.randomness.load(saved)

    cdef dict loose_ends(self):
        return {}

    cdef checked_loose_ends(self, values):
        return None

    cdef int take_loose_ends(self, checked) except -1:
        return 0

    cdef int arrive(self, Progress progress) except -1 nogil:
        self.emulator.sticky.action, self.emulator.sticky.strength = NOOP, 1
        self._progress = progress
        # It may have been made under other rules.
        self._progress.lives_seen = self.emulator.lives()
        self._progress.life_lost &= self._rules.life_loss != IGNORE
        self._report()
        self._outcome.new_stack = True
        self._progress.ended &= self._outcome.terminated or self._outcome.truncated
        return 0

    # For `env.ale`

    def play_frame(self, int code, float strength=1):
        if not isfinite(strength):  # a checkpoint could not store it as the held action's
            raise ValueError(f"the paddle's strength must be finite, not {strength}")
        return self._play_frame(code, strength, False)

    def start_game(self):
        self._seeded = self._logging = False
        self._start_game()
        self._progress.frame_origin = self._progress.first_frame
        self._progress.opening_score, self._progress.lives_seen = 0, self.emulator.lives()
        self._progress.life_lost = False
        self._report()

    def at_limit(self):
        return <bint>self._at_limit()

    @property
    def progress(self):
        return self._progress

    @progress.setter
    def progress(self, Progress progress):
        self._progress, self._logging = progress, False
        self._report()

    def progress_after_jump(self, points):
        """For an emulator that has loaded a state which has that many points more."""
        frames = max(self.episode_frame_number - <int64_t>self._progress.frame_origin, 0)
        return dict(
            self._progress, score=self._progress.score + points, lives_seen=self.emulator.lives(),
            steps=frames // self._rules.frame_skip, life_lost=False,
        )

    @property
    def ale_settings(self):
        return {
            "repeat_action_probability": self.config.repeat_action_probability,
            "max_num_frames_per_episode": self.config.max_num_frames_per_episode or 0,
            "random_seed": <int32_t>self.randomness.ale_seed,
            "rom_file": str(self.rom.game.path),
        }

    # Reading

    cdef const Outcome *outcome(self) noexcept nogil:
        return &self._outcome

    cdef dict info(self):
        return self.spec.info(self.outcome(), None if self.cell is None else self.cell.as_bytes())

    cdef double score(self) noexcept nogil:
        return self._progress.score

    cdef bint ended(self) noexcept nogil:
        return self._progress.ended

    cdef int game_over(self) except -1 nogil:
        return self.emulator.game_over()

    cdef const uint8_t *ram(self) except NULL nogil:
        return self.emulator.ram()

    cdef const uint8_t *screen(self) except NULL nogil:
        return self.emulator.screen()

    cdef int show_to(self, Observer observer) except -1 nogil:
        return observer.watch_alone(self.emulator)

    def nbytes(self):
        """A low estimate of the memory that it takes, with one observation given out."""
        cdef size_t given = self.observer.nbytes, stack = given // self.observer.dtype.itemsize
        return EMULATOR_BYTES + self.observer.span * self.emulator.screen_bytes + stack + given

    @property
    def resumes(self):
        """Whether an unseeded reset would now go on with the same game."""
        return self._resumes()

    @property
    def settings(self):
        """The mode and the difficulty, with defaults filled in."""
        return self.emulator.settings

    @property
    def reset_frames(self):
        """How many frames ALE's own reset counts."""
        return self.emulator.reset_frames

    @property
    def episode_frame_number(self):
        return self.emulator.episode_frame_number()
