"""The rules of reset and step, once, for Env, VectorEnv, replay and exploration alike."""

import numpy as np

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, INT64_MAX, uint64_t

from fastale._core cimport FA_LARGEST_SCREEN

cdef enum:
    NOOP = 0
    FIRE = 1
    UP = 2

_LIFE_LOSS = {"ignore": IGNORE, "restart": RESTART, "continue": CONTINUE, "flag": FLAG}
_FIRE = {False: NO_FIRE, "steps": FIRE_STEPS, "frames": FIRE_FRAMES}

INFO_KEYS = ("lives", "episode_frame_number", "frame_number", "raw_reward", "score", "game_over")
cdef dict BLANK_INFO = dict.fromkeys(INFO_KEYS)


cdef int rewind_generator(Episode episode) except -1 with gil:
    episode._generator.bit_generator.state = episode.seeded_state
    return 0


cdef class Episode:
    """Episode(game, config)

    One game under a Config. Its callers check actions and keep other threads out.
    """

    def __init__(self, game, config):
        self.config = config
        self.console = Console(
            game, config.mode, config.difficulty, config.repeat_action_probability
        )
        self.machine = self.console.machine
        self.rom = self.machine.rom
        self.observer = Observer(self.rom, config)
        if config.cell_size:
            self.cells = CellMaker(self.rom, config.cell_size, config.cell_depth)
        codes = self.rom.actions(config.full_action_space)
        self.codes = codes
        self.step_pixels = PUSH
        self.rules = Rules(
            frame_skip=config.frame_skip,
            frames_pooled=config.pool_size,
            lead_frames=max(config.frame_skip - config.pool_size, 0),
            noop_min=config.noop_min if config.noop_max else 0,
            noop_max=config.noop_max,
            max_frames=config.max_num_frames_per_episode or INT64_MAX,
            max_steps=config.max_steps or INT64_MAX,
            reward_bound=config.clip_reward or INFINITY,
            life_loss=_LIFE_LOSS[config.life_loss],
            fire=_FIRE[FIRE in codes and len(codes) > 2 and config.fire_reset],
            lives_cut_steps=config.life_loss in ("restart", "flag"),
            count_last_life=config.count_last_life,
            count_reset_frames=config.count_reset_frames,
            resume_by_frame=config.resume == "frame",
            stale_ending=config.final_frame == "gymnasium",
        )
        if config.count_reset_frames and self.rules.max_frames <= self.console.reset_frames:
            raise ValueError(
                f"max_num_frames_per_episode={self.rules.max_frames} leaves nothing to play: "
                f"resetting {game.name} alone takes {self.console.reset_frames} frames"
            )
        self.generator = np.random.default_rng()
        self.ale_seed = self._generator.integers(1 << 32)
        self.fixed_noops = -1

    @property
    def generator(self):
        """The NumPy generator that draws the no-ops."""
        return self._generator

    @generator.setter
    def generator(self, generator):
        if not isinstance(generator, np.random.Generator):
            raise TypeError(f"np_random must be a numpy.random.Generator, not {generator!r}")
        self.bits = <bitgen_t *>PyCapsule_GetPointer(
            generator.bit_generator.capsule, "BitGenerator"
        )
        self._generator = generator

    def reseed(self, seed):
        """Restarts both generators as Gymnasium's AtariEnv would, and leaves the game alone."""
        self.seeds = tuple(np.random.SeedSequence(seed).generate_state(2))
        self.generator = np.random.default_rng(int(self.seeds[0]))
        self.ale_seed = self.seeds[1]
        self.console.twister.seed(self.ale_seed)

    def prepare_reset(self, seed, noops):
        """Gives the next reset its arguments."""
        self.seeded = seed is not None
        self.fixed_noops = -1 if noops is None else noops
        if self.seeded:
            self.reseed(seed)
            self.seeded_state = self._generator.bit_generator.state

    @property
    def resumes(self):
        """Whether an unseeded reset would now go on with the same game."""
        return resumes(self)

    # Stepping

    cdef int at_limit(self) except -1 nogil:
        cdef int64_t frames = self.machine.episode_frame_number()
        if not self.rules.count_reset_frames:
            frames -= self.progress.frame_origin
        return frames >= self.rules.max_frames or self.progress.steps >= self.rules.max_steps

    cdef int game_ended(self) except -1 nogil:
        return self.machine.game_over() or self.at_limit()

    cdef int lost_life(self, bint count_last) except -1 nogil:
        cdef int before = self.progress.lives_seen, lives = self.machine.lives()
        self.progress.lives_seen = lives
        return lives < before and (lives > 0 or count_last)

    cdef int play_frame(self, int code, bint scripted) except -1 nogil:
        """A scripted frame comes from a demo: nothing sticks, and no limit applies."""
        if scripted:
            self.console.held = code
        else:
            code = self.console.stick(code)
            if self.at_limit():
                return 0
        if self.logging and not self.machine.game_over():
            self.log.push_back(code)
        self.progress.raw_reward += self.machine.act(code)
        return 0

    cdef int play_step(
        self, int code, const uint8_t *script, int frames, bint watch_lives, Pixels pixels,
        bint cut=False,
    ) except -1 nogil:
        """Plays `code`, or else the script, captures the last frames, and tells if it was cut:

            frame              1  2  3  4
            whole step         .  .  c  c
            "last"             .  X  x  x    the unplayed frames repeat the final screen
            "gymnasium"        .  X          the previous frame again
            "gymnasium"        .  .  c  X    frame 3 is pooled with the previous step's two
        """
        cdef uint8_t displaced[FA_LARGEST_SCREEN]
        cdef int frame, captured = 0, first_pooled = frames - self.rules.frames_pooled
        cdef bint stale = self.rules.stale_ending
        for frame in range(frames):
            if not cut:
                self.play_frame(script[frame] if script else code, script != NULL)
                if watch_lives and self.lost_life(self.rules.count_last_life):
                    cut = self.progress.life_lost = True
                cut |= self.machine.game_over() if script else self.game_ended()
            elif pixels == CAPTURE:  # a reset's step keeps older frames, as in Stable-Baselines3
                break
            if cut and stale:
                break
            if pixels == SKIP or frame < first_pooled:
                continue
            if stale and not captured:
                self.observer.next_slot = 0
                self.observer.capture(self.machine.screen(), displaced)
            else:
                self.observer.capture(self.machine.screen())
            captured += 1

        if pixels != PUSH:
            return cut
        if not captured:
            self.observer.repeat()
        elif cut and stale and captured == 1:
            self.observer.push_lingering(displaced)
        else:
            self.observer.push()
        return cut

    cdef int report(self) except -1 nogil:
        cdef Outcome *outcome = &self.outcome
        cdef bint over = self.machine.game_over()
        cdef double bound = self.rules.reward_bound
        outcome.raw_reward, outcome.score = self.progress.raw_reward, self.progress.score
        outcome.reward = min(max(outcome.raw_reward, -bound), bound)
        outcome.lives = self.machine.lives()
        outcome.frame_number = self.machine.frame_number()
        outcome.episode_frame_number = self.machine.episode_frame_number()
        outcome.terminated = over or self.progress.life_lost
        outcome.truncated = self.at_limit()
        outcome.game_over = over or outcome.truncated
        self.machine.show()  # for those who read env.ale
        if self.cells is not None:
            self.cells.update(self.machine.screen())
        return 0

    cdef int adopt_progress(self) except -1 nogil:
        """Holds loaded progress to these rules. It may have been made under other ones."""
        self.progress.lives_seen = self.machine.lives()
        self.progress.life_lost &= self.rules.life_loss != IGNORE
        self.report()
        self.progress.ended &= self.outcome.terminated or self.outcome.truncated
        return 0

    cdef int lead_in(self, int code, const uint8_t *script) except -1 nogil:
        """Plays the frames of a step that come before its pooled ones."""
        self.progress.raw_reward, self.progress.life_lost = 0, False
        self.cut_early = self.play_step(
            code, script, self.rules.lead_frames, self.rules.lives_cut_steps, SKIP
        )
        self.mid_step = True
        return 0

    cdef int advance(self, int code, const uint8_t *script) except -1 nogil:
        if not self.mid_step:
            self.lead_in(code, script)
        self.mid_step = False
        self.play_step(
            code, script + self.rules.lead_frames if script else NULL,
            self.rules.frame_skip - self.rules.lead_frames, self.rules.lives_cut_steps,
            self.step_pixels, self.cut_early,
        )
        if self.rules.life_loss == CONTINUE:
            self.progress.life_lost = self.lost_life(False)
        self.progress.steps += self.progress.steps < INT32_MAX
        self.progress.score += self.progress.raw_reward
        self.report()
        self.progress.ended = self.outcome.terminated or self.outcome.truncated
        return 0

    cdef int start_step(self, int action) except -1 nogil:
        """May play the first part of step(action), which must come next, on any thread."""
        return self.lead_in(self.codes[action], NULL)

    cdef int step(self, int action) except -1 nogil:
        return self.advance(self.codes[action], NULL)

    # Resetting

    cdef int draw_noops(self) noexcept nogil:
        """Takes from the generator exactly what Generator.integers would (Lemire's method)."""
        cdef uint32_t choices = self.rules.noop_max - self.rules.noop_min + 1
        cdef uint64_t product
        if self.fixed_noops >= 0:
            return self.fixed_noops
        while choices > 1:
            product = <uint64_t>self.bits.next_uint32(self.bits.state) * choices
            if <uint32_t>product >= (<uint64_t>1 << 32) % choices:
                return self.rules.noop_min + <int>(product >> 32)
        return self.rules.noop_min

    cdef int start_game(self) except -1 nogil:
        # The wrappers pass their seed on to every game that starts within one reset.
        if self.seeded:
            rewind_generator(self)
        if self.seeded or not self.started:
            self.console.reload(self.ale_seed)
        self.console.reset()
        self.started = self.new_game = True
        self.progress.steps, self.progress.frame_origin = 0, INT32_MAX
        self.log.clear()
        return 0

    cdef int play_or_restart(self, int code) except -1 nogil:
        self.play_frame(code, False)
        return self.start_game() if self.game_ended() else 0

    cdef int begin(self, bint same_game, bint capture) except -1 nogil:
        """Goes on after a lost life, or starts a game and plays its no-ops."""
        cdef bint unpooled = True
        if same_game and self.rules.resume_by_frame:
            self.play_frame(NOOP, False)
        elif same_game:
            self.play_step(NOOP, NULL, self.rules.frame_skip, False, CAPTURE if capture else SKIP)
            unpooled = self.game_ended()
            same_game = not unpooled
        if not same_game:
            self.start_game()
            for _ in range(self.draw_noops()):
                self.play_or_restart(NOOP)
        if capture and unpooled:
            self.observer.capture_alone(self.machine.screen())
        self.progress.lives_seen = self.machine.lives()
        return 0

    cdef int press_fire(self) except -1 nogil:
        cdef int action
        cdef bint lost
        if self.rules.fire == FIRE_FRAMES:
            self.play_or_restart(FIRE)
            self.play_or_restart(UP)
            self.observer.capture_alone(self.machine.screen())
        elif self.rules.fire == FIRE_STEPS:
            for action in range(1, 3):
                self.play_step(self.codes[action], NULL, self.rules.frame_skip, False, CAPTURE)
                lost = self.rules.life_loss == CONTINUE and self.lost_life(False)
                if lost or self.game_ended():
                    # Stable-Baselines3 shows the second step even if it has to begin again.
                    self.begin(not self.game_ended(), action == 1)
        return 0

    cdef int finish_reset(self) except -1 nogil:
        self.progress.raw_reward = 0
        self.progress.life_lost = self.progress.ended = self.seeded = False
        self.progress.lives_seen = self.machine.lives()
        self.fixed_noops = -1
        self.report()
        self.outcome.terminated = self.outcome.truncated = False
        return 0

    cdef int reset(self) except -1 nogil:
        cdef bint same_game = resumes(self) and not self.seeded
        self.new_game, self.progress.raw_reward = False, 0
        if same_game and self.rules.life_loss == FLAG:
            return self.finish_reset()
        self.begin(same_game, True)
        self.press_fire()
        if self.new_game:
            self.progress.score = 0
            self.progress.frame_origin = self.machine.episode_frame_number()
        else:
            self.progress.score += self.progress.raw_reward
        if self.rules.resume_by_frame and not self.new_game:
            self.observer.push()
        else:
            self.observer.start()
        return self.finish_reset()

    cdef dict info(self):
        cdef dict info = BLANK_INFO.copy()  # a new dict would have to grow on the way
        info["lives"] = self.outcome.lives
        info["episode_frame_number"] = self.outcome.episode_frame_number
        info["frame_number"] = self.outcome.frame_number
        info["raw_reward"] = self.outcome.raw_reward
        info["score"] = self.outcome.score
        info["game_over"] = <bint>self.outcome.game_over
        if self.cells is not None:
            info["cell"] = self.cells.key()
        return info


cdef inline bint resumes(Episode episode) noexcept nogil:
    return (
        episode.progress.life_lost
        and episode.rules.life_loss != RESTART
        and not episode.outcome.game_over
    )
