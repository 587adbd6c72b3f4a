/* Finds the back ends that this processor runs, and prepares tables for them. */
#include <string.h>

#include "kernels.h"

const fa_kernels *fa_backend(int rank) {
    const fa_kernels *found[2];
    int count = 0;
#if defined(FA_HAVE_AVX2)
    if (fa_runs_avx2()) found[count++] = &fa_avx2_kernels;
#elif defined(FA_HAVE_NEON)
    found[count++] = &fa_neon_kernels;
#endif
    found[count++] = &fa_portable_kernels;
    return rank < count ? found[rank] : NULL;
}

void fa_table_init(fa_table *table, const uint8_t *entries) {
    memcpy(table->entries, entries, 256);
    for (int index = 0; index < 256; index++)
        table->steps[index & 1][index / 32][index / 2 % 16] =
            entries[index] ^ (index < 32 ? 0 : entries[index - 32]);
}
