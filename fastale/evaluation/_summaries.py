"""Summaries of human-normalised scores, as rliable's, and their bootstrap intervals."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from fastale.evaluation._reference import ATARI_5_WEIGHTS, REFERENCE_SCORES, human_normalized

Scores = Mapping[str, NDArray[np.float64]]  # raw, by title
Summary = Callable[[Mapping[str, NDArray[np.float64]]], NDArray[np.float64]]
_SCORES_AT_ONCE = 1 << 22

# Each takes Scores whose last axis is the games, and keeps any axes before it.


def _title_means(scores: Scores) -> NDArray[np.float64]:
    return np.stack([human_normalized(*each).mean(axis=-1) for each in scores.items()], axis=-1)


def mean(scores: Scores) -> NDArray[np.float64]:
    return np.asarray(_title_means(scores).mean(axis=-1))


def median(scores: Scores) -> NDArray[np.float64]:
    return np.asarray(np.median(_title_means(scores), axis=-1))


def iqm(scores: Scores) -> NDArray[np.float64]:
    ordered = np.sort(np.concatenate([human_normalized(*each) for each in scores.items()], axis=-1))
    count = ordered.shape[-1]
    return np.asarray(ordered[..., count // 4 : count - count // 4].mean(axis=-1))


def atari5_median(scores: Scores) -> NDArray[np.float64]:
    if missing := [title for title in ATARI_5_WEIGHTS if title not in scores]:
        raise ValueError(f"the Atari-5 estimate also needs scores for {', '.join(missing)}")
    percentages = 100 * _title_means({title: scores[title] for title in ATARI_5_WEIGHTS})
    logarithm = np.log10(1 + percentages.clip(0)) @ list(ATARI_5_WEIGHTS.values())
    return np.asarray((10**logarithm - 1) / 100)


def possible(scores: Scores) -> dict[str, Summary]:
    """The summaries that these titles allow, by name."""
    summaries: list[Summary] = []
    if scores.keys() <= REFERENCE_SCORES.keys():
        summaries += [mean, median, iqm]
    if scores.keys() >= ATARI_5_WEIGHTS.keys():
        summaries.append(atari5_median)
    return {summary.__name__: summary for summary in summaries}


def intervals(scores: Scores, confidence: float, resamples: int) -> dict[str, tuple[float, float]]:
    """Percentile intervals. Each title's games are resampled on their own, from a fixed seed."""
    generator, summaries = np.random.default_rng(0), possible(scores)
    drawn: dict[str, list[NDArray[np.float64]]] = {name: [] for name in (*scores, *summaries)}
    at_once = max(_SCORES_AT_ONCE // sum(map(len, scores.values())), 1)
    for done in range(0, resamples, at_once):
        count = min(at_once, resamples - done)
        again = {
            title: generator.choice(each, (count, len(each))) for title, each in scores.items()
        }
        for title, each in again.items():
            drawn[title].append(each.mean(axis=1))
        for name, summary in summaries.items():
            drawn[name].append(summary(again))
    ends = (1 - confidence) / 2, (1 + confidence) / 2
    bounds = {name: np.quantile(np.concatenate(each), ends) for name, each in drawn.items()}
    return {name: (float(low), float(high)) for name, (low, high) in bounds.items()}
