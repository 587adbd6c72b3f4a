import sys
import threading

import cv2
import numpy as np
import pytest

import fastale
from fastale import _core, ops

import references
from references import RESIZERS, opencv_gray
from support import assert_same, bare_ale, game_screens, require_linuxs_grays, run_python

SIZES = [(84, 84), (64, 64), (96, 96), (105, 80), (8, 11), (11, 8), (210, 160), (42, 32), (70, 80)]
SIZES += [(1, 1), (105, 84), (210, 84), (84, 160), (250, 200), (420, 320), (300, 40), (30, 400)]


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(256, size=shape, dtype=np.uint8)


@pytest.mark.parametrize("interpolation", RESIZERS)
@pytest.mark.parametrize("game", ["seaquest", "montezuma_revenge", "air_raid"])
def test_resize_gives_the_references_bytes_on_game_screens(backend, game, interpolation):
    for rgb in [*game_screens(game)[-2:], noise((210, 160, 3))]:
        for image in (rgb, opencv_gray(rgb)):
            for size in SIZES:
                expected = RESIZERS[interpolation](image, size)
                assert np.array_equal(ops.resize(image, size, interpolation), expected), size


@pytest.mark.parametrize("interpolation", RESIZERS)
def test_resize_at_random_sizes(backend, interpolation):
    rng = np.random.default_rng(1)
    for case in range(1500):
        most = (6, 40, 300)[case % 3]
        size = tuple(rng.integers(1, most, 2).tolist())
        source = rng.integers(1, most, 2) if case % 5 else np.multiply(size, rng.integers(1, 5, 2))
        image = noise((*source, 3)[: 2 + case % 2], case)
        if case % 4 == 0:  # few levels and repeated rows bring out ties and shortcuts
            image = (image & 1 | 128)[np.arange(len(image)) // 3]
        expected = RESIZERS[interpolation](image, size)
        assert np.array_equal(ops.resize(image, size, interpolation), expected), (image.shape, size)


@pytest.mark.parametrize("interpolation", RESIZERS)
@pytest.mark.parametrize(
    ("source", "size"),
    [
        ((1080, 1920), (84, 84)),
        ((1080, 1920, 3), (8, 11)),
        ((98, 98), (2, 2)),
        ((1, 8192), (3, 5)),
        ((8192, 2), (7, 9)),
        ((2000, 9), (50, 4)),
        ((2000, 9), (2500, 4)),
        ((900, 9), (50, 4)),
        ((2000, 9), (1500, 4)),
        ((2000, 9), (50, 400)),
        ((300, 40), (3, 900)),
        ((3, 3), (1000, 900)),
        ((1500, 1500), (1499, 1499)),
        ((2048, 2048), (2, 2)),
    ],
)
def test_resize_at_extreme_sizes(backend, interpolation, source, size):
    image = noise(source)
    assert_same(ops.resize(image, size, interpolation), RESIZERS[interpolation](image, size))


def test_ties_in_a_large_shrink_round_like_opencv(backend):
    for low in range(0, 255, 3):
        image = np.tile(np.array([[low], [low + 1]], np.uint8), (104, 160))
        assert_same(ops.resize(image, (8, 11)), references.opencv_area(image, (8, 11)))


def test_grayscale_of_every_colour(backend):
    colours = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)[..., :3]
    assert_same(ops.grayscale(colours), opencv_gray(np.ascontiguousarray(colours)))


@pytest.mark.parametrize("game", ["pong", "air_raid"])
def test_grayscale_of_indices_is_ales(backend, game):
    require_linuxs_grays(game)
    ale, palette, odd = bare_ale(game), fastale.gray_palette(game), False
    for frame in range(300):
        ale.act(frame // 9 % 4)
        odd |= (ale.getScreen() % 2).any()
        assert_same(ops.grayscale(ale.getScreen(), palette=palette), ale.getScreenGrayscale())
    assert odd == (game == "air_raid")


@pytest.mark.parametrize("length", [0, 1, 31, 32, 33, 95, 513, 33600])
def test_elementwise_operations_at_any_length(backend, length):
    frames, table = noise((7, length)), noise(256, 1)
    assert_same(ops.grayscale(frames[0], palette=table), table[frames[0]])
    for count in (2, 3, 7):
        assert_same(ops.max_pool(*frames[:count]), frames[:count].max(0))
        assert_same(ops.mean_pool(*frames[:count]), frames[:count].mean(0).astype(np.uint8))


def test_mean_is_exact_for_every_sum(backend):
    for count in range(2, 65):
        sums = np.arange(255 * count + 1)
        frames = [np.clip(sums - 255 * i, 0, 255).astype(np.uint8) for i in range(count)]
        assert np.array_equal(ops.mean_pool(*frames), sums // count)


def test_max_pool_is_opencvs():
    a, b = game_screens("seaquest")[:2]
    assert_same(ops.max_pool(a, b), cv2.max(a, b))


@pytest.mark.parametrize("depth", [1, 7, 8, 51, 75, 85, 254, 255, 1000])
def test_cell(backend, depth):
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16)
    assert_same(ops.cell(ramp, (16, 16), depth), references.cell(ramp, (16, 16), depth))
    for rgb in game_screens("montezuma_revenge"):
        expected = references.cell(opencv_gray(rgb), (8, 11), depth)
        assert_same(ops.cell(rgb, depth=depth), expected)
        assert_same(ops.cell(opencv_gray(rgb)[..., None], (8, 11), depth), expected)


OPERATIONS = {
    "max_pool": lambda image, **out: ops.max_pool(image, image[..., ::-1, :, :], **out),
    "mean_pool": lambda image, **out: ops.mean_pool(image, image[..., ::-1, :, :], **out),
    "grayscale": ops.grayscale,
    "resize": lambda image, **out: ops.resize(image, (21, 34), **out),
    "resize gray": lambda image, **out: ops.resize(image[..., 0], (21, 34), "linear", **out),
    "cell": ops.cell,
}
each_operation = pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)


