/* Rounding, saturation and logarithms. Right shifts of negative numbers are taken to be arithmetic. */
#ifndef LCT_FIXED_H
#define LCT_FIXED_H

#include "base/constants.h"

static inline int32_t lct_min(int32_t a, int32_t b) { return a < b ? a : b; }

static inline int32_t lct_max(int32_t a, int32_t b) { return a > b ? a : b; }

static inline int32_t lct_clamp(int32_t x, int32_t low, int32_t high) { return lct_min(lct_max(x, low), high); }

static inline int16_t lct_saturate(int32_t x) {
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FEATURE_SAT) && (defined(__thumb2__) || !defined(__thumb__))
    return (int16_t)__builtin_arm_ssat(x, 16); /* GCC misses this instruction in loops. */
#else
    return (int16_t)lct_clamp(x, INT16_MIN, INT16_MAX);
#endif
}

static inline int32_t lct_round_shift(int32_t x, int bits) { return (x + ((int32_t)1 << (bits - 1))) >> bits; }

static inline int32_t lct_low_nibble(int8_t byte) { return (int32_t)((uint32_t)byte << 28) >> 28; }

/* Neither may be negative. A processor without a divider then needs only one division routine. */
static inline int32_t lct_divide(int32_t x, int32_t by) { return (int32_t)((uint32_t)x / (uint32_t)by); }

/* The position of the highest set bit; x > 0. */
static inline int lct_top_bit(uint32_t x) {
#if defined(__GNUC__)
    return 31 - __builtin_clz(x);
#else
    int bit = 0;
    while (x >>= 1) bit++;
    return bit;
#endif
}

static inline int lct_top_bit64(uint64_t x) {
    return x >> 32 ? 32 + lct_top_bit((uint32_t)(x >> 32)) : lct_top_bit((uint32_t)x);
}

/* log2(x) in 256ths, within 3 of them; x > 0. A parabola bends the mantissa's straight line. */
static inline int32_t lct_log2_inline(uint32_t x) {
    int top = lct_top_bit(x);
    uint32_t fraction = (x << (31 - top) >> 23) & 255;
    return (int32_t)((uint32_t)top * LCT_OCTAVE + fraction + (fraction * (256 - fraction) * 89 >> 16));
}

/* The same as a call, for all but the hot loop: a copy at every use would take a kilobyte of a Cortex-M0. */
int32_t lct_log2(uint32_t x);

/* 2 to the power x / 256, rounded down, within 0.4%; x < 31 * 256. */
int32_t lct_exp2(int32_t x);

#endif
