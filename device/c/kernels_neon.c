/* NEON kernels, for AArch64. */
#include "kernels.h"

#ifdef LCT_NEON
#include <arm_neon.h>

#define INLINE __attribute__((always_inline)) static inline

/* Four complex numbers. */
typedef struct {
    int16x4_t re, im;
} points;

INLINE points load(const void *from) {
    int16x4x2_t parts = vld2_s16((const int16_t *)from);
    return (points){parts.val[0], parts.val[1]};
}

INLINE void store(lct_bin *to, points z) {
    int16x4x2_t parts = {{z.re, z.im}};
    vst2_s16((int16_t *)to, parts);
}

static void difference(int16_t *out, const int16_t *pcm, int count) {
    int i = 0;
    for (; i + 8 <= count; i += 8) vst1q_s16(out + i, vqsubq_s16(vld1q_s16(pcm + i + 1), vld1q_s16(pcm + i)));
    lct_difference(out + i, pcm + i, count - i);
}

static uint64_t energy(const int16_t *block) {
    int64x2_t sums = vdupq_n_s64(0);
    for (int i = 0; i < LCT_BLOCK; i += 8) {
        int16x8_t x = vld1q_s16(block + i);
        sums = vpadalq_s32(vpadalq_s32(sums, vmull_s16(vget_low_s16(x), vget_low_s16(x))), vmull_high_s16(x, x));
    }
    return (uint64_t)vaddvq_s64(sums);
}

INLINE points plus(points a, points b) { return (points){vadd_s16(a.re, b.re), vadd_s16(a.im, b.im)}; }

INLINE points minus(points a, points b) { return (points){vsub_s16(a.re, b.re), vsub_s16(a.im, b.im)}; }

INLINE points times_minus_i(points z) { return (points){z.im, vneg_s16(z.re)}; }

INLINE points backwards(points z) { return (points){vrev64_s16(z.re), vrev64_s16(z.im)}; }

INLINE points rotate(points z, points w) {
    return (points){vrshrn_n_s32(vmlal_s16(vmull_s16(z.re, w.re), z.im, w.im), 16),
                    vrshrn_n_s32(vmlsl_s16(vmull_s16(z.im, w.re), z.re, w.im), 16)};
}

INLINE void butterfly(lct_bin *out, int stride, points a, points b, points c, points d) {
    points sum = plus(a, c), gap = minus(a, c), odd_sum = plus(b, d), odd_gap = times_minus_i(minus(b, d));
    store(out, plus(sum, odd_sum));
    store(out + stride, plus(gap, odd_gap));
    store(out + 2 * stride, minus(sum, odd_sum));
    store(out + 3 * stride, minus(gap, odd_gap));
}

INLINE points windowed(const int16_t *frame, int pair, int32x4_t shift) {
    if (pair >= LCT_FRAME / 2) return (points){vdup_n_s16(0), vdup_n_s16(0)};
    points x = load(frame + 2 * pair), w = load(lct_tables.q15.window + 2 * pair);
    return (points){vmovn_s32(vrshlq_s32(vmull_s16(x.re, w.re), shift)),
                    vmovn_s32(vrshlq_s32(vmull_s16(x.im, w.im), shift))};
}

static void first_stage(lct_bin *bins, const int16_t *frame, int bits) {
    int32x4_t shift = vdupq_n_s32(-bits);
    for (int n = 0; n < 64; n += 4) {
        lct_bin results[16];
        butterfly(results, 4, windowed(frame, n, shift), windowed(frame, n + 64, shift),
                  windowed(frame, n + 128, shift), windowed(frame, n + 192, shift));
        uint32x4x4_t transposed = vld4q_u32(&results->strength);
        lct_bin *out = bins + 4 * ((n & 12) | n >> 4); /* The base-4 digits of n, reversed. */
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) vst1q_u32(&out[64 * i].strength, transposed.val[i]);
    }
}

INLINE void join(lct_bin *bins, int length, const int16_t *twiddles) {
    for (int k = 0; k < length; k += 4, twiddles += 8) {
        points w1 = load(twiddles), w2 = load(twiddles + 2 * length), w3 = load(twiddles + 4 * length);
        for (int start = k; start < LCT_BINS; start += 4 * length) {
            lct_bin *z = bins + start;
            points a = load(z);
            butterfly(z, length, (points){vshr_n_s16(a.re, 1), vshr_n_s16(a.im, 1)}, rotate(load(z + length), w1),
                      rotate(load(z + 2 * length), w2), rotate(load(z + 3 * length), w3));
        }
    }
}

static void split(lct_bin *bins) {
    for (int k = 1; k <= LCT_BINS / 2; k += 4) {
        lct_bin *high = bins + LCT_BINS - k - 3;
        points a = load(bins + k), b = backwards(load(high));
        points even = {vhadd_s16(a.re, b.re), vhsub_s16(a.im, b.im)};
        points gap = {vsub_s16(a.re, b.re), vadd_s16(a.im, b.im)};
        points odd = times_minus_i(rotate(gap, load(lct_tables.q15.twiddles_split + 2 * (k - 1))));
        store(high, backwards(minus(even, odd)));
        store(bins + k, plus(even, odd));
    }
    bins[0].strength = 0;
}

static void transform(lct_bin *bins, const int16_t *frame, int shift) {
    first_stage(bins, frame, shift);
    join(bins, 4, lct_tables.q15.twiddles_4);
    join(bins, 16, lct_tables.q15.twiddles_16);
    join(bins, 64, lct_tables.q15.twiddles_64);
    split(bins);
}

