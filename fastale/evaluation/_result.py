"""An evaluation's scores, and their summaries."""

from __future__ import annotations

import dataclasses
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fastale._base import checks
from fastale._base.storage import files
from fastale._options.config import Config
from fastale.evaluation import _files, _summaries
from fastale.evaluation._reference import REFERENCE_SCORES, human_normalized

Scores = NDArray[np.float64]
MOST_RESAMPLES = 1_000_000
_LABELS = {"iqm": "IQM", "atari5_median": "Atari-5 estimate of the median"}


@dataclasses.dataclass(frozen=True, eq=False)
class Evaluation:
    """`scores` has each title's raw scores. The summaries are human-normalised, as rliable's.

    The other fields are None in one that was made from scores alone.
    """

    scores: dict[str, Scores]
    lengths: dict[str, NDArray[np.int64]] | None = None  # in steps
    distinct: dict[str, int] | None = None  # how many different games each title had
    preset: str | None = None
    protocol: dict[str, Config] | None = dataclasses.field(default=None, repr=False)
    seed: int | None = None
    versions: dict[str, str] | None = None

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
        return float(_summaries.mean(self.scores))

    @property
    def median(self) -> float:
        """Of the titles' means."""
        return float(_summaries.median(self.scores))

    @property
    def iqm(self) -> float:
        """The interquartile mean: that of the middle half of all the scores."""
        return float(_summaries.iqm(self.scores))

    @property
    def atari5_median(self) -> float:
        """Aitchison et al.'s estimate of the median over all of Atari-57, from ATARI_5."""
        return float(_summaries.atari5_median(self.scores))

    def intervals(
        self, confidence: float = 0.95, resamples: int = 2000
    ) -> dict[str, tuple[float, float]]:
        """Bootstrap intervals for each title's mean raw score, and for the summaries by name."""
        if not 0 < checks.number("confidence", confidence, 0, 1) < 1:
            raise ValueError(f"confidence must be above 0 and below 1, not {confidence}")
        resamples = checks.integer("resamples", resamples, 1, MOST_RESAMPLES)
        if not self._can_resample():
            raise ValueError("an interval needs at least two games of each title")
        return _summaries.intervals(self.scores, confidence, resamples)

    def _can_resample(self) -> bool:
        return min(map(len, self.scores.values())) > 1

    def _summary_values(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in _summaries.possible(self.scores)}

    def save(self, path: files.PathName) -> None:
        """Writes JSON, which `load` reads, or CSV with a row for each game. The suffix decides."""
        suffix = checks.choice("the file's suffix", Path(path).suffix.lower(), (".json", ".csv"))
        fields = {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}
        if suffix == ".json":
            files.write(path, _files.as_json(fields, self._summary_values()).encode())
        else:
            files.write(path, _files.as_csv(fields).encode())

    @classmethod
    def load(cls, path: files.PathName) -> Evaluation:
        return cls(**_files.read(path))

    def __str__(self) -> str:
        normalized, summaries = self.normalized, self._summary_values()
        intervals = self.intervals() if self._can_resample() else {}
        rows: list[list[str]] = [
            ["game", "mean score", "95% interval", "normalised", "mean steps", ""]
        ]
        for game, scores in self.scores.items():
            all_same = self.distinct and self.distinct[game] == 1 < len(scores)
            rows.append(
                [
                    game,
                    f"{np.mean(scores):,.1f}",
                    "{:,.1f} to {:,.1f}".format(*intervals[game]) if intervals else "",
                    f"{normalized[game].mean():.3f}" if game in normalized else "",
                    f"{self.lengths[game].mean():,.0f}" if self.lengths else "",
                    f"all {len(scores)} games were the same" if all_same else "",
                ]
            )
        lines = _aligned(rows)
        labels = {name: _LABELS.get(name, name) for name in summaries}
        if summaries and intervals:
            spans = ["{} {:.3f} to {:.3f}".format(labels[n], *intervals[n]) for n in summaries]
            lines.append(f"95% intervals: {', '.join(spans)}")
        if summaries:
            lines.append(", ".join(f"{labels[n]} {value:.3f}" for n, value in summaries.items()))
        return "\n".join(lines)


def _aligned(rows: list[list[str]]) -> list[str]:
    """The first row is the heading. A column that has nothing under it is left out."""
    names, *others = (column for column in zip(*rows, strict=True) if any(column[1:]))
    columns = [[cell.ljust(max(map(len, names))) for cell in names]]
    columns += [[cell.rjust(max(map(len, each))) for cell in each] for each in others]
    return ["   ".join(row).rstrip() for row in zip(*columns, strict=True)]
