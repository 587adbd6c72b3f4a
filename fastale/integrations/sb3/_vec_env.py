"""A Stable-Baselines3 VecEnv."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale._base import checks
from fastale._base.errors import import_extra
from fastale._base.storage import files
from fastale._base.threads.fork_safe import cached_property
from fastale._envs.vector.env import VectorEnv, core_of, resumable_of
from fastale._envs.vector.members import check_settable
from fastale._envs.vector.resuming import (
    Apply,
    Extra,
    Resumable,
    Resumes,
    arguments_in,
    space_generators,
)
from fastale._episode import games
from fastale._options.config import Config
from fastale.integrations.sb3._monitor import Games, Monitored, new_log_file

_Base: Any = import_extra("stable_baselines3.common.vec_env", "sb3").VecEnv
_monitor = import_extra("stable_baselines3.common.monitor", "sb3")
_BETWEEN_CALLS = ("reset_infos", "_seeds", "_options")  # lists that the base class keeps


def _rows(info: dict[str, Any], count: int) -> list[dict[str, Any]]:
    """A vector info as one dict for each env."""
    rows: list[dict[str, Any]] = [{} for _ in range(count)]
    for key, values in info.items():
        if not key.startswith(("_", "final_")):
            column: Any
            if isinstance(values, dict):
                column = _rows(values, count)
            elif key == "seeds":  # as a single env gives them
                column = map(tuple, values.astype(np.uint32))
            else:
                column = values.tolist() if values.ndim == 1 else values
            for row, value, present in zip(rows, column, info[f"_{key}"], strict=True):
                if present:
                    row[key] = value
    return rows


class VecEnv(Resumes, _Base):  # type: ignore[misc]
    """Stands in for `VecFrameStack(make_atari_env(game, num_envs, seed), 4)`.

    It takes VectorEnv's options. The preset is "sb3", or with a curriculum ReplayResetEnv's. As
    with a Monitor inside the wrappers, `info["episode"]` comes at the end of a whole game, with
    the unclipped score and the length in frames. `monitor_dir` gets those in a new file.
    """

    _never_pickled = ("envs",)

    def __init__(
        self,
        game: games.GameName | Sequence[games.GameName] | None = None,
        num_envs: int | None = None,
        preset: str | Config | None = None,
        *,
        seed: int | None = None,
        monitor_dir: files.PathName | None = None,
        render_mode: str | None = "rgb_array",
        **options: Any,
    ) -> None:
        given = arguments_in(locals())
        if options.get("batch_size") or "autoreset_mode" in options:
            raise TypeError("Stable-Baselines3 fixes batch_size and autoreset_mode")
        seed = checks.seed_or_none(seed)
        if preset is None and options.get("curriculum") is None:
            preset = "sb3"
        self.vector_env = envs = VectorEnv(
            game, num_envs, preset, autoreset_mode="SameStep", render_mode=render_mode, **options
        )
        core = core_of(envs)
        core.spec = core.spec.with_keys("episode")
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata["render_fps"] = envs.metadata["render_fps"]
        began = time.time()
        self._actions: Any = None
        self._results: Any = None
        if monitor_dir is not None:
            header = {"t_start": began, "env_id": envs.games[0]}
            self._results = _monitor.ResultsWriter(str(new_log_file(Path(monitor_dir))), header)
        write_row = self._results and self._results.write_row
        self._games = [Games(episode, began, write_row) for episode in core.episodes]
        self.seed(seed)
        self.action_space.seed(seed)
        self._made_by(VecEnv, given)

    def _resumable(self) -> Resumable:
        def save() -> dict[str, Any]:
            return {
                "actions": None if self._actions is None else np.asarray(self._actions),
                "games": [played.saved() for played in self._games],
                **{name: getattr(self, name) for name in _BETWEEN_CALLS},
            }

        def prepare(saved: dict[str, Any]) -> Apply:
            values = {name: list(saved[name]) for name in _BETWEEN_CALLS}
            if {len(each) for each in (*values.values(), saved["games"])} != {self.num_envs}:
                raise ValueError("it does not have one value for each env")
            loads = list(map(Games.loader, self._games, saved["games"]))
            actions = saved["actions"]

            def apply() -> None:
                self.__dict__.update(values, _actions=actions)
                for load in loads:
                    load()

            return apply

        extras = {"sb3": Extra(save, prepare), **space_generators(self)}
        return resumable_of(self.vector_env).under("sb3.VecEnv", extras)

    def reset(self) -> NDArray[Any]:
        if any(options != self._options[0] for options in self._options):
            raise ValueError("all envs must have the same reset options")
        in_play = [played.frames_in_play() for played in self._games]
        observations, info = self.vector_env.reset(seed=self._seeds, options=self._options[0])
        self.reset_infos = _rows(info, self.num_envs)
        for played, row, frames in zip(self._games, self.reset_infos, in_play, strict=True):
            played.note_reset(row, frames)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.vector_env.step(self._actions)
        dones, infos = terminated | truncated, _rows(info, self.num_envs)
        finals = _rows(info.get("final_info", {}), self.num_envs)
        for env in np.flatnonzero(dones).tolist():
            self.reset_infos[env], infos[env] = infos[env], (final := finals[env])
            final["terminal_observation"] = info["final_obs"][env]
            # A game can also end in a reset. Monitor too keeps that out of the step's info.
            for each in (final, self.reset_infos[env]):
                self._games[env].note(each)
        for row, timed_out in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            row["TimeLimit.truncated"] = timed_out
        return observations, rewards.astype(np.float32), dones, infos

    def close(self) -> None:
        self.vector_env.close()
        if self._results:
            self._results.close()

    def get_images(self) -> Sequence[NDArray[np.uint8] | None]:
        return self.vector_env.render() or [None] * self.num_envs

    @cached_property
    def envs(self) -> list[Monitored]:
        """Made on first use, because each has spaces of its own."""
        return list(map(Monitored, self.vector_env.get_attr("unwrapped"), self._games))

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        chosen = self._get_indices(indices)
        if attr_name == "render_mode":  # the base class asks while it is built
            return [self.vector_env.render_mode for _ in chosen]
        return [self.envs[env].get_wrapper_attr(attr_name) for env in chosen]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        check_settable(attr_name)
        for env in [self.envs[env] for env in self._get_indices(indices)]:
            setattr(env if attr_name in vars(env) else env.unwrapped, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def _get_indices(self, indices: Any) -> Any:
        return range(self.num_envs) if indices is None else np.atleast_1d(indices).tolist()

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """Claims a Monitor, so that evaluate_policy reads whole games' scores from the infos."""
        return [wrapper_class is _monitor.Monitor for _ in self._get_indices(indices)]
