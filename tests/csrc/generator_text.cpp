// Holds our twister's text to that of the C++ library that this is built with.
#include <cstdio>
#include <random>
#include <sstream>

#include "_ale/csrc/twister.hpp"

int main() {
    int wrong = 0;
    for (int draws : {1, 2, 226, 227, 228, 397, 623, 624, 625, 2000}) {
        std::mt19937 theirs(draws), reread;
        theirs.discard(draws);
        std::stringstream printed;
        printed << theirs;
        fastale::Twister ours;
        ours.read_text(printed.str());
        bool libstdcxx = fastale::Twister::has_position(printed.str());
        wrong += printed.str() != (libstdcxx ? ours.text((draws - 1) % 624 + 1) : ours.plain_text());
        std::stringstream(ours.text()) >> reread;
        for (int i = 0; i < 1500; i++) {
            auto next = theirs();
            wrong += reread() != next || ours.draw() != next / 4294967296.0;
        }
    }
    std::printf("%d wrong\n", wrong);
}
