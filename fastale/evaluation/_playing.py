"""Plays a fixed number of whole games of each title."""

import contextlib
import os
import secrets
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastale._base import checks
from fastale._base.threads.fork_safe import ProgressBar
from fastale._envs.vector.env import VectorEnv, core_of
from fastale._episode.games import GameName, find
from fastale._options.config import MAX_ENVS, Config
from fastale._options.presets import configure
from fastale.evaluation._result import Evaluation

Policy = Callable[[NDArray[Any], tuple[str, ...]], ArrayLike]
MAX_EPISODES = 1_000_000
_FRAME_LIMIT = 108_000  # the reference scores'


def _for_whole_games(preset: str | Config, options: dict[str, Any]) -> dict[str, Any]:
    config, options = configure(preset, options), dict(options)
    if config.life_loss == "restart":
        options["life_loss"] = "ignore"
    if config.full_action_space and options.get("full_action_space") != "legal":
        options["full_action_space"] = "all"
    if not (config.max_num_frames_per_episode or config.max_steps):
        options.setdefault("max_num_frames_per_episode", _FRAME_LIMIT)  # a policy can stall
    return options


class _Tournament:
    """Each game's seed and place in `scores` are fixed first, so short games are not favoured."""

    def __init__(self, envs: VectorEnv, episodes: int, first_seed: int) -> None:
        self.envs, self.first_seed = envs, first_seed
        self.scores = {game: np.zeros(episodes) for game in envs.games}
        self.unplayed = {game: iter(range(episodes)) for game in envs.games}
        self.playing: dict[int, int] = {}  # each busy env's game, by its number
        self.finished = 0
        self.observations: dict[int, NDArray[Any]] = {}  # each env's latest

    def _reset(self, ids: list[int], seeded: bool) -> dict[str, Any]:
        seeds = [
            self.first_seed + self.playing[env] if seeded and env in ids else None
            for env in range(self.envs.num_envs)
        ]
        mask = np.isin(range(self.envs.num_envs), ids)
        observations, info = self.envs.reset(seed=seeds, options={"reset_mask": mask})
        self.observations |= enumerate(observations)
        return info

    def begin_games(self, free: Iterable[int]) -> None:
        """Gives each of these envs its title's next game, if there is one."""
        numbers = {env: next(self.unplayed[self.envs.games[env]], None) for env in free}
        begun = {env: number for env, number in numbers.items() if number is not None}
        self.playing |= begun
        if begun:
            self._reset(list(begun), seeded=True)

    def _finish_games(self, ids: NDArray[np.int64], info: dict[str, Any]) -> None:
        over = ids[info["game_over"]].tolist()
        for env, score in zip(over, info["score"][info["game_over"]], strict=True):
            self.scores[self.envs.games[env]][self.playing.pop(env)] = score
        self.finished += len(over)
        self.begin_games(over)

    def end_episodes(self, ids: NDArray[np.int64], ended: Any, info: dict[str, Any]) -> None:
        self._finish_games(ids, info)
        if lost_life := ids[ended & ~info["game_over"]].tolist():
            info = self._reset(lost_life, seeded=False)  # a game can end in this reset too
            self._finish_games(np.arange(self.envs.num_envs), info)

    def _hint(self, actions: ArrayLike, ids: NDArray[np.int64]) -> str:
        """For a policy that chose an action beyond its game's minimal set."""
        counts = core_of(self.envs).action_counts[ids]
        with contextlib.suppress(TypeError, ValueError):  # the actions may be anything
            if not self.envs.config.action_set and (np.reshape(actions, len(ids)) >= counts).any():
                each = {self.envs.games[env]: int(n) for env, n in zip(ids, counts, strict=True)}
                return f" (the games have {each} actions; full_action_space=True gives each 18)"
        return ""

    def stretch(self, policy: Policy, after_step: Callable[[int], None]) -> None:
        """Steps the busy envs until an episode ends."""
        envs, ids = self.envs, np.array(sorted(self.playing))
        games = tuple(envs.games[env] for env in ids)
        observations = np.stack([self.observations[env] for env in ids])
        ended = np.zeros(len(ids), bool)
        while not ended.any():
            actions = policy(observations, games)
            try:
                observations, _, terminated, truncated, info = envs.step(actions, ids)
            except (TypeError, ValueError) as error:
                raise type(error)(f"the policy's {error}{self._hint(actions, ids)}") from None
            ended = terminated | truncated
            after_step(len(ids))
        self.observations |= zip(ids.tolist(), observations, strict=True)
        self.end_episodes(ids, ended, info)


def evaluate(
    policy: Policy,
    games: GameName | Iterable[GameName],
    episodes: int = 10,
    preset: str | Config = "gymnasium",
    *,
    seed: int | None = 0,
    num_envs: int = 64,
    num_threads: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Evaluation:
    """Plays `episodes` whole games of each title, under Env's presets and options.

    `policy(observations, games)` gets a row and a title for each game in progress, and gives their
    actions. Game k of each title is reset with the seed `seed * episodes + k`.
    """
    if not callable(policy):
        raise TypeError(f"policy must be a function of observations and games, not {policy!r}")
    titles = [games] if isinstance(games, (str, os.PathLike)) else list(games)
    names = {find(title).name for title in titles}
    if not titles or len(names) < len(titles):
        raise ValueError(f"games must name at least one title, and each once, not {titles}")
    episodes = checks.integer("episodes", episodes, 1, MAX_EPISODES)
    seed = secrets.randbits(32) if seed is None else checks.integer("seed", seed, 0)
    each = min(episodes, max(1, checks.integer("num_envs", num_envs, 1, MAX_ENVS) // len(titles)))
    hidden, options = not checks.flag("progress", progress), _for_whole_games(preset, options)
    steps = 0

    def show(more_steps: int) -> None:
        nonlocal steps
        steps += more_steps
        bar.set_postfix_str(f"{steps:,} steps", refresh=False)
        bar.update(tournament.finished - bar.n)

    options |= {"num_threads": num_threads, "autoreset_mode": "Disabled"}
    with (
        VectorEnv(titles, each * len(titles), preset, **options) as envs,
        ProgressBar(
            total=episodes * len(titles), unit=" games", miniters=0, smoothing=0, disable=hidden
        ) as bar,
    ):
        tournament = _Tournament(envs, episodes, seed * episodes)
        tournament.begin_games(range(envs.num_envs))
        while tournament.playing:
            tournament.stretch(policy, show)
        show(0)
    return Evaluation(tournament.scores)
