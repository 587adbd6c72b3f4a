"""The options, and the presets that are made of them."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Callable, Mapping
from numbers import Integral
from types import MappingProxyType
from typing import Any

import numpy as np

from fastale import _checks as checks
from fastale._checks import MAX_FRAMES_AT_ONCE
from fastale._core import FILTERS, GRAY_WEIGHTS, MAX_POOL, SCREEN_WIDTH

MAX_SIZE = 1024
MAX_STACK = 256
MAX_ENVS = 1 << 16
MAX_OBSERVATION = 1 << 26
MAX_COUNT = 2**31 - 1  # ALE counts frames in an int
CELL_SIZE = (8, 11)  # Go-Explore's
ORDERS = (
    ("gray", "pool", "resize"),
    ("pool", "gray", "resize"),
    ("pool", "resize", "gray"),
    ("gray", "resize", "pool"),
)

Check = Callable[[str, Any], Any]


class _Default(int):
    """Tells a default from the same number when it is given. No Config keeps one."""


_USUAL_POOL = _Default(2)


class _PoolOrigin:
    __slots__ = ("_pool_is_default",)  # so that vars() has the options alone
    _pool_is_default: bool


def _option(default: Any, check: Check, help: str) -> Any:
    return dataclasses.field(default=default, metadata={"check": check, "help": help})


def _between(low: int, high: int) -> Check:
    return lambda name, value: checks.integer(name, value, low, high)


def _one_of(*choices: Any) -> Check:
    return lambda name, value: checks.choice(name, value, choices)


def _optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


def _probability(name: str, value: Any) -> float:
    return checks.number(name, value, 0, 1)


def _size(name: str, value: Any) -> tuple[int, int]:
    return checks.image_size(name, value, MAX_SIZE)


def _fire_style(name: str, value: Any) -> Any:
    if isinstance(value, (bool, np.bool_)):
        return "steps" if value else False
    return checks.choice(name, value, (False, "steps", "frames"))


def _reward_bound(name: str, value: Any) -> bool | float:
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    if not checks.number(name, value, 0):
        raise ValueError(f"{name} must be True, False or a bound above 0, not {value}")
    return float(value)


def _order(name: str, value: Any) -> Any:
    if isinstance(value, str):
        value = re.findall("[a-z]+", value.lower())
    return checks.choice(name, tuple(value) if isinstance(value, list) else value, ORDERS)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(_PoolOrigin):
    """Everything that decides what an env returns. The defaults are the `gymnasium` preset.

    A frame is one emulator frame, a step is one agent decision, and sizes are (height, width).
    """

    frame_skip: int = _option(4, _between(1, MAX_FRAMES_AT_ONCE), "Frames in a step.")
    repeat_action_probability: float = _option(
        0.25, _probability, "The chance that a frame keeps the previous action."
    )
    full_action_space: bool = _option(
        False, checks.flag, "All of ALE's legal actions instead of the game's minimal set."
    )
    mode: int | None = _option(None, _optional(_between(0, MAX_COUNT)), "The game's mode.")
    difficulty: int | None = _option(
        None, _optional(_between(0, MAX_COUNT)), "The game's difficulty."
    )
    noop_min: int = _option(
        1, _between(0, MAX_FRAMES_AT_ONCE), "The fewest no-op frames at the start of a game."
    )
    noop_max: int = _option(
        30, _between(0, MAX_FRAMES_AT_ONCE), "The most no-op frames; 0 turns them off."
    )
    fire_reset: bool | str = _option(
        False,
        _fire_style,
        'Where the game has FIRE, a reset plays actions 1 and 2 for a step each ("steps" or True), '
        'or FIRE and UP for a frame each ("frames").',
    )
    life_loss: str = _option(
        "ignore",
        _one_of("ignore", "restart", "continue", "flag"),
        'What a lost life does: "ignore", or set `terminated` and then have the next reset '
        '"restart" the game, "continue" it, or change nothing ("flag").',
    )
    count_last_life: bool = _option(
        True, checks.flag, 'Whether "restart" and "flag" also react when the lives drop to 0.'
    )
    resume: str = _option(
        "step",
        _one_of("step", "frame"),
        'How "continue" goes on: a no-op "step" and a new stack, or a no-op "frame" alone.',
    )
    max_num_frames_per_episode: int | None = _option(
        108_000, _optional(_between(1, MAX_COUNT)), "Truncates a game at this many frames."
    )
    count_reset_frames: bool = _option(
        True, checks.flag, "Whether the frames that start a game count towards the frame limit."
    )
    max_steps: int | None = _option(
        None, _optional(_between(1, MAX_COUNT)), "Truncates a game at this many steps."
    )
    clip_reward: bool | float = _option(
        False, _reward_bound, "Clamps a step's reward to this bound; True means 1."
    )
    grayscale: bool = _option(True, checks.flag, "False gives RGB.")
    gray_method: str = _option(
        "auto",
        _one_of("auto", "ale", "opencv", *GRAY_WEIGHTS),
        'Whose gray: "ale", "opencv", "dreamer", or "gymnasium" for its GrayscaleObservation. '
        "\"auto\" is ALE's when gray comes first in the order, and otherwise OpenCV's.",
    )
    size: tuple[int, int] | None = _option(
        (84, 84), _optional(_size), "A frame's size; None keeps the screen's."
    )
    interpolation: str = _option(
        "area",
        _one_of(*FILTERS),
        'OpenCV\'s "area" or "linear", or the bilinear filter of "pillow" 13 or of "pillow12" and '
        "earlier.",
    )
    pool_size: int = _option(
        _USUAL_POOL,
        _between(1, MAX_POOL),
        "How many of the latest frames are pooled; 1 turns pooling off.",
    )
    pool: str = _option("max", _one_of("max", "mean"), '"max", or "mean" rounded down.')
    order: tuple[str, ...] = _option(
        ORDERS[0],
        _order,
        "The order of the pixel stages: " + "; ".join(f'"{", ".join(o)}"' for o in ORDERS) + ".",
    )
    stack_size: int | None = _option(
        4, _optional(_between(1, MAX_STACK)), "Frames in an observation; None drops the axis."
    )
    padding: str = _option(
        "reset",
        _one_of("reset", "zero"),
        'A new stack holds the "reset" frame, or "zero" before it.',
    )
    channels_last: bool = _option(False, checks.flag, "Stacks along the last axis.")
    scale: bool = _option(False, checks.flag, "Gives float32, divided by 255.")
    final_frame: str = _option(
        "gymnasium",
        _one_of("gymnasium", "last"),
        'An ending step shows older frames, as "gymnasium" does, or its "last" screen.',
    )
    cell_size: tuple[int, int] | None = _option(
        None, _optional(_size), 'With a size, `info["cell"]` is a Go-Explore cell as bytes.'
    )
    cell_depth: int = _option(8, _between(1, MAX_COUNT), "A cell's pixels run from 0 to this.")
    # A pool that nobody gave may give way to frame_skip=1. dataclasses.replace passes this on.
    _pool_is_default: dataclasses.InitVar[bool] = False

    def __post_init__(self, inherited: bool) -> None:
        unasked = inherited or self.pool_size is _USUAL_POOL
        for field in dataclasses.fields(self):
            value = field.metadata["check"](field.name, getattr(self, field.name))
            object.__setattr__(self, field.name, value)
        if math.prod(self.observation_shape(screen_height=250)) > MAX_OBSERVATION:
            raise ValueError(
                f"size={self.size} and stack_size={self.stack_size} make an observation of more "
                f"than {MAX_OBSERVATION} values"
            )
        if self.noop_min > max(self.noop_max, 1):  # noop_max=0 alone turns no-ops off
            raise ValueError(f"noop_min={self.noop_min} is above noop_max={self.noop_max}")
        if self.grayscale and self.gray_method == "ale" and self.order[0] != "gray":
            raise ValueError(
                f"gray_method='ale' looks up the screen's own colours, but order={self.order} "
                "mixes them first"
            )
        object.__setattr__(self, "_pool_is_default", unasked and self.pool_size == _USUAL_POOL)
        if self.final_frame == "gymnasium" and self.pool_size > self.frame_skip:
            if not self._pool_is_default:
                raise ValueError(
                    f"pool_size={self.pool_size} is more than frame_skip={self.frame_skip}; "
                    "to pool across steps, pass final_frame='last'"
                )
            object.__setattr__(self, "pool_size", 1)  # that wrapper pools only where it skips

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool_is_default": self._pool_is_default}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in stored_config(state).__getstate__().items():
            object.__setattr__(self, name, value)

    @property
    def gray_in_use(self) -> str | None:
        """The `gray_method`, with "auto" decided, or None for RGB."""
        automatic = "ale" if self.order[0] == "gray" else "opencv"
        chosen = automatic if self.gray_method == "auto" else self.gray_method
        return chosen if self.grayscale else None

    def ends_game(self, terminated: bool, game_over: bool) -> bool:
        """Whether a step with this flag and this `info["game_over"]` is its game's last."""
        return game_over or (terminated and self.life_loss == "restart")

    def observation_shape(self, screen_height: int = 210) -> tuple[int, ...]:
        size = self.size or (screen_height, SCREEN_WIDTH)
        if self.channels_last:
            return (*size, (self.stack_size or 1) * (1 if self.grayscale else 3))
        frame = size if self.grayscale else (*size, 3)
        return frame if self.stack_size is None else (self.stack_size, *frame)

    def replace(self, **options: Any) -> Config:
        """A copy with other options. `frame_skip=1` also turns off a pool that nobody gave."""
        checks.known_options(options, OPTIONS)
        skip = options.get("frame_skip")
        unasked = self._pool_is_default and "pool_size" not in options
        if unasked and isinstance(skip, Integral) and skip == 1:
            options["pool_size"] = 1
        return dataclasses.replace(self, **options, _pool_is_default=unasked)


