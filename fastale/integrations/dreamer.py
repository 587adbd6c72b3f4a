"""DreamerV3's dict interface."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastale._base import checks
from fastale._base.errors import import_extra
from fastale._envs.env import Env, guarded_episode
from fastale._episode import games
from fastale._options.advice import NOT_STICKY
from fastale._options.config import Config
from fastale._options.presets import configure

# Dreamer's keywords: our option for each, and our values for its own where they differ.
_KEYWORDS: dict[str, tuple[str, dict[Any, Any] | None]] = {
    "repeat": ("frame_skip", None),
    "gray": ("grayscale", None),
    "noops": ("noop_max", None),
    "length": ("max_num_frames_per_episode", None),
    "pooling": ("pool_size", None),
    "aggregate": ("pool", None),
    "lives": ("life_loss", {"unused": "ignore", "discount": "flag", "reset": "restart"}),
    "actions": ("full_action_space", {"all": True, "needed": False}),
    "resize": ("interpolation", {"pillow": "pillow", "opencv": "area"}),
    "autostart": ("fire_reset", {False: False, True: "frames"}),
    "sticky": ("repeat_action_probability", {True: 0.25}),
}


def _as_options(preset: str | Config, keywords: dict[str, Any]) -> dict[str, Any]:
    given = dict(keywords)
    for name in {"autostart", "sticky"} & given.keys():
        given[name] = checks.flag(name, given[name])
    if given.get("sticky") is False:
        if "repeat_action_probability" not in given:
            raise ValueError(f"sticky=False has two meanings; add {NOT_STICKY}")
        del given["sticky"]
    options = {name: value for name, value in given.items() if name not in _KEYWORDS}
    for name in given.keys() - options.keys():
        ours, values = _KEYWORDS[name]
        if ours in options:
            raise TypeError(f"{name} and {ours} are the same option; pass one of them")
        options[ours] = values[checks.choice(name, given[name], values)] if values else given[name]
    if "repeat" in given:  # Dreamer pools at repeat=1 too
        options.setdefault("pool_size", configure(preset).pool_size)
    return options


class DreamerEnv:
    """Stands in for `embodied.envs.atari.Atari`. It takes that one's keywords, and Env's."""

    def __init__(
        self,
        game: games.GameName,
        preset: str | Config = "dreamer",
        *,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self._seed = checks.seed_or_none(seed)
        self.env = Env(game, preset, **_as_options(preset, options))
        self._done = True

    @property
    def obs_space(self) -> dict[str, Any]:
        space, image = import_extra("elements", "dreamer").Space, self.env.observation_space
        return {
            "image": space(image.dtype, image.shape),
            "reward": space(np.float32),
            **{key: space(bool) for key in ("is_first", "is_last", "is_terminal")},
        }

    @property
    def act_space(self) -> dict[str, Any]:
        space = import_extra("elements", "dreamer").Space
        ours: Any = self.env.action_space
        if self.env.config.continuous:
            action = space(np.float32, ours.shape, ours.low, ours.high)
        else:
            action = space(np.int32, (), 0, int(ours.n))
        return {"action": action, "reset": space(bool)}

    def step(self, action: Mapping[str, Any]) -> dict[str, Any]:
        first = bool(action["reset"]) or self._done
        if first:
            image, _ = self._reset()
            reward, terminal, self._done = 0.0, False, False
        else:
            image, reward, terminal, truncated, info = self.env.step(action["action"])
            goes_on = self.env.config.life_loss == "flag" and not info["game_over"]
            self._done = truncated or (terminal and not goes_on)
        return {
            "image": image,
            "reward": np.float32(reward),
            "is_first": first,
            "is_last": self._done,
            "is_terminal": terminal,
        }

    def _reset(self) -> tuple[Any, dict[str, Any]]:
        if not self._done:  # straight after a flagged life, a reset would change nothing
            guarded_episode(self.env).episode.choose_reset(False)
        seed, self._seed = self._seed, None
        return self.env.reset(seed=seed)

    def close(self) -> None:
        self.env.close()
