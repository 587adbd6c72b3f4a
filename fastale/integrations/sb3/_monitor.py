"""What Stable-Baselines3's Monitor keeps of an env's games, for its VecEnv."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium

from fastale._envs.env import BaseEnv
from fastale._episode.episode import Episode


def new_log_file(folder: Path) -> Path:
    """A new log file, so that earlier runs keep theirs. SB3's load_results reads *monitor.csv."""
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
    """The games that one env has played. Lengths are in frames, and times count from `began`."""

    def __init__(
        self, episode: Episode, began: float, write_row: Callable[[dict[str, Any]], None] | None
    ) -> None:
        self.returns: list[float] = []
        self.lengths: list[int] = []
        self.times: list[float] = []
        self._episode, self._began, self._write_row = episode, began, write_row
        self._abandoned_frames = 0  # of games that a reset cut short

    def saved(self) -> dict[str, Any]:
        lists = {"returns": self.returns, "lengths": self.lengths, "times": self.times}
        return lists | {"abandoned_frames": self._abandoned_frames}

    def loader(self, saved: dict[str, Any]) -> Callable[[], None]:
        """Checks what saved() gave, and gives the function that takes it on."""
        returns, times = (list(map(float, saved[name])) for name in ("returns", "times"))
        lengths, abandoned = list(map(int, saved["lengths"])), int(saved["abandoned_frames"])

        def load() -> None:  # in place, since Monitored has the same lists
            self.returns[:], self.lengths[:], self.times[:] = returns, lengths, times
            self._abandoned_frames = abandoned

        return load

    def note(self, info: dict[str, Any]) -> None:
        if statistics := info.get("episode"):
            statistics["t"] = round(time.time() - self._began, 6)
            for values, key in ((self.returns, "r"), (self.lengths, "l"), (self.times, "t")):
                values.append(statistics[key])
            if self._write_row:
                self._write_row(statistics)

    def note_reset(self, info: dict[str, Any], frames_before: int) -> None:
        """For a reset that the user asked for. `frames_before` is what frames_in_play() gave."""
        self.note(info)
        if self._episode.new_game and "episode" not in info:
            self._abandoned_frames += frames_before

    def frames_in_play(self) -> int:
        episode, progress = self._episode, self._episode.progress
        if not episode.started or (progress["ended"] and not episode.resumes):
            return 0
        return int(episode.episode_frame_number - progress["first_frame"])

    def frames(self) -> int:
        return self._abandoned_frames + sum(self.lengths) + self.frames_in_play()


class Monitored(gymnasium.Wrapper):
    """An env with a Monitor's attributes."""

    def __init__(self, env: BaseEnv, games: Games) -> None:
        super().__init__(env)
        self._games = games
        self.episode_returns, self.episode_lengths = games.returns, games.lengths
        self.episode_times = games.times

    def reset(self, **arguments: Any) -> Any:
        frames = self._games.frames_in_play()
        observation, info = self.env.reset(**arguments)
        self._games.note_reset(info, frames)
        return observation, info

    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        self._games.note(result[-1])
        return result

    def get_total_steps(self) -> int:
        return self._games.frames()

    total_steps = property(get_total_steps)

    def get_episode_rewards(self) -> list[float]:
        return self._games.returns

    def get_episode_lengths(self) -> list[int]:
        return self._games.lengths

    def get_episode_times(self) -> list[float]:
        return self._games.times
