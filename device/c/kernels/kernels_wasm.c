/* Kernels for WebAssembly's 128-bit SIMD. */
#include "kernels/kernels.h"

#ifdef LCT_WASM
#include <wasm_simd128.h>

#include "kernels/band_totals.h"
#include "kernels/row_products.h"

typedef v128_t vec;

LCT_INLINE vec load(const void *from) { return wasm_v128_load(from); }

LCT_INLINE void store(void *to, vec v) { wasm_v128_store(to, v); }

LCT_INLINE vec add_products(vec sums, vec a, vec b) { return wasm_i32x4_add(sums, wasm_i32x4_dot_i16x8(a, b)); }

LCT_INLINE vec swap_halves(vec v) { return wasm_i64x2_shuffle(v, v, 1, 0); }

LCT_INLINE vec swap_neighbours(vec v) { return wasm_i32x4_shuffle(v, v, 1, 0, 3, 2); }

static void difference(int16_t *out, const int16_t *pcm, int count) {
    if (count < 8) {
        lct_difference(out, pcm, count);
        return;
    }
    for (int i = 0; i < count; i += 8) {
        int at = i < count - 8 ? i : count - 8;
        store(out + at, wasm_i16x8_sub_sat(load(pcm + at + 1), load(pcm + at)));
    }
}

static uint64_t energy(const int16_t *block) {
    vec sums = wasm_i64x2_splat(0);
    for (int i = 0; i < LCT_BLOCK; i += 8) {
        vec squares = wasm_i32x4_dot_i16x8(load(block + i), load(block + i));
        sums = wasm_i64x2_add(sums, wasm_u64x2_extend_low_u32x4(squares));
        sums = wasm_i64x2_add(sums, wasm_u64x2_extend_high_u32x4(squares));
    }
    return (uint64_t)wasm_i64x2_extract_lane(wasm_i64x2_add(sums, swap_halves(sums)), 0);
}

/* Each vector holds four complex numbers. */
LCT_INLINE vec blend(vec re, vec im) { return wasm_i16x8_shuffle(re, im, 0, 9, 2, 11, 4, 13, 6, 15); }

LCT_INLINE vec swap(vec z) { return wasm_i16x8_shuffle(z, z, 1, 0, 3, 2, 5, 4, 7, 6); }

LCT_INLINE vec conjugate(vec z) { return wasm_i16x8_mul(z, wasm_i16x8_const(1, -1, 1, -1, 1, -1, 1, -1)); }

LCT_INLINE vec backwards(vec z) { return wasm_i32x4_shuffle(z, z, 3, 2, 1, 0); }

LCT_INLINE vec times_minus_i(vec z) { return conjugate(swap(z)); }

/* What a point is multiplied by, for each part of the result. */
typedef struct {
    vec re, im;
} turn;

LCT_INLINE turn load_turn(const int16_t *twiddles) { return (turn){load(twiddles), swap(conjugate(load(twiddles)))}; }

LCT_INLINE vec rotate(vec z, turn w) {
    vec half = wasm_i32x4_splat(0x8000);
    return blend(wasm_u32x4_shr(add_products(half, z, w.re), 16), add_products(half, z, w.im));
}

LCT_INLINE void butterfly(vec out[4], vec a, vec b, vec c, vec d) {
    vec sum = wasm_i16x8_add(a, c), gap = wasm_i16x8_sub(a, c);
    vec odd_sum = wasm_i16x8_add(b, d), odd_gap = times_minus_i(wasm_i16x8_sub(b, d));
    out[0] = wasm_i16x8_add(sum, odd_sum);
    out[1] = wasm_i16x8_add(gap, odd_gap);
    out[2] = wasm_i16x8_sub(sum, odd_sum);
    out[3] = wasm_i16x8_sub(gap, odd_gap);
}

LCT_INLINE vec windowed(const int16_t *frame, int pair, vec half, uint32_t shift) {
    if (pair >= LCT_FRAME / 2) return wasm_i32x4_splat(0);
    vec x = load(frame + 2 * pair), w = load(lct_tables.q15.window + 2 * pair);
    vec even = wasm_v128_and(w, wasm_i32x4_splat(0xffff));
    vec re = add_products(half, x, even), im = add_products(half, x, wasm_v128_xor(w, even));
    return blend(wasm_i32x4_shr(re, shift), wasm_i32x4_shl(wasm_i32x4_shr(im, shift), 16));
}

