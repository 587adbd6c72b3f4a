// Mutates a real state and packed screens, and runs our C++ readers on them, for the sanitizers.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <random>
#include <vector>

#include "_ale/csrc/primers.hpp"
#include "_ale/csrc/system_generator.hpp"
#include "_storage/delta.hpp"

using namespace fastale;

static std::mt19937 rng(0);

static std::string mutated(std::string bytes) {
    for (int edits = 1 + rng() % 3; edits--;) {
        // Half of the edits go to the last kilobyte, where a state's fields are.
        size_t at = rng() % 2 ? rng() % bytes.size() : bytes.size() - 1 - rng() % std::min<size_t>(1000, bytes.size());
        bytes[at] = char(rng());
        if (rng() % 30 == 0) bytes.resize(at + 1);
    }
    return bytes;
}

int main(int, char **argv) {
    std::ifstream file(argv[1], std::ios::binary);
    const std::string model{std::istreambuf_iterator<char>(file), {}};
    constexpr size_t SIZE = 20 * delta::ROW;
    int refused = 0, round_trips = 0;
    for (int i = 0; i < 20000; i++) {
        try {
            std::string state = mutated(model);
            state::check(state, model, 8192);
            state::paint(model, state, 1);
            if (i % 20 == 0) state::with_system_generator_of(model, state::for_any_library(state));
            state::draw_to_target(model, state::without_system_generator(state), 1);
        } catch (const std::invalid_argument &) {
            refused++;
        }
        if (i % 10) continue;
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
    std::printf("%d round trips, %s\n", round_trips, refused > 2000 ? "many refused" : "few refused");
}
