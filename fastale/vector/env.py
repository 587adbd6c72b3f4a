"""Many games on a pool of threads, behind Gymnasium's vector interface."""

from __future__ import annotations

import functools
import itertools
import os
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from fastale import _checks as checks
from fastale import env as single
from fastale import games
from fastale._emulator.engines import why_on_ale
from fastale._episode import continuous
from fastale._episode.episode import Episode
from fastale._episode.guarded import GuardedEpisode, moment_for
from fastale._resources import require_memory
from fastale._threads.building import build_all
from fastale._threads.fork_safe import cached_property
from fastale._threads.pool import thread_count
from fastale.checkpoint import Checkpoint
from fastale.config import MAX_COUNT, MAX_ENVS, Config
from fastale.env import Info, Observation, Rollout
from fastale.errors import ResetNeeded, in_use
from fastale.replay._episode import endings
from fastale.replay.curriculum import BackwardCurriculum
from fastale.vector import _arguments as arguments
from fastale.vector import _columns as columns
from fastale.vector import _xla
from fastale.vector._base import AutoresetMode, GymnasiumVectorEnv
from fastale.vector._batch import RESET, Batch
from fastale.vector._chores import Loading, Saving
from fastale.vector._host_calls import CompiledCalls
from fastale.vector._members import Members, check_settable
from fastale.vector._planning import Expander, Expansion

Ids = NDArray[np.int64]
Strengths = NDArray[np.float32] | None
Seeds = arguments.Seeds
Step = tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info]
Played = tuple[Ids, Any, NDArray[Any]]  # the envs, their observations and their outcome records
P = ParamSpec("P")
R = TypeVar("R")


