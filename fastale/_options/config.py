"""The options."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

from fastale._base import checks
from fastale._core import FILTERS, GRAY_WEIGHTS, MAX_POOL, SCREEN_WIDTH
from fastale._options.advice import known_options
from fastale._options.presses import checked_presses

MAX_FRAMES_AT_ONCE = 10_000  # of a step or a reset, neither of which Ctrl-C can cut short
MAX_SIZE = 1024
MAX_STACK = 256
MAX_ENVS = 1 << 16
MAX_OBSERVATION = 1 << 26
MAX_COUNT = 2**31 - 1  # ALE counts frames in an int
USUAL_POOL = 2
CELL_SIZE = (8, 11)  # Go-Explore's
_RAM_SHAPE = (128,)
ORDERS = (
    ("gray", "pool", "resize"),
    ("pool", "gray", "resize"),
    ("pool", "resize", "gray"),
    ("gray", "resize", "pool"),
)

Check = Callable[[str, Any], Any]


class _PoolSize:
    """A Config stores None for a pool that nobody gave, and reads it as the usual one."""

    def __get__(self, config: Config | None, _: type) -> int:
        return (config and vars(config)["pool_size"]) or USUAL_POOL

    def __set__(self, config: Config, size: int | None) -> None:
        vars(config)["pool_size"] = size


def _option(default: Any, check: Check, help: str, **marks: bool) -> Any:
    return dataclasses.field(default=default, metadata={"check": check, "help": help, **marks})


def _pixel_option(default: Any, check: Check, help: str) -> Any:
    """One that shapes the observations. Pipeline takes it, and a checkpoint must agree on it."""
    return _option(default, check, help, pixels=True)


def _between(low: int, high: int) -> Check:
    return lambda name, value: checks.integer(name, value, low, high)


def _one_of(*choices: Any) -> Check:
    return lambda name, value: checks.choice(name, value, choices)


def _optional(check: Check, peers_none: int | None = None) -> Check:
    """`peers_none` is the number that stands for None in ALE or EnvPool."""

    def optional(name: str, value: Any) -> Any:
        is_number = isinstance(value, Integral) and not isinstance(value, bool)
        return None if value is None or (is_number and value == peers_none) else check(name, value)

    return optional


def _probability(name: str, value: Any) -> float:
    return checks.number(name, value, 0, 1)


def _size(name: str, value: Any) -> tuple[int, int]:
    return checks.image_size(name, value, MAX_SIZE)


def _action_set(name: str, value: Any) -> bool | str:
    if isinstance(value, str):
        return checks.choice(name, value, (False, True, "legal", "all")) == "legal" or value
    return checks.flag(name, value)


def _obs_type(name: str, value: Any) -> Any:
    if isinstance(value, str) and value in ("rgb", "grayscale"):  # ALE's
        raise ValueError(
            f"{name} must be 'pixels' or 'ram'; for ALE's own env with {value!r} screens, pass "
            f"preset='ram', obs_type='pixels', grayscale={value != 'rgb'}, size=None, pool_size=1, "
            "final_frame='last'"
        )
    return checks.choice(name, value, ("pixels", "ram"))


def _reward_bound(name: str, value: Any) -> bool | float:
    if checks.is_flag(value):
        return bool(value)
    if not checks.number(name, value, 0):
        raise ValueError(f"{name} must be True, False or a bound above 0, not {value}")
    return float(value)


def _order(name: str, value: Any) -> Any:
    if isinstance(value, str):
        value = re.findall("[a-z]+", value.lower())
    return checks.choice(name, tuple(value) if checks.is_sequence(value) else value, ORDERS)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config:
    """Everything that decides what an env returns. The defaults are the `gymnasium` preset.

    A frame is one emulator frame, a step is one agent decision, and sizes are (height, width).
    """

    frame_skip: int = _option(4, _between(1, MAX_FRAMES_AT_ONCE), "Frames in a step.")
    repeat_action_probability: float = _option(
        0.25, _probability, "The chance that a frame keeps the previous action."
    )
    full_action_space: bool | str = _option(
        False,
        _action_set,
        'False is the game\'s minimal set, True or "legal" its legal actions, and "all" all 18. '
        "ALE plays illegal ones as NOOP.",
    )
    continuous: bool = _option(False, checks.flag, "Actions are (radius, angle, fire), as in ALE.")
    continuous_action_threshold: float = _option(
        0.5, _probability, "How far a continuous action must go to move the stick or to fire."
    )
    mode: int | None = _option(None, _optional(_between(0, MAX_COUNT), -1), "The game's mode.")
    difficulty: int | None = _option(
        None, _optional(_between(0, MAX_COUNT), -1), "The game's difficulty."
    )
    noop_min: int = _option(
        1, _between(0, MAX_FRAMES_AT_ONCE), "The fewest no-ops at the start of a game."
    )
    noop_max: int = _option(
        30, _between(0, MAX_FRAMES_AT_ONCE), "The most no-ops; 0 turns them off."
    )
    noop_unit: str = _option(
        "frames", _one_of("frames", "steps"), 'Whether no-ops are "frames" or "steps".'
    )
    fire_reset: bool | str = _option(
        False,
        checked_presses,
        'What a reset presses: "steps" (or True), "frames", or your own list, such as "FIRE, '
        'noops".',
    )
    presses_replace_noops: bool = _option(
        False, checks.flag, "Whether each `fire_reset` press replaces one of the no-ops."
    )
    life_loss: str = _option(
        "ignore",
        _one_of("ignore", "restart", "continue", "flag"),
        'What a lost life does. All but "ignore" set `terminated`. The next reset then does a '
        '"restart", a "continue", or nothing ("flag").',
    )
    count_last_life: bool = _option(
        True, checks.flag, 'Whether "restart" and "flag" also react when the lives drop to 0.'
    )
    cut_steps: bool = _option(
        True,
        checks.flag,
        "Whether a step stops early at a lost life. If False, sticky actions are also drawn for"
        " the frames after game over, as in ALE.",
    )
    resume: str = _option(
        "step",
        _one_of("step", "frame", "start"),
        'What the reset plays under `life_loss="continue"`: a no-op "step", a no-op "frame", or'
        ' the no-ops of a "start". Only "step" begins a new stack.',
    )
    max_num_frames_per_episode: int | None = _option(
        108_000,
        _optional(_between(1, MAX_COUNT), 0),
        "Truncates a game at this many frames. None or 0 is no limit.",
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
    obs_type: str = _pixel_option("pixels", _obs_type, '"pixels", or the 128 bytes of "ram".')
    max_screen_height: int | None = _pixel_option(
        None, _optional(_between(1, MAX_SIZE)), "Reads only this many rows from the screen's top."
    )
    grayscale: bool = _pixel_option(True, checks.flag, "False gives RGB.")
    gray_method: str = _pixel_option(
        "auto",
        _one_of("auto", "ale", "opencv", *GRAY_WEIGHTS),
        'The formula for gray: "ale", "opencv", "dreamer" or "gymnasium" (its '
        'GrayscaleObservation). "auto" is "ale" if gray is the first stage, and otherwise '
        '"opencv".',
    )
    size: tuple[int, int] | None = _pixel_option(
        (84, 84), _optional(_size), "A frame's size; None keeps the screen's."
    )
    interpolation: str = _pixel_option(
        "area",
        _one_of(*FILTERS),
        'The resize filter: OpenCV\'s "area" or "linear", "pillow" (Pillow 13\'s bilinear) or '
        '"pillow12" (that of earlier Pillows).',
    )
    pool_size: int = _pixel_option(
        None,
        _optional(_between(1, MAX_POOL)),
        "How many of the latest frames are pooled; 1 turns pooling off. None means 2, or 1 with"
        " `frame_skip=1`.",
    )
    pool: str = _pixel_option("max", _one_of("max", "mean"), '"max", or "mean" rounded down.')
    order: tuple[str, ...] = _pixel_option(
        ORDERS[0],
        _order,
        "The order of the pixel stages: " + "; ".join(f'"{", ".join(o)}"' for o in ORDERS) + ".",
    )
    stack_size: int | None = _pixel_option(
        4, _optional(_between(1, MAX_STACK)), "Frames in an observation; None drops the axis."
    )
    padding: str = _pixel_option(
        "reset",
        _one_of("reset", "zero"),
        'What fills a new stack: copies of the "reset" frame, or "zero" frames.',
    )
    channels_last: bool = _pixel_option(False, checks.flag, "Stacks along the last axis.")
    scale: bool = _pixel_option(False, checks.flag, "Gives float32, divided by 255.")
    final_frame: str = _option(
        "gymnasium",
        _one_of("gymnasium", "envpool", "dopamine", "last"),
        'What a step that is cut short shows: the "last" screen, or older frames as in '
        '"gymnasium", "envpool" or "dopamine".',
    )
    cell_size: tuple[int, int] | None = _option(
        None, _optional(_size), 'With a size, `info["cell"]` is a Go-Explore cell as bytes.'
    )
    cell_depth: int = _option(8, _between(1, MAX_COUNT), "A cell's pixels run from 0 to this.")
    ram_in_info: bool = _option(False, checks.flag, 'Adds `info["ram"]`.')
    new_stack_in_info: bool = _option(False, checks.flag, 'Adds `info["new_stack"]`.')
    episode_in_info: bool = _option(False, checks.flag, 'Adds `info["episode"]`.')

    def __new__(cls, *_: Any, **options: Any) -> Any:
        if cls is Config:  # here, because a dataclass's __init__ would refuse them without advice
            known_options(options, OPTIONS)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = field.metadata["check"](field.name, vars(self)[field.name])
            object.__setattr__(self, field.name, value)
        if math.prod(self.observation_shape(screen_height=250)) > MAX_OBSERVATION:
            raise ValueError(
                f"size={self.size} and stack_size={self.stack_size} make an observation of more "
                f"than {MAX_OBSERVATION} values"
            )
        if self.noop_min > max(self.noop_max, 1):  # noop_max=0 alone turns no-ops off
            raise ValueError(f"noop_min={self.noop_min} is above noop_max={self.noop_max}")
        checked_noops(self, self.noop_max, "noop_max")
        if self.grayscale and self.gray_method == "ale" and self.order[0] != "gray":
            raise ValueError(
                f"gray_method='ale' looks up the screen's own colours, but order={self.order} "
                "mixes them first"
            )
        if self.final_frame != "last" and self.pool_size > self.frame_skip:
            if _gives_pool(self):
                raise ValueError(
                    f"pool_size={self.pool_size} is more than frame_skip={self.frame_skip}; "
                    "pass a smaller one, or to pool across steps, final_frame='last'"
                )
            object.__setattr__(self, "pool_size", 1)  # the wrappers do not pool at frame_skip=1

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool_is_default": not _gives_pool(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(stored_config(state)))

    @property
    def gray_in_use(self) -> str | None:
        """The `gray_method`, with "auto" decided, or None for RGB."""
        automatic = "ale" if self.order[0] == "gray" else "opencv"
        chosen = automatic if self.gray_method == "auto" else self.gray_method
        return chosen if self.grayscale else None

    @property
    def action_set(self) -> bool | str:
        """The `full_action_space` in effect. Continuous actions can mean any of the 18."""
        return "all" if self.continuous else self.full_action_space

    @property
    def optional_info_keys(self) -> tuple[str, ...]:
        keys = ("ram", "new_stack", "episode")
        return tuple(key for key in keys if getattr(self, f"{key}_in_info"))

    def rows_read(self, screen_height: int) -> int:
        return min(screen_height, self.max_screen_height or screen_height)

    def observation_shape(self, screen_height: int = 210) -> tuple[int, ...]:
        pixels = self.size or (self.rows_read(screen_height), SCREEN_WIDTH)
        size = _RAM_SHAPE if self.obs_type == "ram" else pixels
        gray = self.grayscale or self.obs_type == "ram"
        if self.channels_last:
            return (*size, (self.stack_size or 1) * (1 if gray else 3))
        frame = size if gray else (*size, 3)
        return frame if self.stack_size is None else (self.stack_size, *frame)

    def replace(self, **options: Any) -> Config:
        """A copy with other options.

        `frame_skip=1` also turns off a pool that nobody gave, and a change to `obs_type="ram"`
        drops the pixels' `channels_last` and `scale`.
        """
        known_options(options, OPTIONS)
        if self.obs_type != "ram" == _obs_type("obs_type", options.get("obs_type", "pixels")):
            options = {"channels_last": False, "scale": False} | options
        skip = options.get("frame_skip")
        if not _gives_pool(self):
            options.setdefault("pool_size", 1 if isinstance(skip, Integral) and skip == 1 else None)
        return dataclasses.replace(self, **options)


Config.pool_size = _PoolSize()  # type: ignore[assignment]
OPTIONS = tuple(field.name for field in dataclasses.fields(Config))
PIXEL_OPTIONS = tuple(f.name for f in dataclasses.fields(Config) if "pixels" in f.metadata)


def _gives_pool(config: Config) -> bool:
    return vars(config).get("pool_size") is not None


def stored_config(options: Mapping[str, Any]) -> Config:
    """A file does not say which options were asked for, so the usual pool counts as unasked."""
    given = dict(options)
    if given.pop("_pool_is_default", True) and given.get("pool_size") == USUAL_POOL:
        del given["pool_size"]
    return Config(**given)


def checked_noops(config: Config, count: Any, name: str = "noops") -> int | None:
    if count is None:
        return None
    noops = checks.integer(name, count, 0, MAX_FRAMES_AT_ONCE)
    if config.noop_unit == "steps" and noops * config.frame_skip > MAX_FRAMES_AT_ONCE:
        raise ValueError(
            f"{name}={noops} steps of frame_skip={config.frame_skip} are more than "
            f"{MAX_FRAMES_AT_ONCE} frames, the most that noop_unit='steps' allows"
        )
    return noops


def noops_in(options: Any, config: Config, *others: str) -> int | None:
    """The no-op count that reset's `options` fix, if any. `others` are the other known keys."""
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise TypeError(f"options must be a dict, not {type(options).__name__}")
    for name in options:
        checks.choice("a reset option", name, ("noops", *others))
    return checked_noops(config, options.get("noops"))
