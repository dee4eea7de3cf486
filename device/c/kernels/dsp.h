/* What the files of kernels for Arm's 32-bit SIMD instructions share. */
#ifndef LCT_DSP_H
#define LCT_DSP_H

#include <arm_acle.h>
#include <string.h>

#include "base/compiler.h"
#include "kernels/kernels.h"

/* Two int16 in a register: the first of them, or a real part, is the low half. */
typedef int32_t __attribute__((may_alias)) pair;

typedef struct {
    pair first, second;
} two_pairs;

LCT_INLINE pair pair_at(const int16_t *unaligned) {
    int32_t both;
    memcpy(&both, unaligned, sizeof both);
    return both;
}

/* Packing has no intrinsic, and GCC does not find these instructions itself. */
LCT_INLINE pair high_halves(int32_t first, int32_t second) {
    int32_t both;
    __asm__("pkhtb %0, %2, %1, asr #16" : "=r"(both) : "r"(first), "r"(second));
    return both;
}

LCT_INLINE pair low_halves(int32_t first, int32_t second) {
    int32_t both;
    __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(both) : "r"(first), "r"(second));
    return both;
}

/* Nor does it find these, which halve the loads and stores. Addresses are multiples of 4. Thumb-2 takes any two
 * registers, and Arm's own encoding only the neighbours that hold a 64-bit number. */
typedef int64_t __attribute__((may_alias)) wide;

LCT_INLINE two_pairs two_at(const pair *from) {
#ifdef __thumb2__
    two_pairs two;
    __asm__ volatile("ldrd %0, %1, %2" : "=r"(two.first), "=r"(two.second) : "m"(*(const wide *)from));
    return two;
#else
    wide two;
    __asm__ volatile("ldrd %Q0, %R0, %1" : "=&r"(two) : "m"(*(const wide *)from));
    return (two_pairs){(pair)two, (pair)(two >> 32)};
#endif
}

/* The same, and steps past them. */
LCT_INLINE two_pairs next_two(const pair **from) {
#ifdef __thumb2__
    two_pairs two;
    __asm__ volatile("ldrd %0, %1, [%2], #8"
                     : "=&r"(two.first), "=&r"(two.second), "+r"(*from)
                     : "m"(*(const wide *)*from));
    return two;
#else
    return two_at((*from += 2) - 2);
#endif
}

LCT_INLINE void store_two(pair *to, pair first, pair second) {
#ifdef __thumb2__
    __asm__ volatile("strd %1, %2, %0" : "=m"(*(wide *)to) : "r"(first), "r"(second));
#else
    to[0] = first, to[1] = second;
#endif
}

void lct_dsp_transform(lct_bin *bins, const int16_t *frame, int shift);

#endif
