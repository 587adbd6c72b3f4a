#include "picture.h"

#include <string.h>

enum { NEVER = UINT16_MAX }; /* the clock of the last change, which is a sentinel */

void fa_picture_clear(fa_picture *picture) {
    memset(picture->edge_blanked, 0, sizeof picture->edge_blanked);
    fa_picture_end(picture, picture->changes, 0);
}

void fa_picture_end(fa_picture *picture, fa_change *end, uint16_t clock) {
    *end++ = (fa_change){clock, FA_ENDED_WORD, true};
    *end++ = (fa_change){NEVER, FA_ENDED_WORD, true};
    picture->rows = clock / FA_LINE_CLOCKS;
    picture->count = (int)(end - picture->changes);
}

static void flag_rows(uint8_t *stale, uint16_t from, uint16_t to) {
    unsigned start = fa_place_at(from), end = fa_place_at(to);
    if (start == end) return;
    unsigned first = start >> 8, last = (end - 1) >> 8;
    stale[first] = stale[last] = true;
    if (last - first > 1) memset(stale + first, true, last - first);
}

/* Plays a change on one look, and updates the bits of the words in which it differs from the other. */
FA_INLINE unsigned play(const fa_change *change, fa_look *look, const fa_look *other, unsigned differing) {
    look->words[change->word] = change->value;
    return (differing & ~(1 << change->word)) | (other->words[change->word] != change->value) << change->word;
}

FA_INLINE uint16_t earlier(const fa_change *a, const fa_change *b) { return a->clock < b->clock ? a->clock : b->clock; }

/* Plays two pictures side by side, and flags the rows in which their looks differ. */
static void compare(const fa_picture *picture, const fa_picture *older, uint8_t *stale) {
    const fa_change *ours = picture->changes, *theirs = older->changes, *last = ours + picture->count - 1;
    fa_look our_look = {0};
    for (;;) {
        for (; ours < last && !memcmp(ours, theirs, sizeof *ours); ours++, theirs++)
            our_look.words[ours->word] = ours->value;
        if (ours == last) return;
        fa_look their_look = our_look;
        uint16_t from = earlier(ours, theirs), to;
        unsigned differing = 0;
        do {
            if ((to = earlier(ours, theirs)) == NEVER) break;
            if (ours->clock == to) differing = play(ours++, &our_look, &their_look, differing);
            if (theirs->clock == to) differing = play(theirs++, &their_look, &our_look, differing);
        } while (differing);
        flag_rows(stale, from, to < last[-1].clock ? to : last[-1].clock);
    }
}

void fa_picture_draw(const fa_raster *raster, const fa_picture *picture, fa_picture *older, uint8_t *pixels,
                     uint8_t *__restrict changed) {
    uint8_t stale[FA_MOST_ROWS + 1];
    for (int y = 0; y <= FA_MOST_ROWS; y++) stale[y] = picture->edge_blanked[y] ^ older->edge_blanked[y];
    compare(picture, older, stale);
    raster->draw(picture, stale, pixels);
    for (int y = 0; y <= FA_MOST_ROWS; y++) changed[y] |= stale[y];
    memcpy(older, picture, offsetof(fa_picture, changes) + picture->count * sizeof(fa_change));
}
