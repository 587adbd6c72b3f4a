"""What an archive is made of."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastale.exploration.explorer import beats
from fastale.exploration.tasks import AnyState

# Paths share their beginnings: each is an earlier path, or None, and the actions since.
Path = tuple[Any, bytes] | None


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """A way through the game: `length` steps that earn `score`."""

    score: float
    length: int
    _path: Path = dataclasses.field(repr=False)
    _state: AnyState = dataclasses.field(repr=False, default=(b"", b""))

    @property
    def actions(self) -> NDArray[np.int64]:
        pieces, path = [], self._path
        while path is not None:
            path, piece = path
            pieces.append(piece)
        return np.frombuffer(b"".join(reversed(pieces)), np.uint8).astype(np.int64)

    def _loses_to(self, score: float, length: int) -> bool:
        return beats(score, length, self.score, self.length)


class Milestone(NamedTuple):
    steps: int
    cells: int
    best_score: float
