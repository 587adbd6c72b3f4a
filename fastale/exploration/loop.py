"""Select cells, explore from them, merge what was found, and again."""

import contextlib
import dataclasses
import warnings
from typing import Any

import numpy as np

from fastale._base import checks
from fastale._base.resources import require_memory
from fastale._base.storage import files
from fastale._base.threads.fork_safe import ProgressBar
from fastale._base.threads.pool import thread_count
from fastale._emulator.engines import why_on_ale
from fastale._episode import games
from fastale._options.advice import known_options
from fastale.exploration.archive import Archive
from fastale.exploration.entry import Entry
from fastale.exploration.folder import RunFolder
from fastale.exploration.settings import OPTIONS, Settings
from fastale.exploration.tasks import Record
from fastale.exploration.workers import RayWorkers, Worker


def random_plans(settings: Settings, action_count: int, rng: np.random.Generator) -> list[bytes]:
    """Actions for each rollout of a batch: mostly the previous one, and otherwise any."""
    shape = (settings.batch_size, settings.rollout_steps)
    drawn = rng.integers(action_count, size=shape, dtype=np.uint8)
    redraws = rng.random(shape) >= settings.keep_action_probability
    latest = np.maximum.accumulate(redraws * np.arange(shape[1]), axis=1)
    return [plan.tobytes() for plan in np.take_along_axis(drawn, latest, axis=1)]


def _grow(
    archive: Archive,
    workers: Worker | RayWorkers,
    action_count: int,
    max_steps: int,
    folder: RunFolder | None,
    bar: ProgressBar,
) -> None:
    settings = archive.settings
    changed: list[Record] = []
    while archive.steps < max_steps:
        # Each batch has a generator of its own, so the archive is all that a resumed run needs.
        rng = np.random.default_rng([settings.seed, len(archive.history)])
        try:
            require_memory(0, "more cells")
            starts = archive._select(settings.batch_size, rng)
            plans = random_plans(settings, action_count, rng)
            tasks = [(s._state, s.score, s.length, p) for s, p in zip(starts, plans, strict=True)]
            results = workers.play(tasks, archive, changed)
        except BaseException:
            if folder:  # only here is the archive sure to be between two batches
                folder.save(archive)
            raise
        changed = archive._merge(starts, plans, results)
        if folder:
            folder.save_if_due(archive)
        bar.set_postfix_str(f"{len(archive)} cells, best score {archive.best_score:g}", False)
        bar.update(min(archive.steps, max_steps) - bar.n)


def _resumed_settings(stored: Settings, given: dict[str, Any]) -> Settings:
    wanted = dataclasses.replace(stored, **given)
    for name in given:
        if (old := getattr(stored, name)) != (new := getattr(wanted, name)):
            raise ValueError(f"the run to resume has {name}={old!r}, not {name}={new!r}")
    return stored


def explore(
    game: games.GameName,
    max_steps: float = 1_000_000,
    *,
    num_threads: int | None = None,
    out: files.PathName | None = None,
    resume: bool = False,
    overwrite: bool = False,
    ray: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> Archive:
    """Explores in whole batches until `max_steps` steps have been played.

    `settings` are the fields of `fastale.exploration.Settings`, such as `seed`, `cell_size` and
    `ram_cell`; they alone decide the result. `out` is a folder for the archive, the best demo, a
    plot and a video. `ray` is a cluster's address, and then `num_threads` is for each actor.
    """
    known_options(settings, OPTIONS)
    max_steps = int(checks.number("max_steps", max_steps, 1, 2**53))
    threads = thread_count(1 if ray is not None and num_threads in (None, 0) else num_threads)
    if checks.flag("resume", resume) & checks.flag("overwrite", overwrite):
        raise ValueError("resume and overwrite cannot be used together")
    if (resume or overwrite) and out is None:
        raise ValueError(f"{'resume' if resume else 'overwrite'} needs out, the run's folder")
    settings["game"] = games.find(game).name

    with contextlib.ExitStack() as stack:
        folder = None if out is None else RunFolder(out)
        if folder:
            stack.callback(folder.release)
        if folder and resume:
            archive = folder.load()
            chosen = _resumed_settings(archive.settings, settings)
        else:
            archive = Archive(chosen := Settings(**settings))

        local_threads = 1 if ray or why_on_ale() else min(threads, chosen.batch_size)
        stores = bool(folder or why_on_ale())  # a copy of ALE's own emulator holds whole screens
        local = Worker(chosen, local_threads, archive._root_state, stores)
        stack.callback(local.close)
        if archive and not archive._root_state:
            local.rollouts.fit_root(next(iter(archive.values()))._state)
        root = archive._root_state = local.rollouts.root_state
        for entry in archive.values():
            local.rollouts.check(entry._state)
        if folder and not resume:
            folder.claim()
            if not overwrite:
                folder.refuse_existing_run()
        workers = local if ray is None else RayWorkers(chosen, threads, ray, root)
        stack.callback(workers.close)
        if not resume:
            cell, state = local.rollouts.root
            archive._put(cell, Entry(0.0, 0, None, state))
            if folder:
                folder.start(archive)
        done = min(archive.steps, max_steps)
        with ProgressBar(total=max_steps, initial=done, unit=" steps", disable=not progress) as bar:
            _grow(archive, workers, local.rollouts.action_count, max_steps, folder, bar)
        if len(archive) == 1:
            warnings.warn("the cell never changed; choose a finer one", stacklevel=2)
        if folder:
            folder.finish(archive)
    return archive
