// Hands numbered jobs to threads and collects them again. It knows nothing of what they do.
//
// Each thread has a lane, and helps with the next one when its own is empty. So threads seldom meet
// at a lock, and a job mostly finds its data still in the caches.
// One thread at a time may submit, wait and collect.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "bell.hpp"

namespace fastale {

// For a few instructions' work. Some systems' mutexes put a thread to sleep at once, for far longer.
class BriefLock {
public:
    void lock() {
        while (held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    }
    void unlock() { held_.store(false, std::memory_order_release); }

private:
    std::atomic<bool> held_{false};
};

class Scheduler {
public:
    explicit Scheduler(size_t threads) : lanes_(threads), staged_(threads) {}

    // The one whose jobs this thread is doing, if any.
    static inline thread_local const Scheduler *serving = nullptr;

    // A thread's first exception allocates, and if memory has run out by then, the process aborts.
    static void prepare_thread() {
        try {
            throw serving;
        } catch (...) {
        }
    }

    // Queues jobs, in order within each lane, for the workers whose rank is below `workers`.
    void submit(const std::vector<int> &jobs, int workers) {
        // All memory is taken first, so that nothing fails halfway, here or in finish().
        for (auto &each : staged_) each.clear();
        for (int job : jobs) staged_[job % lanes_.size()].push_back(job);
        if (size_t needed = uncollected_ + jobs.size(); needed > room_) {
            for (Lane &lane : lanes_) lane.reserve(2 * needed);
            gathered_.reserve(2 * needed);
            room_ = 2 * needed;
        }

        uncollected_ += jobs.size();
        workers_ = workers;
        for (size_t i = 0; i < lanes_.size(); i++)
            if (!staged_[i].empty()) lanes_[i].add(staged_[i]);
        announce();
    }

    // A worker's next job, or -1 once stopped. Waking a sleeping thread takes tens of
    // microseconds, so a worker first looks out briefly for the next batch.
    int take(int rank) {
        auto is_wanted = [&] { return rank < workers_; };
        for (unsigned seen; seen = announcements_, !stopped_;) {
            if (int job = pop(rank, is_wanted); job >= 0) return job;
            auto has_news = [&] { return announcements_ != seen; };
            if (is_wanted() && look_out(has_news)) continue;
            while (!has_news()) has_news_.sleep_unless(has_news, Bell::FOREVER);
        }
        return -1;
    }

    // A job for the submitting thread to do itself, or -1 if none is waiting.
    int try_take(int rank) {
        return pop(rank, [] { return true; });
    }

    void finish(int job, int rank) {
        lanes_[rank].finish(job);
        if (++finished_count_ == awaited_) has_finished_.ring();
    }

    // Waits for at most `milliseconds`, and says whether `count` jobs can be collected.
    bool wait(size_t count, int milliseconds, bool expected_soon) {
        auto ready = [&] { return finished_count_ >= count; };
        if (expected_soon && look_out(ready)) return true;
        awaited_ = count;
        has_finished_.sleep_unless(ready, milliseconds);
        awaited_ = 0;
        return ready();
    }

    // Takes `count` jobs that wait() has seen finish, those left over from the last call first.
    // Unless null, `jobs` gets them.
    void collect(size_t count, int *jobs) {
        if (gathered_.size() < count)
            for (Lane &lane : lanes_) lane.hand_over(gathered_);
        uncollected_ -= count;
        if (jobs) std::copy_n(gathered_.begin(), count, jobs);
        gathered_.erase(gathered_.begin(), gathered_.begin() + count);
        finished_count_ -= count;
    }

    // Workers leave after their current job. Long jobs should poll is_cancelled().
    void stop() {
        stopped_ = true;
        cancel(true);
        announce();
    }

    void cancel(bool cancelled) { cancelled_ = cancelled; }
    bool is_cancelled() const { return cancelled_; }

private:
    static constexpr size_t APART = 128;  // processors fetch cache lines in pairs

    struct alignas(APART) Lane {
        BriefLock mutex;
        std::vector<int> waiting, finished;
        std::atomic<size_t> left{0};  // the last of `waiting`; the others were taken

        void reserve(size_t jobs) {
            std::lock_guard<BriefLock> lock(mutex);
            waiting.reserve(jobs);
            finished.reserve(jobs);
        }

        void add(const std::vector<int> &jobs) {
            std::lock_guard<BriefLock> lock(mutex);
            waiting.erase(waiting.begin(), waiting.end() - left);
            waiting.insert(waiting.end(), jobs.begin(), jobs.end());
            left = waiting.size();
        }

        void finish(int job) {
            std::lock_guard<BriefLock> lock(mutex);
            finished.push_back(job);
        }

        void hand_over(std::vector<int> &gathered) {
            std::lock_guard<BriefLock> lock(mutex);
            gathered.insert(gathered.end(), finished.begin(), finished.end());
            finished.clear();
        }
    };

    template <class Ready> static bool look_out(Ready ready) {
        auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(750);
        while (!ready() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
        return ready();
    }

    // `is_wanted` is asked under the lock, where it is sure to be as new as the job.
    template <class Wanted> int pop(int rank, Wanted is_wanted) {
        for (size_t step = 0; step < lanes_.size(); step++) {
            Lane &lane = lanes_[(rank + step) % lanes_.size()];
            if (!lane.left) continue;
            std::lock_guard<BriefLock> lock(lane.mutex);
            if (!is_wanted()) break;
            if (lane.left) return *(lane.waiting.end() - lane.left--);
        }
        return -1;
    }

    void announce() {
        announcements_++;
        has_news_.ring();
    }

    std::vector<Lane> lanes_;
    std::atomic<int> workers_{0};
    std::atomic<unsigned> announcements_{0};
    std::atomic<bool> stopped_{false}, cancelled_{false};

    alignas(APART) std::atomic<size_t> finished_count_{0};
    std::atomic<size_t> awaited_{0};

    alignas(APART) Bell has_news_;
    Bell has_finished_;
    // The submitting thread's own.
    std::vector<std::vector<int>> staged_;  // by lane
    std::vector<int> gathered_;
    size_t uncollected_ = 0, room_ = 0;
};

}  // namespace fastale
