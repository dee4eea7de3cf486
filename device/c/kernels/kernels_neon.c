/* NEON kernels, for AArch64 and 32-bit Arm. */
#include "kernels/kernels.h"

#ifdef LCT_NEON
#include "kernels/band_totals.h"
#include "kernels/neon.h"
#include "kernels/row_products.h"

static void difference(int16_t *out, const int16_t *pcm, int count) {
    int i = 0;
    for (; i + 8 <= count; i += 8) vst1q_s16(out + i, vqsubq_s16(vld1q_s16(pcm + i + 1), vld1q_s16(pcm + i)));
    lct_difference(out + i, pcm + i, count - i);
}

static uint64_t energy(const int16_t *block) {
    int64x2_t sums = vdupq_n_s64(0);
    for (int i = 0; i < LCT_BLOCK; i += 8) {
        int16x8_t x = vld1q_s16(block + i);
        sums = vpadalq_s32(vpadalq_s32(sums, vmull_s16(vget_low_s16(x), vget_low_s16(x))),
                           vmull_s16(vget_high_s16(x), vget_high_s16(x)));
    }
    return (uint64_t)(vgetq_lane_s64(sums, 0) + vgetq_lane_s64(sums, 1));
}

/* Running totals, from sums of two and of four neighbours. */
typedef struct {
    uint32x4_t ones, twos, totals;
} running;

LCT_INLINE uint32x4_t run_up(running *last, uint32x4_t ones) {
    uint32x4_t twos = vaddq_u32(ones, vextq_u32(last->ones, ones, 3));
    last->totals = vaddq_u32(last->totals, vaddq_u32(twos, vextq_u32(last->twos, twos, 2)));
    last->ones = ones, last->twos = twos;
    return last->totals;
}

LCT_INLINE int32x4_t strengths(const lct_bin *bins, bool square) {
    if (!square) return vreinterpretq_s32_u32(vld1q_u32(&bins->strength));
    int16x4x2_t z = vld2_s16(&bins->z.re);
    return vmlal_s16(vmull_s16(z.val[0], z.val[0]), z.val[1], z.val[1]);
}

static void sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count,
                      bool square) {
    uint32_t whole[LCT_BINS + 1], rising[LCT_BINS + 1];
    running wholes = {vdupq_n_u32(0), vdupq_n_u32(0), vdupq_n_u32(0)}, risings = wholes;
    whole[0] = rising[0] = 0;
    LCT_UNROLL(2)
    for (int i = 0; i < LCT_BINS; i += 4) {
        int32x4_t strength = strengths(bins + i, square),
                  share = vqdmulhq_s32(strength, vshll_n_s16(vld1_s16(ramp + i), 15));
        vst1q_u32(whole + i + 1, run_up(&wholes, vreinterpretq_u32_s32(strength)));
        vst1q_u32(rising + i + 1, run_up(&risings, vreinterpretq_u32_s32(share)));
    }
    lct_bands_from_totals(sums, whole, rising, edges, count);
}

static void logarithm(int16_t *out, const uint32_t *sums, int count, int scale, int offset) {
    int i = 0;
    for (; i + 4 <= count; i += 4) {
        uint32x4_t x = vaddq_u32(vld1q_u32(sums + i), vdupq_n_u32(1)), zeros = vclzq_u32(x);
        uint16x4_t fraction = vshrn_n_u32(vshlq_u32(x, vreinterpretq_s32_u32(zeros)), 16);
        fraction = vshr_n_u16(vshl_n_u16(fraction, 1), 8);
        uint16x4_t arch = vshrn_n_u32(vmull_n_u16(vmul_u16(fraction, vsub_u16(vdup_n_u16(256), fraction)), 89), 16);
        uint16x4_t log = vadd_u16(vsli_n_u16(fraction, vsub_u16(vdup_n_u16(31), vmovn_u32(zeros)), 8), arch);
        vst1_s16(out + i, vmla_n_s16(vdup_n_s16((int16_t)offset), vreinterpret_s16_u16(log), (int16_t)scale));
    }
    lct_logarithm(out + i, sums + i, count - i, scale, offset);
}

