/* The spectrum with NEON. */
#include "kernels/kernels.h"

#ifdef LCT_NEON
#include "kernels/neon.h"

/* Four complex numbers. */
typedef struct {
    int16x4_t re, im;
} points;

LCT_INLINE points load(const void *from) {
    int16x4x2_t parts = vld2_s16((const int16_t *)from);
    return (points){parts.val[0], parts.val[1]};
}

LCT_INLINE void store(lct_bin *to, points z) {
    int16x4x2_t parts = {{z.re, z.im}};
    vst2_s16((int16_t *)to, parts);
}

LCT_INLINE points plus(points a, points b) { return (points){vadd_s16(a.re, b.re), vadd_s16(a.im, b.im)}; }

LCT_INLINE points minus(points a, points b) { return (points){vsub_s16(a.re, b.re), vsub_s16(a.im, b.im)}; }

LCT_INLINE points times_minus_i(points z) { return (points){z.im, vneg_s16(z.re)}; }

LCT_INLINE points backwards(points z) { return (points){vrev64_s16(z.re), vrev64_s16(z.im)}; }

LCT_INLINE points rotate(points z, points w) {
    return (points){vrshrn_n_s32(vmlal_s16(vmull_s16(z.re, w.re), z.im, w.im), 16),
                    vrshrn_n_s32(vmlsl_s16(vmull_s16(z.im, w.re), z.re, w.im), 16)};
}

LCT_INLINE void butterfly(lct_bin *out, int stride, points a, points b, points c, points d) {
    points sum = plus(a, c), gap = minus(a, c), odd_sum = plus(b, d), odd_gap = times_minus_i(minus(b, d));
    store(out, plus(sum, odd_sum));
    store(out + stride, plus(gap, odd_gap));
    store(out + 2 * stride, minus(sum, odd_sum));
    store(out + 3 * stride, minus(gap, odd_gap));
}

LCT_INLINE points windowed(const int16_t *frame, int pair, int32x4_t shift) {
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
        LCT_UNROLL(4)
        for (int i = 0; i < 4; i++) vst1q_u32(&out[64 * i].strength, transposed.val[i]);
    }
}

LCT_INLINE void join(lct_bin *bins, int length, const int16_t *twiddles) {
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

void lct_neon_transform(lct_bin *bins, const int16_t *frame, int shift) {
    first_stage(bins, frame, shift);
    join(bins, 4, lct_tables.q15.twiddles_4);
    join(bins, 16, lct_tables.q15.twiddles_16);
    join(bins, 64, lct_tables.q15.twiddles_64);
    split(bins);
}
#endif
