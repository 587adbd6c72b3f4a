/* Mutates real states, and plays on from those that the reader accepts, for the sanitizers.
   The arguments are a count, and then a game's name, its ROM's path and its MD5, over and over. */
#include <ctype.h>

#include "csrc/games/state.h"
#include "made_up.h"

static void put_word(uint8_t *at, uint32_t word) { memcpy(at, &word, 4); }

/* A random one of the words that follow the generator's text. Blocks' names put them out of alignment. */
static size_t some_field(const uint8_t *state, size_t size) {
    size_t chosen = 0, count = 0;
    for (size_t at = 82 + (state[78] | state[79] << 8); at + 6 <= size; at += 4) {
        if (!below((uint32_t)++count)) chosen = at;
        if (state[at] < 16 && isupper(state[at + 4]) && isalnum(state[at + 5])) at += state[at];
    }
    return chosen;
}

static size_t mutate(uint8_t *state, size_t size) {
    static const uint32_t ODD[] = {0, 1, 2, 7, 159, 160, 227, 228, 255, 256, 2047, 65535, INT32_MAX, 1u << 31, UINT32_MAX,
                                   0xFAB1FAB2, 0xBAD1BAD2};
    size_t places[3], edits = 1 + below(3);
    for (size_t i = 0; i < edits; i++) places[i] = below(8) ? some_field(state, size) : below(below(2) ? 82 : (uint32_t)size - 3);
    for (size_t i = 0; i < edits; i++) {
        if (below(2)) put_word(state + places[i], ODD[below(sizeof ODD / sizeof *ODD)]);
        else state[places[i]] = (uint8_t)below(256);
    }
    return below(50) ? size : below((uint32_t)size + 8);
}

int main(int count, char **arguments) {
    static uint8_t image[FA_LARGEST_ROM], state[FA_MOST_STATE_BYTES], again[FA_MOST_STATE_BYTES];
    int accepted = 0, refused = 0;
    fa_dialect dialect;
    fa_machines_init();
    for (char **game = arguments + 2; game < arguments + count; game += 3) {
        FILE *file = fopen(game[1], "rb");
        fa_program *program = fa_program_new(fa_game_named(game[0]), game[2], image, fread(image, 1, sizeof image, file), true);
        fa_machine *m = fa_machine_new(program, "portable");
        fclose(file);
        for (int round = 0; round < atoi(arguments[1]); round++) {
            if (round % 500 == 0) fa_load_rom(m, 0);
            int flags = below(8);
            size_t size = fa_write_state(m, flags, below(3), state), cut = mutate(state, size);
            uint8_t *exact = memcpy(malloc(cut + 1), state, cut); /* so that a read past its end is seen */
            fa_write_state(m, flags, FA_LIBCXX, again);
            const char *fault = fa_read_state(m, flags, exact, cut, &dialect);
            free(exact);
            if (fault) {
                refused++;
                size = fa_write_state(m, flags, FA_LIBCXX, state);
                if (memcmp(state, again, size)) return puts("a refused state changed something");
                continue;
            }
            accepted++;
            m->state.tally.over = false;
            fa_step(m, below(FA_ACTIONS), below(10) ? 1 : 1e30f);
            fa_pixels(m, below(2));
            if (!below(300)) fa_reset(m);
            size = fa_write_state(m, FA_EXACT, FA_LIBSTDCXX, state);
            if ((fault = fa_read_state(m, below(2) * FA_EXACT, state, size, &dialect))) return printf("our own has a bad %s\n", fault);
        }
        free(m), fa_program_free(program);
    }
    printf("%d accepted, %d refused\n", accepted, refused);
    return 0;
}
