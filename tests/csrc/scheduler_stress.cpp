// Drives the scheduler as the pool does, with jobs that touch unguarded memory, for ThreadSanitizer.
#include <cstdio>
#include <numeric>
#include <random>

#include "_threads/scheduler.hpp"

int main() {
    constexpr int THREADS = 5, JOBS = 24, ROUNDS = 3000;
    fastale::Scheduler scheduler(THREADS);
    std::vector<long> done(JOBS), expected(JOBS);
    std::vector<long> turns(THREADS);  // no two threads may have one rank at a time
    auto work = [&](int job, int rank) {
        scheduler.is_cancelled();
        done[job]++, turns[rank]++;
        scheduler.finish(job, rank);
    };
    std::vector<std::thread> threads;
    for (int rank = 0; rank < THREADS; rank++)
        threads.emplace_back([&, rank] {
            for (int job; (job = scheduler.take(rank)) >= 0;) work(job, rank);
        });

    std::mt19937 random(0);
    std::vector<int> idle(JOBS);
    std::iota(idle.begin(), idle.end(), 0);
    long wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        bool joins_in = idle.size() == JOBS && round % 3;
        for (int job : idle) expected[job]++;
        scheduler.submit(idle, THREADS - joins_in);
        scheduler.cancel(round % 7 == 0);
        for (int job; joins_in && (job = scheduler.try_take(THREADS - 1)) >= 0;) work(job, THREADS - 1);
        size_t count = joins_in || round % 4 == 0 ? JOBS : 1 + random() % JOBS;
        while (!scheduler.wait(count, 50, joins_in)) {}
        idle.resize(count);
        scheduler.collect(count, idle.data());
        for (int job : idle) wrong += done[job] != expected[job];
    }
    scheduler.submit(idle, THREADS);
    scheduler.stop();
    for (auto &thread : threads) thread.join();
    std::printf("%ld wrong\n", wrong);
}
