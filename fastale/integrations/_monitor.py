"""What Stable-Baselines3's Monitor keeps of an env's games, for its VecEnv."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any

import gymnasium

from fastale._episode.episode import Episode
from fastale.env import BaseEnv


def new_log_file(folder: Path) -> Path:
    """Earlier runs keep theirs, and load_results reads every name that ends in monitor.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    for run in itertools.count(1):
        path = folder / ("monitor.csv" if run == 1 else f"run{run}.monitor.csv")
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return path


class Games:
    """Those that one env has played. Lengths are in frames."""

    def __init__(self, episode: Episode) -> None:
        self.returns: list[float] = []
        self.lengths: list[int] = []
        self.times: list[float] = []
        self.abandoned_frames = 0  # of games that reset() cut short
        self._episode = episode

    def add(self, statistics: dict[str, Any]) -> None:
        for values, key in ((self.returns, "r"), (self.lengths, "l"), (self.times, "t")):
            values.append(statistics[key])

    def frames_in_play(self) -> int:
        if not self._episode.started:
            return 0
        first_frame: int = self._episode.progress["first_frame"]
        return self._episode.episode_frame_number - first_frame


class Monitored(gymnasium.Wrapper):
    """An env with a Monitor's attributes."""

    def __init__(self, env: BaseEnv, games: Games) -> None:
        super().__init__(env)
        self._games = games
        self.episode_returns, self.episode_lengths = games.returns, games.lengths
        self.episode_times = games.times

    @property
    def total_steps(self) -> int:
        games = self._games
        return games.abandoned_frames + sum(games.lengths) + games.frames_in_play()

    def get_total_steps(self) -> int:
        return self.total_steps

    def get_episode_rewards(self) -> list[float]:
        return self.episode_returns

    def get_episode_lengths(self) -> list[int]:
        return self.episode_lengths

    def get_episode_times(self) -> list[float]:
        return self.episode_times
