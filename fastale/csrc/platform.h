/* What the compiler and the processor offer. Whatever does not define __GNUC__ is taken for MSVC. */
#pragma once

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define FA_X86_64 1
#define FA_HAVE_AVX2 1
#elif defined(__GNUC__) && defined(__AARCH64EL__)
#define FA_ARM64 1
#define FA_HAVE_NEON 1
#endif

#if defined(_WIN32) ? defined(FA_X86_64) : defined(__LP64__) && !defined(__CYGWIN__) && (defined(FA_X86_64) || defined(FA_ARM64))
#define FA_HAVE_JIT 1
#endif

/* A copy of the CPU's code for each opcode makes huge functions, and needs GNU C's computed goto.
   Without it, one copy looks each opcode up. */
#if defined(__GNUC__) && !defined(FA_COMPACT_CPU)
#define FA_CODE_PER_OPCODE 1
#else
#define FA_CODE_PER_OPCODE 0
#endif

typedef long fa_lock; /* 0 while it is free */

#ifdef __GNUC__
#ifdef FA_QUICK_BUILD /* sanitizers are slow on the inlined CPU */
#define FA_INLINE static inline
#else
#define FA_INLINE static inline __attribute__((always_inline))
#endif
#define FA_NOINLINE static __attribute__((noinline))
#define FA_FLATTEN __attribute__((flatten))
#define FA_USES_AVX2 __attribute__((target("avx2")))
#define FA_PRAGMA(text) _Pragma(#text)
#define FA_UNROLL(count) FA_PRAGMA(GCC unroll count)
#define FA_THREAD_LOCAL _Thread_local
#define FA_RARELY(condition) __builtin_expect(!!(condition), 0)
#define FA_PREFETCH(address) __builtin_prefetch(address)
#define FA_PREFETCH_MANY(address) __builtin_prefetch(address, 0, 2) /* into L2, which can await more at once */
#define fa_lowest_bit(bits) __builtin_ctz(bits)
#define fa_try_lock(lock) !__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)
#define fa_unlock(lock) __atomic_store_n(lock, 0, __ATOMIC_RELEASE)
#define fa_runs_avx2() __builtin_cpu_supports("avx2")
#else
#include <intrin.h>
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma fp_contract(off) /* before Visual Studio 2022, even /fp:precise fuses a multiply and an add */
#endif
#define FA_INLINE static __forceinline
#define FA_NOINLINE static __declspec(noinline)
#define FA_FLATTEN
#define FA_USES_AVX2 /* setup.py gives those files /arch:AVX2 */
#define FA_UNROLL(count)
#define FA_THREAD_LOCAL __declspec(thread)
#define FA_RARELY(condition) (condition)
#define fa_try_lock(lock) !_InterlockedExchange(lock, 1)
#define fa_unlock(lock) _InterlockedExchange(lock, 0)

FA_INLINE int fa_lowest_bit(unsigned bits) {
    unsigned long found;
    _BitScanForward(&found, bits);
    return (int)found;
}

#ifdef FA_X86_64
#define FA_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define FA_PREFETCH_MANY(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)

/* /arch:AVX2 also allows FMA and BMI. The system must save the wide registers too. */
FA_INLINE int fa_runs_avx2(void) {
    enum { FMA_OSXSAVE_AVX = 1 << 12 | 1 << 27 | 1 << 28, BMI1_AVX2_BMI2 = 1 << 3 | 1 << 5 | 1 << 8, XMM_YMM = 6 };
    int basic[4], extended[4];
    __cpuid(basic, 1), __cpuidex(extended, 7, 0);
    return !(~basic[2] & FMA_OSXSAVE_AVX) && !(~extended[1] & BMI1_AVX2_BMI2) && !(~_xgetbv(0) & XMM_YMM);
}
#else
#define FA_PREFETCH(address) __prefetch(address)
#define FA_PREFETCH_MANY(address) __prefetch(address)
#endif
#endif
