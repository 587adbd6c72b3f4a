"""The envs of a VectorEnv, on their threads. This is all that adapters may use of it.

VectorEnv, xla() and the stand-ins for other libraries each give the same results another form.
"""

from __future__ import annotations

import functools
import sys
import weakref
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastale._base import checks
from fastale._base.batches import Batches
from fastale._base.errors import ResetNeeded
from fastale._base.resources import require_memory
from fastale._base.threads.pool import Guard
from fastale._envs.checkpoint import Checkpoint
from fastale._envs.rollout import Finals, Info, add_finals, flat_info
from fastale._envs.vector.batch import RESET, Batch, Cloning, Restoring, any_ended, scored
from fastale._envs.vector.gymnasium_base import AutoresetMode
from fastale._envs.vector.host_calls import CompiledCalls, Layout, host_call
from fastale._episode import continuous
from fastale._episode.episode import Episode, GuardedEpisode, Resumption

Ids = NDArray[np.int64]
Records = NDArray[Any]  # of the struct Outcome, or of one that begins with it
Strengths = NDArray[np.float32] | None
Prepare = Callable[[dict[int, Episode]], None]  # gives these envs' next resets their arguments
P = ParamSpec("P")
R = TypeVar("R")


class Played(NamedTuple):
    """Each field has a row for each of `ids`, except `finals`."""

    ids: Ids
    observations: Any
    outcomes: Records
    latest: Records  # they differ from `outcomes` where a same-step reset has followed
    cells: list[bytes] | None
    finals: Finals


class Calls(NamedTuple):
    """What send() and recv() remember from one call to the next."""

    in_flight: list[tuple[int, Any, bytes]]  # as Batch.settle() gives them
    last_ids: Ids
    sent_to_none: bool


def _exclusive(
    method: Callable[Concatenate[VectorCore, P], R],
) -> Callable[Concatenate[VectorCore, P], R]:
    """Lets a call in only if the envs are open, in their own process, and not in use."""

    @functools.wraps(method)
    def guarded(self: VectorCore, /, *args: P.args, **kwargs: P.kwargs) -> R:
        if self.pool.forked:
            raise RuntimeError("a VectorEnv's threads do not survive a fork; make one in the child")
        if self._compiled_calls:
            self._compiled_calls.wait()
        with self.guard:
            if not self.episodes:
                raise RuntimeError("this VectorEnv is closed")
            return method(self, *args, **kwargs)

    return guarded


