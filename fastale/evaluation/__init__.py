"""Scores a policy on the usual lists of games."""

from fastale._base.public import publish
from fastale.evaluation._playing import evaluate
from fastale.evaluation._reference import (
    ATARI_5,
    ATARI_26,
    ATARI_57,
    REFERENCE_SCORES,
    ReferenceScores,
    human_normalized,
)
from fastale.evaluation._result import Evaluation

__all__ = [
    "ATARI_5",
    "ATARI_26",
    "ATARI_57",
    "REFERENCE_SCORES",
    "Evaluation",
    "ReferenceScores",
    "evaluate",
    "human_normalized",
]

publish(globals())
