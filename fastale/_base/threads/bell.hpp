// Lets threads sleep until another has changed some atomic state and rings.
#pragma once

#ifdef _WIN32
// MinGW's std::condition_variable is slow to wake a thread, so all compilers use Windows's own.
// These are declared here because <windows.h> would bring its macros into most of our modules.
struct _RTL_SRWLOCK;
struct _RTL_CONDITION_VARIABLE;
extern "C" {
__declspec(dllimport) void __stdcall AcquireSRWLockExclusive(_RTL_SRWLOCK *);
__declspec(dllimport) void __stdcall ReleaseSRWLockExclusive(_RTL_SRWLOCK *);
__declspec(dllimport) void __stdcall WakeAllConditionVariable(_RTL_CONDITION_VARIABLE *);
__declspec(dllimport) int __stdcall SleepConditionVariableSRW(_RTL_CONDITION_VARIABLE *, _RTL_SRWLOCK *,
                                                              unsigned long milliseconds, unsigned long flags);
}
#else
#include <chrono>
#include <condition_variable>
#include <mutex>
#endif

namespace fastale {

class Bell {
public:
    static constexpr int FOREVER = -1;  // also Windows's INFINITE

    // Returns after a ring, after the time, or for no reason. So ask `ready` again.
    template <class Ready> void sleep_unless(Ready ready, int milliseconds) {
        lock();
        if (!ready()) sleep(milliseconds);
        unlock();
    }

    void ring() {
        lock(), unlock();  // a thread that has found the old state is asleep after this
        wake_all();
    }

private:
#ifdef _WIN32
    void *lock_ = nullptr, *sleepers_ = nullptr;  // each is one pointer, and null at first

    _RTL_SRWLOCK *as_lock() { return reinterpret_cast<_RTL_SRWLOCK *>(&lock_); }
    _RTL_CONDITION_VARIABLE *as_condition() { return reinterpret_cast<_RTL_CONDITION_VARIABLE *>(&sleepers_); }

    void lock() { AcquireSRWLockExclusive(as_lock()); }
    void unlock() { ReleaseSRWLockExclusive(as_lock()); }
    void wake_all() { WakeAllConditionVariable(as_condition()); }
    void sleep(int milliseconds) { SleepConditionVariableSRW(as_condition(), as_lock(), milliseconds, 0); }
#else
    std::mutex lock_;
    std::condition_variable sleepers_;

    void lock() { lock_.lock(); }
    void unlock() { lock_.unlock(); }
    void wake_all() { sleepers_.notify_all(); }

    void sleep(int milliseconds) {
        std::unique_lock<std::mutex> held(lock_, std::adopt_lock);
        if (milliseconds == FOREVER) sleepers_.wait(held);
        else sleepers_.wait_for(held, std::chrono::milliseconds(milliseconds));
        held.release();
    }
#endif
};

}  // namespace fastale
