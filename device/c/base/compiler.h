/* What compilers spell differently. */
#ifndef LCT_COMPILER_H
#define LCT_COMPILER_H

#ifdef _MSC_VER /* Without a flag, it knows neither restrict nor _Alignas. */
#define LCT_RESTRICT __restrict
#define LCT_ALIGNED(bytes) __declspec(align(bytes))
#else
#define LCT_RESTRICT restrict
#define LCT_ALIGNED(bytes) __attribute__((aligned(bytes)))
#endif

#ifdef __GNUC__
/* Keeps a function's arrays out of its caller's stack frame, or its registers apart from the caller's. */
#define LCT_NOINLINE __attribute__((noinline))
#define LCT_INLINE __attribute__((always_inline)) static inline
/* Hides where a value came from, so that GCC keeps no others derived from it in a small processor's few registers. */
#define LCT_OPAQUE(value) __asm__ volatile("" : "+r"(value))
#else
#define LCT_NOINLINE
#ifdef _MSC_VER
#define LCT_INLINE static __forceinline
#else
#define LCT_INLINE static inline
#endif
#define LCT_OPAQUE(value) (void)0
#endif

/* Before a loop of up to `count` rounds, so that its arrays become registers even at -O2. */
#if defined(__clang__) || __GNUC__ >= 8
#define LCT_PRAGMA(text) _Pragma(#text)
#define LCT_UNROLL(count) LCT_PRAGMA(GCC unroll count)
#else
#define LCT_UNROLL(count)
#endif

#endif