del Config._pool_is_default  # the argument's default would hide the slot


def stored_config(options: Mapping[str, Any]) -> Config:
    """A file does not say which options were asked for, so the usual pool counts as unasked."""
    return Config(**{"_pool_is_default": True, **options})


OPTIONS = tuple(field.name for field in dataclasses.fields(Config))
# What turns screens into observations.
PIXEL_OPTIONS = (
    *("grayscale", "gray_method", "size", "interpolation", "pool_size", "pool", "order"),
    *("stack_size", "padding", "channels_last", "scale"),
)

_PLAIN = Config(
    repeat_action_probability=0.0, noop_max=0, count_last_life=False, final_frame="last"
)
_BASELINES = _PLAIN.replace(
    noop_max=30, fire_reset="steps", life_loss="continue", clip_reward=True, gray_method="opencv"
)

PRESETS: Mapping[str, Config] = MappingProxyType(
    {
        "gymnasium": Config(),
        "sb3": _BASELINES.replace(order="pool, gray, resize", padding="zero", channels_last=True),
        "cleanrl": _BASELINES.replace(order="pool, resize, gray"),
        "dreamer": _PLAIN.replace(
            repeat_action_probability=0.25,
            full_action_space=True,
            noop_min=0,
            count_reset_frames=False,
            order="pool, resize, gray",
            gray_method="dreamer",
            interpolation="pillow",
            stack_size=None,
            channels_last=True,
        ),
        "rainbow": _PLAIN.replace(
            noop_min=0,
            noop_max=29,
            life_loss="continue",
            resume="frame",
            max_num_frames_per_episode=None,
            clip_reward=True,
            order="gray, resize, pool",
            interpolation="linear",
            padding="zero",
            scale=True,
        ),
        "machado": _PLAIN.replace(
            frame_skip=5,
            repeat_action_probability=0.25,
            full_action_space=True,
            max_num_frames_per_episode=None,
            clip_reward=True,
            channels_last=True,
        ),
        "pi_iw": _PLAIN.replace(
            frame_skip=15,
            max_num_frames_per_episode=None,
            interpolation="linear",
            pool_size=1,
            cell_size=(11, 8),
            cell_depth=7,
        ),
        "go_explore": _PLAIN.replace(
            max_num_frames_per_episode=400_000, size=(105, 80), pool_size=1, cell_size=CELL_SIZE
        ),
    }
)


def configure(preset: str | Config, *layers: Mapping[str, Any]) -> Config:
    """The preset under layers of options, of which the later win."""
    if not isinstance(preset, Config):
        preset = PRESETS[checks.choice("preset", preset, PRESETS)]
    return preset.replace(**{name: value for layer in layers for name, value in layer.items()})
