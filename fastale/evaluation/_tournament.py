"""Plays a fixed number of whole games of each title, in a batch whose rows stay put."""

import dataclasses
import inspect
import zlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastale._envs.vector.env import VectorEnv, core_of

Policy = Callable[..., ArrayLike]
Mask = NDArray[np.bool_]


@dataclasses.dataclass(slots=True)
class Game:
    seed: int
    actions: list[Any] | None  # kept only for a video
    score: float = 0
    steps: int = 0
    checksum: int = 0  # of its actions and its last observation


def _first_parameter(function: Any) -> inspect.Parameter | None:
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):  # a compiled function may have no signature
        return None
    takes_anything = all(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters.values())
    if takes_anything and hasattr(function, "forward"):  # as a PyTorch module does
        return _first_parameter(function.forward)
    return parameters.get("first")


def _with_first(policy: Policy) -> Callable[[NDArray[Any], tuple[str, ...], Mask], ArrayLike]:
    """Passes `first` on only to a policy that has such a parameter."""
    first = _first_parameter(policy)
    if first is None:
        return lambda observations, games, _: policy(observations, games)
    if first.kind is first.POSITIONAL_ONLY:
        return policy
    return lambda observations, games, begins: policy(observations, games, first=begins)


class Tournament:
    """Each game's seed and place are fixed before it starts, so short games are not favoured."""

    def __init__(self, envs: VectorEnv, seeds: range, videos: int) -> None:
        self._envs, self._seeds, self._videos = envs, seeds, videos
        self.games: dict[str, list[Game]] = {title: [] for title in envs.games}
        self.finished = 0
        self._playing: dict[int, Game] = {}  # by row
        core = core_of(envs)
        self._observations = np.zeros(
            (envs.num_envs, *core.observation_shape), core.observation_dtype
        )
        self._first = np.zeros(envs.num_envs, bool)

    def play(self, policy: Policy, after_step: Callable[[int], None]) -> None:
        choose = _with_first(policy)
        self._begin_games(range(self._envs.num_envs))
        while self._playing:
            rows = np.array(sorted(self._playing))
            first, self._first = self._first, np.zeros_like(self._first)
            # The policy may keep or change what it gets.
            self._step(rows, choose(self._observations.copy(), self._envs.games, first))
            after_step(len(rows))

    def _reset(self, rows: list[int], seeded: bool) -> dict[str, Any]:
        mask = np.isin(range(self._envs.num_envs), rows)
        seeds = [self._playing[row].seed if seeded and on else None for row, on in enumerate(mask)]
        return self._envs.reset(seed=seeds, options={"reset_mask": mask}, out=self._observations)[1]

    def _begin_games(self, free: Iterable[int]) -> None:
        """Gives each of these rows its title's next game, if there is one."""
        begun = []
        for row in free:
            games = self.games[self._envs.games[row]]
            if (number := len(games)) < len(self._seeds):
                games.append(Game(self._seeds[number], [] if number < self._videos else None))
                self._playing[row], self._first[row] = games[-1], True
                begun.append(row)
        if begun:
            self._reset(begun, seeded=True)

    def _finish_games(self, rows: NDArray[np.int64], info: dict[str, Any]) -> None:
        over = rows[info["game_over"]].tolist()
        for row, score in zip(over, info["score"][info["game_over"]].tolist(), strict=True):
            game = self._playing.pop(row)
            game.score, game.checksum = score, zlib.crc32(self._observations[row], game.checksum)
        self.finished += len(over)
        self._begin_games(over)

    def _hint(self, actions: NDArray[Any]) -> str:
        """For a policy that chose an action beyond its game's minimal set."""
        counts = core_of(self._envs).action_counts
        if (
            self._envs.config.action_set
            or actions.dtype.kind not in "iu"
            or (actions < counts).all()
        ):
            return ""
        each = dict(zip(self._envs.games, counts.tolist(), strict=True))
        return f" (the games have {each} actions; full_action_space=True gives each 18)"

    def _step(self, rows: NDArray[np.int64], chosen: ArrayLike) -> None:
        envs, actions = self._envs, np.array(chosen)
        if actions.shape != (shape := envs.action_space.shape):
            raise ValueError(f"the policy's actions must have shape {shape}, not {actions.shape}")
        try:
            observations, _, terminated, truncated, info = envs.step(actions[rows], rows)
        except (TypeError, ValueError) as error:
            raise type(error)(f"the policy's {error}{self._hint(actions)}") from None
        self._observations[rows] = observations
        for row, action in zip(rows.tolist(), actions[rows].tolist(), strict=True):
            game = self._playing[row]
            game.steps += 1
            game.checksum = zlib.crc32(repr(action).encode(), game.checksum)
            if game.actions is not None:
                game.actions.append(action)
        self._finish_games(rows, info)
        if lost_life := rows[(terminated | truncated) & ~info["game_over"]].tolist():
            info = self._reset(lost_life, seeded=False)  # a game can end in this reset too
            self._finish_games(np.arange(envs.num_envs), info)
