// Holds our twister and its text to those of the C++ library that this is built with.
#include <cstdio>
#include <random>
#include <sstream>

#include "csrc/games/generator_text.h"

int main() {
    int wrong = 0;
    for (int draws : {0, 1, 2, 226, 227, 228, 397, 623, 624, 625, 2000}) {
        std::mt19937 theirs(draws);
        fa_twister seeded, scanned;
        fa_twister_seed(&seeded, draws);
        for (int i = 0; i < draws; i++) wrong += fa_twister_draw(&seeded) != theirs();
        std::stringstream stream;
        stream << theirs;
        const std::string printed = stream.str();
        const uint8_t *start = reinterpret_cast<const uint8_t *>(printed.data());
        fa_dialect dialect;
        wrong += !fa_scan_generator(&scanned, &dialect, start, start + printed.size());
        for (const fa_twister &ours : {seeded, scanned}) {
            uint8_t text[FA_MOST_STATE_BYTES];
            wrong += printed != std::string(text, fa_print_generator(&ours, dialect, text));
        }
        for (int i = 0; i < 1500; i++) wrong += fa_twister_draw(&scanned) != theirs();
    }
    std::printf("%d wrong\n", wrong);
}
