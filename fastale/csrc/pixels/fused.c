/* Colours are kept as separate planes, so every stage is a loop over single bytes. */
#include "fused.h"

#include <string.h>

enum { WIDTH = FA_SCREEN_WIDTH, MAX_HEIGHT = 1024 };

static int colours_looked_up(const fa_recipe *r) { return r->gray_stage == FA_GRAY_FIRST ? 1 : 3; }
static int colours_resized(const fa_recipe *r) {
    return r->gray_stage == FA_GRAY_BEFORE_RESIZE ? 1 : colours_looked_up(r);
}

int fa_recipe_plan(fa_recipe *r) {
    fa_layout rows = {r->screen_height, WIDTH, 1, colours_resized(r) * (r->pool_last ? r->pool_size : 1)};
    r->plan = r->height <= MAX_HEIGHT ? fa_plan_new(rows, r->height, r->width, r->filter) : NULL;
    if (!r->plan) return 0;
    for (int row = 0, first = 0, end = 0; row < r->screen_height; row++) {
        while (first < r->height && fa_source_row(r->plan, first, r->plan->down.used[first] - 1) < row) first++;
        while (end < r->height && fa_source_row(r->plan, end, 0) <= row) end++;
        r->first_shown[row] = (uint16_t)first;
        r->end_shown[row] = (uint16_t)end;
    }
    return 1;
}

/* Room for one coloured row of each screen, and then one gray row. */
static size_t coloured_bytes(const fa_recipe *r) {
    return (size_t)WIDTH * (colours_looked_up(r) * r->pool_size + 1);
}

size_t fa_fused_scratch_bytes(const fa_recipe *r) {
    return FA_LINE + coloured_bytes(r) + r->plan->output_bytes + fa_scratch_bytes(r->plan);
}

typedef struct {
    const fa_recipe *recipe;
    const uint8_t *screens[FA_MAX_POOL + 1];
    int count;
    uint8_t *coloured, *resized, *frame;
} pass;

/* Pools `count` runs of n bytes into the first. */
static void pool(const fa_recipe *r, uint8_t *runs, int count, size_t n) {
    if (r->pool_mean && count > 1) {
        const uint8_t *each[FA_MAX_POOL];
        for (int i = 0; i < count; i++) each[i] = runs + i * n;
        r->kernels->mean(each, count, runs, n);
    } else {
        for (int i = 1; i < count; i++) r->kernels->maximum(runs, runs + i * n, runs, n);
    }
}

/* These two fill `coloured` with row y, or return 0 if it equals row `known`, which is there. */
static int colour_brightest(const pass *p, int y, int known) {
    const fa_recipe *r = p->recipe;
    for (int c = 0; c < colours_looked_up(r); c++)
        if (!r->kernels->brightest(&r->tables[c], p->screens, p->count, y * WIDTH, known * WIDTH, p->coloured + c * WIDTH)) return 0;
    return 1;
}

static int colour_each(const pass *p, int y, int known) {
    const fa_recipe *r = p->recipe;
    int repeats = known >= 0, colours = colours_looked_up(r);
    for (int i = 0; repeats && i < p->count; i++)
        repeats = r->kernels->equal(p->screens[i] + y * WIDTH, p->screens[i] + known * WIDTH, WIDTH);
    if (repeats) return 0;
    for (int i = 0; i < p->count; i++)
        for (int c = 0; c < colours; c++)
            r->kernels->lookup(&r->tables[c], p->screens[i] + y * WIDTH, p->coloured + (i * colours + c) * WIDTH, WIDTH);
    if (!r->pool_last) pool(r, p->coloured, p->count, (size_t)colours * WIDTH);
    return 1;
}

static const uint8_t *read_row(void *context, int y, int known) {
    const pass *p = context;
    const fa_recipe *r = p->recipe;
    if (!(r->pool_mean || r->pool_last ? colour_each(p, y, known) : colour_brightest(p, y, known))) return NULL;
    if (r->gray_stage != FA_GRAY_BEFORE_RESIZE) return p->coloured;
    uint8_t *gray = p->coloured + coloured_bytes(r) - WIDTH;
    r->kernels->gray_planes(p->coloured, r->gray_weights, gray, WIDTH);
    return gray;
}

static void finish_row(void *context, int y) {
    const pass *p = context;
    const fa_recipe *r = p->recipe;
    size_t width = r->width;
    if (r->pool_last) pool(r, p->resized, r->pool_size, colours_resized(r) * width);
    if (r->gray_stage == FA_NO_GRAY) {
        const uint8_t *planes[3] = {p->resized, p->resized + width, p->resized + 2 * width};
        r->kernels->interleave(planes, 3, p->frame + 3 * y * width, width);
    } else if (r->gray_stage == FA_GRAY_LAST) {
        r->kernels->gray_planes(p->resized, r->gray_weights, p->frame + y * width, width);
    } else {
        memcpy(p->frame + y * width, p->resized, width);
    }
}

void fa_fused_render(const fa_recipe *r, fa_screens *screens, const uint8_t *lingering, uint8_t *frame) {
    const fa_plan *plan = r->plan;
    pass p;
    p.recipe = r;
    p.frame = frame;
    p.coloured = fa_align(screens->scratch);
    p.resized = p.coloured + coloured_bytes(r);
    for (p.count = 0; p.count < r->pool_size; p.count++)
        p.screens[p.count] = screens->screens + (size_t)p.count * r->screen_height * WIDTH;
    if (lingering && !r->pool_mean && !r->pool_last) p.screens[p.count++] = lingering;

    uint8_t wanted[MAX_HEIGHT];
    const uint8_t *changed = screens->changed, *end = changed + r->screen_height;
    memset(wanted, 0, r->height);
    for (const uint8_t *run = changed, *after; (run = memchr(run, 1, end - run)); run = after) {
        after = memchr(run, 0, end - run);
        after = after ? after : end;
        int first = r->first_shown[run - changed];
        memset(wanted + first, 1, r->end_shown[after - 1 - changed] - first);
    }
    memset(screens->changed, 0, sizeof screens->changed);

    fa_rows rows = {read_row, finish_row, &p, wanted, p.resized, 0};
    if (plan->source.planes == 1) rows = (fa_rows){read_row, NULL, &p, wanted, frame, (size_t)r->width};
    fa_resize_rows(r->kernels, plan, &rows, p.resized + plan->output_bytes);
}
