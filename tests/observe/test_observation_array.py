import copy
import itertools
import pickle
import threading

import numpy as np
import pytest
from gymnasium.spaces import Box, Dict

import fastale
from fastale import ObservationArray

from support import FIXTURES, assert_same, random_actions, slow_after

STACK = Box(0, 255, (4, 84, 84), np.uint8)


def played(game="alien", steps=60, num_envs=3, preset="cleanrl", **options):
    with fastale.VectorEnv(game, num_envs, preset, **options) as envs:
        envs.reset(seed=0)
        run = envs.rollout(random_actions(envs, (steps, num_envs)))
        return run.observations, envs.single_observation_space


def noise(rng, shape, dtype=np.uint8, levels=256):
    """Any bits, so floats include NaNs and negative zeros."""
    size = np.dtype(dtype).itemsize * int(np.prod(shape))
    bits = rng.integers(2 if dtype is bool else levels, size=size, dtype=np.uint8)
    return bits.view(dtype).reshape(shape)


LAYOUTS = [
    {"grayscale": False},
    {"grayscale": False, "channels_last": True},
    {"scale": True, "channels_last": True},
    {"size": None, "stack_size": None},
    {"obs_type": "ram"},
    {"obs_type": "ram", "channels_last": True},
]


@pytest.mark.parametrize(
    "options", [{"preset": name} for name in fastale.PRESETS] + LAYOUTS, ids=str
)
def test_every_layout_comes_back_and_shrinks(options):
    observations, space = played("breakout", 200, 2, **options)
    store = ObservationArray((200, 2), space)
    for t, each in enumerate(observations):
        store[t] = each
    assert_same(np.asarray(store), observations)
    assert (store.shape, store.dtype, store.ndim) == (
        observations.shape,
        space.dtype,
        observations.ndim,
    )
    ratio = observations.nbytes / store.nbytes
    assert ratio > (0.85 if space.shape == (128,) else 1.8 if 128 in space.shape else 6)


KEYS = [
    *(2, -1, (1, 2), (), ..., (..., slice(None)), (1, ...), slice(None, None, -2), slice(3, 3)),
    *(
        (slice(1, 4), 0),
        [0, 0, 3],
        ([4, 1], [2, 0]),
        ([[0], [2]], [0, 1]),
        [],
        (None, 1),
        (1, None),
    ),
    *(([1, 2], 0, slice(None)), (slice(None), [2, 2]), np.uint8(3), np.array(1), True),
    *(np.arange(5) % 2 == 0, np.arange(15).reshape(5, 3) % 4 == 0, (0, np.ones(3, bool), ...)),
]


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_indexing_is_numpys(key):
    rng = np.random.default_rng(0)
    plain = noise(rng, (5, 3, 2, 6, 7), levels=2)
    store = ObservationArray((5, 3), plain[0, 0])
    store[:] = plain
    assert_same(store[key], plain[key])
    for values in (noise(rng, plain[key].shape), noise(rng, (2, 6, 7)), noise(rng, 7), 9):
        store[key] = plain[key] = values
        assert_same(np.asarray(store), plain)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((4, 9, 84), np.uint8),
        ((12, 10, 4), np.uint8),
        ((9, 33, 3), np.float32),
        ((3, 5, 7, 3), np.int16),
        ((40, 2), np.float64),
        ((130,), np.uint8),
        ((3,), bool),
        ((), np.int64),
    ],
)
def test_random_writes_against_numpy(shape, dtype, backend):
    rng = np.random.default_rng(0)
    plain = np.zeros((20, 3, *shape), dtype)
    store = ObservationArray((20, 3), plain[0, 0, ...])
    for round_ in range(150):
        key = rng.integers(20, size=4), rng.integers(3, size=4)
        values = noise(rng, (4, *shape), dtype, rng.choice([1, 2, 256]))
        if rng.random() < 0.5:  # like something that it has
            values, fresh = plain[rng.integers(20, size=4), 0], values
            values.reshape(4, -1)[:, -1] = fresh.reshape(4, -1)[:, -1]
        store[key] = plain[key] = values
        if round_ % 30 == 0:
            store = pickle.loads(pickle.dumps(store))
        assert_same(np.asarray(store), plain)


@pytest.mark.parametrize(
    "shape", [(4, 9, 8), (9, 8, 4), (9, 8, 1), (1, 9, 8), (2, 9, 8, 3), (20, 4)]
)
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_values_in_any_memory_order(shape, dtype, backend):
    rng, shape = np.random.default_rng(0), (3, *shape)
    store = ObservationArray(3, np.zeros(shape[1:], dtype))
    for order in itertools.permutations(range(len(shape))):
        values = noise(rng, np.take(shape, order), dtype).transpose(np.argsort(order))
        for each in (values, values[::-1]):
            store[:] = each
            assert_same(store[:], each)


def test_a_write_to_what_numpy_would_give_as_a_view_is_not_lost():
    store = ObservationArray((2, 2), STACK)
    for key in (0, (0, 1), slice(None)):
        with pytest.raises(ValueError, match="read-only"):
            store[key][0] = 1
    sample = store[[0], [1]]
    sample += 1
    assert not np.any(store)


@pytest.mark.parametrize("part", [lambda batch: batch, lambda batch: batch[1:].T[0], memoryview])
def test_a_batchs_memory_is_reused_only_once_nothing_has_it(part):
    store, rows = ObservationArray(2, STACK), np.zeros(8, int)
    store[1] = 1
    kept, address = part(store[rows]), store[rows + 1].ctypes.data
    for _ in range(3):
        assert store[rows + 1].ctypes.data == address
    assert not np.any(kept)