static void power(lct_bin *bins) {
    for (int i = 0; i < LCT_BINS; i += 4) {
        points z = load(bins + i);
        vst1q_u32(&bins[i].strength, vreinterpretq_u32_s32(vmlal_s16(vmull_s16(z.re, z.re), z.im, z.im)));
    }
}

/* Adds one block's 16 products with x to `sums`. */
INLINE void multiply_block(int32x4_t sums[4], const lct_matrix *matrix, int row, const int16_t *x) {
    const int16_t *entry = matrix->blocks + 2 * row * matrix->pairs;
    for (int pair = 0; pair < matrix->pairs; pair++, x += 2) {
#pragma GCC unroll 2
        for (int i = 0; i < 4; i += 2, entry += LCT_LANES) {
            int16x8x2_t columns = vld2q_s16(entry);
            int16x8_t left = columns.val[0], right = columns.val[1];
            sums[i] = vmlal_n_s16(vmlal_n_s16(sums[i], vget_low_s16(left), x[0]), vget_low_s16(right), x[1]);
            sums[i + 1] = vmlal_high_n_s16(vmlal_high_n_s16(sums[i + 1], left, x[0]), right, x[1]);
        }
    }
}

static void project(int16_t *out, const lct_matrix *matrix, const int16_t *x) {
    int32x4_t half = vdupq_n_s32(1 << (LCT_MATRIX_BITS - 1));
    for (int row = 0; row < matrix->rows; row += LCT_LANES) {
        int32x4_t sums[4] = {half, half, half, half};
        multiply_block(sums, matrix, row, x);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) vst1_s16(out + row + 4 * i, vqshrn_n_s32(sums[i], LCT_MATRIX_BITS));
    }
}

/* Each lane keeps its own three smallest keys, in order. */
static void search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x) {
    uint32x4_t first = vdupq_n_u32(UINT32_MAX), second = first, third = first, rows = {0, 1, 2, 3};
    for (int row = 0; row < planes->rows; row += LCT_LANES, bias += LCT_LANES) {
        int32x4_t costs[4] = {vld1q_s32(bias), vld1q_s32(bias + 4), vld1q_s32(bias + 8), vld1q_s32(bias + 12)};
        multiply_block(costs, planes, row, x);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, rows = vaddq_u32(rows, vdupq_n_u32(4))) {
            uint32x4_t key = vsliq_n_u32(rows, vreinterpretq_u32_s32(costs[i]), LCT_INDEX_BITS);
            third = vminq_u32(third, vmaxq_u32(second, key));
            second = vminq_u32(second, vmaxq_u32(first, key));
            first = vminq_u32(first, key);
        }
    }
    for (int i = 0; i < count; i++) {
        keys[i] = vminvq_u32(first);
        uint32x4_t taken = vceqq_u32(first, vdupq_n_u32(keys[i]));
        first = vbslq_u32(taken, second, first);
        second = vbslq_u32(taken, third, second);
    }
}

INLINE int32x4_t dot_eight(int8x8_t bytes, const int16_t *values, int32x4_t sums) {
    int16x8_t wide = vmovl_s8(bytes), other = vld1q_s16(values);
    return vmlal_high_s16(vmlal_s16(sums, vget_low_s16(wide), vget_low_s16(other)), wide, other);
}

static inline int32_t dot(const int8_t *a, const int16_t *b, int count) {
    int32x4_t sums = vdupq_n_s32(0);
    for (int i = 0; i < count; i += 8) sums = dot_eight(vld1_s8(a + i), b + i, sums);
    return vaddvq_s32(sums);
}

static int64_t dot_rows(const lct_rows *rows, const int8_t *slopes) {
    if (rows->width % 8) return lct_dot_rows(rows, slopes);
    int64_t total = 0;
    for (int row = 0, at = 0; row < rows->count; row++, at += rows->width) {
        total += (int64_t)dot(slopes + at, rows->values + at, rows->width) * rows->gains[row];
    }
    return total;
}

static int64_t dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales) {
    if (rows->width % 8) return lct_dot_nibbles(rows, nibbles, scales);
    int64_t total = 0;
    for (int row = 0, width = rows->width; row < rows->count; row += 2, nibbles += width) {
        const int16_t *values = rows->values + row * width;
        int32x4_t low = vdupq_n_s32(0), high = low;
        for (int i = 0; i < width; i += 8) {
            int8x8_t bytes = vld1_s8(nibbles + i);
            low = dot_eight(vshr_n_s8(vshl_n_s8(bytes, 4), 4), values + i, low);
            high = dot_eight(vshr_n_s8(bytes, 4), values + width + i, high);
        }
        total += (int64_t)vaddvq_s32(low) * (rows->gains[row] * scales[row]) +
                 (int64_t)vaddvq_s32(high) * (rows->gains[row + 1] * scales[row + 1]);
    }
    return total;
}

const lct_kernels lct_neon_kernels = {.name = "neon",
                                      .difference = difference,
                                      .energy = energy,
                                      .transform = transform,
                                      .power = power,
                                      .magnitude = lct_magnitude,
                                      .sum_bands = lct_sum_bands,
                                      .logarithm = lct_logarithm,
                                      .subtract_noise = lct_subtract_noise,
                                      .project = project,
                                      .gather = lct_gather,
                                      .centre = lct_centre,
                                      .weigh = lct_weigh,
                                      .search = search,
                                      .dot = dot,
                                      .add_residual = lct_add_residual,
                                      .dot_rows = dot_rows,
                                      .dot_nibbles = dot_nibbles,
                                      LCT_WITH_CONVOLVE(lct_neon_convolve)};
#endif
