/* Short names for the files of AVX2 kernels. */
#ifndef LCT_AVX2_H
#define LCT_AVX2_H

#include <immintrin.h>
#include <string.h>

#include "base/compiler.h"

#ifdef __GNUC__
#define SHARED __attribute__((target("avx2")))
/* Or GCC reorders the products that lead to these sums, and runs out of registers. */
#define IN_ORDER(one, other) __asm__("" : "+x"(one), "+x"(other))
#else
#define SHARED
#define IN_ORDER(one, other) (void)0
#endif
#define KERNEL SHARED LCT_INLINE

typedef __m256i vec;

KERNEL vec load(const void *from) { return _mm256_loadu_si256((const vec *)from); }

KERNEL __m128i load_half(const void *from) { return _mm_loadu_si128((const __m128i *)from); }

KERNEL void store(void *to, vec v) { _mm256_storeu_si256((vec *)to, v); }

KERNEL void store_half(void *to, __m128i v) { _mm_storeu_si128((__m128i *)to, v); }

KERNEL vec all(int32_t value) { return _mm256_set1_epi32(value); }

/* The four bytes at `from`, in every lane. */
KERNEL vec repeat(const void *from) {
    int32_t word;
    memcpy(&word, from, sizeof word);
    return all(word);
}

KERNEL int32_t add_lanes(vec v) {
    __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
    sum = _mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0x4e));
    return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0xb1)));
}

/* Exchanges the 16-bit halves of each lane. */
KERNEL vec swap(vec z) {
    return _mm256_shuffle_epi8(z, _mm256_broadcastsi128_si256(_mm_set_epi64x(0x0d0c0f0e09080b0a, 0x0504070601000302)));
}

#endif
