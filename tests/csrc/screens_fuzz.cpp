// Mutates packed screens, and runs their reader on them, for the sanitizers.
#include <cstdio>
#include <random>
#include <vector>

#include "_base/storage/delta.hpp"

using namespace fastale;

static std::mt19937 rng(0);

static std::string mutated(std::string bytes) {
    for (int edits = 1 + rng() % 3; edits--;) {
        size_t at = rng() % bytes.size();
        bytes[at] = char(rng());
        if (rng() % 30 == 0) bytes.resize(at + 1);
    }
    return bytes;
}

int main() {
    constexpr size_t SIZE = 20 * delta::ROW;
    int round_trips = 0;
    for (int i = 0; i < 2000; i++) {
        std::vector<uint8_t> screens(2 * SIZE), back(2 * SIZE);
        for (int runs = rng() % 200; runs--;) {
            size_t at = rng() % (2 * SIZE), length = std::min<size_t>(rng() % 300, 2 * SIZE - at);
            std::fill_n(screens.begin() + at, length, uint8_t(rng() % 4));
        }
        std::string packed;
        delta::pack_screens(screens.data(), 2, SIZE, packed);
        round_trips += delta::unpack_screens(packed, 2, SIZE, back.data()) && back == screens;
        delta::unpack_screens(mutated(packed), 2, SIZE, back.data());
    }
    std::printf("%d round trips\n", round_trips);
}
