"""The rules of reset and step, once, for Env, VectorEnv, curricula and exploration alike.

Callers check actions and keep other threads out. A member with an underscore is its class's own,
and not for subclasses either.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libcpp.string cimport string
from libcpp.vector cimport vector
from numpy.random cimport bitgen_t

from fastale._core cimport FA_LARGEST_SCREEN
from fastale._emulator.emulator cimport RAISED, RAM_BYTES, Emulator, Source
from fastale._emulator.machine cimport State, fa_sticky
from fastale._episode.rules cimport Presses, Rules

include "observe/observer.pxd"

# What a reset or a step reports. One declaration gives Env's infos and VectorEnv's alike.
# Each field is 8 bytes wide, a flag of one, or an array of bytes. An episode with more to report
# declares a struct that begins with this one, and an OutcomeSpec for that.
cdef struct Outcome:
    double reward, raw_reward, score
    int64_t lives, episode_frame_number, frame_number
    # The game's points and frames since ALE's own reset, as a wrapper right around ALE sees them.
    double whole_score
    int64_t whole_frames
    int64_t steps, episode_steps  # of the game, and since the last reset
    uint8_t terminated, truncated, game_over
    uint8_t repeated  # set by a batch that gives the same ending again while the env waits
    uint8_t over  # ALE's own game over, which no limit or lost life sets
    uint8_t ends_game  # nothing more of this game will be played, for whatever reason
    uint8_t from_reset, new_stack
    uint8_t lives_changed  # in this step
    uint8_t ram[RAM_BYTES]  # only with ram_in_info


cdef class Field:
    cdef readonly str name
    cdef str mask_name  # as Gymnasium's vector infos spell it
    cdef size_t offset
    cdef readonly object dtype  # of a value; an array's includes its shape
    cdef int type  # NumPy's number for bool, int64 or float64, or for an array's uint8
    cdef size_t nbytes
    cdef readonly tuple labels  # unless None, the field is a byte, and its value is labels[byte]
    cdef readonly Field shown_with  # unless None, infos have this key only where that is not 0

    # The field's value in a record, as a Python object.
    cdef value(self, const Outcome *record)


cdef class OutcomeSpec:
    cdef readonly object dtype  # of a whole record
    cdef readonly tuple keys  # the Fields that go into an info
    cdef readonly bint with_episode  # where a game ends, infos also have STATISTICS as "episode"

    # The info of one record. `cell` is bytes, or None to leave it out.
    cdef dict info(self, const Outcome *record, bytes cell)

    cdef dict _blank


cdef OutcomeSpec OUTCOME  # of Outcome itself
cdef str CELL_KEY
cdef Field ENDS_GAME
cdef dict STATISTICS  # a Field for each key


cdef class Randomness:
    cdef public object given_seed  # what Gymnasium calls np_random_seed, or None
    cdef readonly tuple seeds  # the two that the last seed was split into, as in Gymnasium
    cdef uint32_t ale_seed  # random until seed() is called

    # Restarts the generator and chooses `ale_seed`, both as Gymnasium's AtariEnv would.
    cdef int seed(self, seed) except -1
    # The same as ALE's vector env and EnvPool would: the one seed goes to ALE and to an MT19937.
    # `divides` makes between() draw as libstdc++ did before GCC 11.
    cdef int seed_twister(self, seed, bint divides) except -1
    # Puts the generator back to where seed() left it.
    cdef int rewind(self) except -1 with gil
    # Each takes from the generator exactly what NumPy would: integers(low, high + 1); random().
    cdef int between(self, int low, int high) noexcept nogil
    cdef double uniform(self) noexcept nogil

    cdef object _generator, _seeded_state
    # Reading or setting the state takes NumPy a microsecond, so it is remembered until a draw.
    cdef object _known_state
    cdef bint _drawn, _lent  # once others have the generator, they may draw at any time
    cdef bint _divides
    cdef bitgen_t *_bits
    cdef int _use(self, generator, bint lent) except -1


# How far the game has come. Each field is stored, so StoredEpisodeState must have it too.
cdef struct Progress:
    int steps, episode_steps, first_frame, frame_origin, lives_seen
    bint life_lost, ended
    double raw_reward, score, opening_score


cdef class EpisodeState:
    """All of an episode but its NumPy generator. Once filled, it is constant."""

    cdef readonly object rom, config  # of the episode that it suits
    cdef State emulator
    cdef vector[string] observed
    cdef Progress progress
    cdef fa_sticky sticky
    # For Checkpoint's attributes alone. A state that was made from a stored one lacks them.
    cdef readonly int lives
    cdef uint8_t memory[RAM_BYTES]


# One for an episode of that ROM and Config to fill, on any thread.
cdef EpisodeState blank_state(rom, config)


cdef enum:
    FRAMES_BETWEEN_SIGNALS = 256  # how long a loop over steps may ignore Ctrl-C

# An action on its way through the frames of one step. Whoever plays it keeps it.
cdef struct Move:
    int code
    float strength  # the paddle's
    const uint8_t *script  # or NULL: a demo's code for each frame, never sticky or limited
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
    # Makes a state that was just loaded the start of an episode, in place of reset().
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

    # Fills a blank EpisodeState of this ROM and Config.
    cdef int fill(self, EpisodeState state) except -1 nogil
    # Goes to a state, under this episode's rules. The NumPy generator stays as it is.
    cdef int go_to(self, EpisodeState state, bint with_twister) except -1 nogil

    # For a subclass with a state of its own, which suspended() is to keep: that state as plain
    # values; a check of those, which changes nothing; and taking what the check gave.
    cdef dict loose_ends(self)
    cdef checked_loose_ends(self, values)
    cdef int take_loose_ends(self, checked) except -1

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
    cdef int _hold_as_step(self, Move *move, int frames, bint watch_lives) except -1 nogil
    cdef int _hold_watched(
        self, Move *move, int frames, bint watch_lives, Watching *watching, bint unplayed_too
    ) except -1 nogil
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


cdef class CheckpointBase:
    cdef readonly object _state  # a StoredEpisodeState if it is from a file
    cdef readonly object _numpy_state  # None if the env is to keep its own randomness
    cdef public EpisodeState _unpacked  # from a stored state, so that it is checked only once

    # A restore is state_for(); then Episode.go_to(state, has_randomness()); then give_generator().
    cdef bint has_randomness(self) noexcept nogil
    # Starts afresh from the seed, or without one, gives the saved NumPy generator if there is one.
    cdef int give_generator(self, Episode episode, seed) except -1
    # A checkpoint of a later state, with this one's NumPy generator.
    cdef child(self, EpisodeState state)


# An instance of `kind`, a subclass of CheckpointBase, for a state that the episode has just filled.
cdef checkpoint_of(kind, Episode episode, EpisodeState state, bint include_rng)
# The state to load, or an error if the checkpoint does not suit the episode. Nothing changes.
cpdef EpisodeState state_for(Episode episode, checkpoint)
