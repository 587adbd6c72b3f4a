"""Takes an episode to any step of a demo."""

from __future__ import annotations

import zlib

import ale_py
import numpy as np
from numpy.typing import NDArray

from fastale import _moments
from fastale._checks import integer
from fastale._episode import Episode
from fastale._moments import Moment
from fastale._seek_cache import MOST_SNAPSHOTS, Snapshot
from fastale.checkpoint import check_same_game
from fastale.demo import Demo

BLOCK_STEPS = 16  # a miss fills the cache for this many steps around it
_FEWEST_FRAMES_BETWEEN_SNAPSHOTS = 32


def as_demo(demo: object) -> Demo:
    if not isinstance(demo, Demo):
        raise TypeError(f"expected a Demo, not {type(demo).__name__}; Demo.load reads a file")
    return demo


def check(episode: Episode, demo: Demo, step: int, steps_count: bool = True) -> None:
    """Raises unless the episode could have played the demo up to `step`."""
    config = episode.config
    check_same_game(episode, "demo", demo.game, demo.protocol.rom_md5, demo.protocol)
    if config.frame_skip % demo.frame_skip:
        raise ValueError(
            f"the env's frame_skip={config.frame_skip} is not a multiple of the demo's "
            f"frame_skip={demo.frame_skip}"
        )
    frames = step * demo.frame_skip
    if steps_count and config.max_steps and frames > config.max_steps * config.frame_skip:
        raise ValueError(f"step {step} lies past the env's max_steps={config.max_steps}")
    if config.count_reset_frames:
        frames += episode.console.reset_frames + len(demo.protocol.opening)
    if frames > (config.max_num_frames_per_episode or frames):
        raise ValueError(
            f"step {step} lies past the env's "
            f"max_num_frames_per_episode={config.max_num_frames_per_episode}"
        )


def seek(episode: Episode, demo: Demo, step: int) -> None:
    """The episode keeps its own random generators."""
    moment = demo._cache.get((episode.config, step)) or _replay_block(episode, demo, step)
    _moments.load(episode, moment, False)


def seek_or_stay(episode: Episode, demo: Demo, step: int) -> None:
    """A seek for callers' own arguments. If it fails or is interrupted, the game is unmoved."""
    step = integer("step", step, 0, len(as_demo(demo)))
    check(episode, demo, step)
    replays = demo._cache.get((episode.config, step)) is None
    before = _moments.save(episode) if replays and episode.started else None
    try:
        seek(episode, demo, step)
    except BaseException:
        if before:
            _moments.load(episode, before, False)
        raise


def _codes(demo: Demo, start: int, stop: int) -> NDArray[np.uint8]:
    return demo._codes[start * demo.frame_skip : stop * demo.frame_skip]


def _origin(demo: Demo) -> Snapshot:
    if demo._cache.origin is None:
        demo._cache.origin = _moments.save_machine(demo.protocol.begin())
    return demo._cache.origin


def _open(episode: Episode, demo: Demo) -> None:
    _moments.load_machine(episode, _origin(demo))
    _moments.play_opening(episode, np.array(demo.protocol.opening, np.uint8))


def _fast_forward(episode: Episode, demo: Demo, step: int) -> None:
    """Brings the emulator to `step` from the nearest snapshot, and leaves more on the way."""
    snapshots = demo._cache.snapshots
    spacing = max(
        _FEWEST_FRAMES_BETWEEN_SNAPSHOTS // demo.frame_skip, len(demo) // MOST_SNAPSHOTS + 1
    )
    at = next((at for at in range(step // spacing * spacing, 0, -spacing) if at in snapshots), 0)
    if at:
        _moments.load_machine(episode, snapshots[at])
    else:
        _open(episode, demo)
    for stop in range(at + spacing, step + 1, spacing):
        _moments.play_blind(episode, _codes(demo, at, stop))
        snapshots[stop], at = _moments.save_machine(episode), stop
    _moments.play_blind(episode, _codes(demo, at, step))


def _replay_block(episode: Episode, demo: Demo, step: int) -> Moment:
    """Plays the block of steps around `step`, caches each moment, and gives that step's."""
    config = episode.config
    stride = config.frame_skip // demo.frame_skip
    first = step - step // stride % BLOCK_STEPS * stride
    # Steps that can show in an observation; an ending step may repeat the one before it.
    reach = (config.stack_size or 1) + config.pool_size // config.frame_skip + 1
    at = max(first - reach * stride, 0)
    if at:
        _fast_forward(episode, demo, at)
    else:
        _open(episode, demo)

    origin = ale_py.ALEState(_origin(demo)[0]).getEpisodeFrameNumber() + len(demo.protocol.opening)
    block = {}
    for stop in range(first, min(first + BLOCK_STEPS * stride, len(demo) + 1), stride):
        _moments.play_watching(episode, _codes(demo, at, stop))
        at = stop
        if at and zlib.crc32(_moments.ram(episode)) != demo.ram_hashes[at - 1]:
            if at > step:
                break
            raise ValueError(
                f"the demo does not replay up to step {step}; verify() finds the first difference"
            )
        steps, previous = at // stride, max(at - stride, 0)
        if at % stride and _moments.game_over(episode):
            steps, previous = steps + 1, steps * stride
            _replay_cut_step(episode, demo, previous, at)
        score, reward = demo._scores[at], demo._scores[at] - demo._scores[previous]
        _moments.set_progress(episode, steps, origin, reward, score)
        block[at] = _moments.save(episode)
        demo._cache.put((config, at), block[at])
    return block[step]


def _replay_cut_step(episode: Episode, demo: Demo, start: int, stop: int) -> None:
    """Plays the env's step in which a finer demo's game ends, as it fell in live play."""
    seek(episode, demo, start)
    codes = _codes(demo, start, stop)
    _moments.play_watching(episode, np.pad(codes, (0, episode.config.frame_skip - len(codes))))
