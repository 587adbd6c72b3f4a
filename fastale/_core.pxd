"""The pixel kernels of csrc/pixels/, whose headers say what each function does."""

from libc.stdint cimport uint8_t


cdef extern from "csrc/pixels/fused.h" nogil:
    enum:
        FA_SCREEN_WIDTH
        FA_MAX_SCREEN_HEIGHT
        FA_LARGEST_SCREEN
        FA_MAX_POOL

    ctypedef struct fa_table:
        pass

    ctypedef struct fa_kernels:
        const char *name
        void (*copy)(const uint8_t *, uint8_t *, size_t) noexcept nogil
        void (*maximum)(const uint8_t *, const uint8_t *, uint8_t *, size_t) noexcept nogil
        void (*mean)(const uint8_t **, int, uint8_t *, size_t) noexcept nogil
        void (*lookup)(const fa_table *, const uint8_t *, uint8_t *, size_t) noexcept nogil
        void (*gray)(const uint8_t *, uint8_t *, size_t) noexcept nogil
        void (*gray_planes)(const uint8_t *, const double *, uint8_t *, size_t) noexcept nogil
        void (*interleave)(const uint8_t **, int, uint8_t *, size_t) noexcept nogil
        void (*deinterleave)(const uint8_t *, int, uint8_t *, size_t) noexcept nogil
        void (*scale)(const uint8_t *, float *, size_t) noexcept nogil
        void (*update_rows)(
            const uint8_t *, const uint8_t *, uint8_t *, uint8_t *, uint8_t *, int
        ) noexcept nogil

    ctypedef enum fa_filter:
        FA_AREA
        FA_LINEAR
        FA_PILLOW
        FA_PILLOW_12

    ctypedef enum fa_gray_stage:
        FA_NO_GRAY
        FA_GRAY_FIRST
        FA_GRAY_BEFORE_RESIZE
        FA_GRAY_LAST

    ctypedef struct fa_layout:
        int height, width, channels, planes

    ctypedef struct fa_plan:
        pass

    ctypedef struct fa_recipe:
        const fa_kernels *kernels
        int screen_height, height, width
        fa_filter filter
        int pool_size, pool_mean, pool_last
        fa_gray_stage gray_stage
        const double *gray_weights
        fa_table tables[3]
        fa_plan *plan

    ctypedef struct fa_screens:
        uint8_t *screens
        uint8_t changed[FA_MAX_SCREEN_HEIGHT]
        uint8_t *scratch

    uint8_t *fa_align(void *memory)
    const fa_kernels *fa_backend(int rank)
    void fa_table_init(fa_table *table, const uint8_t *entries)
    fa_plan *fa_plan_new(fa_layout source, int height, int width, fa_filter filter)
    void fa_plan_free(fa_plan *plan)
    size_t fa_scratch_bytes(const fa_plan *plan)
    void fa_resize_image(const fa_kernels *, const fa_plan *, const uint8_t *, uint8_t *, void *)
    int fa_recipe_plan(fa_recipe *recipe)
    size_t fa_fused_scratch_bytes(const fa_recipe *recipe)
    void fa_fused_render(const fa_recipe *, fa_screens *, const uint8_t *lingering, uint8_t *frame)


# The back end that use_backend() chose.
cdef const fa_kernels *kernels_in_use() noexcept


cdef class Recipe:
    cdef fa_recipe fused
    cdef double gray_weights[3]
    cdef size_t scratch_bytes

    # Brings `frame` up to date with the changed rows of `screens`, and clears their flags.
    # `lingering`, unless NULL, is one more screen to pool. Many threads may share a Recipe.
    cdef void render(
        self, fa_screens *screens, const uint8_t *lingering, uint8_t *frame
    ) noexcept nogil


cdef class Quantizer:
    cdef const fa_kernels *kernels
    cdef fa_table levels

    # Writes the level of each of n grays to `dst`, which may be `pixels`.
    cdef void apply(self, const uint8_t *pixels, uint8_t *dst, size_t n) noexcept nogil