static void first_stage(lct_bin *bins, const int16_t *frame, uint32_t shift) {
    vec half = wasm_i32x4_splat(1 << (shift - 1));
    for (int n = 0; n < 64; n += 4) {
        vec z[4];
        butterfly(z, windowed(frame, n, half, shift), windowed(frame, n + 64, half, shift),
                  windowed(frame, n + 128, half, shift), windowed(frame, n + 192, half, shift));
        vec low_01 = wasm_i32x4_shuffle(z[0], z[1], 0, 4, 1, 5), high_01 = wasm_i32x4_shuffle(z[0], z[1], 2, 6, 3, 7);
        vec low_23 = wasm_i32x4_shuffle(z[2], z[3], 0, 4, 1, 5), high_23 = wasm_i32x4_shuffle(z[2], z[3], 2, 6, 3, 7);
        lct_bin *out = bins + 4 * ((n & 12) | n >> 4); /* The base-4 digits of n, reversed. */
        store(out, wasm_i64x2_shuffle(low_01, low_23, 0, 2));
        store(out + 64, wasm_i64x2_shuffle(low_01, low_23, 1, 3));
        store(out + 128, wasm_i64x2_shuffle(high_01, high_23, 0, 2));
        store(out + 192, wasm_i64x2_shuffle(high_01, high_23, 1, 3));
    }
}

LCT_INLINE void join(lct_bin *bins, int length, const int16_t *twiddles) {
    for (int k = 0; k < length; k += 4, twiddles += 8) {
        turn w1 = load_turn(twiddles), w2 = load_turn(twiddles + 2 * length), w3 = load_turn(twiddles + 4 * length);
        for (int start = k; start < LCT_BINS; start += 4 * length) {
            lct_bin *z = bins + start;
            vec out[4];
            butterfly(out, wasm_i16x8_shr(load(z), 1), rotate(load(z + length), w1), rotate(load(z + 2 * length), w2),
                      rotate(load(z + 3 * length), w3));
            for (int i = 0; i < 4; i++) store(z + i * length, out[i]);
        }
    }
}

static void split(lct_bin *bins) {
    for (int k = 1; k <= LCT_BINS / 2; k += 4) {
        lct_bin *high = bins + LCT_BINS - k - 3;
        vec a = load(bins + k), b = conjugate(backwards(load(high)));
        vec even = wasm_i16x8_shr(wasm_i16x8_add(a, b), 1);
        vec odd = times_minus_i(rotate(wasm_i16x8_sub(a, b), load_turn(lct_tables.q15.twiddles_split + 2 * (k - 1))));
        store(high, backwards(wasm_i16x8_sub(even, odd)));
        store(bins + k, wasm_i16x8_add(even, odd));
    }
    bins[0].strength = 0;
}

static void transform(lct_bin *bins, const int16_t *frame, int shift) {
    first_stage(bins, frame, (uint32_t)shift);
    join(bins, 4, lct_tables.q15.twiddles_4);
    join(bins, 16, lct_tables.q15.twiddles_16);
    join(bins, 64, lct_tables.q15.twiddles_64);
    split(bins);
}

/* Writes running totals, carrying on from `carry`; returns the next carry. */
LCT_INLINE vec run_up(uint32_t *totals, vec v, vec carry) {
    v = wasm_i32x4_add(v, wasm_i64x2_shl(v, 32));
    v = wasm_i32x4_add(v, wasm_i64x2_shuffle(wasm_i64x2_splat(0), wasm_i32x4_shuffle(v, v, 1, 1, 1, 1), 0, 2));
    store(totals, v = wasm_i32x4_add(v, carry));
    return wasm_i32x4_shuffle(v, v, 3, 3, 3, 3);
}

