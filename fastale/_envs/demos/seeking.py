"""Takes an episode to any step of a demo."""

import contextlib

import numpy as np
from numpy.typing import NDArray

from fastale._base.checks import integer
from fastale._envs.checkpoint import check_same_game
from fastale._envs.demos.demo import Demo, as_demo
from fastale._envs.demos.protocol import begin
from fastale._envs.demos.seek_cache import MOST_WAYPOINTS, Origin
from fastale._episode.episode import (
    Episode,
    EpisodeState,
    abandon,
    is_game_over,
    play_blind,
    play_from,
    play_opening,
    play_watched,
    ram_hash,
)

BLOCK_STEPS = 16  # a miss fills the cache for this many steps around it
_FEWEST_FRAMES_BETWEEN_WAYPOINTS = 32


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
        frames += episode.reset_frames + len(demo.protocol.opening)
    if frames > (config.max_num_frames_per_episode or frames):
        raise ValueError(
            f"step {step} lies past the env's "
            f"max_num_frames_per_episode={config.max_num_frames_per_episode}"
        )


def seek(episode: Episode, demo: Demo, step: int) -> None:
    """The episode keeps its own random generators."""
    state = demo._cache.get((episode.config, step)) or _replay_block(episode, demo, step)
    episode.load(state, False)


def seek_or_stay(episode: Episode, demo: Demo, step: int) -> None:
    """A seek that checks its arguments. If it fails or is interrupted, the game is unmoved."""
    step = integer("step", step, 0, len(as_demo(demo)))
    check(episode, demo, step)
    if demo._cache.get((episode.config, step)):
        return seek(episode, demo, step)
    before, log = episode.save() if episode.started else None, episode.log
    try:
        seek(episode, demo, step)
    except BaseException:
        if before:
            episode.load(before, False)
        else:
            abandon(episode)
        if log is not None:
            episode.start_log(log)
        raise


def _codes(demo: Demo, start: int, stop: int) -> NDArray[np.uint8]:
    return demo._codes[start * demo.frame_skip : stop * demo.frame_skip]


def _origin(demo: Demo) -> Origin:
    with contextlib.nullcontext() if demo._cache.origin else demo._cache.replaying:
        if demo._cache.origin is None:
            episode = begin(demo.protocol)
            demo._cache.origin = Origin(episode.emulator.save_state(), episode.episode_frame_number)
    return demo._cache.origin


def _open(episode: Episode, demo: Demo) -> None:
    play_from(episode, _origin(demo).state)
    play_opening(episode, np.array(demo.protocol.opening, np.uint8))


def _fast_forward(episode: Episode, demo: Demo, step: int) -> None:
    """Brings the emulator to `step` from the nearest waypoint, and leaves more on the way."""
    waypoints = demo._cache.waypoints
    spacing = max(
        _FEWEST_FRAMES_BETWEEN_WAYPOINTS // demo.frame_skip, len(demo) // MOST_WAYPOINTS + 1
    )
    last = step // spacing * spacing
    with demo._cache.replaying if last and last not in waypoints else contextlib.nullcontext():
        at = next((at for at in range(last, 0, -spacing) if at in waypoints), 0)
        if at:
            play_from(episode, waypoints[at])
        else:
            _open(episode, demo)
        for stop in range(at + spacing, last + 1, spacing):
            play_blind(episode, _codes(demo, at, stop))
            waypoints[stop], at = episode.emulator.save_state(), stop
    play_blind(episode, _codes(demo, at, step))


def _replay_block(episode: Episode, demo: Demo, step: int) -> EpisodeState:
    """Plays the block of steps around `step`, caches each state, and gives that step's."""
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

    first_frame = _origin(demo).first_frame
    block = {}
    for stop in range(first, min(first + BLOCK_STEPS * stride, len(demo) + 1), stride):
        play_watched(episode, _codes(demo, at, stop))
        at = stop
        if at and ram_hash(episode) != demo.ram_hashes[at - 1]:
            if at > step:
                break
            raise ValueError(
                f"the demo does not replay up to step {step}; verify() finds the first difference"
            )
        steps, previous = at // stride, max(at - stride, 0)
        over = is_game_over(episode)
        if at % stride and over:
            steps, previous = steps + 1, steps * stride
            _replay_cut_step(episode, demo, previous, at)
        score, reward = float(demo._scores[at]), float(demo.rewards[previous:at].sum())
        block[at] = episode.save()
        block[at].stamp(
            steps=steps,
            first_frame=first_frame,
            frame_origin=first_frame + len(demo.protocol.opening),
            ended=over,
            raw_reward=reward,
            score=score,
        )
        demo._cache.put((config, at), block[at])
    return block[step]


def _replay_cut_step(episode: Episode, demo: Demo, start: int, stop: int) -> None:
    """Replays the env step that game over cuts short, for a demo with a smaller frame skip."""
    seek(episode, demo, start)
    codes = _codes(demo, start, stop)
    play_watched(episode, np.pad(codes, (0, episode.config.frame_skip - len(codes))))