class VectorCore:
    """`on_endings` hears of every batch of outcomes in which an episode ended."""

    def __init__(
        self,
        episodes: list[Episode],
        num_threads: int,
        batch_size: int,
        autoreset_mode: AutoresetMode,
        on_endings: Callable[[Records], None] | None,
    ) -> None:
        first = episodes[0]
        self.episodes = episodes  # empty once closed
        self.config, self.spec = first.config, first.spec
        self.observation_shape, self.observation_dtype = first.observer.shape, first.observer.dtype
        self.batch_size, self.same_step = batch_size, autoreset_mode is AutoresetMode.SAME_STEP
        self.all_ids: Ids = np.arange(len(episodes), dtype=np.int64)
        # Linux's malloc reuses a dropped batch's memory by itself, and faster than Batches does.
        self._empty: Any = np.empty if sys.platform == "linux" else Batches().empty
        self.action_counts = np.array([episode.action_count for episode in episodes])
        self.in_flight = np.zeros(len(episodes), np.uint8)  # between send() and recv()
        self.guard = Guard("VectorEnv")
        self.pool = Batch(episodes, num_threads, autoreset_mode.value)
        self._compiled_calls: CompiledCalls | None = None  # after xla()
        self._on_endings, self._last_ids, self._sent_to_none = on_endings, self.all_ids, False
        self._stop_threads = weakref.finalize(self, self.pool.close)

    # Arguments

    def ids(self, env_ids: ArrayLike | None) -> Ids:
        if env_ids is None:
            return self.all_ids
        ids = checks.indices("env_ids", np.atleast_1d(env_ids), len(self.all_ids))
        if ids.ndim != 1 or len(set(ids.tolist())) != len(ids):
            raise ValueError(f"env_ids must be a flat list without repeats, not {env_ids!r}")
        return ids

    def _actions(self, actions: ArrayLike, ids: Ids, axes: int = 1) -> tuple[Ids, Strengths]:
        strengths = None
        if isinstance(actions, continuous.Decoded):  # by an adapter
            actions, strengths = actions[0], np.array(actions[1], np.float32)
        actions = np.asarray(actions)
        if self.config.continuous:
            leading = (*(actions.shape or (1,))[: axes - 1], len(ids))
            threshold = self.config.continuous_action_threshold
            actions, strengths = continuous.decoded(actions, leading, threshold)
        if actions.ndim != axes or actions.shape[-1] != len(ids):
            wanted = f"({len(ids)},)" if axes == 1 else f"(steps, {len(ids)})"
            raise ValueError(f"actions must have shape {wanted}, not {actions.shape}")
        if (checked := self.pool.checked_actions(ids, actions)) is None:  # slower, but says why
            checked = checks.indices("actions", actions, self.action_counts[ids])
        self._require_idle(ids)
        if (env := self.pool.unready(ids)) is not None:
            raise ResetNeeded(f"env {env} has to be reset before it can step")
        return checked, strengths

    def _require_idle(self, ids: Ids) -> None:
        if self.pool.pending and (busy := ids[self.in_flight[ids] > 0]).size:
            raise RuntimeError(f"envs {busy.tolist()} are still stepping; call recv() first")

    def _output(self, out: Any, *leading: int) -> tuple[Any, NDArray[Any]]:
        """What to return as the observations, and the array behind it."""
        shape, dtype = (*leading, *self.observation_shape), self.observation_dtype
        if out is not None:
            return out, checks.writable_array(out, shape, dtype)
        array = self._empty(shape, dtype)
        return array, array

    def optional_output(
        self, observations: bool, out: Any, rows: int, width: int
    ) -> tuple[Any, NDArray[Any] | None]:
        if not checks.flag("observations", observations):
            if out is not None:
                raise ValueError("observations=False leaves nothing to put in out")
            return None, None
        if out is None:
            needed = rows * width * self.episodes[0].observer.nbytes
            require_memory(needed, f"the observations of {rows:,} steps")
        return self._output(out, rows, width)

    # Results

    def _report_endings(self, outcomes: Records) -> None:
        if self._on_endings and any_ended(outcomes):
            self._on_endings(outcomes)

    def _finals(self, ids: Ids, outcomes: Records) -> Finals:
        """For rows of outcomes with a column for each of `ids`. The keys count through them all."""
        _, terminated, truncated = scored(outcomes)
        rows = np.flatnonzero(terminated | truncated)
        envs = ids[rows % len(ids)].tolist()
        each = {env: iter(self.pool.take_finals(env, n)) for env, n in Counter(envs).items()}
        return {row: next(each[env]) for row, env in zip(rows.tolist(), envs, strict=True)}

    def _played(self, ids: Ids, observations: Any, outcomes: Records) -> Played:
        self._report_endings(outcomes)
        latest, finals = outcomes, {}
        if self.same_step and any_ended(outcomes):
            latest, finals = self.pool.outcomes(ids), self._finals(ids, outcomes)
        return Played(ids, observations, outcomes, latest, self._cells(ids), finals)

    def _cells(self, ids: Ids) -> list[bytes] | None:
        return self.pool.cells(ids) if self.config.cell_size else None

    def _present(self, observations: Any, array: NDArray[Any]) -> Played:
        ids = self._last_ids = self.all_ids
        self.pool.write(ids, array)
        outcomes = self.pool.outcomes(ids)
        return Played(ids, observations, outcomes, outcomes, self._cells(ids), {})

    # Playing

    @_exclusive
    def step(self, actions: ArrayLike, env_ids: ArrayLike | None = None, out: Any = None) -> Played:
        checked, strengths = self._actions(actions, ids := self.ids(env_ids))
        self._require_idle(self.all_ids)
        observations, array = self._output(out, len(ids))
        self._last_ids = ids
        outcomes = self.pool.play_all(ids, checked[None], strengths, array, True)
        return self._played(ids, observations, outcomes[0])

    @_exclusive
    def rollout(
        self, actions: ArrayLike, observations: bool, out: Any, with_info: bool
    ) -> tuple[Any, Records, Info | None]:
        """The info has one flat row for all the steps."""
        ids, cell = self.all_ids, self.episodes[0].cell
        checked, strengths = self._actions(actions, ids, axes=2)
        each_step = self.spec.dtype.itemsize
        if with_info:  # two records and their columns; a cell in an array and as bytes
            each_step = 4 * each_step + (2 * cell.nbytes if cell else 0)
        require_memory(checked.size * each_step, f"the results of {len(checked):,} steps")
        frames, array = self.optional_output(observations, out, *checked.shape)
        latest = np.empty(checked.shape, self.spec.dtype) if with_info and self.same_step else None
        cells = np.empty((*checked.shape, *cell.shape), np.uint8) if with_info and cell else None
        self._last_ids = ids
        outcomes = self.pool.play_all(ids, checked, strengths, array, with_info, latest, cells)
        self._report_endings(outcomes)
        if not with_info:
            return frames, outcomes, None
        info = flat_info(self.spec, outcomes if latest is None else latest, cells)
        if self.same_step:
            add_finals(info, self.spec, outcomes.ravel(), self._finals(ids, outcomes), True)
            if array is None:
                del info["final_obs"], info["_final_obs"]
        return frames, outcomes, info

    def _send(self, ids: Ids, actions: Ids, strengths: Strengths = None) -> None:
        self.pool.send(ids, actions, strengths, self.in_flight)
        self._sent_to_none = not len(ids)  # then recv() gives an empty batch

    @_exclusive
    def send(self, actions: ArrayLike, env_ids: ArrayLike | None = None) -> None:
        """By default to the envs that the last call gave results for."""
        ids = self._last_ids if env_ids is None else self.ids(env_ids)
        self._send(ids, *self._actions(actions, ids))

    @_exclusive
    def recv(self, out: Any = None) -> Played:
        if not (count := min(self.batch_size, self.pool.pending)) and not self._sent_to_none:
            raise RuntimeError("no env is stepping; call send() or async_reset() first")
        observations, array = self._output(out, count)
        ids, outcomes = self.pool.receive(count, self.in_flight)
        self._last_ids, self._sent_to_none = ids, False
        self.pool.write(ids, array)
        return self._played(ids, observations, outcomes)

    def _drop_results(self) -> None:
        if self.pool.pending:
            self.pool.receive(self.pool.pending, self.in_flight)

    def _prepare_resets(self, ids: Ids, prepare: Prepare, must_be_idle: Ids) -> Ids:
        """Gives the actions. A reset of all the envs drops the results that are still to come."""
        if len(ids) == len(self.all_ids):
            self._drop_results()
        self._require_idle(must_be_idle)
        prepare({env: self.episodes[env] for env in ids.tolist()})
        return np.full_like(ids, RESET)

    @_exclusive
    def reset(self, ids: Ids, prepare: Prepare, out: Any = None) -> Played:
        """Resets those envs, and gives the results of all."""
        output = self._output(out, len(self.all_ids))
        self.pool.play_all(ids, self._prepare_resets(ids, prepare, self.all_ids)[None], None, None)
        return self._present(*output)

    @_exclusive
    def send_resets(self, ids: Ids, prepare: Prepare) -> None:
        """recv() gives their results. Other envs may be stepping."""
        self._send(ids, self._prepare_resets(ids, prepare, ids))

    # Beside playing

    @_exclusive
    def clone(self, env_ids: ArrayLike | None, include_rng: bool) -> list[Checkpoint]:
        self._require_idle(ids := self.ids(env_ids))
        playing = [GuardedEpisode(self.episodes[env]).playing().episode for env in ids]
        cloning = Cloning(playing, Checkpoint, include_rng)
        if self.pool.pending:  # the threads have other work
            cloning.do_alone()
        else:
            self.pool.do(cloning, True)
        return cloning.checkpoints

    @_exclusive
    def restore(
        self, ids: Ids, checkpoints: list[Any], seeds: Sequence[int | None], out: Any
    ) -> Played:
        """Restores those envs, and gives the results of all."""
        self._require_idle(self.all_ids)
        output = self._output(out, len(self.all_ids))
        restoring = Restoring([self.episodes[env] for env in ids.tolist()], checkpoints)
        try:
            self.pool.do(restoring, True)
        finally:  # Ctrl-C is heard only once all are loaded
            restoring.give_generators(seeds)
        return self._present(*output)

    @_exclusive
    def while_idle(self, ids: ArrayLike | None, function: Callable[[list[Episode]], R]) -> R:
        """Calls the function with those envs' episodes, and keeps all other callers out."""
        self._require_idle(chosen := self.ids(ids))
        return function([self.episodes[env] for env in chosen.tolist()])

    @_exclusive
    def while_settled(self, function: Callable[[list[Episode], Calls], R]) -> R:
        """As while_idle() for all the envs. Steps in flight finish, and stay for recv()."""
        return function(
            self.episodes, Calls(self.pool.settle(), self._last_ids, self._sent_to_none)
        )

    @_exclusive
    def resume(
        self,
        prepare: Callable[
            [list[Episode]], tuple[list[Resumption], Calls, list[Callable[[], None]]]
        ],
    ) -> NDArray[Any]:
        """Applies what `prepare` gives, unless it raises. Gives all the envs' observations."""
        self.pool.settle()
        resumptions, calls, others = prepare(self.episodes)
        _, observations = self._output(None, len(self.all_ids))
        self._drop_results()
        self.pool.resume(resumptions, calls.in_flight, self.in_flight)
        self._last_ids, self._sent_to_none = calls.last_ids, calls.sent_to_none
        for apply in others:
            apply()
        self.pool.write(self.all_ids, observations)
        return observations

    def render(self, env_ids: ArrayLike | None = None) -> list[NDArray[np.uint8]]:
        return self.while_idle(env_ids, lambda each: [GuardedEpisode(e).render() for e in each])

    def jax_function(self, fill: Callable[..., Any], layout: Layout) -> Callable[..., Any]:
        """Turns fill(results, *arguments) into JAX's (handle, *arguments) -> handle, results."""
        call = host_call(fill, layout)
        self._compiled_calls = self._compiled_calls or CompiledCalls()
        return functools.partial(self._compiled_calls.link, call)

    def close(self) -> None:
        """Waits for another thread's call, ends the threads and frees the envs."""

        def free() -> None:
            self._stop_threads.detach()  # once Python is exiting, calling it would do nothing
            self.pool.close()
            self.pool.release()
            self.episodes.clear()
            self._empty = np.empty  # drops the batches that were kept for reuse

        if self.guard.held_here:  # as in a signal handler
            raise RuntimeError("a VectorEnv cannot be closed from inside one of its own calls")
        self.guard.call_when_free(free)
