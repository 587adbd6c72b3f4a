"""`VectorEnv.expand`: each of some actions from each of some checkpoints."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastale._base import checks
from fastale._base.resources import require_memory
from fastale._base.threads.building import build_all
from fastale._base.threads.pool import ThreadPool
from fastale._envs.checkpoint import Checkpoint
from fastale._envs.vector.batch import Expanding, scored
from fastale._episode import continuous
from fastale._episode.episode import Episode, EpisodeState, state_for

MOST_CHILDREN = 10**7
_FRAMES_DEAF_TO_CTRL_C = 4096  # for each thread; past this, the caller only watches for Ctrl-C

Output = Callable[[int, int], tuple[Any, NDArray[Any] | None]]


class Expansion(NamedTuple):
    """Arrays with a row for each checkpoint, and a column for each action."""

    checkpoints: NDArray[np.object_]
    observations: NDArray[Any] | None
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]


class Expander:
    """It plays in spare envs, one for each thread and kind of env, so the others stay put."""

    def __init__(
        self, kinds: Sequence[Episode], make: Callable[[int], Episode], pool: ThreadPool
    ) -> None:
        self._kinds, self._make, self._pool = list(kinds), make, pool
        self._spares: dict[int, list[Episode]] = {}

    def _admit(self, checkpoint: Checkpoint) -> tuple[int, EpisodeState]:
        """The first kind of env that takes the checkpoint, and what it is to load."""
        md5, refusals = getattr(checkpoint, "rom_md5", None), []
        for kind in [k for k, env in enumerate(self._kinds) if env.rom.game.md5 == md5] or [0]:
            try:
                return kind, state_for(self._kinds[kind], checkpoint)
            except ValueError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _players(self, kind: int) -> list[Episode]:
        if kind not in self._spares:
            threads = self._pool.num_threads
            self._spares[kind] = build_all(
                lambda _: self._make(kind), threads, threads, Episode.nbytes
            )
        return self._spares[kind]

    def _actions(
        self, actions: ArrayLike | None, kinds: set[int]
    ) -> tuple[NDArray[np.int64], NDArray[np.float32] | None]:
        config = self._kinds[0].config
        counts = {self._kinds[kind].action_count for kind in kinds or {0}}
        if actions is None and (config.continuous or len(counts) > 1):
            cause = "are continuous" if config.continuous else "differ between these games"
            raise ValueError(f"the actions {cause}, so say which to play")
        listed = np.arange(min(counts)) if actions is None else np.asarray(actions)
        if listed.ndim != 1 + config.continuous:
            wanted = "shape (actions, 3)" if config.continuous else "one axis"
            raise ValueError(f"actions must have {wanted}, not shape {listed.shape}")
        if config.continuous:
            return continuous.decoded(listed, listed.shape[:1], config.continuous_action_threshold)
        return checks.indices("actions", listed, min(counts)), None

    def expand(
        self,
        parents: Sequence[Checkpoint],
        actions: ArrayLike | None,
        output: Output,
        generator: np.random.Generator,
    ) -> Expansion:
        admitted = [self._admit(parent) for parent in parents]
        indices, strengths = self._actions(actions, {kind for kind, _ in admitted})
        shape, first = (len(parents), len(indices)), self._kinds[0]
        if (count := shape[0] * shape[1]) > MOST_CHILDREN:
            raise ValueError(f"that makes {count:,} children, and the most is {MOST_CHILDREN:,}")
        each_action = sum(state.nbytes for _, state in admitted)
        require_memory(each_action * len(indices), f"{count:,} children")
        observations, array = output(*shape)
        players = [self._players(kind) for kind, _ in admitted]

        results, states = np.zeros(shape, first.spec.dtype), [state for _, state in admitted]
        chore = Expanding(parents, states, players, indices, strengths, generator, results, array)
        frames = count * first.config.frame_skip
        self._pool.do(chore, frames <= _FRAMES_DEAF_TO_CTRL_C * self._pool.num_threads)

        children = np.fromiter(chore.children, object, count)
        return Expansion(children.reshape(shape), observations, *scored(results))

    def clear(self) -> None:
        self._kinds.clear()
        self._spares.clear()
