"""A Config's rules for one game, in a form that needs no GIL."""

from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int64_t
from libcpp.vector cimport vector

cdef enum LifeLoss:
    IGNORE, RESTART, CONTINUE, FLAG

cdef enum Resume:
    BY_STEP, BY_FRAME, BY_START

cdef struct Rules:
    int frame_skip, noop_min, noop_max
    int replaced_noops  # by presses
    int64_t max_frames, max_steps, max_episode_steps
    double reward_bound
    LifeLoss life_loss
    Resume resume
    bint cut_steps, lives_cut_steps, lives_after_steps, count_last_life, count_reset_frames
    bint noop_steps, ram_in_info
    # The peers' quirks, which no Config has. See Episode.imitate().
    bint lives_since_step_began, resets_as_envpool

# The action codes that a start presses, in this order. The no-ops come after the early ones.
cdef struct Presses:
    vector[int] early_frames, frames, steps


cdef inline Rules rules_of(config, presses) except *:
    life_losses = {"ignore": IGNORE, "restart": RESTART, "continue": CONTINUE, "flag": FLAG}
    cdef LifeLoss life_loss = life_losses[config.life_loss]
    cdef bint lives_cut_steps = config.cut_steps and life_loss in (RESTART, FLAG)
    return Rules(
        frame_skip=config.frame_skip,
        noop_min=config.noop_min if config.noop_max else 0,
        noop_max=config.noop_max,
        replaced_noops=sum(map(len, presses)) if config.presses_replace_noops else 0,
        max_frames=config.max_num_frames_per_episode or INT64_MAX,
        max_steps=config.max_steps or INT64_MAX,
        max_episode_steps=INT64_MAX,
        reward_bound=config.clip_reward or INFINITY,
        life_loss=life_loss,
        resume={"step": BY_STEP, "frame": BY_FRAME, "start": BY_START}[config.resume],
        cut_steps=config.cut_steps,
        lives_cut_steps=lives_cut_steps,
        lives_after_steps=life_loss != IGNORE and not lives_cut_steps,
        count_last_life=config.count_last_life and life_loss != CONTINUE,
        count_reset_frames=config.count_reset_frames,
        noop_steps=config.noop_unit == "steps",
        ram_in_info=config.ram_in_info,
        lives_since_step_began=False,
        resets_as_envpool=False,
    )
