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

#ifdef __GNUC__
#define FA_NOINLINE static __attribute__((noinline))
#define FA_RARELY(condition) __builtin_expect(!!(condition), 0)
#define FA_PREFETCH(address) __builtin_prefetch(address)
#else
#define FA_PREFETCH(address) (void)(address)
#define FA_NOINLINE static __declspec(noinline)
#define FA_RARELY(condition) (condition)
#endif