static void sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count,
                      bool square) {
    uint32_t whole[LCT_BINS + 1], rising[LCT_BINS + 1];
    vec whole_carry = wasm_i32x4_splat(0), rising_carry = whole_carry;
    whole[0] = rising[0] = 0;
    for (int i = 0; i < LCT_BINS; i += 4) {
        vec strength = load(bins + i), weight = wasm_u32x4_load16x4(ramp + i);
        if (square) strength = wasm_i32x4_dot_i16x8(strength, strength);
        vec low = wasm_u32x4_shr(wasm_i32x4_mul(wasm_v128_and(strength, wasm_i32x4_splat(0xffff)), weight), 16);
        whole_carry = run_up(whole + i + 1, strength, whole_carry);
        rising_carry = run_up(rising + i + 1, add_products(low, wasm_u32x4_shr(strength, 16), weight), rising_carry);
    }
    lct_bands_from_totals(sums, whole, rising, edges, count);
}

/* A float's exponent and first 8 bits are the top bit and the fraction, once x is small enough to convert exactly. */
static void logarithm(int16_t *out, const uint32_t *sums, int count, int scale, int offset) {
    int i = 0;
    for (; i + 4 <= count; i += 4) {
        vec x = wasm_i32x4_add(load(sums + i), wasm_i32x4_splat(1)), cut = wasm_u32x4_shr(x, 8);
        vec large = wasm_i32x4_gt(cut, wasm_i32x4_splat(255));
        vec line = wasm_u32x4_shr(wasm_f32x4_convert_i32x4(wasm_v128_bitselect(cut, x, large)), 15);
        vec fraction = wasm_v128_and(line, wasm_i32x4_splat(255));
        vec arch = wasm_i16x8_mul(fraction, wasm_i32x4_sub(wasm_i32x4_splat(256), fraction));
        vec log = wasm_i32x4_add(line, wasm_u32x4_shr(wasm_i32x4_dot_i16x8(arch, wasm_i32x4_splat(89)), 16));
        log = wasm_i32x4_add(log, wasm_v128_and(large, wasm_i32x4_splat(8 * LCT_OCTAVE)));
        log = wasm_i32x4_sub(log, wasm_i32x4_splat(127 * LCT_OCTAVE));
        vec scaled = wasm_i16x8_mul(wasm_i16x8_narrow_i32x4(log, log), wasm_i16x8_splat((int16_t)scale));
        wasm_v128_store64_lane(out + i, wasm_i16x8_add(scaled, wasm_i16x8_splat((int16_t)offset)), 0);
    }
    lct_logarithm(out + i, sums + i, count - i, scale, offset);
}

/* Adds one block's 16 products with x to `sums`. */
LCT_INLINE void multiply_block(vec sums[4], const lct_matrix *matrix, int row, const int16_t *x) {
    const int16_t *entry = matrix->blocks + 2 * row * matrix->pairs;
    for (const int16_t *end = x + 2 * matrix->pairs; x != end; x += 2, entry += 2 * LCT_LANES) {
        vec both = wasm_v128_load32_splat(x);
        for (int i = 0; i < 4; i++) sums[i] = add_products(sums[i], both, load(entry + 8 * i));
    }
}

LCT_INLINE vec narrow(vec low, vec high, uint32_t bits) {
    return wasm_i16x8_narrow_i32x4(wasm_i32x4_shr(low, bits), wasm_i32x4_shr(high, bits));
}

static void project(int16_t *out, const lct_matrix *matrix, const int16_t *x) {
    vec half = wasm_i32x4_splat(1 << (LCT_MATRIX_BITS - 1));
    for (int row = 0; row < matrix->rows; row += LCT_LANES) {
        vec sums[4] = {half, half, half, half};
        multiply_block(sums, matrix, row, x);
        store(out + row, narrow(sums[0], sums[1], LCT_MATRIX_BITS));
        store(out + row + 8, narrow(sums[2], sums[3], LCT_MATRIX_BITS));
    }
}

static void weigh(int16_t *features, const int16_t *offset, const int16_t *gain, int count) {
    vec half = wasm_i32x4_splat(1 << (LCT_GAIN_BITS - 1)), limit = wasm_i16x8_splat(LCT_FEATURE_LIMIT);
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        vec x = wasm_i16x8_sub_sat(load(features + i), load(offset + i)), by = load(gain + i);
        x = narrow(wasm_i32x4_add(wasm_i32x4_extmul_low_i16x8(x, by), half),
                   wasm_i32x4_add(wasm_i32x4_extmul_high_i16x8(x, by), half), LCT_GAIN_BITS);
        store(features + i, wasm_i16x8_max(wasm_i16x8_min(x, limit), wasm_i16x8_neg(limit)));
    }
    lct_weigh(features + i, offset + i, gain + i, count - i);
}

