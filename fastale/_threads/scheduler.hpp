// Hands numbered jobs to threads and collects them again. It knows nothing of what they do.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace fastale {

class Scheduler {
public:
    explicit Scheduler(size_t threads) : threads_(threads) {}

    // The one whose jobs this thread is doing, if any.
    static inline thread_local const Scheduler *serving = nullptr;

    // A thread's first exception allocates, and if memory has run out by then, the process aborts.
    static void prepare_thread() {
        try {
            throw serving;
        } catch (...) {
        }
    }

    // Queues jobs for the workers whose rank is below `workers`.
    void submit(const std::vector<int> &jobs, int workers) {
        {
            std::lock_guard<std::mutex> lock(mutex_);
            finished_.reserve(uncollected_ + jobs.size());  // so that finish() cannot fail
            waiting_.insert(waiting_.end(), jobs.begin(), jobs.end());
            uncollected_ += jobs.size();
            workers_ = workers;
            submissions_++;
        }
        has_work_.notify_all();
    }

    // A worker's next job, or -1 once stopped. Waking a sleeping thread takes tens of
    // microseconds, so a worker first looks out briefly for the next batch.
    int take(int rank) {
        std::unique_lock<std::mutex> lock(mutex_);
        auto ready = [&] { return stopped_ || (rank < workers_ && !waiting_.empty()); };
        if (!ready() && rank < workers_) {
            unsigned seen = submissions_;
            lock.unlock();
            look_out([&] { return submissions_ != seen; });
            lock.lock();
        }
        has_work_.wait(lock, ready);
        return stopped_ ? -1 : pop(rank);
    }

    // A job for the submitting thread to do itself, or -1 if none is waiting.
    int try_take(int rank) {
        std::lock_guard<std::mutex> lock(mutex_);
        return waiting_.empty() ? -1 : pop(rank);
    }

    // Queues the rest of a job and gives the next one. The queue gets no longer, so nobody needs waking.
    int exchange(int job, int rank) {
        std::lock_guard<std::mutex> lock(mutex_);
        waiting_.push_back(job);
        return pop(rank);
    }

    void finish(int job) {
        std::lock_guard<std::mutex> lock(mutex_);
        finished_.push_back(job);
        if (++finished_count_ == awaited_) has_finished_.notify_one();
    }

    // Waits until `count` jobs can be collected. False if they cannot yet after `milliseconds`.
    bool wait(size_t count, int milliseconds, bool expected_soon) {
        auto ready = [&] { return finished_count_ >= count; };
        if (expected_soon) look_out(ready);
        std::unique_lock<std::mutex> lock(mutex_);
        awaited_ = count;
        return has_finished_.wait_for(lock, std::chrono::milliseconds(milliseconds), ready);
    }

    // Takes the first `count` jobs that wait() has seen finish. Unless null, `jobs` gets them.
    void collect(size_t count, int *jobs) {
        std::lock_guard<std::mutex> lock(mutex_);
        if (jobs) std::copy_n(finished_.begin(), count, jobs);
        finished_.erase(finished_.begin(), finished_.begin() + count);
        finished_count_ = finished_.size();
        uncollected_ -= count;
    }

    // Workers leave after their current job. Long jobs should poll is_cancelled().
    void stop() {
        {
            std::lock_guard<std::mutex> lock(mutex_);
            stopped_ = true;
        }
        cancel(true);
        has_work_.notify_all();
    }

    void cancel(bool cancelled) { cancelled_ = cancelled; }
    bool is_cancelled() const { return cancelled_; }

private:
    template <class Ready> static void look_out(Ready ready) {
        auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(750);
        while (!ready() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    }

    // A job's data is still in the caches of the thread that had it last, so a thread prefers its
    // usual jobs, as long as they are near the front.
    int pop(int rank) {
        auto limit = waiting_.begin() + (std::min)(waiting_.size(), 2 * threads_);  // MSVC has a macro
        auto usual = std::find_if(waiting_.begin(), limit, [&](int job) { return job % threads_ == size_t(rank); });
        auto chosen = usual == limit ? waiting_.begin() : usual;
        int job = *chosen;
        waiting_.erase(chosen);
        return job;
    }

    const size_t threads_;
    std::mutex mutex_;
    std::condition_variable has_work_, has_finished_;
    std::deque<int> waiting_;
    std::vector<int> finished_;
    int workers_ = 0;
    size_t awaited_ = 0, uncollected_ = 0;
    bool stopped_ = false;
    std::atomic<size_t> finished_count_{0};
    std::atomic<unsigned> submissions_{0};
    std::atomic<bool> cancelled_{false};
};

}  // namespace fastale
