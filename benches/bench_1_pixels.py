"""The kernels against OpenCV and Pillow: one thread, called from Python, real game screens."""

import collections
import functools
import time

import ale_py
import cv2
import numpy as np
import pytest

import fastale
from fastale import ops

import references
from harness import GAMES, TWELVE_GAMES, Series, race, report
from references import PILLOW
from support import assert_same, bare_ale, game_screens, random_actions

HEADING = "Pixels alone"
AREA, LINEAR = cv2.INTER_AREA, cv2.INTER_LINEAR


@functools.cache
def screens(colour):
    rgb = [screen.copy() for game in GAMES for screen in game_screens(game, 12)[5::6]]
    return rgb if colour else [references.opencv_gray(screen) for screen in rgb]


def area(size, colour, at_least):
    work = f"area resize to {size[0]}x{size[1]}{', RGB' * colour}"
    swapped = size[::-1]
    return (
        work,
        colour,
        lambda a, _: ops.resize(a, size),
        "cv2.resize",
        lambda a, _: cv2.resize(a, swapped, interpolation=AREA),
        at_least,
    )


# work, on RGB, ours, rival, theirs, target
CASES = [
    area((84, 84), False, 15),
    area((64, 64), False, 6),
    area((96, 96), False, 6),
    area((84, 84), True, 6),
    area((105, 80), False, 1.5),
    (
        "linear resize to 84x84",
        False,
        lambda a, _: ops.resize(a, (84, 84), "linear"),
        "cv2.resize",
        lambda a, _: cv2.resize(a, (84, 84), interpolation=LINEAR),
        2,
    ),
    (
        "Pillow-style resize to 84x84, RGB",
        True,
        lambda a, _: ops.resize(a, (84, 84), PILLOW),
        "Pillow",
        lambda a, _: references.pillow(a, (84, 84)),
        5,
    ),
    (
        "RGB to gray",
        True,
        lambda a, _: ops.grayscale(a),
        "cv2.cvtColor",
        lambda a, _: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY),
        1.5,
    ),
    ("max-pool", False, lambda a, b: ops.max_pool(a, b), "cv2.max", lambda a, b: cv2.max(a, b), 1),
    (
        "8x11 cell",
        False,
        lambda a, _: ops.cell(a),
        "cv2.resize, NumPy",
        lambda a, _: references.cell(a, (8, 11), 8),
        15,
    ),
]


@pytest.mark.parametrize(
    ("work", "colour", "ours", "rival", "theirs", "at_least"),
    CASES,
    ids=[case[0] for case in CASES],
)
def test_kernel(benchmark, work, colour, ours, rival, theirs, at_least):
    images = screens(colour)
    pairs = list(zip(images, images[1:] + images[:1], strict=True))
    for pair in pairs:
        assert_same(ours(*pair), theirs(*pair))

    def one_round(function):
        began = time.perf_counter()
        for a, b in pairs * 5:
            function(a, b)
        return (time.perf_counter() - began) / (5 * len(pairs))

    report(
        work,
        race(benchmark, lambda: one_round(ours), {rival: lambda: one_round(theirs)}, 60),
        rival,
        at_least,
    )


class ByHand:
    """What Pipeline replaces."""

    def __init__(self, ale):
        self.ale = ale
        self.screens = collections.deque([ale.getScreenGrayscale(), ale.getScreenGrayscale()])
        self.stack = collections.deque([references.opencv_area(self.screens[0], (84, 84))] * 4, 4)

    def capture(self):
        self.screens.rotate()
        self.ale.getScreenGrayscale(self.screens[0])

    def observe(self):
        self.stack.append(cv2.resize(np.maximum(*self.screens), (84, 84), interpolation=AREA))
        return np.stack(self.stack)


fused = Series()


@pytest.mark.parametrize("game", TWELVE_GAMES)
@pytest.mark.parametrize("on_engine", [True, False])
def test_fused_pass(benchmark, game, on_engine):
    """Each contender plays its own copy of the game, and only its pixel work is timed."""

    def contender(make):
        ale = bare_ale(game, kind=fastale.ALEInterface if on_engine else ale_py.ALEInterface)
        pixels, codes = make(ale), ale.getMinimalActionSet()
        actions, seen = iter(random_actions(len(codes), 10**4)), []
        capture, observe, clock = pixels.capture, pixels.observe, time.perf_counter

        def one_round():
            seconds = 0
            for _ in range(20):
                code = codes[next(actions)]
                ale.act(code), ale.act(code), ale.act(code)
                began = clock()
                capture()
                seconds += clock() - began
                ale.act(code)
                began = clock()
                capture()
                observation = observe()
                seconds += clock() - began
                if ale.game_over():
                    ale.reset_game()
            seen.append(observation.tobytes())
            return seconds / 20

        return one_round, seen

    def pipeline(ale):
        made = fastale.Pipeline(ale)
        made.reset()
        return made

    rival = "getScreenGrayscale, np.maximum, cv2.resize, np.stack"
    (ours, seen), (theirs, expected) = contender(pipeline), contender(ByHand)
    times = race(benchmark, ours, {rival: theirs}, 40)
    assert_same(seen, expected)
    if races := fused.add(on_engine, times, len(TWELVE_GAMES)):
        work = f"two screens to a stacked observation{'' if on_engine else ', on ALE'}"
        report(work, races, rival, 15)
