/* Prints, for each back end that this processor runs, a digest of every kernel's output on
   seeded input. Buffers are exactly as long as needed and oddly aligned, for the sanitizers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "csrc/pixels/fused.h"

static uint64_t digest;
static uint32_t state;

static int draw(int below) {
    state = state * 1664525u + 1013904223u;
    return (int)((state >> 8) % (uint32_t)below);
}

static void absorb(const void *bytes, size_t n) {
    for (size_t i = 0; i < n; i++) digest = (digest ^ ((const uint8_t *)bytes)[i]) * 1099511628211u;
}

static void *blocks[16];
static int block_count;

/* Noise, or with few `levels`, pixels that bring out ties and repeated rows. One level takes no
   draws, so that the digest does not depend on the size of scratch memory. */
static uint8_t *buffer(size_t n, int levels) {
    size_t offset = (size_t)draw(32);
    uint8_t *bytes = (uint8_t *)(blocks[block_count++] = malloc(offset + n)) + offset;
    for (size_t i = 0; i < n; i++) bytes[i] = (uint8_t)(levels > 1 ? 255 - draw(levels) : 255);
    return bytes;
}

static void free_buffers(void) {
    while (block_count) free(blocks[--block_count]);
}

static void elementwise(const fa_kernels *k, size_t n) {
    static const double weights[3] = {0.299, 0.587, 1 - (0.299 + 0.587)};
    uint8_t *rgb = buffer(3 * n, 256), *dst = buffer(n, 1);
    const uint8_t *frames[5] = {buffer(n, 256), rgb + 2 * n, rgb, rgb + n, buffer(n, 256)};
    fa_table table;
    fa_table_init(&table, buffer(256, 256));
    k->copy(frames[0], dst, n);
    if (memcmp(dst, frames[0], n)) abort();
    k->maximum(frames[0], frames[1], dst, n), absorb(dst, n);
    k->mean(frames, 2 + draw(4), dst, n), absorb(dst, n);
    k->lookup(&table, frames[0], dst, n), absorb(dst, n);
    k->gray(rgb, dst, n), absorb(dst, n);
    k->gray_planes(rgb, NULL, dst, n), absorb(dst, n);
    k->gray_planes(rgb, weights, dst, n), absorb(dst, n);
    int count = 2 + draw(4);
    uint8_t *woven = buffer(count * n, 1);
    k->interleave(frames, count, woven, n), absorb(woven, count * n);
    uint8_t *apart = blocks[block_count++] = malloc(count * n);
    k->deinterleave(woven, count, apart, n);
    for (int p = 0; p < count; p++)
        if (memcmp(apart + p * n, frames[p], n)) abort();
    if (k->hash(apart, n) != fa_portable_kernels.hash(frames[0], n)) abort();
    float *floats = blocks[block_count++] = malloc(n * sizeof *floats);
    k->scale(frames[0], floats, n), absorb(floats, n * sizeof *floats);
}

static void resize(const fa_kernels *k, int most) {
    int height = 1 + draw(most), width = 1 + draw(most), ratio = draw(8);
    fa_layout source = {0, 0, 1, 1};
    source.height = ratio && ratio < 4 ? ratio * height : 1 + draw(260);
    source.width = ratio && ratio < 4 ? ratio * width : 1 + draw(200);
    source.channels = 1 + 2 * draw(2);
    fa_plan *plan = fa_plan_new(source, height, width, (fa_filter)draw(4));
    size_t row = (size_t)plan->row_bytes, n = (size_t)height * plan->output_bytes;
    uint8_t *src = buffer(source.height * row, draw(2) ? 256 : 2), *dst = buffer(n, 1);
    for (int y = 1; y < source.height; y++)
        if (draw(2)) memcpy(src + y * row, src + (y - 1) * row, row);
    fa_resize_image(k, plan, src, dst, buffer(fa_scratch_bytes(plan), 1));
    absorb(dst, n);
    fa_plan_free(plan);
}

static void fused(const fa_kernels *k) {
    fa_recipe recipe = {.kernels = k};
    recipe.screen_height = 210 + draw(41);
    recipe.height = 1 + draw(120);
    recipe.width = 1 + draw(170);
    recipe.filter = (fa_filter)draw(4);
    recipe.pool_size = 1 + draw(3);
    recipe.pool_mean = draw(2);
    recipe.gray_stage = (fa_gray_stage)draw(4);
    recipe.pool_last = recipe.gray_stage < FA_GRAY_BEFORE_RESIZE && draw(2);
    for (int c = 0; c < 3; c++) fa_table_init(&recipe.tables[c], buffer(256, 256));
    fa_recipe_plan(&recipe);
    size_t size = (size_t)recipe.screen_height * FA_SCREEN_WIDTH;
    size_t n = (size_t)recipe.height * recipe.width * (recipe.gray_stage ? 1 : 3);
    fa_screens screens;
    screens.screens = buffer(recipe.pool_size * size, 256);
    screens.scratch = buffer(fa_fused_scratch_bytes(&recipe), 1);
    memset(screens.changed, 1, sizeof screens.changed);
    uint8_t *screen = buffer(size, 256), *frame = buffer(n, 1);
    for (int step = 0; step < 5; step++) {
        size_t at = (size_t)draw((int)size - 2000);
        memset(screen + at, draw(256), 2000);
        k->update_rows(screen, NULL, screens.screens + step % recipe.pool_size * size, NULL, screens.changed, recipe.screen_height);
        fa_fused_render(&recipe, &screens, step == 4 ? screen : NULL, frame);
        absorb(frame, n);
    }
    fa_plan_free(recipe.plan);
}

int main(void) {
    const fa_kernels *k;
    for (int rank = 0; (k = fa_backend(rank)); rank++) {
        digest = state = 1;
        for (size_t n = 1; n < 1200; n += 1 + n / 70) elementwise(k, n), free_buffers();
        for (int i = 0; i < 900; i++) resize(k, i % 3 ? 110 : 12), free_buffers();
        for (int i = 0; i < 100; i++) fused(k), free_buffers();
        printf("%s %016llx\n", k->name, (unsigned long long)digest);
    }
    return 0;
}
