/* Kernels for Arm's 32-bit SIMD instructions: Cortex-M4, M7 and M33, and 32-bit processors from ARMv6 on. */
#include "kernels.h"

#ifdef LCT_DSP
#include <arm_acle.h>
#include <string.h>

#include "fixed.h"
#include "podium.h"

#define INLINE __attribute__((always_inline)) static inline

/* Two int16 in a register: the first of them, or a real part, is the low half. */
typedef int32_t __attribute__((may_alias)) pair;

typedef struct {
    pair first, second;
} two_pairs;

INLINE pair pair_at(const int16_t *unaligned) {
    int32_t both;
    memcpy(&both, unaligned, sizeof both);
    return both;
}

/* Packing has no intrinsic, and GCC does not find these instructions itself. */
INLINE pair high_halves(int32_t first, int32_t second) {
    int32_t both;
    __asm__("pkhtb %0, %2, %1, asr #16" : "=r"(both) : "r"(first), "r"(second));
    return both;
}

INLINE pair low_halves(int32_t first, int32_t second) {
    int32_t both;
    __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(both) : "r"(first), "r"(second));
    return both;
}

/* Nor does it find this one, which halves the loads. `from` is aligned. Being volatile keeps the
 * compiler from loading far ahead and running out of registers. */
INLINE two_pairs two_at(const pair *from) {
    typedef int64_t __attribute__((may_alias)) wide;
    wide two;
    __asm__ volatile("ldrd %Q0, %R0, %1" : "=r"(two) : "m"(*(const wide *)from));
    return (two_pairs){(pair)two, (pair)(two >> 32)};
}

static void difference(int16_t *out, const int16_t *pcm, int count) {
#pragma GCC unroll 8
    for (int left = count >> 1; left > 0; left--, pcm += 2, out += 2) {
        int32_t both = __qsub16(pair_at(pcm + 1), pair_at(pcm));
        memcpy(out, &both, sizeof both);
    }
    lct_difference(out, pcm, count & 1);
}

static uint64_t energy(const int16_t *block) {
    int64_t sum = 0;
#pragma GCC unroll 8
    for (int i = 0; i < LCT_BLOCK; i += 2) sum = __smlald(pair_at(block + i), pair_at(block + i), sum);
    return (uint64_t)sum;
}

INLINE pair rotate(pair z, pair twiddle) {
    return high_halves(__smlad(z, twiddle, 0x8000), __smlsdx(twiddle, z, 0x8000));
}

INLINE void butterfly(pair *out, int stride, pair a, pair b, pair c, pair d) {
    pair sum = __sadd16(a, c), gap = __ssub16(a, c), odd_sum = __sadd16(b, d), odd_gap = __ssub16(b, d);
    out[0] = __sadd16(sum, odd_sum);
    out[stride] = __ssax(gap, odd_gap);
    out[2 * stride] = __ssub16(sum, odd_sum);
    out[3 * stride] = __sasx(gap, odd_gap);
}

INLINE pair windowed(pair x, pair window, int32_t half, int shift) {
    return low_halves(__smlabb(x, window, half) >> shift, __smlatt(x, window, half) >> shift);
}

static void first_stage(pair *bins, const pair *x, int shift) {
    const pair *w = (const pair *)lct_tables.q15.window;
    int32_t half = 1 << (shift - 1);
    for (int n = 0; n < 64; n += 4) {
        pair *out = bins + 4 * ((n & 12) | n >> 4); /* The base-4 digits of n, reversed. */
        for (const pair *stop = x + 4; x != stop; x++, w++, out += 64) {
            pair last = n + 192 < LCT_FRAME / 2 ? windowed(x[192], w[192], half, shift) : 0;
            butterfly(out, 1, windowed(x[0], w[0], half, shift), windowed(x[64], w[64], half, shift),
                      windowed(x[128], w[128], half, shift), last);
        }
    }
}

INLINE void join(pair *bins, int length, const int16_t *twiddles) {
    const pair *w = (const pair *)twiddles;
    for (pair *first = bins; first != bins + length; first++, w++) {
        pair w1 = w[0], w2 = w[length], w3 = w[2 * length];
        for (pair *z = first; z < first + LCT_BINS; z += 4 * length) {
            butterfly(z, length, __shadd16(z[0], 0), rotate(z[length], w1), rotate(z[2 * length], w2),
                      rotate(z[3 * length], w3));
        }
    }
}

static void split(pair *bins) {
    const pair *w = (const pair *)lct_tables.q15.twiddles_split;
    for (pair *low = bins + 1, *high = bins + LCT_BINS - 1; low <= high; low++, high--) {
        pair a = *low, swapped = (pair)((uint32_t)*high >> 16 | (uint32_t)*high << 16);
        pair even = __shsax(a, swapped), odd = rotate(__sasx(a, swapped), *w++);
        *high = __sasx(even, odd);
        *low = __ssax(even, odd);
    }
    bins[0] = 0;
}

