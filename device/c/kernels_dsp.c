/* Kernels for Arm's 32-bit SIMD instructions: Cortex-M4, M7 and M33, and 32-bit processors from ARMv6 on. */
#include "kernels.h"

#ifdef LCT_DSP
#include <arm_acle.h>
#include <string.h>

#include "fixed.h"
#include "nbest.h"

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

/* Nor does it find this one, which halves the loads. `from` is aligned. */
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
#pragma GCC unroll 2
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

static void sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count) {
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

/* clang-format off */
#define MULTIPLY_TWO(first, second) "smlad " first ", r10, lr, " first "\n smlad " second ", r11, lr, " second "\n"
#define MULTIPLY_PAIR                                       \
    "ldr lr, [r2], #4\n"                                    \
    "ldrd r10, r11, [r1], #64\n"   MULTIPLY_TWO("r0", "r4") \
    "ldrd r10, r11, [r1, #-56]\n"  MULTIPLY_TWO("r5", "r6") \
    "ldrd r10, r11, [r1, #-48]\n"  MULTIPLY_TWO("r7", "r8") \
    "ldrd r10, r11, [r1, #-40]\n"  MULTIPLY_TWO("r9", "r12")
#define UNUSED __attribute__((unused))
#ifdef __clang__
#define NAKED __attribute__((naked, noinline))
#else /* GCC would put a canary even into a function that has no frame. */
#define NAKED __attribute__((naked, no_instrument_function, optimize("no-stack-protector")))
#endif

/* out = start + eight rows times x. It takes all 14 registers, which no compiler manages without spilling. */
NAKED static void multiply_rows(UNUSED const int32_t *start,
        UNUSED const int16_t *rows, UNUSED const int16_t *x, UNUSED int pairs, UNUSED int32_t *out) {
    __asm__("push {r4-r11, lr}\n"
            "ldm r0, {r0, r4-r9, r12}\n"
            "lsls r10, r3, #31\n"      /* Bit 0 of `pairs` goes to N, and bit 1 to C. */
            "add r3, r2, r3, lsl #2\n" /* The end of x. */
            "bcs 0f\n bmi 1f\n"        /* The first round does only what four does not divide. */
            "4:" MULTIPLY_PAIR
            "3:" MULTIPLY_PAIR
            "2:" MULTIPLY_PAIR
            "1:" MULTIPLY_PAIR
            "cmp r2, r3\n"
            "bne 4b\n"
            "ldr r1, [sp, #36]\n"
            "stm r1, {r0, r4-r9, r12}\n"
            "pop {r4-r11, pc}\n"
            "0: bmi 3b\n b 2b");
}
/* clang-format on */

static void project(int16_t *out, const lct_matrix *matrix, const int16_t *x) {
    enum { HALF = 1 << (LCT_MATRIX_BITS - 1) };
    static const int32_t halves[8] = {HALF, HALF, HALF, HALF, HALF, HALF, HALF, HALF};
    for (int row = 0; row < matrix->rows; row += 8) {
        int32_t sums[8];
        multiply_rows(halves, lct_matrix_row(matrix, row), x, matrix->pairs, sums);
        for (int i = 0; i < 8; i++) out[row + i] = lct_saturate(sums[i] >> LCT_MATRIX_BITS);
    }
}

static void weigh(int16_t *features, const int16_t *offset, const int16_t *gain, int count) {
    enum { HALF = 1 << (LCT_GAIN_BITS - 1), ONES = 0x10001 };
    for (const int16_t *end = features + (count & -2); features != end; features += 2, offset += 2, gain += 2) {
        pair centred = __qsub16(pair_at(features), pair_at(offset)), gains = pair_at(gain);
        pair both = low_halves(__ssat(__smlabb(centred, gains, HALF) >> LCT_GAIN_BITS, 8),
                               __ssat(__smlatt(centred, gains, HALF) >> LCT_GAIN_BITS, 8));
        both = __sadd16(__ssat16(__ssub16(both, ONES), 8), ONES); /* Lifts -128 to -127. */
        memcpy(features, &both, sizeof both);
    }
    lct_weigh(features, offset, gain, count & 1);
}

static void search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x) {
    lct_nbest best = LCT_NBEST_EMPTY;
    for (int row = 0; row < planes->rows; row += 8) {
        int32_t costs[8];
        multiply_rows(bias + row, lct_matrix_row(planes, row), x, planes->pairs, costs);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) lct_nbest_insert(&best, (uint32_t)costs[i], row + i);
    }
    lct_nbest_store(keys, count, best);
}

