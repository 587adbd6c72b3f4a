"""An evaluation's scores, and their summaries."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from fastale.evaluation._reference import REFERENCE_SCORES, human_normalized

Scores = NDArray[np.float64]


@dataclasses.dataclass(frozen=True, eq=False)
class Evaluation:
    """`scores` has each title's raw scores. The summaries are human-normalised, as rliable's."""

    scores: dict[str, Scores]

    @property
    def games(self) -> tuple[str, ...]:
        return tuple(self.scores)

    @property
    def normalized(self) -> dict[str, Scores]:
        """For the titles that have reference scores."""
        known = [game for game in self.games if game in REFERENCE_SCORES]
        return {game: human_normalized(game, self.scores[game]) for game in known}

    @property
    def runs_by_games(self) -> Scores:
        """Normalised scores, with a row for each episode and a column for each of `games`."""
        return np.column_stack([human_normalized(*each) for each in self.scores.items()])

    @property
    def mean(self) -> float:
        return float(self.runs_by_games.mean(axis=0).mean())

    @property
    def median(self) -> float:
        """Of the titles' means."""
        return float(np.median(self.runs_by_games.mean(axis=0)))

    @property
    def iqm(self) -> float:
        """The interquartile mean: that of the middle half of all the scores."""
        ordered = np.sort(self.runs_by_games, axis=None)
        quarter = len(ordered) // 4
        return float(ordered[quarter : len(ordered) - quarter].mean())

    def __str__(self) -> str:
        normalized = self.normalized
        lines = [f"{'game':<20}{'mean score':>14}{'normalised':>12}"]
        for game, scores in self.scores.items():
            share = f"{normalized[game].mean():>12.3f}" if game in normalized else ""
            lines.append(f"{game:<20}{scores.mean():>14,.1f}{share}")
        if len(normalized) == len(self.scores):
            lines.append(f"mean {self.mean:.3f}, median {self.median:.3f}, IQM {self.iqm:.3f}")
        return "\n".join(lines)
