"""DreamerV3's dict interface."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastale import _checks as checks
from fastale import games
from fastale.config import Config
from fastale.env import Env
from fastale.errors import import_extra


class DreamerEnv:
    """Stands in for `embodied.envs.atari.Atari`, with Env's options and a `seed`."""

    def __init__(
        self,
        game: games.GameName,
        preset: str | Config = "dreamer",
        *,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self._seed = checks.seed_or_none(seed)
        self.env = Env(game, preset, **options)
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
            self.env._guarded.episode.choose_reset(False)
        seed, self._seed = self._seed, None
        return self.env.reset(seed=seed)

    def close(self) -> None:
        self.env.close()
