"""Python's way to the pixel kernels in csrc/pixels/: checks buffers, then runs without the GIL."""

import os
from functools import lru_cache

import numpy as np

from fastale._base.checks import choice, image_size, integer

cimport cython
cimport numpy as cnp
from libc.stdlib cimport free, malloc


cdef extern from "csrc/pixels/colour.h" nogil:
    ctypedef struct fa_colours:
        pass

    void fa_colours_init(fa_colours *, const uint8_t *rgb)
    void fa_colour_screen(const fa_colours *, const uint8_t *indices, int rows, uint8_t *dst)


cnp.import_array()

MAX_SIDE = 8192
MAX_POOL = FA_MAX_POOL
SCREEN_WIDTH = FA_SCREEN_WIDTH
FILTERS = {"area": FA_AREA, "linear": FA_LINEAR, "pillow": FA_PILLOW, "pillow12": FA_PILLOW_12}
# These grays are float64 sums that are then truncated.
GRAY_WEIGHTS = {
    "dreamer": (0.299, 0.587, 1 - (0.299 + 0.587)),
    "gymnasium": (0.2125, 0.7154, 0.0721),
}

cdef const fa_kernels *default_kernels = fa_backend(0)


def backends():
    """The back ends that this processor can run, fastest first."""
    names = []
    while fa_backend(len(names)) != NULL:
        names.append(fa_backend(len(names)).name.decode())
    return tuple(names)


def backend():
    return default_kernels.name.decode()


def use_backend(name):
    """Chooses the back end for `ops`, and for envs and pipelines made from now on."""
    global default_kernels
    default_kernels = fa_backend(backends().index(choice("FASTALE_KERNELS", name, backends())))
    quantizer.cache_clear()


@cython.final
cdef const fa_kernels *kernels_in_use() noexcept:
    return default_kernels


cdef class Recipe:
    """Recipe(rgb, gray, screen_height, size, interpolation, pool_size, pool, order, gray_method)

    A way from screens to one frame. `rgb` and `gray` are the palettes, and the rest are Config's
    options, except that `gray_method` is never "auto", and is None for RGB.
    """

    def __init__(
        self, rgb, gray, screen_height, size, interpolation, pool_size, pool, order, gray_method
    ):
        cdef fa_recipe *fused = &self.fused
        cdef uint8_t[:, ::1] tables = np.ascontiguousarray(rgb.T)
        cdef uint8_t[::1] grays = gray.copy()
        fused.kernels = default_kernels
        fused.screen_height = screen_height
        fused.height, fused.width = size or (screen_height, FA_SCREEN_WIDTH)
        fused.filter = FILTERS[interpolation]
        fused.pool_size = pool_size
        fused.pool_mean = pool == "mean"
        fused.pool_last = order[-1] == "pool"
        stages = (FA_GRAY_FIRST, FA_GRAY_BEFORE_RESIZE, FA_GRAY_LAST)
        fused.gray_stage = stages[order.index("gray")] if gray_method else FA_NO_GRAY
        if gray_method in GRAY_WEIGHTS:
            self.gray_weights = GRAY_WEIGHTS[gray_method]
            fused.gray_weights = self.gray_weights

        if fused.gray_stage == FA_GRAY_FIRST:
            if gray_method != "ale":
                fused.kernels.gray_planes(&tables[0, 0], fused.gray_weights, &grays[0], 256)
            fa_table_init(&fused.tables[0], &grays[0])
        else:
            for colour in range(3):
                fa_table_init(&fused.tables[colour], &tables[colour, 0])
        if not fa_recipe_plan(fused):
            raise MemoryError("no memory for the resize weights")
        self.scratch_bytes = fa_fused_scratch_bytes(fused)

    def __dealloc__(self):
        fa_plan_free(self.fused.plan)

    cdef void render(
        self, fa_screens *screens, const uint8_t *lingering, uint8_t *frame
    ) noexcept nogil:
        fa_fused_render(&self.fused, screens, lingering, frame)


@cython.final
cdef class Quantizer:
    """Quantizer(depth)

    Turns grays into a cell's levels.
    """

    def __init__(self, depth):
        # Whole-number arithmetic would give other levels at some depths, such as 51.
        levels = np.arange(256) if depth >= 255 else np.arange(256) / 255.0 * depth
        self.kernels = default_kernels
        fa_table_init(&self.levels, <bytes>levels.astype(np.uint8).tobytes())

    cdef void apply(self, const uint8_t *pixels, uint8_t *dst, size_t n) noexcept nogil:
        self.kernels.lookup(&self.levels, pixels, dst, n)


