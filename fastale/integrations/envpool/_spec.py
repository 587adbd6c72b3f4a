"""EnvPool's keywords, what they mean here, and the spaces that follow from them."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from fastale._base import checks
from fastale._base.errors import import_extra
from fastale._base.threads.pool import MAX_THREADS
from fastale._emulator.emulator import RAM_BYTES, rom_of
from fastale._episode import games
from fastale._options.config import MAX_COUNT, MAX_ENVS, MAX_FRAMES_AT_ONCE, MAX_SIZE, MAX_STACK
from fastale._options.presets import PRESETS


class Config(NamedTuple):
    """EnvPool's keywords, with its defaults."""

    num_envs: int = 1
    batch_size: int = 0
    num_threads: int = 0
    max_num_players: int = 1
    thread_affinity_offset: int = -1
    base_path: str = ""  # its ROMs are in atari/roms; by default they are ale-py's
    seed: int = 42
    env_seed: Any = ()
    gym_reset_return_info: bool = True
    max_episode_steps: int = 27_000
    stack_num: int = 4
    frame_skip: int = 4
    noop_max: int = 30
    zero_discount_on_life_loss: bool = False
    episodic_life: bool = False
    reward_clip: bool = False
    use_fire_reset: bool = True
    img_height: int = 84
    img_width: int = 84
    task: str = ""
    mode: int = -1
    difficulty: int = -1
    full_action_space: bool = False
    repeat_action_probability: float = 0.0
    use_inter_area_resize: bool = True
    gray_scale: bool = True
    render_mode: str | None = None
    render_env_id: int = 0
    render_width: int = 0
    render_height: int = 0
    render_camera_id: int = -1  # Atari has one


class Players(NamedTuple):
    env_id: Any


class State(NamedTuple):
    """The observation of the dm_env interface."""

    env_id: Any
    players: Players
    obs: Any
    lives: Any
    reward: Any
    terminated: Any
    ram: Any


_INT32 = (-(2**31), 2**31 - 1)
_RANGES = {
    "num_envs": (1, MAX_ENVS),
    "num_threads": (0, MAX_THREADS),
    "max_num_players": (1, 1),
    "seed": _INT32,
    "max_episode_steps": (1, MAX_COUNT),
    "stack_num": (1, MAX_STACK),
    "noop_max": (0, MAX_FRAMES_AT_ONCE),
    **dict.fromkeys(("img_height", "img_width"), (1, MAX_SIZE)),
    **dict.fromkeys(("render_height", "render_width"), (0, MAX_SIZE)),
    **dict.fromkeys(("mode", "difficulty"), (-1, MAX_COUNT)),
}


def _game_of(task_id: str) -> str:
    if not (parts := isinstance(task_id, str) and re.fullmatch(r"(\w+)-v5", task_id)):
        raise ValueError(
            f"task_id must be an Atari id of EnvPool's, as 'Pong-v5' is, not {task_id!r}"
        )
    return parts[1]


def _checked(task_id: str, keywords: dict[str, Any]) -> Config:
    if keywords.pop("from_pixels", False):
        raise ValueError("as in EnvPool, from_pixels=True is not for Atari, which has only pixels")
    for name in keywords.keys() - Config._fields:
        raise TypeError(
            f"EnvPool has no keyword {name!r}{checks.suggestions(name, Config._fields)}"
        )
    values = Config(task=_game_of(task_id))._asdict() | keywords
    if np.ndim(values["seed"]):
        if "env_seed" in keywords:
            raise ValueError("pass a list as seed or as env_seed, not as both")
        values["seed"], values["env_seed"] = 0, values["seed"]
    for name, default in Config._field_defaults.items():
        if isinstance(default, bool):  # to EnvPool, None is False
            values[name] = values[name] is not None and checks.flag(name, values[name])
    count = checks.integer("num_envs", values["num_envs"], *_RANGES["num_envs"])
    for name, limits in (
        _RANGES | {"batch_size": (0, count), "render_env_id": (0, count - 1)}
    ).items():
        values[name] = checks.integer(name, values[name], *limits)
    if np.shape(values["env_seed"]) not in ((0,), (count,)):
        raise ValueError(f"{count} envs need a list of {count} seeds, not {values['env_seed']!r}")
    checks.choice("render_mode", values["render_mode"], (None, "rgb_array", "human"))
    return Config(**values)._replace(
        task=games.name_in(values["task"]),
        batch_size=values["batch_size"] or count,
        env_seed=[checks.integer("each seed", seed, *_INT32) for seed in values["env_seed"]],
    )


def _rom_file(config: Config) -> Path:
    if not config.base_path:
        return games.find(config.task).path
    path = Path(config.base_path, "atari", "roms", f"{config.task}.bin")
    if (found := games.find(path).name) != config.task:
        raise ValueError(f"{path}, under base_path, is the ROM of {found}")
    return path


class EnvSpec:
    """`preset` is the fastale.Config that the keywords amount to."""

    reward_threshold = None

    def __init__(self, task_id: str, **keywords: Any) -> None:
        self.config = c = _checked(task_id, keywords)
        self.preset = PRESETS["envpool"].replace(
            max_steps=c.max_episode_steps,
            stack_size=c.stack_num,
            frame_skip=c.frame_skip,
            noop_max=c.noop_max,
            life_loss="continue" if c.episodic_life else "ignore",
            clip_reward=c.reward_clip,
            fire_reset=c.use_fire_reset and PRESETS["envpool"].fire_reset,
            size=(c.img_height, c.img_width),
            mode=c.mode,
            difficulty=c.difficulty,
            full_action_space=c.full_action_space,
            repeat_action_probability=c.repeat_action_probability,
            interpolation="area" if c.use_inter_area_resize else "linear",
            grayscale=c.gray_scale,
            ram_in_info=True,
        )
        self._shape = (c.stack_num * (1 if c.gray_scale else 3), c.img_height, c.img_width)
        self._actions = len(rom_of(games.find(self.rom_file)).actions(c.full_action_space))
        self.observation_space = gymnasium.spaces.Box(0, 255, self._shape, np.uint8)
        self.action_space: Any = gymnasium.spaces.Discrete(self._actions)
        self.gymnasium_observation_space = self.observation_space
        self.gymnasium_action_space = self.action_space

    @property
    def rom_file(self) -> Path:
        """Not stored, because a pickle may be opened where the ROM is elsewhere."""
        return _rom_file(self.config)

    def observation_spec(self) -> State:
        specs = import_extra("dm_env.specs", "dm")
        env_id, lives = (specs.BoundedArray((), np.int32, *_INT32, n) for n in ("env_id", "lives"))
        floats = np.finfo(np.float32)
        return State(
            env_id=env_id,
            players=Players(env_id),
            obs=specs.BoundedArray(self._shape, np.uint8, 0, 255, "obs"),
            lives=lives,
            reward=specs.BoundedArray((), np.float32, floats.min, floats.max, "reward"),
            terminated=specs.DiscreteArray(2, name="terminated"),
            ram=specs.BoundedArray((RAM_BYTES,), np.uint8, 0, 255, "ram"),
        )

    def action_spec(self) -> Any:
        return import_extra("dm_env.specs", "dm").DiscreteArray(self._actions, name="action")

    def __repr__(self) -> str:
        return repr(self.config).replace("Config", "EnvSpec", 1)