static void transform(lct_bin *bins, const int16_t *frame, int shift) {
    first_stage((pair *)bins, (const pair *)frame, shift);
    join((pair *)bins, 4, lct_tables.q15.twiddles_4);
    join((pair *)bins, 16, lct_tables.q15.twiddles_16);
    join((pair *)bins, 64, lct_tables.q15.twiddles_64);
    split((pair *)bins);
}

static void power(lct_bin *bins) {
    for (pair *z = (pair *)bins; z != (pair *)bins + LCT_BINS; z += 16) {
#pragma GCC unroll 8
        for (int i = 0; i < 16; i += 2) {
            two_pairs two = two_at(z + i);
            z[i] = __smuad(two.first, two.first);
            z[i + 1] = __smuad(two.second, two.second);
        }
    }
}

static void sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp,
                      int count) {
    const lct_bin *bin = bins + edges[0];
    uint32_t below = 0;
    ramp += edges[0];
    for (int band = 0; band <= count; band++) {
        uint32_t whole = 0, rising = 0;
#pragma GCC unroll 2
        for (const lct_bin *stop = bins + edges[band + 1]; bin != stop;) {
            uint32_t strength = bin++->strength;
            whole += strength;
            rising = (uint32_t)__smlawb((int32_t)strength, *ramp++, (int32_t)rising);
        }
        if (band) sums[band - 1] = below + (whole >> 1) - rising;
        below = rising;
    }
}

/* Eight rows at a time, which is as many sums as there are registers for. */
INLINE void multiply_pair(int32_t *sums, const pair *entries, pair x) {
#pragma GCC unroll 4
    for (int i = 0; i < 8; i += 2) {
        two_pairs two = two_at(entries + i);
        sums[i] = __smlad(two.first, x, sums[i]);
        sums[i + 1] = __smlad(two.second, x, sums[i + 1]);
    }
}

__attribute__((noinline)) static void multiply_rows(int32_t *out, const int32_t *start,
                                                    const lct_matrix *matrix, int first, const int16_t *x) {
    const pair *entries = (const pair *)matrix->blocks + (first & -LCT_LANES) * matrix->pairs + (first & 8);
    const int16_t *end = x + 2 * matrix->pairs;
    int32_t sums[8];
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) sums[i] = start[i];
    for (; (end - x) & 7; x += 2, entries += LCT_LANES) multiply_pair(sums, entries, pair_at(x));
    for (; x != end; x += 8, entries += 4 * LCT_LANES) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) multiply_pair(sums, entries + i * LCT_LANES, pair_at(x + 2 * i));
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) out[i] = sums[i];
}

static void project(int16_t *out, const lct_matrix *matrix, const int16_t *x) {
    enum { HALF = 1 << (LCT_MATRIX_BITS - 1) };
    static const int32_t halves[8] = {HALF, HALF, HALF, HALF, HALF, HALF, HALF, HALF};
    for (int row = 0; row < matrix->rows; row += 8) {
        int32_t sums[8];
        multiply_rows(sums, halves, matrix, row, x);
        for (int i = 0; i < 8; i++) out[row + i] = lct_saturate(sums[i] >> LCT_MATRIX_BITS);
    }
}

static void weigh(int16_t *features, const int16_t *offset, const int16_t *gain, int count) {
    enum { HALF = 1 << (LCT_GAIN_BITS - 1), ONES = 0x10001 };
    for (const int16_t *end = features + (count & -2); features != end;
         features += 2, offset += 2, gain += 2) {
        pair centred = __qsub16(pair_at(features), pair_at(offset)), gains = pair_at(gain);
        pair both = low_halves(__ssat(__smlabb(centred, gains, HALF) >> LCT_GAIN_BITS, 8),
                               __ssat(__smlatt(centred, gains, HALF) >> LCT_GAIN_BITS, 8));
        both = __sadd16(__ssat16(__ssub16(both, ONES), 8), ONES); /* Lifts -128 to -127. */
        memcpy(features, &both, sizeof both);
    }
    lct_weigh(features, offset, gain, count & 1);
}

static void search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias,
                   const int16_t *x) {
    lct_podium best = LCT_EMPTY_PODIUM;
    for (int row = 0; row < planes->rows; row += 8) {
        int32_t costs[8];
        multiply_rows(costs, bias + row, planes, row, x);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) lct_enter(&best, (uint32_t)costs[i], row + i);
    }
    lct_award(keys, count, best);
}

const lct_kernels lct_dsp_kernels = {
    .name = "dsp",
    .difference = difference,
    .energy = energy,
    .transform = transform,
    .power = power,
    .magnitude = lct_magnitude,
    .sum_bands = sum_bands,
    .logarithm = lct_logarithm,
    .unmask = lct_unmask,
    .project = project,
    .gather = lct_gather,
    .centre = lct_centre,
    .weigh = weigh,
    .search = search,
    .dot = lct_dot,
    .add_residual = lct_add_residual,
    .dot_rows = lct_dot_rows,
    .dot_nibbles = lct_dot_nibbles,
};
#endif
