/* Replays tests/games/made_up_ram.py's events on our rules, and prints each frame's results. It exists
   to be built with a coverage counter, or with a changed table. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "csrc/games/state.h"

int main(int count, char **arguments) {
    static uint8_t bytes[FA_MOST_STATE_BYTES];
    fa_program *program = NULL;
    fa_machine *m = NULL;
    fa_dialect dialect;
    FILE *events = fopen(arguments[1], "rb");
    fa_machines_init();
    if (fa_game_named("no such game")) return 1;
    for (uint32_t head[2]; fread(head, sizeof head, 1, events) && fread(bytes, 1, head[1], events);) {
        if (head[0] == 'G') { /* a name and an MD5 in 32 bytes each, and the ROM */
            free(m), fa_program_free(program);
            program = fa_program_new(fa_game_named((char *)bytes), (char *)bytes + 32, bytes + 64, head[1] - 64, true);
            m = fa_machine_new(program, "portable");
            fa_load_rom(m, 0);
        } else if (head[0] == 'M') {
            memcpy(&m->state.panel.mode, bytes, 4);
            fa_reset(m);
        } else if (head[0] == 'S') {
            if (fa_read_state(m, 0, bytes, head[1], &dialect)) return 1;
        } else {
            fa_follow(m, bytes, false);
            const fa_tally *t = &m->state.tally;
            printf("%d %d %d\n", t->reward, fa_lives_left(m), fa_game_over(m));
            /* ALE cannot say which points were won. They are the reward, except where a counter may have run out. */
            bool may_have_run_out = t->change < 0 || t->reward < 0 || m->game->tops_out;
            if (fa_points_won(m, t->reward) != t->reward && !may_have_run_out) return 1;
        }
    }
    return 0;
}
