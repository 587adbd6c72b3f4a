"""BackwardCurriculum."""

import json

import numpy as np
import pytest

from fastale import BackwardCurriculum

from support import assert_same, breakout_demo


def test_the_curriculum_moves_back_and_is_nudged_forward():
    demo = breakout_demo()
    last, curriculum = len(demo) - 1, BackwardCurriculum(demo, 32, nudge=7)
    assert curriculum.starting_points.tolist() == list(range(last, last - 32, -1))
    for start in curriculum.starting_points:
        curriculum.record(start, True)
    assert curriculum.update() == last - 28  # the fourth success makes 0.1 of 32
    for start in range(last - 31, last - 27):
        curriculum.record(start, True), curriculum.record(start, False)
    assert curriculum.update() == last - 26  # four halves, and two rates from before
    for start in range(len(demo)):
        curriculum.record(start, False)
    assert [curriculum.update() for _ in range(5)] == [last - 19, last - 12, last - 5, last, last]


@pytest.mark.parametrize(
    ("envs", "options"), [(1, {}), (5, {}), (64, {}), (3, {"window": 10, "move_threshold": 0.5})]
)
def test_a_learner_that_always_succeeds_reaches_the_start(envs, options):
    curriculum = BackwardCurriculum(breakout_demo(), envs, **options)
    seen = set()
    for _ in range(400):
        assert max(curriculum.front - curriculum.window, -1) < curriculum.starting_points.min()
        for start in curriculum.starting_points:
            curriculum.record(start, True), seen.add(start)
        curriculum.update()
    assert 0 in seen
    assert curriculum.front == np.ceil(curriculum.move_threshold * curriculum.window) - 1


def test_the_curriculums_state():
    first, second = (BackwardCurriculum(breakout_demo(), 4) for _ in range(2))
    for start in range(40, 50):
        first.record(start, True)
    first.update(), first.record(12, True)
    state = json.loads(json.dumps(first.state_dict()))
    for broken in ({}, state | {"rates": [0]}, state | {"front": -1}, state | {"version": 2}):
        with pytest.raises(ValueError, match="cannot be used"):
            second.load_state_dict(broken)
    second.load_state_dict(state)
    assert_same((second.starting_points, second.update()), (first.starting_points, first.update()))
    assert second.front == 42
