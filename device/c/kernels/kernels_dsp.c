/* Kernels for Arm's 32-bit SIMD instructions: Cortex-M4, M7 and M33, and 32-bit processors from ARMv6 on. */
#include "kernels/kernels.h"

#ifdef LCT_DSP
#include "base/fixed.h"
#include "kernels/dsp.h"
#include "kernels/nbest.h"
#include "kernels/row_products.h"

static void difference(int16_t *out, const int16_t *pcm, int count) {
    if (count < 16) {
        lct_difference(out, pcm, count);
        return;
    }
    for (int i = 0; i < count; i += 16) {
        const int16_t *from = pcm + lct_min(i, count - 16);
        int16_t *to = out + (from - pcm);
        LCT_UNROLL(8)
        for (int j = 0; j < 16; j += 2) {
            int32_t both = __qsub16(pair_at(from + j + 1), pair_at(from + j));
            memcpy(to + j, &both, sizeof both);
        }
    }
}

static uint64_t energy(const int16_t *block) {
    int64_t sum = 0;
    LCT_UNROLL(8)
    for (int i = 0; i < LCT_BLOCK; i += 2) sum = __smlald(pair_at(block + i), pair_at(block + i), sum);
    return (uint64_t)sum;
}

LCT_INLINE int32_t strength(pair bin, bool square) { return square ? __smuad(bin, bin) : bin; }

LCT_INLINE void sum_strengths(uint32_t *sums, const pair *bins, const uint16_t *edges, const int16_t *ramp, int count,
                              bool square) {
    const pair *bin = bins + edges[0];
    int32_t below = 0;
    for (ramp += edges[0]; bin != bins + edges[1];) below = __smlawb(strength(*bin++, square), *ramp++, below);
    edges += 2;
    for (const uint32_t *end = sums + count; sums != end;) {
        const pair *stop = bins + *edges++;
        int32_t whole = 0, rising = 0;
        LCT_OPAQUE(rising);
        if ((stop - bin) & 1) whole = strength(*bin++, square), rising = __smlawb(whole, *ramp++, rising);
        while (bin != stop) {
            two_pairs two = next_two(&bin);
            int32_t first = strength(two.first, square), second = strength(two.second, square);
            whole += first + second;
            rising = __smlawt(second, pair_at(ramp), __smlawb(first, pair_at(ramp), rising));
            ramp += 2;
        }
        *sums++ = (uint32_t)(below + (whole >> 1) - rising);
        below = rising;
    }
}

static void sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count,
                      bool square) {
    if (square) {
        sum_strengths(sums, (const pair *)bins, edges, ramp, count, true);
    } else {
        sum_strengths(sums, (const pair *)bins, edges, ramp, count, false);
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
    const int16_t *rows = planes->blocks;
    for (int row = 0, pairs = planes->pairs; row < planes->rows; row += 8) {
        pair costs[8];
        multiply_rows(bias + row, rows, x, pairs, costs);
        rows += row & 8 ? 2 * LCT_LANES * pairs - 16 : 16;
        LCT_UNROLL(4)
        for (int i = 0; i < 8; i += 2) {
            two_pairs two = two_at(costs + i);
            lct_nbest_insert(&best, (uint32_t)two.first, row + i);
            lct_nbest_insert(&best, (uint32_t)two.second, row + i + 1);
        }
    }
    lct_nbest_store(keys, count, best);
}

/* Raised by 256, both halves of a residual are positive, and one plain product scales the two. */
LCT_INLINE pair add_pair(pair sum, pair x, pair plane, int share, uint32_t *excess) {
    enum { RAISE = 256 * 0x10001 };
    const uint32_t limits = LCT_SUM_LIMIT * 0x10001u;
    sum = __ssub16(__sadd16(sum, __sadd16(x, __shadd16(plane, 2 * RAISE)) * share), RAISE * share);
    *excess |= __uqsub16(__uadd16((uint32_t)sum, limits), 2 * limits);
    return sum;
}

static bool add_residual(int16_t *sums, const int16_t *x, const int16_t *plane, int share, int width) {
    const pair *entry = (const pair *)plane, *sum = (pair *)sums, *end = (pair *)(sums + width);
    uint32_t excess = 0;
    if (width & 2) {
        *(pair *)sums = add_pair(*sum++, pair_at(x), *entry, share, &excess);
        x += 2, entry += LCT_LANES;
    }
    for (; sum != end; x += 4, entry += 2 * LCT_LANES) {
        two_pairs two = next_two(&sum);
        two.first = add_pair(two.first, pair_at(x), entry[0], share, &excess);
        store_two((pair *)sum - 2, two.first, add_pair(two.second, pair_at(x + 2), entry[LCT_LANES], share, &excess));
    }
    return excess != 0;
}

/* Adds the products of four bytes with four values. */
LCT_INLINE int32_t dot_pairs(uint32_t bytes, two_pairs two, int32_t sum) {
    int32_t odd;
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(odd) : "r"(bytes));
    sum = __smlad(__sxtb16((int32_t)bytes), low_halves(two.first, two.second), sum);
    return __smlad(odd, high_halves(two.first, two.second), sum);
}