@cython.final
cdef class Colours:
    """Colours(rgb)

    Called with a screen of palette indices, it gives that in RGB.
    """

    cdef fa_colours table

    def __init__(self, rgb):
        cdef cnp.ndarray palette = as_pixels(np.reshape(rgb, (256, 3)), "rgb")
        fa_colours_init(&self.table, data(palette))

    def __call__(self, screen):
        cdef cnp.ndarray indices = as_pixels(screen, "screen")
        if indices.ndim != 2 or indices.shape[1] != FA_SCREEN_WIDTH:
            raise ValueError(f"a screen's shape is (n, {FA_SCREEN_WIDTH}), not {shape_of(indices)}")
        cdef cnp.npy_intp[3] shape = [indices.shape[0], FA_SCREEN_WIDTH, 3]
        cdef cnp.ndarray result = cnp.PyArray_EMPTY(3, shape, cnp.NPY_UINT8, 0)
        fa_colour_screen(&self.table, data(indices), shape[0], data(result))
        return result


@lru_cache(maxsize=32, typed=True)
def quantizer(depth):
    return Quantizer(integer("depth", depth, 1))


@cython.final
cdef class _Plan:
    cdef fa_plan *plan
    cdef int height, width

    def __dealloc__(self):
        fa_plan_free(self.plan)


@lru_cache(maxsize=32)
def _plan(int rows, int columns, int channels, int height, int width, int filter):
    if not (0 < rows <= MAX_SIDE and 0 < columns <= MAX_SIDE):
        raise ValueError(f"the image's sides must be 1 to {MAX_SIDE}, not {rows}x{columns}")
    cdef _Plan made = _Plan()
    made.height, made.width = height, width
    made.plan = fa_plan_new(fa_layout(rows, columns, channels, 1), height, width, <fa_filter>filter)
    if made.plan == NULL:
        raise MemoryError("no memory for the resize weights")
    return made


cdef inline uint8_t *data(cnp.ndarray array) noexcept:
    return <uint8_t *>cnp.PyArray_DATA(array)


cdef tuple shape_of(cnp.ndarray array):
    return (<object>array).shape


cdef cnp.ndarray as_pixels(image, str name):
    cdef cnp.ndarray array = image if cnp.PyArray_Check(image) else np.asarray(image)
    if cnp.PyArray_TYPE(array) != cnp.NPY_UINT8:
        raise TypeError(f"{name} must be an array of uint8, not of {array.dtype}")
    return array if cnp.PyArray_IS_C_CONTIGUOUS(array) else np.ascontiguousarray(array)


cdef cnp.ndarray destination(out, int ndim, cnp.npy_intp *shape, tuple sources):
    """`out` if the kernels can write straight into it, and otherwise a new array."""
    if out is None:
        return cnp.PyArray_EMPTY(ndim, shape, cnp.NPY_UINT8, 0)
    if not cnp.PyArray_Check(out) or cnp.PyArray_TYPE(out) != cnp.NPY_UINT8:
        raise TypeError(f"out must be an array of uint8, not {getattr(out, 'dtype', type(out))}")
    cdef cnp.ndarray array = out, source
    if array.ndim != ndim or not cnp.PyArray_CompareLists(array.shape, shape, ndim):
        raise ValueError(
            f"out must have shape {tuple([shape[i] for i in range(ndim)])}, not {out.shape}"
        )
    if not cnp.PyArray_ISWRITEABLE(array):
        raise ValueError("out is read-only")
    cdef bint direct = cnp.PyArray_IS_C_CONTIGUOUS(array)
    for source in sources:
        direct &= (
            data(array) >= data(source) + cnp.PyArray_SIZE(source)
            or data(source) >= data(array) + cnp.PyArray_SIZE(array)
        )
    return array if direct else cnp.PyArray_EMPTY(ndim, shape, cnp.NPY_UINT8, 0)


cdef deliver(cnp.ndarray result, out):
    if out is None or out is result:
        return result
    out[...] = result
    return out


cdef pool(tuple frames, out, bint mean):
    cdef int count = len(frames), i
    if count > FA_MAX_POOL:
        raise ValueError(f"at most {FA_MAX_POOL} frames can be pooled, not {count}")
    cdef const uint8_t *each[FA_MAX_POOL]
    frames = tuple([as_pixels(frame, "a frame") for frame in frames])
    cdef cnp.ndarray first = frames[0]
    for i in range(count):
        if not cnp.PyArray_SAMESHAPE(first, frames[i]):
            raise ValueError(f"the frames' shapes differ: {shape_of(first)} and {frames[i].shape}")
        each[i] = data(frames[i])
    cdef cnp.ndarray result = destination(out, first.ndim, first.shape, frames)
    cdef uint8_t *dst = data(result)
    cdef size_t n = cnp.PyArray_SIZE(first)
    with nogil:
        if mean:
            default_kernels.mean(each, count, dst, n)
        else:
            for i in range(1, count):
                default_kernels.maximum(each[0] if i == 1 else dst, each[i], dst, n)
    return deliver(result, out)


