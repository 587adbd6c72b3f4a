"""The rules of reset and step, once, for Env, VectorEnv, replay and exploration alike.

Callers check actions and keep other threads out. Names with an underscore are the episode's own,
for subclasses too.
"""

from libc.stdint cimport uint8_t, uint32_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from fastale._emulator.emulator cimport RAISED, Emulator
from fastale._episode.moment cimport Moment, Progress
from fastale._episode.outcome cimport Outcome, OutcomeSpec
from fastale._episode.randomness cimport Randomness
from fastale._episode.rules cimport Presses, Rules
from fastale._observe.observer cimport Observer

cdef enum:
    FRAMES_BETWEEN_SIGNALS = 256  # how long a loop over steps may ignore Ctrl-C

# An action on its way through the frames of one step. Whoever plays it keeps it.
cdef struct Move:
    int code
    float strength  # the paddle's
    const uint8_t *script  # or NULL; a demo's code for each frame, which no limit or stick changes
    int played
    bint cut, life_lost
    double reward


cdef inline Move new_move(int code, const uint8_t *script) noexcept nogil:
    """A move of which no frame is played yet."""
    return Move(code, 1, script, 0, False, False, 0)


cdef inline Progress progress_at(int steps, double score) noexcept nogil:
    """The progress of a game that goes on, and whose reset counts towards its frame limit."""
    return Progress(
        steps=steps, episode_steps=0, first_frame=0, frame_origin=0, lives_seen=0, life_lost=False,
        ended=False, raw_reward=0, score=score, opening_score=0,
    )


cdef class Episode:
    cdef readonly object config, rom
    cdef readonly Emulator emulator  # for its states alone; play goes through the episode
    cdef readonly Observer observer
    cdef readonly Observer cell  # for info["cell"], or None
    cdef readonly Randomness randomness
    cdef readonly OutcomeSpec spec  # describes what outcome() points to
    cdef readonly int action_count
    cdef readonly object continuous_threshold  # None if the actions are discrete
    cdef readonly bint started  # there is a game to step, read or save
    cdef readonly bint new_game  # the last reset() began one, and did not go on after a lost life

    # Playing. After reset(), step() or load(), the observers and outcome() are current.
    # A subclass with an outcome() of its own keeps that current in reset() and step().

    # Starts a game, or goes on after a lost life. prepare_reset() gives it its arguments. If the
    # game ends while it goes on, another starts, and the outcome has the first one's scores.
    cdef int reset(self) except -1 nogil
    # The move for an action below `action_count`. It plays nothing.
    cdef Move move(self, int action, float strength) noexcept nogil
    # Plays the move. After game over or at a limit, no frame is played.
    cdef int step(self, Move move) except -1 nogil
    # Makes a moment that was just loaded the start of an episode, in place of reset().
    cdef int start_here(self, bint with_noops) except -1 nogil
    # Restarts the generator of the sticky actions alone.
    cdef void seed_stickiness(self, uint32_t seed) noexcept nogil
    # Ends the game for good, as after an interruption: `started` is false until reset() or load().
    cdef void abandon(self) noexcept nogil

    # Reading. Pointers are good until the next call that plays or loads.

    # What the last reset, step or load has to report, and the same as an info.
    cdef const Outcome *outcome(self) noexcept nogil
    cdef dict info(self)
    # The score, which unlike outcome()'s is current during scripted play too.
    cdef double score(self) noexcept nogil
    # Whether the outcome ended the episode, so that a reset is due.
    cdef bint ended(self) noexcept nogil
    # Whether ALE's game is over. Limits and lost lives do not count.
    cdef int game_over(self) except -1 nogil
    # The RAM, and the screen's palette indices.
    cdef const uint8_t *ram(self) except NULL nogil
    cdef const uint8_t *screen(self) except NULL nogil
    # Has any other observer watch the present frame alone.
    cdef int show_to(self, Observer observer) except -1 nogil

    # Scripted play: a demo's codes, one a frame. They add to the score, and outcome() goes stale.
    # A demo's opening is the frames of its reset: the no-ops and fire presses.

    # Plays frames that nobody watches, and gives their reward.
    cdef double play_blind(self, const uint8_t *codes, size_t count) except? RAISED nogil
    # Plays frames as one step for the observer.
    cdef int play_watched(self, const uint8_t *codes, int count) except -1 nogil
    # How many of the last frames of an opening that long the observer watches, as whole steps.
    cdef int watched_opening(self, int frames) noexcept nogil
    # Plays those frames, and begins the observer as a reset would.
    cdef int finish_opening(self, const uint8_t *codes, int count) except -1 nogil

    # Saving. What follows is as if nothing had been saved.

    # Fills a blank Moment of this ROM and Config.
    cdef int fill(self, Moment moment) except -1 nogil
    # Goes to a Moment with the same observations, held to these rules. The NumPy generator stays.
    cdef int go_to(self, Moment moment, bint with_twister) except -1 nogil

    # After the emulator has loaded a state: takes that progress, held to these rules, with no
    # action held. The randomness stays, and so does the observer, which is stale until it watches.
    cdef int arrive(self, Progress progress) except -1 nogil

    cdef Rules _rules
    cdef Presses _presses
    cdef Progress _progress
    cdef Outcome _outcome, _ending_in_reset
    cdef vector[int] _action_codes
    cdef bint _seeded, _logging, _resuming
    cdef int _fixed_noops
    cdef string _log

    cdef int _hold(self, Move *move, int until, bint watch_lives) except -1 nogil
    cdef int _hold_watched(self, Move *move, int frames, bint watch_lives) except -1 nogil
    cdef int _play_frame(self, int code, float strength, bint scripted) except? RAISED nogil
    cdef int _at_limit(self) except -1 nogil
    cdef int _game_ended(self) except -1 nogil
    cdef int _lost_life(self) except -1 nogil
    cdef int _report(self) except -1 nogil
    cdef bint _resumes(self) noexcept nogil
    cdef int _open(self, bint same_game, bint watched) except -1 nogil
    cdef int _start_game(self) except -1 nogil
    cdef int _draw_noops(self, int replaced) noexcept nogil
    cdef int _play_noop_steps(self, int count, bint watched) except -1 nogil
    cdef int _play_or_restart(self, int code) except -1 nogil
    cdef int _step_in_reset(self, Move move, bint watched, bint watch_lives) except -1 nogil
    cdef int _press_steps(self) except -1 nogil
    cdef int _finish_reset(self, bint new_stack) except -1 nogil