def test_views_share_their_frames_even_after_a_pickle():
    observations, space = played(steps=101)
    both, alone = ObservationArray((2, 100, 3), space), ObservationArray((100, 3), space)
    now, following = both.view(0), both.view(-1)
    now[:] = alone[:] = observations[:-1]
    following[:] = observations[1:]
    assert now.nbytes == both.nbytes < 1.2 * alone.nbytes and len(now) == 100
    assert len(pickle.dumps([now, following])) < 1.1 * both.nbytes
    both, now, following = pickle.loads(pickle.dumps([both, now, following]))
    assert_same(following.view(7)[:], observations[8])
    now[3] = 5
    assert (both[0, 3] == 5).all() and both.nbytes < 1.2 * alone.nbytes


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, ObservationArray.copy])
def test_a_copy_is_independent(duplicate):
    store = ObservationArray((2, 2), STACK)
    duplicate(store)[0] = duplicate(store.view(1))[0] = 1
    assert not np.any(store)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    slow_after(
        2,
        [
            ((4, 84, 84), np.uint8),
            ((128,), np.uint8),
            ((84, 84, 4), np.uint8),
            ((4, 84, 84), np.float32),
            ((64, 64, 1), np.uint8),
        ],
    ),
)
def test_noise_takes_little_more_than_a_plain_array(shape, dtype):
    rng, rows = np.random.default_rng(0), 2_000_000 // int(np.prod(shape))
    store = ObservationArray((4, rows), np.zeros(shape, dtype))
    for t in range(12):
        store[t % 4] = values = noise(rng, (rows, *shape), dtype)
        assert store.nbytes <= 1.1 * 4 * values.nbytes
    assert_same(store[3], values)


def test_memory_stays_flat_and_is_freed():
    with fastale.VectorEnv("ms_pacman", 8, "cleanrl") as envs:
        store, sizes = ObservationArray((300, 8), envs.single_observation_space), []
        envs.reset(seed=0)
        for lap in range(11):
            store[:] = envs.rollout(random_actions(envs, (300, 8), lap)).observations
            sizes.append(store.nbytes)
    assert max(sizes[5:]) < 1.1 * max(sizes[:5]) < 1.3 * sizes[1]
    store[:] = 0
    assert store.nbytes < sizes[-1] / 5


def test_sharing_comes_back_after_noise():
    observations, space = played(steps=200)
    fresh, store = (ObservationArray((200, 3), space) for _ in range(2))
    store[:] = noise(np.random.default_rng(0), store.shape)
    store[:] = fresh[:] = observations
    assert store.nbytes < 1.3 * fresh.nbytes


def test_one_thread_samples_while_another_writes():
    rng, store = np.random.default_rng(0), ObservationArray(600, Box(0, 255, (4, 20, 84), np.uint8))

    def write():
        for value in range(200):
            store[:] = value

    writer = threading.Thread(target=write)
    writer.start()
    while writer.is_alive():
        sample = store[rng.integers(600, size=600)].reshape(600, -1)
        assert (sample == sample[:, :1]).all()
    assert (store[:] == 199).all()


@pytest.mark.parametrize(
    ("key", "values", "error", "message"),
    [
        (3, 1, IndexError, "out of bounds"),
        (([0, 3], 0), 1, IndexError, "out of bounds"),
        (0.5, 1, IndexError, "integers"),
        ((0, 0, 0), 1, IndexError, r"leading axes \(3, 2\)"),
        ((..., 0), 1, IndexError, "leading axes"),
        ((0, 0, slice(1)), 1, IndexError, "leading axes"),
        ((0,) * 6, 1, IndexError, "too many"),
        (0, np.ones((3, 4, 84, 84), np.uint8), ValueError, r"\(3, 4, 84, 84\) do not fit"),
        (0, np.ones((84, 84, 4), np.uint8), ValueError, "do not fit"),
        (0, 256, TypeError, "do not fit uint8"),
        (0, np.full(84, 0.5), TypeError, "float64 values"),
        (0, None, TypeError, "object values"),
    ],
)
def test_a_bad_write_changes_nothing(key, values, error, message):
    store = ObservationArray((3, 2), STACK)
    with pytest.raises(error, match=message):
        store[key] = values
    assert not np.any(store)


@pytest.mark.parametrize(
    ("shape", "space", "message"),
    [
        (0, STACK, "shape"),
        (1.5, STACK, "shape"),
        ((), STACK, "shape"),
        ((2**20, 2**20), STACK, "number of observations"),
        (1, (4, 84, 84), "Box"),
        (1, Dict(a=STACK), "Box"),
        (1, np.zeros(0), "space"),
        (1, np.zeros(1, object), "dtype"),
    ],
)
def test_bad_arguments(shape, space, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ObservationArray(shape, space)


def test_reading_more_than_fits_is_refused():
    with pytest.raises(MemoryError, match="GiB"):
        np.asarray(ObservationArray(10**6, np.broadcast_to(0.0, (4, 1000, 1000))))


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 2},
        {"shape": (3,)},
        {"slots": np.full((2, 4), 9, np.uint32)},
        {"frames": np.zeros((1, 84), np.uint32)},
        {"rows": np.zeros((0, 84), np.uint8)},
        {"rows": np.zeros((1, 83), np.uint8)},
        {"rows": None},
    ],
)
def test_a_damaged_pickle_is_refused(damage):
    store = ObservationArray(2, STACK)
    store[0] = 1
    with pytest.raises(ValueError, match="cannot be loaded"):
        object.__new__(ObservationArray).__setstate__(store.__getstate__() | damage)


def test_a_pickle_of_version_1():
    store = pickle.loads((FIXTURES / "observations-v1.pickle").read_bytes())
    assert_same(store[:3], played(steps=3, num_envs=1, size=20)[0])
    assert not store[3].any()
