"""Every pixel option, against OpenCV, NumPy and Pillow on ALE's screens."""

import itertools

import numpy as np
import pytest

import fastale
from fastale._options.config import ORDERS

from references import GRAYS, RESIZERS
from support import bare_ale, random_actions, require_linuxs_grays


def expected_frame(ale_screens, config):
    """Applies a Config's stages one by one, to (RGB, gray) screens."""
    frames = [rgb for rgb, _ in ale_screens]
    for stage in config.order:
        if stage == "pool":
            frames = [getattr(np, config.pool)(frames, axis=0).astype(np.uint8)]
        elif stage == "resize" and config.size:
            frames = [RESIZERS[config.interpolation](frame, config.size) for frame in frames]
        elif stage == "gray" and config.grayscale:
            if config.gray_method in ("auto", "ale") and config.order[0] == "gray":
                frames = [gray for _, gray in ale_screens]
            else:
                frames = [GRAYS.get(config.gray_method, GRAYS["opencv"])(frame) for frame in frames]
    return frames[0]


def pixel_options(seed):
    """Every order, gray and filter with every other, and the remaining options at random."""
    rng = np.random.default_rng(seed)
    choices = {
        "size": [None, (84, 84), (64, 96), (125, 80), (105, 80), (7, 9), (42, 32), (260, 170)],
        "pool_size": [1, 2, 3, 4],
        "pool": ["max", "mean"],
        "stack_size": [None, 1, 3, 4],
        "channels_last": [False, True],
        "scale": [False, True],
    }
    for order, gray, interpolation in itertools.product(ORDERS, [None, "auto", *GRAYS], RESIZERS):
        options = {name: values[rng.integers(len(values))] for name, values in choices.items()}
        yield options | {
            "order": order,
            "grayscale": bool(gray),
            "gray_method": gray or "auto",
            "interpolation": interpolation,
        }


@pytest.mark.parametrize(("seed", "game"), [(0, "ms_pacman"), (1, "air_raid")])
def test_every_combination_of_pixel_options(seed, game, backend):
    require_linuxs_grays(game)
    ale = bare_ale(game)
    for options in pixel_options(seed):
        pipeline = fastale.Pipeline(ale, **options)
        config, screens = pipeline.config, []
        pipeline.reset()
        first = (ale.getScreenRGB(), ale.getScreenGrayscale())
        frames = [expected_frame([first] * config.pool_size, config)] * 4
        for action in random_actions(18, 3, seed):
            for _ in range(4):
                ale.act(int(action))
                pipeline.capture()
                screens.append((ale.getScreenRGB(), ale.getScreenGrayscale()))
            frames.append(expected_frame(screens[-config.pool_size :], config))
            stack = frames[-(config.stack_size or 1) :]
            expected = (
                np.dstack(stack)
                if config.channels_last
                else np.array(stack if config.stack_size else stack[0])
            )
            expected = expected.astype(np.float32) / 255 if config.scale else expected
            observation = pipeline.observe()
            assert observation.dtype == expected.dtype and np.array_equal(observation, expected), (
                options
            )