/* Adds one block's 16 products with x to `sums`. Each half of a row's pair has a lane of its own until the end, so
 * that the matrix is loaded as it lies. */
LCT_INLINE void multiply_block(int32x4_t sums[4], const lct_matrix *matrix, int row, const int16_t *x) {
    const int16_t *entry = matrix->blocks + 2 * row * matrix->pairs;
    int32x4_t halves[8];
    LCT_UNROLL(8)
    for (int i = 0; i < 8; i++) halves[i] = vdupq_n_s32(0);
    for (const int16_t *end = x + 2 * matrix->pairs; x != end; x += 2) {
        int32_t pair;
        memcpy(&pair, x, sizeof pair);
        int16x8_t both = vreinterpretq_s16_s32(vdupq_n_s32(pair));
        LCT_UNROLL(4)
        for (int i = 0; i < 8; i += 2, entry += 8) {
            int16x8_t four_rows = vld1q_s16(entry);
            halves[i] = vmlal_s16(halves[i], vget_low_s16(four_rows), vget_low_s16(both));
            halves[i + 1] = vmlal_s16(halves[i + 1], vget_high_s16(four_rows), vget_high_s16(both));
        }
    }
    LCT_UNROLL(4)
    for (int i = 0; i < 4; i++) sums[i] = vaddq_s32(sums[i], add_neighbours(halves[2 * i], halves[2 * i + 1]));
}

static void project(int16_t *out, const lct_matrix *matrix, const int16_t *x) {
    int32x4_t half = vdupq_n_s32(1 << (LCT_MATRIX_BITS - 1));
    for (int row = 0; row < matrix->rows; row += LCT_LANES) {
        int32x4_t sums[4] = {half, half, half, half};
        multiply_block(sums, matrix, row, x);
        LCT_UNROLL(4)
        for (int i = 0; i < 4; i++) vst1_s16(out + row + 4 * i, vqshrn_n_s32(sums[i], LCT_MATRIX_BITS));
    }
}

static void weigh(int16_t *features, const int16_t *offset, const int16_t *gain, int count) {
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        int16x8_t x = vqsubq_s16(vld1q_s16(features + i), vld1q_s16(offset + i)), by = vld1q_s16(gain + i);
        x = vcombine_s16(vqrshrn_n_s32(vmull_s16(vget_low_s16(x), vget_low_s16(by)), LCT_GAIN_BITS),
                         vqrshrn_n_s32(vmull_s16(vget_high_s16(x), vget_high_s16(by)), LCT_GAIN_BITS));
        vst1q_s16(features + i,
                  vmaxq_s16(vminq_s16(x, vdupq_n_s16(LCT_FEATURE_LIMIT)), vdupq_n_s16(-LCT_FEATURE_LIMIT)));
    }
    lct_weigh(features + i, offset + i, gain + i, count - i);
}

/* Each lane keeps its own three smallest keys, in order. */
static void search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x) {
    uint32x4_t first = vdupq_n_u32(UINT32_MAX), second = first, third = first, rows = {0, 1, 2, 3};
    for (int row = 0; row < planes->rows; row += LCT_LANES, bias += LCT_LANES) {
        int32x4_t costs[4] = {vld1q_s32(bias), vld1q_s32(bias + 4), vld1q_s32(bias + 8), vld1q_s32(bias + 12)};
        multiply_block(costs, planes, row, x);
        LCT_UNROLL(4)
        for (int i = 0; i < 4; i++, rows = vaddq_u32(rows, vdupq_n_u32(4))) {
            uint32x4_t key = vsliq_n_u32(rows, vreinterpretq_u32_s32(costs[i]), LCT_INDEX_BITS);
            third = vminq_u32(third, vmaxq_u32(second, key));
            second = vminq_u32(second, vmaxq_u32(first, key));
            first = vminq_u32(first, key);
        }
    }
    for (int i = 0; i < count; i++) {
        uint32x4_t least = least_lane(first), taken = vceqq_u32(first, least);
        keys[i] = vgetq_lane_u32(least, 0);
        first = vbslq_u32(taken, second, first);
        second = vbslq_u32(taken, third, second);
    }
}

