/* What the compiler and the processor offer. */
#pragma once

#if defined(__GNUC__) && defined(__x86_64__)
#define FA_HAVE_AVX2 1
#endif
#if defined(__GNUC__) && defined(__x86_64__) && defined(__LP64__) && !defined(__CYGWIN__)
#define FA_HAVE_JIT 1
#endif
#if defined(__GNUC__) && defined(__aarch64__)
#define FA_HAVE_NEON 1
#endif

#if defined(__GNUC__) && defined(FA_QUICK_BUILD) /* sanitizers are slow on the inlined CPU */
#define FA_INLINE static inline
#elif defined(__GNUC__)
#define FA_INLINE static inline __attribute__((always_inline))
#else
#define FA_INLINE static __forceinline
#endif

typedef long fa_lock; /* 0 while it is free */

#ifdef __GNUC__
#define FA_NOINLINE static __attribute__((noinline))
#define FA_RARELY(condition) __builtin_expect(!!(condition), 0)
#define FA_PREFETCH(address) __builtin_prefetch(address)
#define FA_PREFETCH_MANY(address) __builtin_prefetch(address, 0, 2) /* into L2, which can await more at once */
#define fa_lowest_bit(bits) __builtin_ctz(bits)
#define fa_try_lock(lock) !__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)
#define fa_unlock(lock) __atomic_store_n(lock, 0, __ATOMIC_RELEASE)
#else
#include <intrin.h>
#define FA_NOINLINE static __declspec(noinline)
#define FA_RARELY(condition) (condition)
#define FA_PREFETCH(address) (void)(address)
#define FA_PREFETCH_MANY(address) (void)(address)
#define fa_try_lock(lock) !_InterlockedExchange(lock, 1)
#define fa_unlock(lock) _InterlockedExchange(lock, 0)

FA_INLINE int fa_lowest_bit(unsigned bits) {
    unsigned long found;
    _BitScanForward(&found, bits);
    return (int)found;
}
#endif