/* The values are aligned. */
LCT_INLINE int32_t dot_four(uint32_t bytes, const int16_t *values, int32_t sum) {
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

static int32_t apply_filter(const int16_t *samples, const int16_t *filter, int taps) {
    int32_t sum = 0;
    for (const int16_t *end = samples + taps; samples != end; samples += 8, filter += 8) {
        LCT_UNROLL(4)
        for (int i = 0; i < 8; i += 2) sum = __smlad(pair_at(samples + i), pair_at(filter + i), sum);
    }
    return sum;
}

static inline int32_t dot_aligned(const int8_t *a, const int16_t *b, int count) {
    int32_t sum = 0;
    for (const int8_t *end = a + count; a != end; a += 4, b += 4) sum = dot_four((uint32_t) * (const pair *)a, b, sum);
    return sum;
}

static int64_t dot_rows(const lct_rows *rows, const int8_t *slopes) {
    if (rows->width % 4) return lct_dot_rows(rows, slopes);
    return lct_sum_rows(rows, slopes, dot_aligned);
}

/* clang-format off */
/* Packing puts neighbouring bytes into the two halves. Each nibble is then taken as the top of its half. */
#define ADD_NIBBLES(sum, from, first_shift, second_shift)                        \
    "ldrd r10, r11, [" from "], #8\n"                                            \
    "and r8, lr, r9, lsl #" first_shift "\n smlald " sum ", r8, r10\n"           \
    "and r8, lr, r12, lsl #" second_shift "\n smlald " sum ", r8, r11\n"
#define ADD_FOUR_BYTES                                                           \
    "ldr r12, [r0], #4\n pkhbt r9, r12, r12, lsl #8\n pkhtb r12, r12, r12, asr #8\n" \
    ADD_NIBBLES("r4, r5", "r1", "12", "4") ADD_NIBBLES("r6, r7", "r2", "8", "0")

/* The low nibbles' product with one row in the low word, and the high ones' with the other. All 14 registers again. */
NAKED static uint64_t multiply_nibbles(UNUSED const int8_t *nibbles, UNUSED const int16_t *one,
        UNUSED const int16_t *other, UNUSED const int8_t *end) {
    __asm__("push {r4-r11, lr}\n"
            "mov lr, #0xf000\n orr lr, lr, lr, lsl #16\n"
            "movs r4, #0\n movs r5, #0\n movs r6, #0\n movs r7, #0\n"
            "0:" ADD_FOUR_BYTES ADD_FOUR_BYTES ADD_FOUR_BYTES ADD_FOUR_BYTES
            "cmp r0, r3\n"
            "bne 0b\n"
            "lsrs r0, r4, #12\n orr r0, r0, r5, lsl #20\n"
            "lsrs r1, r6, #12\n orr r1, r1, r7, lsl #20\n"
            "pop {r4-r11, pc}");
}
/* clang-format on */

static inline lct_two_products dot_two_rows(const int8_t *nibbles, const int16_t *values, int width) {
    uint64_t both = multiply_nibbles(nibbles, values, values + width, nibbles + width);
    return (lct_two_products){(int32_t)both, (int32_t)(both >> 32)};
}

static int64_t dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales) {
    if (rows->width % 16) return lct_dot_nibbles(rows, nibbles, scales);
    return lct_sum_nibble_rows(rows, nibbles, scales, dot_two_rows);
}

const lct_kernels lct_dsp_kernels = {.name = "dsp",
                                     .difference = difference,
                                     .energy = energy,
                                     .transform = lct_dsp_transform,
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
                                     .apply_filter = apply_filter,
                                     .add_residual = add_residual,
                                     .dot_rows = dot_rows,
                                     .dot_nibbles = dot_nibbles,
                                     LCT_WITH_CONVOLVE(lct_convolve)};
#endif
