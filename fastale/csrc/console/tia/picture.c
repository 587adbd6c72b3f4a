#include "picture.h"

#include <string.h>

static const fa_span LIKE_NO_OTHER = {.mode = 0xFF, .end = 0xFFFF};

void fa_picture_clear(fa_picture *picture) {
    picture->rows = 0;
    memset(picture->edge_blanked, 0, sizeof picture->edge_blanked);
    memset(picture->stale, 0, sizeof picture->stale);
    picture->spans[0].end = 0;
    picture->spans[1] = LIKE_NO_OTHER;
}

void fa_picture_end(fa_picture *__restrict picture, ptrdiff_t spans, int rows, const fa_picture *__restrict older) {
    picture->rows = rows;
    picture->spans[spans] = LIKE_NO_OTHER;
    for (int y = 0; y <= FA_MOST_ROWS; y++)
        picture->stale[y] |= older->stale[y] | (picture->edge_blanked[y] ^ older->edge_blanked[y]);
}