def max_pool(a, b, *more, out=None):
    """The largest of the frames at each pixel, as cv2.max gives."""
    return pool((a, b) + more, out, False)


def mean_pool(a, b, *more, out=None):
    """The mean of the frames at each pixel, rounded down as in DreamerV3."""
    return pool((a, b) + more, out, True)


def grayscale(image, *, palette=None, out=None):
    """OpenCV's gray of RGB pixels (..., 3), or with a `palette`, the gray of palette indices.

    `fastale.gray_palette(game)` is the palette that ALE uses.
    """
    cdef cnp.ndarray source = as_pixels(image, "image"), grays
    cdef fa_table table
    cdef bint indexed = palette is not None
    if indexed:
        grays = as_pixels(palette, "palette")
        if shape_of(grays) != (256,):
            raise ValueError(f"palette must have shape (256,), not {shape_of(grays)}")
        fa_table_init(&table, data(grays))
    elif source.ndim == 0 or source.shape[source.ndim - 1] != 3:
        raise ValueError(
            f"an RGB image has shape (..., 3), not {shape_of(source)}; for indices, pass palette="
        )
    cdef cnp.ndarray result = destination(out, source.ndim - (not indexed), source.shape, (source,))
    cdef uint8_t *src = data(source)
    cdef uint8_t *dst = data(result)
    cdef size_t n = cnp.PyArray_SIZE(result)
    with nogil:
        if indexed:
            default_kernels.lookup(&table, src, dst, n)
        else:
            default_kernels.gray(src, dst, n)
    return deliver(result, out)


cdef int channel_count(cnp.ndarray image) except -1:
    """The length of the image's channel axis, or 0 if it has none."""
    if image.ndim < 2:
        raise ValueError(f"an image has at least two axes, not shape {shape_of(image)}")
    cdef cnp.npy_intp last = image.shape[image.ndim - 1]
    return last if image.ndim > 2 and last in (1, 3) else 0


cdef bint is_valid_pair(size):
    """Spares the usual call the general check, which would take a fifth of its time."""
    if type(size) is not tuple or len(size) != 2:
        return False
    for side in <tuple>size:
        if type(side) is not int or not 0 < side <= MAX_SIDE:
            return False
    return True


cdef cnp.ndarray resized(cnp.ndarray source, int channels, size, int filter, out):
    cdef int axis = source.ndim - (3 if channels else 2), i
    cdef cnp.npy_intp rows = source.shape[axis], columns = source.shape[axis + 1], image
    cdef cnp.npy_intp shape[64]
    height, width = size if is_valid_pair(size) else image_size("size", size, MAX_SIDE)
    channels = max(channels, 1)
    cdef _Plan plan = _plan(rows, columns, channels, height, width, filter)
    for i in range(source.ndim):
        shape[i] = source.shape[i]
    shape[axis], shape[axis + 1] = plan.height, plan.width
    cdef cnp.ndarray result = destination(out, source.ndim, shape, (source,))
    cdef cnp.npy_intp image_bytes = rows * columns * channels
    cdef cnp.npy_intp images = cnp.PyArray_SIZE(source) // image_bytes
    cdef uint8_t *src = data(source)
    cdef uint8_t *dst = data(result)
    cdef void *scratch = malloc(fa_scratch_bytes(plan.plan))
    if scratch == NULL:
        raise MemoryError("no memory to resize in")
    with nogil:
        for image in range(images):
            fa_resize_image(
                default_kernels, plan.plan, src + image * image_bytes,
                dst + image * plan.height * plan.width * channels, scratch,
            )
        free(scratch)
    return result


def resize(image, size, interpolation="area", *, out=None):
    """Resizes to `size`, (height, width), with one of Config's `interpolation` filters.

    The image is (..., height, width), or (..., height, width, channels) if it has three or more
    axes and the last is 1 or 3 long. Axes in front are a batch.
    """
    cdef cnp.ndarray source = as_pixels(image, "image")
    filter = FILTERS.get(interpolation) if type(interpolation) is str else None
    if filter is None:
        filter = FILTERS[choice("interpolation", interpolation, FILTERS)]
    return deliver(resized(source, channel_count(source), size, filter, out), out)


def cell(image, size=(8, 11), depth=8, *, out=None):
    """A Go-Explore cell: the image in gray, area-resized to `size`, with levels 0 to `depth`."""
    cdef cnp.ndarray source = as_pixels(image, "image")
    cdef Quantizer levels = quantizer(depth)
    cdef int channels = channel_count(source)
    if channels:
        source = grayscale(source) if channels == 3 else source[..., 0]
    cdef cnp.ndarray result = resized(source, 0, size, FA_AREA, out)
    levels.apply(data(result), data(result), cnp.PyArray_SIZE(result))
    return deliver(result, out)


if os.environ.get("FASTALE_KERNELS"):
    use_backend(os.environ["FASTALE_KERNELS"])
