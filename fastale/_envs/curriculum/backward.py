"""Moves the starting points back along a demo as the learner succeeds."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale._base import checks
from fastale._envs.demos.demo import Demo, playable
from fastale._options.config import MAX_COUNT, MAX_ENVS


class BackwardCurriculum:
    """Keeps a `front`, and spreads `num_envs` starting points over the `window` steps behind it.

    Tell it how episodes ended with `record`, and call `update` once per learning iteration.
    """

    def __init__(
        self,
        demo: Demo,
        num_envs: int = 1,
        *,
        window: int | None = None,
        move_threshold: float = 0.1,
        nudge: int = 100,
    ) -> None:
        self.demo = playable(demo)
        self.num_envs = checks.integer("num_envs", num_envs, 1, MAX_ENVS)
        self.window = max(self.num_envs, 32)
        if window is not None:
            self.window = checks.integer("window", window, 1, MAX_COUNT)
        self.move_threshold = checks.number("move_threshold", move_threshold, 0, 1)
        if not self.move_threshold:
            raise ValueError("move_threshold must be above 0")
        self.nudge = checks.integer("nudge", nudge, 0)
        self._front, self._updates = len(demo) - 1, 0
        self._rates = np.zeros(len(demo))
        self._episodes: Counter[int] = Counter()
        self._successes: Counter[int] = Counter()
        self._points = np.zeros(self.num_envs, np.int64)  # a VectorEnv reads these at each reset
        self._spread()

    @property
    def front(self) -> int:
        return self._front

    @property
    def starting_points(self) -> NDArray[np.int64]:
        return self._points.copy()

    def _spread(self) -> None:
        # With fewer envs than the window is wide, they take turns so that each start gets a rate.
        turn = self._updates % -(-self.window // self.num_envs)
        behind = (np.arange(self.num_envs) * self.window // self.num_envs + turn) % self.window
        self._points[:] = np.maximum(self._front - behind, 0)

    def _start(self, start: Any) -> int:
        return checks.integer("start", start, 0, len(self.demo) - 1)

    def record(self, start: int, success: bool) -> None:
        """Counts an episode, given its last `info["start"]` and `info["as_good_as_demo"]`."""
        start, success = self._start(start), checks.flag("success", success)
        self._episodes[start] += 1
        self._successes[start] += success

    def update(self) -> int:
        """Moves the front and the starting points, and returns the front."""
        for start, episodes in self._episodes.items():
            self._rates[start] = self._successes[start] / episodes
        self._episodes.clear()
        self._successes.clear()
        needed = self.move_threshold * self.window * (1 - 1e-12)  # 0.1 * 30 is a hair above 3
        reached = int(np.searchsorted(np.cumsum(self._rates), needed))
        last = len(self.demo) - 1
        self._front = reached if reached <= last else min(self._front + self.nudge, last)
        self._updates += 1
        self._spread()
        return self._front

    def state_dict(self) -> dict[str, Any]:
        """The curriculum's progress as numbers and lists, fit for JSON or torch.save."""
        return {
            "version": 1,
            "front": self._front,
            "updates": self._updates,
            "rates": self._rates.tolist(),
            "recent": [[start, n, self._successes[start]] for start, n in self._episodes.items()],
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        try:
            checks.choice("version", state["version"], (1,))
            rates = np.array([checks.number("a rate", rate, 0, 1) for rate in state["rates"]])
            if len(rates) != len(self.demo):
                raise ValueError(f"it is for a demo of {len(rates)} steps, not {len(self.demo)}")
            front = self._start(state["front"])
            updates = checks.integer("updates", state["updates"], 0)
            recent = [
                (
                    self._start(start),
                    checks.integer("episodes", n, 1),
                    checks.integer("wins", k, 0, n),
                )
                for start, n, k in state["recent"]
            ]
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"this curriculum state cannot be used: {error}") from error
        self._front, self._updates, self._rates = front, updates, rates
        self._episodes = Counter({start: episodes for start, episodes, _ in recent})
        self._successes = Counter({start: successes for start, _, successes in recent})
        self._spread()
