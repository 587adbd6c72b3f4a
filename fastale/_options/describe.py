"""A Config in words, fit for a paper's appendix."""

from fastale._emulator.actions import NAMES
from fastale._options.config import Config
from fastale._options.presses import spelt_presses

_GRAYS = {
    "ale": "ALE's grayscale palette",
    "opencv": "OpenCV's RGB-to-gray formula",
    "dreamer": "the weights 0.299, 0.587 and 0.114, rounded down",
    "gymnasium": "the weights 0.2125, 0.7154 and 0.0721, rounded down",
}
_FILTERS = {
    "area": "OpenCV's area interpolation",
    "linear": "OpenCV's bilinear interpolation",
    "pillow": "Pillow 13's antialiased bilinear filter",
    "pillow12": "Pillow 12's antialiased bilinear filter",
}
_ACTION_SETS = {
    False: "the game's minimal action set",
    True: "all legal actions",
    "all": "all 18 actions",
}
_FIRE = {
    "steps": "In games with a FIRE action, every reset then plays actions 1 and 2 for a step each.",
    "frames": "In games with a FIRE action, every reset then plays a frame of FIRE and one of UP.",
}
_ENDINGS = {
    "gymnasium": "screens from before the end, as in Gymnasium",
    "envpool": "the previous frame again if it ends before the frames to pool, as in EnvPool",
    "dopamine": "the previous step's screens in place of unplayed ones, as in Dopamine",
    "last": "the final screen",
}
_LIFE_LOSS = {
    "ignore": "Losing a life does not end the episode.",
    "restart": "Losing a life ends the episode {when}, and the next one is a new game.",
    "flag": "Losing a life is marked as terminal {when}, but the game goes on.",
    "step": "Losing a life ends the episode; the game goes on after one no-op step.",
    "start": "Losing a life ends the episode; the game goes on after the no-ops of a start, "
    "with the frame stack kept.",
    "frame": "Losing a life ends the episode; the game goes on after one no-op frame, "
    "with the frame stack kept.",
}


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _actions(c: Config) -> list[str]:
    actions = _ACTION_SETS[c.full_action_space]
    if c.continuous:
        actions = f"ALE's continuous actions, with a threshold of {c.continuous_action_threshold:g}"
    sticky = c.repeat_action_probability
    chosen = {"mode": c.mode, "difficulty": c.difficulty}
    return [
        f"The agent chooses from {actions}, and each action is held for "
        f"{_count(c.frame_skip, 'frame')}.",
        f"On each frame, the previous action is kept with probability {sticky:g} (sticky actions)."
        if sticky
        else "Actions are not sticky.",
        *(f"The game's {name} is {value}." for name, value in chosen.items() if value is not None),
    ]


def _presses(c: Config) -> str:
    if not c.fire_reset or c.fire_reset in _FIRE:
        return _FIRE.get(str(c.fire_reset), "")
    lengths = ("a frame before the no-ops", "a frame", "a step")
    presses = [
        f"{NAMES[code]} for {length}"
        for codes, length in zip(spelt_presses(str(c.fire_reset)), lengths, strict=True)
        for code in codes
    ]
    return f"In games that have the actions, every reset plays {', then '.join(presses)}."


def _episodes(c: Config) -> list[str]:
    noops = f"{c.noop_min} to {c.noop_max} no-op {c.noop_unit}, drawn uniformly"
    limits = []
    if c.max_num_frames_per_episode:
        uncounted = "" if c.count_reset_frames else " (not counting those of the reset)"
        limits.append(_count(c.max_num_frames_per_episode, "frame") + uncounted)
    if c.max_steps:
        limits.append(_count(c.max_steps, "step"))
    bound = float(c.clip_reward)
    return [
        f"A game starts with {noops}." if c.noop_max else "A game starts without no-ops.",
        _presses(c),
        "Each press takes the place of a no-op."
        if c.fire_reset and c.presses_replace_noops
        else "",
        _LIFE_LOSS[c.resume if c.life_loss == "continue" else c.life_loss].format(
            when="at once" if c.cut_steps else "at the end of its step"
        ),
        "A drop to zero lives does not count as a loss."
        if c.life_loss in ("restart", "flag") and not c.count_last_life
        else "",
        f"A game is truncated after {' or '.join(limits)}."
        if limits
        else "There is no time limit.",
        f"Each step's reward is clipped to [-{bound:g}, {bound:g}]."
        if bound
        else "Rewards are not clipped.",
    ]


def _pixels(c: Config) -> list[str]:
    pool = "maximum" if c.pool == "max" else "mean, rounded down,"
    stages = {
        "gray": c.gray_in_use and f"converted to gray with {_GRAYS[c.gray_in_use]}",
        "pool": c.pool_size > 1 and f"pooled as the {pool} of the last {c.pool_size} frames",
        "resize": c.size
        and f"resized to {c.size[0]}x{c.size[1]} (height x width) with {_FILTERS[c.interpolation]}",
    }
    steps = ", then ".join(str(stages[name]) for name in c.order if stages[name])
    padding = "zeros" if c.padding == "zero" else "the reset frame"
    values = "float32 in [0, 1]" if c.scale else "uint8"
    screens = f"The top {c.max_screen_height} rows of screens" if c.max_screen_height else "Screens"
    pixels = c.obs_type == "pixels"
    sentences = [
        f"{screens} are {steps or 'left as they are'}{'' if c.grayscale else ', in RGB'}."
        if pixels
        else "The agent sees the 128 bytes of RAM after each step."
    ]
    if (c.stack_size or 1) > 1:
        sentences.append(
            f"An observation stacks the last {c.stack_size} of these, padded with {padding}."
        )
    if pixels:
        sentences.append(f"The step that ends an episode shows {_ENDINGS[c.final_frame]}.")
    usually = "" if c.size or not pixels else " for a screen of 210 rows,"
    sentences.append(f"Observations have shape {c.observation_shape()}{usually} and are {values}.")
    if c.cell_size:
        sentences.append(
            f"Cells are the step's last screen in gray, area-resized to {c.cell_size[0]}x"
            f"{c.cell_size[1]}, with levels 0 to {min(c.cell_depth, 255)}."
        )
    return sentences


def describe(config: Config) -> str:
    return " ".join(filter(None, [*_actions(config), *_episodes(config), *_pixels(config)]))
