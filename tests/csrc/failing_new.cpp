// Preloaded, it makes one chosen allocation of C++ fail.
#include <atomic>
#include <cstdlib>
#include <new>

static std::atomic<long> left{-1};

// Gives what was left of the last count, which is negative if that allocation came.
extern "C" long fail_after(long allocations) { return left.exchange(allocations); }

void *operator new(size_t size) {
    if (left-- == 0) throw std::bad_alloc();
    return std::malloc(size + !size);
}
