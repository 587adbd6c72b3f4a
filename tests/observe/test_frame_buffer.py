import collections
import copy
import pickle

import numpy as np
import pytest

from fastale import FrameBuffer

from support import assert_same


@pytest.mark.parametrize(
    ("shape", "dtype"), [((5, 3), np.uint8), ((), np.int32), ((2,), np.float32), ((), bool)]
)
@pytest.mark.parametrize("capacity", [1, 4])
def test_it_behaves_like_a_deque(capacity, shape, dtype):
    buffer, model = FrameBuffer(capacity, shape, dtype), collections.deque(maxlen=capacity)
    assert np.asarray(buffer).shape == (0, *shape)
    for step, frame in enumerate(
        np.random.default_rng(0).integers(3, size=(20, *shape)).astype(dtype)
    ):
        if step == 11:
            buffer.fill(frame), model.extend([frame] * capacity)
        elif step == 17:
            buffer.clear(), model.clear()
        buffer.append(frame), model.append(frame)
        assert len(buffer) == len(model)
        assert_same(np.asarray(buffer), np.array(model))
        assert_same([*buffer, buffer[-1], buffer[1:]], [*model, model[-1], np.array(model)[1:]])
    for twin in (copy.deepcopy(buffer), pickle.loads(pickle.dumps(buffer))):
        assert_same(np.asarray(twin), np.array(model))


def test_it_copies_in_and_out():
    buffer, frame = FrameBuffer(1, (2, 2)), np.arange(4, dtype=np.uint8).reshape(2, 2)
    buffer.append(frame.T)
    frame[:], buffer[0][:], np.asarray(buffer)[:] = 9, 9, 9
    assert buffer[0].tolist() == [[0, 2], [1, 3]]


def test_python_numbers_are_taken_if_they_fit():
    buffer = FrameBuffer(3, (), np.uint8)
    buffer.append(200)
    for misfit in (256, -1, 0.5, np.int64(1), "1", None):
        with pytest.raises(TypeError, match="does not fit"):
            buffer.append(misfit)
    assert np.asarray(buffer, dtype=float).tolist() == [200.0]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: FrameBuffer(0, (2,)), ValueError),
        (lambda: FrameBuffer(2, (-1,)), ValueError),
        (lambda: FrameBuffer(2**40, (2**40,)), ValueError),
        (lambda: FrameBuffer(2, (2,), object), TypeError),
        (lambda: FrameBuffer(2, (2,)).append(np.zeros(3, np.uint8)), ValueError),
        (lambda: FrameBuffer(2, (2,)).fill(np.zeros(2)), TypeError),
        (lambda: FrameBuffer(2, (2,))[0], IndexError),
    ],
)
def test_bad_arguments(call, error):
    with pytest.raises(error):
        call()