static bool add_residual(int16_t *sums, const int16_t *x, const int16_t *plane, int share, int width) {
    const uint32_t limits = LCT_SUM_LIMIT * 0x10001u;
    const pair *entry = (const pair *)plane;
    uint32_t excess = 0;
    for (pair *sum = (pair *)sums; sum != (pair *)(sums + width); sum++, x += 2, entry += LCT_LANES) {
        pair residual = __sadd16(pair_at(x), __shadd16(*entry, 0));
        *sum = low_halves(__smlabb(residual, share, *sum), __smlatb(residual, share, *sum >> 16));
        excess |= __uqsub16(__uadd16((uint32_t)*sum, limits), 2 * limits);
    }
    return excess != 0;
}

/* Adds the products of four bytes with four values. */
INLINE int32_t dot_pairs(uint32_t bytes, two_pairs two, int32_t sum) {
    int32_t odd;
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(odd) : "r"(bytes));
    sum = __smlad(__sxtb16((int32_t)bytes), low_halves(two.first, two.second), sum);
    return __smlad(odd, high_halves(two.first, two.second), sum);
}

/* The values are aligned. */
INLINE int32_t dot_four(uint32_t bytes, const int16_t *values, int32_t sum) {
    return dot_pairs(bytes, two_at((const pair *)values), sum);
}

static int32_t dot(const int8_t *a, const int16_t *b, int count) {
    int32_t sum = 0;
    for (const int8_t *end = a + count; a != end; a += 8, b += 8) {
        uint32_t bytes[2];
        memcpy(bytes, a, 4), memcpy(bytes + 1, a + 4, 4);
        sum = dot_pairs(bytes[0], (two_pairs){pair_at(b), pair_at(b + 2)}, sum);
        sum = dot_pairs(bytes[1], (two_pairs){pair_at(b + 4), pair_at(b + 6)}, sum);
    }
    return sum;
}

static int64_t dot_rows(const lct_rows *rows, const int8_t *slopes) {
    if (rows->width % 4) return lct_dot_rows(rows, slopes);
    const int16_t *values = rows->values;
    int64_t total = 0;
    for (int row = 0; row < rows->count; row++) {
        int32_t sum = 0;
        for (const int8_t *end = slopes + rows->width; slopes != end; slopes += 4, values += 4) {
            sum = dot_four((uint32_t) * (const pair *)slopes, values, sum);
        }
        total += (int64_t)sum * rows->gains[row];
    }
    return total;
}

/* Each nibble is taken as the top of a byte, which is 16 times its value. */
static int64_t dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales) {
    if (rows->width % 4) return lct_dot_nibbles(rows, nibbles, scales);
    int64_t total = 0;
    for (int row = 0, width = rows->width; row < rows->count; row += 2) {
        const int16_t *values = rows->values + row * width;
        int32_t low = 0, high = 0;
        for (const int8_t *end = nibbles + width; nibbles != end; nibbles += 4, values += 4) {
            uint32_t bytes = (uint32_t) * (const pair *)nibbles;
            low = dot_four(bytes << 4 & 0xf0f0f0f0, values, low);
            high = dot_four(bytes & 0xf0f0f0f0, values + width, high);
        }
        total += (int64_t)(low >> 4) * (rows->gains[row] * scales[row]) +
                 (int64_t)(high >> 4) * (rows->gains[row + 1] * scales[row + 1]);
    }
    return total;
}

const lct_kernels lct_dsp_kernels = {.name = "dsp",
                                     .difference = difference,
                                     .energy = energy,
                                     .transform = transform,
                                     .power = power,
                                     .magnitude = lct_magnitude,
                                     .sum_bands = sum_bands,
                                     .logarithm = lct_logarithm,
                                     .subtract_noise = lct_subtract_noise,
                                     .project = project,
                                     .gather = lct_gather,
                                     .centre = lct_centre,
                                     .weigh = weigh,
                                     .search = search,
                                     .dot = dot,
                                     .add_residual = add_residual,
                                     .dot_rows = dot_rows,
                                     .dot_nibbles = dot_nibbles,
                                     LCT_WITH_CONVOLVE(lct_convolve)};
#endif