@each_operation
def test_batches(operation):
    batch = noise((2, 3, 50, 40, 3))
    assert_same(operation(batch), np.array([[operation(image) for image in row] for row in batch]))
    assert operation(batch[:0]).shape == (0, *operation(batch).shape[1:])


@each_operation
def test_strided_and_read_only_input(operation):
    image = noise((100, 120, 3))
    image.flags.writeable = False
    for view in (
        image,
        image[::2, ::-3],
        image.transpose(1, 0, 2),
        np.broadcast_to(image[:1], image.shape),
    ):
        assert_same(operation(view), operation(view.copy()))


@each_operation
def test_out(operation):
    image = noise((50, 40, 3))
    expected = operation(image)
    wide = np.zeros((*expected.shape, 2), np.uint8)
    for out in (np.zeros_like(expected), wide[..., 0]):
        assert operation(image, out=out) is out
        assert_same(out, expected)
    assert not wide[..., 1].any()
    inside_the_input = image.reshape(-1)[-expected.size :].reshape(expected.shape)
    assert_same(operation(image, out=inside_the_input), expected)


@each_operation
def test_bad_arrays(operation):
    image = noise((50, 40, 3))
    good = operation(image)
    with pytest.raises(TypeError, match="uint8"):
        operation(image.astype(np.float32))
    with pytest.raises(TypeError, match="uint8"):
        operation(image, out=good.astype(int))
    with pytest.raises(ValueError, match="shape"):
        operation(image, out=good[1:])
    good.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        operation(image, out=good)


IMAGE = noise((20, 20))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ops.resize(IMAGE, (0, 5)), "height must be from 1"),
        (lambda: ops.resize(IMAGE, (5, 10**20)), "width must be from 1 to 8192"),
        (lambda: ops.resize(IMAGE, (5.5, 5)), "integer"),
        (lambda: ops.resize(IMAGE, (5, 5, 5)), "height, width"),
        (lambda: ops.resize(IMAGE, (5, 5), "cubic"), "interpolation"),
        (lambda: ops.resize(IMAGE[0], (5, 5)), "two axes"),
        (lambda: ops.resize(IMAGE[:0], (5, 5)), "sides"),
        (lambda: ops.resize(noise((1, 8193)), (5, 5)), "sides"),
        (lambda: ops.resize(None, (5, 5)), "uint8"),
        (lambda: ops.max_pool(IMAGE, IMAGE[1:]), "shapes differ"),
        (lambda: ops.mean_pool(*[IMAGE] * 65), "at most 64"),
        (lambda: ops.grayscale(IMAGE), "RGB"),
        (lambda: ops.grayscale(IMAGE, palette=IMAGE[0]), "palette"),
        (lambda: ops.cell(IMAGE, depth=0), "depth"),
        (lambda: _core.use_backend("sse9"), "portable"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@each_operation
def test_the_gil_is_released(operation):
    """With switching off, the other thread can run only while the GIL is let go."""
    batch, go, ran = noise((64, 210, 160, 3)), threading.Lock(), []
    operation(batch)
    go.acquire()
    other = threading.Thread(target=lambda: (go.acquire(), ran.append(True)))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.release()
        assert any(operation(batch) is not None and ran for _ in range(500))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_environment_can_force_a_back_end(monkeypatch):
    monkeypatch.setenv("FASTALE_KERNELS", "portable")
    assert run_python("import fastale; print(fastale.build_info()['kernels'])") == "portable\n"
