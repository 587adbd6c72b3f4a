// Puts and releases frames at random, while allocations fail, and checks each against a plain copy.
#include <cstdio>
#include <cstdlib>
#include <random>

#include "_observations/frames.hpp"

using namespace fastale;
using Bytes = std::vector<uint8_t>;

static std::mt19937 draw;
static bool may_fail;

void *operator new(size_t size, std::align_val_t alignment) {
    void *memory;
    if ((may_fail && draw() % 4 == 0) || posix_memalign(&memory, size_t(alignment), size)) throw std::bad_alloc();
    return memory;
}
void operator delete(void *memory, std::align_val_t) noexcept { std::free(memory); }

int main() {
    fa_kernels kernels{};
    kernels.equal = [](const uint8_t *a, const uint8_t *b, size_t n) -> int { return !std::memcmp(a, b, n); };
    kernels.hash = [](const uint8_t *bytes, size_t) -> uint32_t { return bytes[0] % 5 * 77; };  // many collide
    int wrong = 0, refused = 0;
    for (int round = 0; round < 150; round++) {
        Frames frames(&kernels, 1 + draw() % 9, 1 + draw() % 110, draw() % 2000);
        std::vector<Id> ids(40 + Frames::LOOK_AHEAD);
        Bytes plain(40 * frames.frame_bytes), got(plain.size());
        for (int turn = 0; turn < 400; turn++) {
            auto other = plain.begin() + draw() % 40 * frames.frame_bytes;
            Bytes frame(other, other + frames.frame_bytes);
            for (int changes = round % 3 ? draw() % 3 : 200; changes--;) frame[draw() % frame.size()] = uint8_t(draw());
            size_t slot = draw() % 40;
            may_fail = true;
            try {
                Id id = frames.put(frame.data());
                frames.release(ids[slot]);
                ids[slot] = id;
                std::copy(frame.begin(), frame.end(), plain.begin() + slot * frames.frame_bytes);
            } catch (const std::bad_alloc &) {
                refused++;
            }
            may_fail = false;
            frames.get(ids.data(), 40, got.data());
            wrong += got != plain;
        }
        for (Id id : ids) frames.release(id);
        wrong += frames.bytes_in_use() != 0;
    }
    std::printf("%d wrong, %s refused\n", wrong, refused > 100 ? "some" : "few");
}
