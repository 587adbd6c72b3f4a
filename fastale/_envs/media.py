"""Pictures and videos. They need the `media` extra."""

import weakref
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastale._base.errors import import_extra
from fastale._base.storage import files
from fastale._envs.demos.demo import Demo
from fastale._envs.demos.protocol import begin, frame_codes
from fastale._envs.env import BaseEnv, guarded_episode, render_fps
from fastale._episode.episode import Episode, play_blind, play_from, screens_ahead

Picture = NDArray[np.uint8]

MOST_VIDEO_FRAMES = 2000  # Pillow holds a whole GIF in memory, so long videos skip steps
_GAP, _GAP_SHADE = 4, 48
_FRAMES_AHEAD = 3  # some sprites, such as Pacman's ghosts, show on only one frame in four
_twins: weakref.WeakKeyDictionary[BaseEnv, Episode] = weakref.WeakKeyDictionary()


def check_output(path: files.PathName, suffix: str) -> None:
    """Fails before the work if its picture could not be written."""
    if Path(path).suffix.lower() != suffix:
        raise ValueError(f"{path} must end in {suffix}")
    import_extra("PIL.Image", "media")
    files.check_writable(path)


def is_image(observation: Any) -> bool:
    array = np.asarray(observation if hasattr(observation, "__array__") else ())
    return array.dtype.kind in "uif" and array.ndim >= 2 and array.size > 0


def _frames(observation: Any) -> list[NDArray[Any]]:
    """The gray or RGB frames in an observation of any layout, oldest first."""
    array = np.asarray(observation)
    if array.ndim == 2 or (array.ndim == 3 and array.shape[2] == 3):
        return [array]
    stack = (
        np.moveaxis(array, -1, 0) if array.ndim == 3 and array.shape[2] < array.shape[0] else array
    )
    return [frame for part in stack for frame in _frames(part)]


def _shades(frame: NDArray[Any]) -> NDArray[np.float64]:
    """The frame in RGB from 0 to 255, unrounded, so that the least difference remains."""
    scaled = frame.dtype.kind == "f" and frame.max() <= 1
    shades = np.nan_to_num(frame.astype(np.float64)) * (255 if scaled else 1)
    return shades if shades.ndim == 3 else np.repeat(shades[..., None], 3, axis=2)


def _rgb(frame: NDArray[Any]) -> Picture:
    picture: Picture = np.clip(np.rint(_shades(frame)), 0, 255).astype(np.uint8)
    return picture


def _stretched(frame: NDArray[Any], height: int, width: int) -> NDArray[Any]:
    rows = np.arange(height) * frame.shape[0] // height
    stretched: NDArray[Any] = frame[rows][:, np.arange(width) * frame.shape[1] // width]
    return stretched


def _side_by_side(frames: Sequence[NDArray[Any]], height: int, width: int) -> Picture:
    gap = np.full((height, _GAP, 3), _GAP_SHADE, np.uint8)
    panels = [part for frame in frames for part in (gap, _stretched(_rgb(frame), height, width))]
    return np.hstack(panels[1:])


def write_difference(path: files.PathName, observation_a: Any, observation_b: Any) -> None:
    """Draws the newest pair of frames that differ, and in red where they do."""
    pairs = list(zip(_frames(observation_a)[::-1], _frames(observation_b)[::-1], strict=False))
    a, b = next((pair for pair in pairs if not np.array_equal(*pair)), pairs[0])
    height, width = a.shape[:2]
    gap = abs(_shades(a) - _stretched(_shades(b), height, width)).max(axis=2)
    marked = _rgb(a) // 4
    marked[gap > 0] = 0
    marked[gap > 0, 0] = 128 + gap[gap > 0] / gap.max() * 127
    zoom = max(1, 336 // height)
    image = import_extra("PIL.Image", "media")
    with files.atomic_write(path) as file:
        image.fromarray(_side_by_side([a, b, marked], zoom * height, zoom * width)).save(
            file, "PNG"
        )


def steps_per_frame(steps: int) -> int:
    return steps // MOST_VIDEO_FRAMES + 1


def _without_flicker(episode: Episode, codes: NDArray[np.uint8]) -> Picture:
    """Plays a few frames, and gives each pixel the rarest of its colours in them.

    A maximum would lose dark sprites on a light ground.
    """
    screens = screens_ahead(episode, codes)
    rarest = np.bincount(screens.ravel())[screens].argmin(axis=0)
    picture: Picture = episode.rom.palette.rgb[np.take_along_axis(screens, rarest[None], 0)[0]]
    return picture


def steady_screen(env: BaseEnv) -> Picture:
    """The screen without its flicker.

    A twin plays on with the action that is held, so that the env stays where it is.
    """
    with guarded_episode(env).playing() as episode:
        state = episode.save()
    if env not in _twins:
        _twins[env] = Episode(episode.rom.game, episode.config)
    play_from(_twins[env], state.emulator_state)
    return _without_flicker(_twins[env], np.full(_FRAMES_AHEAD, state.held, np.uint8))


def panels(env: BaseEnv, observation: Any) -> Picture:
    """The screen without its flicker, the observation's newest frame and the cell."""
    config, screen = env.config, steady_screen(env)
    if config.obs_type == "ram":
        observation = env.ram().reshape(16, 8)
    elif config.channels_last:
        observation = observation[..., -1] if config.grayscale else observation[..., -3:]
    elif config.stack_size:
        observation = observation[-1]
    cell = (env.cell() * (255 / min(config.cell_depth, 255))).astype(np.uint8)
    return _side_by_side([screen, *_frames(observation), cell], *screen.shape[:2])


def write_video(path: files.PathName, pictures: Iterable[Picture], fps: float) -> None:
    image = import_extra("PIL.Image", "media")
    frames = (
        image.fromarray(each).quantize(method=image.Quantize.MAXCOVERAGE) for each in pictures
    )
    first = next(frames)
    with files.atomic_write(path) as file:
        duration = max(20, round(1000 / fps, -1))  # browsers slow down anything shorter
        first.save(file, "GIF", save_all=True, append_images=frames, duration=duration, loop=0)


def write_demo_video(path: files.PathName, demo: Demo) -> None:
    check_output(path, ".gif")
    episode = begin(demo.protocol)
    every = max(steps_per_frame(len(demo)), (_FRAMES_AHEAD + 1) // demo.frame_skip)
    stride, script = every * demo.frame_skip, frame_codes(demo.protocol, demo.actions)

    def pictures() -> Iterator[Picture]:
        play_blind(episode, np.array(demo.protocol.opening, np.uint8))
        for start in range(0, len(script), stride):
            codes = script[start : start + stride]
            yield _without_flicker(episode, codes[:_FRAMES_AHEAD])
            play_blind(episode, codes[_FRAMES_AHEAD:])
        yield _without_flicker(episode, np.zeros(_FRAMES_AHEAD, np.uint8))

    write_video(path, pictures(), render_fps(episode) / min(every, 4))