static bool add_residual(int16_t *sums, const int16_t *x, const int16_t *plane, int share, int width) {
    const int32_t *pairs = (const int32_t *)plane;
    uint16x8_t beyond = vdupq_n_u16(0);
    int i = 0;
    for (; i + 8 <= width; i += 8, pairs += 4 * LCT_LANES) {
        int32x4_t row = vld1q_lane_s32(pairs + LCT_LANES, vld1q_dup_s32(pairs), 1);
        row = vld1q_lane_s32(pairs + 3 * LCT_LANES, vld1q_lane_s32(pairs + 2 * LCT_LANES, row, 2), 3);
        int16x8_t residual = vsraq_n_s16(vld1q_s16(x + i), vreinterpretq_s16_s32(row), 1);
        int16x8_t sum = vmlaq_n_s16(vld1q_s16(sums + i), residual, (int16_t)share);
        vst1q_s16(sums + i, sum);
        beyond = vorrq_u16(beyond, vcgtq_s16(vabsq_s16(sum), vdupq_n_s16(LCT_SUM_LIMIT)));
    }
    bool full = vget_lane_u64(vreinterpret_u64_u8(vmovn_u16(beyond)), 0);
    return (i < width && lct_add_residual(sums + i, x + i, (const int16_t *)pairs, share, width - i)) || full;
}

LCT_INLINE int32x4_t dot_eight(int8x8_t bytes, const int16_t *values, int32x4_t sums) {
    int16x8_t wide = vmovl_s8(bytes), other = vld1q_s16(values);
    return vmlal_s16(vmlal_s16(sums, vget_low_s16(wide), vget_low_s16(other)), vget_high_s16(wide),
                     vget_high_s16(other));
}

static inline int32_t dot(const int8_t *a, const int16_t *b, int count) {
    int32x4_t sums = vdupq_n_s32(0);
    for (int i = 0; i < count; i += 8) sums = dot_eight(vld1_s8(a + i), b + i, sums);
    return add_lanes(sums);
}

static int32_t apply_filter(const int16_t *samples, const int16_t *filter, int taps) {
    int32x4_t low = vdupq_n_s32(0), high = low;
    for (const int16_t *end = samples + taps; samples != end;) {
        LCT_UNROLL(2)
        for (int i = 0; i < 2; i++, samples += 8, filter += 8) {
            int16x8_t x = vld1q_s16(samples), by = vld1q_s16(filter);
            low = vmlal_s16(low, vget_low_s16(x), vget_low_s16(by));
            high = vmlal_s16(high, vget_high_s16(x), vget_high_s16(by));
        }
    }
    return add_lanes(vaddq_s32(low, high));
}

static int64_t dot_rows(const lct_rows *rows, const int8_t *slopes) {
    if (rows->width % 8) return lct_dot_rows(rows, slopes);
    return lct_sum_rows(rows, slopes, dot);
}

static inline lct_two_products dot_two_rows(const int8_t *nibbles, const int16_t *values, int width) {
    int32x4_t low = vdupq_n_s32(0), high = low;
    for (int i = 0; i < width; i += 8) {
        int8x8_t bytes = vld1_s8(nibbles + i);
        low = dot_eight(vshr_n_s8(vshl_n_s8(bytes, 4), 4), values + i, low);
        high = dot_eight(vshr_n_s8(bytes, 4), values + width + i, high);
    }
    return (lct_two_products){add_lanes(low), add_lanes(high)};
}

static int64_t dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales) {
    if (rows->width % 8) return lct_dot_nibbles(rows, nibbles, scales);
    return lct_sum_nibble_rows(rows, nibbles, scales, dot_two_rows);
}

const lct_kernels lct_neon_kernels = {.name = "neon",
                                      .difference = difference,
                                      .energy = energy,
                                      .transform = lct_neon_transform,
                                      .magnitude = lct_magnitude,
                                      .sum_bands = sum_bands,
                                      .logarithm = logarithm,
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
                                      LCT_WITH_CONVOLVE(lct_neon_convolve)};
#endif