/* Each lane keeps its own three smallest keys, in order. */
static void search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x) {
    vec first = wasm_i32x4_splat(-1), second = first, third = first, rows = wasm_i32x4_const(0, 1, 2, 3);
    for (int row = 0; row < planes->rows; row += LCT_LANES, bias += LCT_LANES) {
        vec costs[4] = {load(bias), load(bias + 4), load(bias + 8), load(bias + 12)};
        multiply_block(costs, planes, row, x);
        for (int i = 0; i < 4; i++, rows = wasm_i32x4_add(rows, wasm_i32x4_splat(4))) {
            vec key = wasm_v128_or(wasm_i32x4_shl(costs[i], LCT_INDEX_BITS), rows);
            third = wasm_u32x4_min(third, wasm_u32x4_max(second, key));
            second = wasm_u32x4_min(second, wasm_u32x4_max(first, key));
            first = wasm_u32x4_min(first, key);
        }
    }
    for (int i = 0; i < count; i++) {
        vec least = wasm_u32x4_min(first, swap_halves(first));
        least = wasm_u32x4_min(least, swap_neighbours(least));
        keys[i] = (uint32_t)wasm_i32x4_extract_lane(least, 0);
        vec taken = wasm_i32x4_eq(first, least);
        first = wasm_v128_bitselect(second, first, taken);
        second = wasm_v128_bitselect(third, second, taken);
    }
}

LCT_INLINE int32_t add_lanes(vec sums) {
    sums = wasm_i32x4_add(sums, swap_halves(sums));
    return wasm_i32x4_extract_lane(wasm_i32x4_add(sums, swap_neighbours(sums)), 0);
}

static inline int32_t dot(const int8_t *a, const int16_t *b, int count) {
    vec sums = wasm_i32x4_splat(0);
    for (int i = 0; i < count; i += 8) sums = add_products(sums, wasm_i16x8_load8x8(a + i), load(b + i));
    return add_lanes(sums);
}

static int32_t apply_filter(const int16_t *samples, const int16_t *filter, int taps) {
    vec sums = wasm_i32x4_splat(0);
    for (const int16_t *end = samples + taps; samples != end; samples += 16, filter += 16) {
        vec first = wasm_i32x4_dot_i16x8(load(samples), load(filter));
        vec second = wasm_i32x4_dot_i16x8(load(samples + 8), load(filter + 8));
        sums = wasm_i32x4_add(sums, wasm_i32x4_add(first, second));
    }
    return add_lanes(sums);
}

static int64_t dot_rows(const lct_rows *rows, const int8_t *slopes) {
    if (rows->width % 8) return lct_dot_rows(rows, slopes);
    return lct_sum_rows(rows, slopes, dot);
}

static inline lct_two_products dot_two_rows(const int8_t *nibbles, const int16_t *values, int width) {
    vec low = wasm_i32x4_splat(0), high = low;
    for (int i = 0; i < width; i += 8) {
        vec both = wasm_i16x8_load8x8(nibbles + i);
        low = add_products(low, wasm_i16x8_shr(wasm_i16x8_shl(both, 12), 12), load(values + i));
        high = add_products(high, wasm_i16x8_shr(both, 4), load(values + width + i));
    }
    return (lct_two_products){add_lanes(low), add_lanes(high)};
}

static int64_t dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales) {
    if (rows->width % 8) return lct_dot_nibbles(rows, nibbles, scales);
    return lct_sum_nibble_rows(rows, nibbles, scales, dot_two_rows);
}

const lct_kernels lct_wasm_kernels = {.name = "wasm",
                                      .difference = difference,
                                      .energy = energy,
                                      .transform = transform,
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
                                      .add_residual = lct_add_residual,
                                      .dot_rows = dot_rows,
                                      .dot_nibbles = dot_nibbles,
                                      LCT_WITH_CONVOLVE(lct_wasm_convolve)};
#endif