def _exclusive(
    method: Callable[Concatenate[VectorEnv, P], R],
) -> Callable[Concatenate[VectorEnv, P], R]:
    """Lets a call in only if the env is open, in its own process, and not in use."""

    @functools.wraps(method)
    def guarded(self: VectorEnv, /, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._batch.forked:
            raise RuntimeError("a VectorEnv's threads do not survive a fork; make one in the child")
        if self._jax_calls:
            self._jax_calls.wait()
        if self._lock.locked():
            raise in_use("VectorEnv", self._user == threading.get_ident())
        self._user = threading.get_ident()
        with self._lock:
            if self.closed:
                raise RuntimeError("this VectorEnv is closed")
            return method(self, *args, **kwargs)

    return guarded


class VectorEnv(GymnasiumVectorEnv):
    """`num_envs` copies of a game, or of a list of games in turn, with Env's presets and options.

    With a `curriculum`, each env is a ReplayResetEnv on its demo and takes those options too.
    Wherever a method has `out`, the observations go into that array or CPU tensor.
    """

    _jax_calls: CompiledCalls | None = None  # after xla()

    def __init__(
        self,
        game: games.GameName | Sequence[games.GameName] | None = None,
        num_envs: int | None = None,
        preset: str | Config | None = None,
        *,
        num_threads: int | None = None,
        thread_affinity_offset: int = -1,
        batch_size: int | None = None,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        curriculum: BackwardCurriculum | None = None,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.closed = True  # until there is something to close
        make, per_round = arguments.episode_maker(game, curriculum, preset, options)
        count = checks.integer("num_envs", per_round if num_envs is None else num_envs, 1, MAX_ENVS)
        if count % per_round or (curriculum is not None and count != per_round):
            source = "games" if curriculum is None else "envs of the curriculum"
            raise ValueError(f"num_envs={count} does not fit the {per_round} {source}")
        self.num_envs, self.curriculum = count, curriculum
        batch_size = 0 if batch_size is None else batch_size
        self.batch_size = checks.integer("batch_size", batch_size, 0, count) or count
        first_core = checks.integer("thread_affinity_offset", thread_affinity_offset, -1, MAX_ENVS)
        if first_core >= 0 and not hasattr(os, "sched_setaffinity"):
            raise ValueError("thread_affinity_offset must be -1: Python cannot pin threads here")
        self.render_mode = checks.choice("render_mode", render_mode, (None, "rgb_array"))
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = AutoresetMode(
            checks.choice("autoreset_mode", mode, [each.value for each in AutoresetMode])
        )
        limited = max_episode_steps not in (None, -1)  # Gymnasium's two ways to say "no limit"
        limit = limited and checks.integer("max_episode_steps", max_episode_steps, 1, MAX_COUNT)
        self.num_threads = min(thread_count(num_threads), count)
        if why_on_ale():  # its methods hold the GIL
            self.num_threads = 1

        def make_limited(index: int) -> Episode:
            episode = make(index)
            if limit:
                episode.limit_episodes(limit)
            return episode

        self._episodes = build_all(make_limited, count, self.num_threads, Episode.nbytes)
        self._describe_spaces()
        self._all: Ids = np.arange(count, dtype=np.int64)
        self._in_flight = np.zeros(count, np.uint8)
        self._last_ids, self._sent_to_none = self._all, False
        self._lock, self._user = threading.Lock(), 0
        self._members = Members(
            self._episodes, render_mode, curriculum, self._lock, self._in_flight
        )
        self._batch = Batch(self._episodes, self.num_threads, self.autoreset_mode.value)
        self._batch.first_core = first_core
        self._expander = Expander(self._episodes[:per_round], make_limited, self._batch)
        self._stop_threads = weakref.finalize(self, self._batch.close)
        self.closed = False

    def _describe_spaces(self) -> None:
        first = self._episodes[0]
        if len(shapes := {episode.observer.shape for episode in self._episodes}) > 1:
            raise ValueError(f"these games' observations differ in shape: {shapes}; pass a size")
        self.games = tuple(episode.rom.game.name for episode in self._episodes)
        self.config, self._spec = first.config, first.spec
        self.metadata = {
            "render_modes": ["rgb_array"],
            "render_fps": single.whole_fps(first),
            "autoreset_mode": self.autoreset_mode,
        }
        self._action_counts = np.array([episode.action_count for episode in self._episodes])
        self.single_action_space = single.action_space(self._episodes[self._action_counts.argmax()])
        self.action_space = gymnasium.spaces.MultiDiscrete(self._action_counts)
        if self.config.continuous:
            self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.single_observation_space = single.observation_space(first)

    @cached_property
    def observation_space(self) -> gymnasium.Space[Any]:
        """Made on first use, because a Box keeps four arrays as large as the batch."""
        return batch_space(self.single_observation_space, self.num_envs)

    # Arguments

    def _ids(self, env_ids: ArrayLike | None) -> Ids:
        if env_ids is None:
            return self._all
        ids = checks.indices("env_ids", np.atleast_1d(env_ids), self.num_envs)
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
        if (checked := self._batch.playable(ids, actions)) is None:  # this says what is wrong
            checked = checks.indices("actions", actions, self._action_counts[ids])
        self._require_idle(ids)
        if (env := self._batch.unready(ids)) is not None:
            raise ResetNeeded(f"env {env} has to be reset before it can step")
        return checked, strengths

    def _require_idle(self, ids: Ids) -> None:
        if self._batch.pending and (busy := ids[self._in_flight[ids] > 0]).size:
            raise RuntimeError(f"envs {busy.tolist()} are still stepping; call recv() first")

    def _output(self, out: Any, *leading: int) -> tuple[Any, NDArray[Any]]:
        """What to return as the observations, and the array behind it."""
        observer = self._episodes[0].observer
        shape = (*leading, *observer.shape)
        if out is not None:
            return out, checks.writable_array(out, shape, observer.dtype)
        array = np.empty(shape, observer.dtype)
        return array, array

    def _optional_output(
        self, observations: bool, out: Any, rows: int, width: int
    ) -> tuple[Any, NDArray[Any] | None]:
        if not checks.flag("observations", observations):
            if out is not None:
                raise ValueError("observations=False leaves nothing to put in out")
            return None, None
        if out is None:
            needed = rows * width * self._episodes[0].observer.nbytes
            require_memory(needed, f"the observations of {rows:,} steps")
        return self._output(out, rows, width)

    # Results

    def _info(
        self, ids: Ids, mask: NDArray[np.bool_] | None = None, records: NDArray[Any] | None = None
    ) -> Info:
        """`records` saves fetching the envs' outcomes from the caches of other cores."""
        cells = self.config.cell_size and self._batch.cells(ids if mask is None else ids[mask])
        records = self._batch.outcomes(ids) if records is None else records
        return columns.gather(self._spec, records, cells, mask)

    def _heard(self, results: NDArray[Any]) -> NDArray[Any]:
        """The same records, once the curriculum has heard of their endings."""
        if self.curriculum is not None and columns.any_ended(results):
            for start, success in endings(results):
                self.curriculum.record(start, success)
        return results

    def _step(self, actions: ArrayLike, env_ids: ArrayLike | None, out: Any) -> Played:
        checked, strengths = self._actions(actions, ids := self._ids(env_ids))
        self._require_idle(self._all)
        observations, array = self._output(out, len(ids))
        self._last_ids = ids
        results = self._batch.play_all(ids, checked[None], strengths, array)
        return ids, observations, self._heard(results[0])

    def _send(self, ids: Ids, actions: Ids, strengths: Strengths = None) -> None:
        self._batch.send(ids, actions, strengths, self._in_flight)
        self._sent_to_none = not len(ids)  # then recv() gives an empty batch

    def _recv(self, out: Any) -> Played:
        if not (count := min(self.batch_size, self._batch.pending)) and not self._sent_to_none:
            raise RuntimeError("no env is stepping; call send() or async_reset() first")
        observations, array = self._output(out, count)
        ids, results = self._batch.receive(count, self._in_flight)
        self._sent_to_none = False
        self._batch.write(ids, array)
        self._last_ids = ids
        return ids, observations, self._heard(results)

    @_exclusive
    def _locked(self, function: Callable[..., Any], *args: Any) -> Any:
        """For adapters that read the records of _step() and _recv() themselves."""
        return function(*args)

    def _stepped(self, ids: Ids, observations: Any, results: NDArray[Any]) -> Step:
        rewards, terminated, truncated = columns.scored(results)
        restarted = self.autoreset_mode is AutoresetMode.SAME_STEP and columns.any_ended(results)
        info = self._info(ids, records=None if restarted else results)
        if restarted:
            ended = terminated | truncated
            frames, cells = zip(*map(self._batch.take_final, ids[ended]), strict=True)
            columns.add_objects(info, "final_obs", frames, ended)
            final = columns.gather(self._spec, results, self.config.cell_size and cells, ended)
            info["final_info"], info["_final_info"] = final, ended
        return observations, rewards, terminated, truncated, info

    def _shown(
        self, observations: Any, array: NDArray[Any], mask: NDArray[np.bool_] | None
    ) -> tuple[Observation, Info]:
        self._last_ids = self._all
        self._batch.write(self._all, array)
        return observations, self._info(self._all, mask)

    @_exclusive
    def _present(self, out: Any = None) -> tuple[Observation, Info]:
        """Every env's latest observation and info, again."""
        self._require_idle(self._all)
        return self._shown(*self._output(out, self.num_envs), None)

    # Gymnasium's interface

    def _make_way(self, ids: Ids, *, others_may_step: bool) -> None:
        """For a reset. One of all the envs drops the results that are still to come."""
        if len(ids) == self.num_envs and self._batch.pending:
            self._batch.receive(self._batch.pending, self._in_flight)
        self._require_idle(ids if others_may_step else self._all)

    def _prepare_reset(
        self, seed: Seeds, options: Any, *, others_may_step: bool
    ) -> tuple[NDArray[np.bool_], list[int | None]]:
        noops = checks.reset_options(options, "reset_mask")
        seeds = arguments.seeds(seed, self.num_envs)
        mask = np.array((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        arguments.check_mask(mask, self.num_envs)
        self.config.check_noops("noops", noops or 0)
        self._make_way(self._all[mask], others_may_step=others_may_step)
        for env in self._all[mask]:
            self._episodes[env].prepare_reset(seeds[env], noops)
        if seeds[0] is not None:
            self._np_random, self._np_random_seed = gymnasium.utils.seeding.np_random(seeds[0])
        return mask, seeds

    @_exclusive
    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None, out: Any = None
    ) -> tuple[Observation, Info]:
        """A single seed gives env i `seed + i`. The options are `reset_mask` and `noops`."""
        observations, array = self._output(out, self.num_envs)
        mask, seeds = self._prepare_reset(seed, options, others_may_step=False)
        ids = self._all[mask]
        self._batch.play_all(ids, np.full_like(ids, RESET)[None], None, None)
        observations, info = self._shown(observations, array, mask)
        if (seeded := mask & [each is not None for each in seeds]).any():
            words = np.zeros((self.num_envs, 2), np.int64)
            words[seeded] = [self._episodes[env].randomness.seeds for env in self._all[seeded]]
            info.update(seeds=words, _seeds=seeded)
        return observations, info

    @_exclusive
    def step(
        self, actions: ArrayLike, env_ids: ArrayLike | None = None, *, out: Any = None
    ) -> Step:
        """With `env_ids`, only those envs step, and the results have a row for each of them."""
        return self._stepped(*self._step(actions, env_ids, out))

    @_exclusive
    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        self._require_idle(self._all)
        if self.render_mode is None:
            return None
        return tuple(GuardedEpisode(episode).render() for episode in self._episodes)

    @_exclusive
    def _call(self, env_ids: ArrayLike | None, name: str, /, *args: Any, **kwargs: Any) -> Any:
        self._require_idle(ids := self._ids(env_ids))
        results = []
        for env in ids.tolist():
            with self._members.lent(env) as member:
                found = getattr(member, name)
                results.append(found(*args, **kwargs) if callable(found) else found)
        return results

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each env's attribute of that name, or if it is a method, what it returns."""
        return tuple(self._call(None, name, *args, **kwargs))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    @_exclusive
    def set_attr(self, name: str, values: Any) -> None:
        """A list or a tuple has a value for each env. Anything else goes to all of them."""
        self._require_idle(self._all)
        check_settable(name)
        values = values if isinstance(values, (list, tuple)) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise ValueError(f"{self.num_envs} envs need {self.num_envs} values, not {len(values)}")
        for env, value in enumerate(values):
            with self._members.lent(env) as member:
                setattr(member, name, value)

    def close_extras(self, **_: Any) -> None:
        if self._batch.forked:
            return
        if self._lock.locked() and self._user == threading.get_ident():  # as in a signal handler
            raise RuntimeError("a VectorEnv cannot be closed from inside one of its own calls")
        with self._lock:
            self.closed = True
            self._stop_threads.detach()  # once Python is exiting, calling it would do nothing
            self._batch.close()
            self._batch.release()
            self._members.clear()
            self._expander.clear()
            self._episodes.clear()

    def __enter__(self) -> VectorEnv:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError("a VectorEnv cannot be pickled; keep what clone_state() gives instead")

    # Beyond it

    @_exclusive
    def rollout(self, actions: ArrayLike, observations: bool = True, *, out: Any = None) -> Rollout:
        """Plays a (steps, envs) array as that many `step` calls would, but gives no infos."""
        checked, strengths = self._actions(actions, self._all, axes=2)
        frames, array = self._optional_output(observations, out, *checked.shape)
        self._last_ids = self._all
        results = self._batch.play_all(self._all, checked, strengths, array)
        return Rollout(frames, *columns.scored(self._heard(results)))

    @_exclusive
    def async_reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> None:
        """Starts a reset, whose results come from `recv`."""
        ids = self._all[self._prepare_reset(seed, options, others_may_step=True)[0]]
        self._send(ids, np.full_like(ids, RESET))

    @_exclusive
    def _send_resets(
        self, env_ids: ArrayLike | None, *, go_on: bool = False, seeds: Sequence[int | None] = ()
    ) -> None:
        """As async_reset, but as the peers do it: in this order, and whatever a lost life says."""
        ids = self._ids(env_ids)
        self._make_way(ids, others_may_step=True)
        for env, seed in itertools.zip_longest(ids, seeds):
            self._episodes[env].choose_reset(go_on)
            if seed is not None:
                self._episodes[env].seed_as_peers(seed)
        self._send(ids, np.full_like(ids, RESET))

    @_exclusive
    def send(self, actions: ArrayLike, env_ids: ArrayLike | None = None) -> None:
        """Starts a step of `env_ids`, by default those that the last call gave results for."""
        ids = self._last_ids if env_ids is None else self._ids(env_ids)
        self._send(ids, *self._actions(actions, ids))

    @_exclusive
    def recv(self, *, out: Any = None) -> Step:
        """The first `batch_size` envs to finish, or all if fewer were sent: `info["env_id"]`."""
        ids, observations, results = self._recv(out)
        step = self._stepped(ids, observations, results)
        step[-1].update(env_id=ids.copy(), _env_id=np.ones(len(ids), bool))
        return step

    def xla(self) -> tuple[Any, Callable[..., Any], Callable[..., Any]]:
        """`handle, reset, step` for JAX, in the form of ALE's vector env."""
        return _xla.in_ales_form(self)

    @_exclusive
    def ram(self) -> NDArray[np.uint8]:
        self._require_idle(self._all)
        return np.stack([GuardedEpisode(episode).ram() for episode in self._episodes])

    @_exclusive
    def get_action_meanings(self, env_id: int = 0) -> list[str]:
        index = checks.integer("env_id", env_id, 0, self.num_envs - 1)
        return single.action_meanings(self._episodes[index])

    def _refuse_replay(self) -> None:
        if self.curriculum is not None:
            raise RuntimeError("envs under a curriculum start from its demo, not from checkpoints")

    @_exclusive
    def clone_state(self, env_ids: ArrayLike | None = None, *, include_rng: bool = True) -> Any:
        """A list of Checkpoints for the chosen envs (all by default), or one for a single index."""
        self._refuse_replay()
        self._require_idle(ids := self._ids(env_ids))
        include_rng = checks.flag("include_rng", include_rng)
        playing = [GuardedEpisode(self._episodes[env]).playing().episode for env in ids]
        generators = [episode.randomness.state if include_rng else None for episode in playing]
        saving = Saving(playing)
        if self._batch.pending:  # the threads have other work
            saving.do_alone()
        else:
            self._batch.do(saving, True)
        taken = list(map(Checkpoint, saving.moments, generators))
        return taken[0] if env_ids is not None and np.ndim(env_ids) == 0 else taken

    @_exclusive
    def restore_state(
        self,
        checkpoint: Checkpoint | Sequence[Checkpoint],
        env_ids: ArrayLike | None = None,
        *,
        seed: Seeds = None,
        out: Any = None,
    ) -> tuple[Observation, Info]:
        """Restores one checkpoint, or one each, into the chosen envs. Returns as `reset` does."""
        self._refuse_replay()
        self._require_idle(self._all)
        ids = self._ids(env_ids)
        saved = arguments.listed(checkpoint, len(ids))
        if len(saved) != len(ids):
            raise ValueError(f"{len(ids)} envs need one checkpoint or {len(ids)}, not {len(saved)}")
        seeds = arguments.seeds(seed, len(ids))
        observations, array = self._output(out, self.num_envs)
        episodes = [self._episodes[env] for env in ids.tolist()]
        moments = list(map(moment_for, episodes, saved))
        with_rng = bytes(each._numpy_state is not None for each in saved)
        try:
            self._batch.do(Loading(episodes, moments, with_rng), True)
        finally:  # Ctrl-C is heard only once all are loaded
            for episode, each, fresh in zip(episodes, saved, seeds, strict=True):
                episode.load_generator(each._numpy_state, fresh)
        mask = np.zeros(self.num_envs, bool)
        mask[ids] = True
        return self._shown(observations, array, mask)

    @_exclusive
    def expand(
        self,
        checkpoints: Checkpoint | Sequence[Checkpoint],
        actions: ArrayLike | None = None,
        observations: bool = True,
        *,
        out: Any = None,
    ) -> Expansion:
        """Plays each action, by default all, from each checkpoint. The envs stay where they are."""
        self._refuse_replay()
        self._require_idle(self._all)
        output = functools.partial(self._optional_output, observations, out)
        parents = arguments.listed(checkpoints, 1)
        return self._expander.expand(parents, actions, output, self.np_random)
