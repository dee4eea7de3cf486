#include "kernels/x86.h"

#ifdef LCT_X86
#include <immintrin.h>
#include <string.h>

#define KERNEL __attribute__((target("avx512bw,avx512cd,avx512vl,avx512vnni"))) static inline
#define UNROLLED _Pragma("GCC unroll 16")

typedef __m512i vec;

KERNEL vec load(const void *from) { return _mm512_loadu_si512(from); }

KERNEL vec all(int32_t value) { return _mm512_set1_epi32(value); }

KERNEL vec all_pairs(const int16_t *pair) {
    int32_t both;
    memcpy(&both, pair, sizeof both);
    return all(both);
}

/* Lanes for what is left of a loop. */
KERNEL __mmask32 first(int count) { return count >= 32 ? UINT32_MAX : count > 0 ? (1u << count) - 1 : 0; }

KERNEL vec load_wide(const int16_t *from, int count) {
    return _mm512_cvtepi16_epi32(_mm256_maskz_loadu_epi16((__mmask16)first(count), from));
}

KERNEL void store_saturated(int16_t *to, int count, vec v) {
    _mm256_mask_storeu_epi16(to, (__mmask16)first(count), _mm512_cvtsepi32_epi16(v));
}

/* Each vector holds 16 complex numbers. */
#define IMAGINARY 0xaaaaaaaau

KERNEL vec conjugate(vec z) { return _mm512_mask_sub_epi16(z, IMAGINARY, _mm512_setzero_si512(), z); }

KERNEL vec times_minus_i(vec z) { return conjugate(_mm512_rol_epi32(z, 16)); }

KERNEL vec rotate(vec z, vec twiddle) {
    vec re = _mm512_dpwssd_epi32(all(0x8000), z, twiddle);
    vec im = _mm512_dpwssd_epi32(all(0x8000), z, _mm512_rol_epi32(conjugate(twiddle), 16));
    return _mm512_mask_blend_epi16(IMAGINARY, _mm512_srli_epi32(re, 16), im);
}

KERNEL void butterfly(vec *out, vec a, vec b, vec c, vec d) {
    vec sum = _mm512_add_epi16(a, c), gap = _mm512_sub_epi16(a, c);
    vec odd_sum = _mm512_add_epi16(b, d), odd_gap = times_minus_i(_mm512_sub_epi16(b, d));
    out[0] = _mm512_add_epi16(sum, odd_sum);
    out[4] = _mm512_add_epi16(gap, odd_gap);
    out[8] = _mm512_sub_epi16(sum, odd_sum);
    out[12] = _mm512_sub_epi16(gap, odd_gap);
}

KERNEL void join(vec *out, const vec *in, int stride, vec w1, vec w2, vec w3) {
    butterfly(out, _mm512_srai_epi16(in[0], 1), rotate(in[stride], w1), rotate(in[2 * stride], w2),
              rotate(in[3 * stride], w3));
}

KERNEL vec windowed(const int16_t *frame, int at, vec half, vec shift) {
    __mmask32 inside = first(LCT_FRAME - 32 * at);
    if (!inside) return _mm512_setzero_si512();
    vec x = _mm512_maskz_loadu_epi16(inside, frame + 32 * at), w = load(lct_tables.q15.window + 32 * at);
    vec re = _mm512_srav_epi32(_mm512_dpwssd_epi32(half, x, _mm512_maskz_mov_epi16(~IMAGINARY, w)), shift);
    vec im = _mm512_srav_epi32(_mm512_dpwssd_epi32(half, x, _mm512_maskz_mov_epi16(IMAGINARY, w)), shift);
    return _mm512_mask_blend_epi16(IMAGINARY, re, _mm512_slli_epi32(im, 16));
}

/* Four perfect shuffles transpose 16 x 16. */
KERNEL void shuffle(vec *out, const vec *in) {
    vec low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    UNROLLED for (int i = 0; i < 8; i++) {
        out[2 * i] = _mm512_permutex2var_epi32(in[i], low, in[i + 8]);
        out[2 * i + 1] = _mm512_permutex2var_epi32(in[i], _mm512_add_epi32(low, all(8)), in[i + 8]);
    }
}

KERNEL void split(lct_bin *bins, const vec *z) {
    vec backwards = _mm512_setr_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    vec below = _mm512_setzero_si512();
    UNROLLED for (int i = 0; i < 8; i++) {
        vec a = _mm512_alignr_epi32(z[i + 1], z[i], 1), b = conjugate(_mm512_permutexvar_epi32(backwards, z[15 - i]));
        vec even = _mm512_srai_epi16(_mm512_add_epi16(a, b), 1);
        vec odd = times_minus_i(rotate(_mm512_sub_epi16(a, b), load(lct_tables.q15.twiddles_split + 32 * i)));
        vec low = _mm512_add_epi16(even, odd), high = _mm512_sub_epi16(even, odd);
        if (i == 7) high = _mm512_mask_mov_epi32(high, 0x8000, low); /* The middle bin is its own mirror. */
        _mm512_storeu_si512(bins + 16 * i, _mm512_alignr_epi32(low, below, 15));
        _mm512_storeu_si512(bins + 16 * (15 - i), _mm512_permutexvar_epi32(backwards, high));
        below = low;
    }
}

/* Two stages run across the interleaved transforms, and after a transpose two run across their bins. */
KERNEL void transform(lct_bin *bins, const int16_t *frame, int bits) {
    vec a[16], b[16], half = all(1 << (bits - 1)), shift = all(bits);
    UNROLLED for (int i = 0; i < 4; i++) {
        butterfly(a + i, windowed(frame, i, half, shift), windowed(frame, i + 4, half, shift),
                  windowed(frame, i + 8, half, shift), windowed(frame, i + 12, half, shift));
    }
    UNROLLED for (int i = 0; i < 4; i++) {
        const int16_t *w = lct_tables.q15.twiddles_4 + 2 * i;
        join(b + i, a + 4 * i, 1, all_pairs(w), all_pairs(w + 8), all_pairs(w + 16));
    }
    shuffle(a, b), shuffle(b, a), shuffle(a, b), shuffle(b, a);
    UNROLLED for (int i = 0; i < 4; i++) {
        const int16_t *w = lct_tables.q15.twiddles_16;
        join(a + i, b + i, 4, load(w), load(w + 32), load(w + 64));
    }
    UNROLLED for (int i = 0; i < 4; i++) {
        const int16_t *w = lct_tables.q15.twiddles_64 + 32 * i;
        join(b + i, a + 4 * i, 1, load(w), load(w + 128), load(w + 256));
    }
    split(bins, b);
}

/* Writes running totals, carrying on from `carry`; returns the next carry. */
KERNEL vec run_up(uint32_t *totals, vec v, vec carry) {
    vec zero = _mm512_setzero_si512(), own = v;
    v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 15));
    v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 14));
    v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 12));
    v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 8));
    _mm512_storeu_si512(totals, _mm512_add_epi32(_mm512_sub_epi32(v, own), carry));
    return _mm512_add_epi32(carry, _mm512_permutexvar_epi32(all(15), v));
}

KERNEL void sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count,
                      bool square) {
    __attribute__((aligned(64))) uint32_t whole[LCT_BINS + 16], rising[LCT_BINS + 16];
    vec whole_carry = _mm512_setzero_si512(), rising_carry = whole_carry;
    UNROLLED for (int i = 0; i < LCT_BINS; i += 16) {
        vec strength = load(bins + i), weight = load_wide(ramp + i, 16);
        if (square) strength = _mm512_madd_epi16(strength, strength);
        vec weighted =
            _mm512_dpwssd_epi32(_mm512_mulhi_epu16(strength, weight), _mm512_srli_epi32(strength, 16), weight);
        whole_carry = run_up(whole + i, strength, whole_carry);
        rising_carry = run_up(rising + i, weighted, rising_carry);
    }
    _mm512_storeu_si512(whole + LCT_BINS, whole_carry);
    _mm512_storeu_si512(rising + LCT_BINS, rising_carry);
    lct_bands_from_totals(sums, whole, rising, edges, count);
}

KERNEL void logarithm(int16_t *out, const uint32_t *sums, int count, int scale, int offset) {
    for (int i = 0; i < count; i += 16) {
        vec x = _mm512_add_epi32(_mm512_maskz_loadu_epi32((__mmask16)first(count - i), sums + i), all(1));
        vec zeros = _mm512_lzcnt_epi32(x);
        vec fraction = _mm512_srli_epi32(_mm512_sllv_epi32(x, _mm512_add_epi32(zeros, all(1))), 24);
        vec arch = _mm512_mulhi_epu16(_mm512_mullo_epi16(fraction, _mm512_sub_epi32(all(256), fraction)), all(89));
        vec log =
            _mm512_add_epi32(_mm512_slli_epi32(_mm512_sub_epi32(all(31), zeros), 8), _mm512_add_epi32(fraction, arch));
        store_saturated(out + i, count - i, _mm512_dpwssd_epi32(all(offset), log, all(scale)));
    }
}

KERNEL void subtract_noise(int16_t *bands, const int16_t *masker, const int16_t *table, int count) {
    for (int i = 0; i < count; i += 32) {
        __mmask32 lanes = first(count - i);
        vec level = _mm512_maskz_loadu_epi16(lanes, bands + i);
        vec above = _mm512_subs_epi16(level, _mm512_maskz_loadu_epi16(lanes, masker + i));
        vec step = _mm512_add_epi16(_mm512_srai_epi16(above, LCT_NOISE_STEP_BITS), _mm512_set1_epi16(LCT_NOISE_ORIGIN));
        step = _mm512_min_epi16(_mm512_max_epi16(step, all(0)), _mm512_set1_epi16(LCT_NOISE_STEPS - 1));
        vec change = _mm512_permutex2var_epi16(load(table), step, load(table + 32));
        _mm512_mask_storeu_epi16(bands + i, lanes, _mm512_add_epi16(level, change));
    }
}

/* Adds the products of x with `blocks` blocks of rows to `sums`. Several at once hide the multiplier's
 * latency. */
KERNEL __attribute__((always_inline)) void multiply(vec *sums, int blocks, const lct_matrix *matrix, int row,
                                                    const int16_t *x) {
    const int16_t *entry = matrix->blocks + 2 * row * matrix->pairs;
    for (int pair = 0; pair < matrix->pairs; pair++, entry += 2 * LCT_LANES) {
        UNROLLED for (int i = 0; i < blocks; i++) {
            vec products = _mm512_madd_epi16(all_pairs(x + 2 * pair), load(entry + 2 * LCT_LANES * i * matrix->pairs));
            sums[i] = _mm512_add_epi32(sums[i], products);
        }
    }
}

KERNEL void project(int16_t *out, const lct_matrix *matrix, const int16_t *x) {
    for (int row = 0; row < matrix->rows; row += LCT_LANES) {
        vec sums = all(1 << (LCT_MATRIX_BITS - 1));
        multiply(&sums, 1, matrix, row, x);
        store_saturated(out + row, LCT_LANES, _mm512_srai_epi32(sums, LCT_MATRIX_BITS));
    }
}

KERNEL void gather(int16_t *out, const int16_t *const *rows, int statics, const uint8_t *source, const uint8_t *order,
                   int count) {
    if (statics > 32) {
        lct_gather(out, rows, statics, source, order, count);
        return;
    }
    vec orders[3][2];
    UNROLLED for (int half = 0; half < 2; half++) {
        vec rise[LCT_CONTEXT + 1], both[LCT_CONTEXT + 1];
        UNROLLED for (int i = 0; i <= LCT_CONTEXT; i++) {
            vec after = load_wide(rows[LCT_CONTEXT + i] + 16 * half, statics - 16 * half);
            vec before = load_wide(rows[LCT_CONTEXT - i] + 16 * half, statics - 16 * half);
            rise[i] = _mm512_sub_epi32(after, before), both[i] = _mm512_add_epi32(after, before);
        }
        vec fours = _mm512_sub_epi32(_mm512_add_epi32(both[4], both[3]), _mm512_add_epi32(both[1], both[0]));
        orders[0][half] = _mm512_srai_epi32(both[0], 1);
        orders[1][half] = _mm512_srai_epi32(_mm512_add_epi32(rise[1], _mm512_slli_epi32(rise[2], 1)), 2);
        orders[2][half] =
            _mm512_srai_epi32(_mm512_add_epi32(_mm512_slli_epi32(fours, 2), _mm512_sub_epi32(both[2], both[0])), 4);
    }
    for (int i = 0; i < count; i += 16) {
        __mmask16 lanes = (__mmask16)first(count - i);
        vec from = _mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8(lanes, source + i)), chosen = from;
        __m128i wanted = _mm_maskz_loadu_epi8(lanes, order + i);
        UNROLLED for (int n = 0; n < 3; n++) {
            __mmask16 these = _mm_cmpeq_epi8_mask(wanted, _mm_set1_epi8((char)n));
            chosen = _mm512_mask_mov_epi32(chosen, these, _mm512_permutex2var_epi32(orders[n][0], from, orders[n][1]));
        }
        store_saturated(out + i, count - i, chosen);
    }
}

KERNEL void centre(int16_t *features, const int32_t *sums, const int16_t *shares, int count, int32_t plain_q30,
                   int32_t primed_q30) {
    for (int i = 0; i < count; i += 16) {
        vec share = load_wide(shares + i, count - i),
            sum = _mm512_maskz_loadu_epi32((__mmask16)first(count - i), sums + i);
        __mmask16 whole = _mm512_cmpeq_epi32_mask(share, all(LCT_WHOLE_SHARE));
        vec reciprocal = _mm512_mask_blend_epi32(whole, all(primed_q30), all(plain_q30));
        vec even = _mm512_mul_epi32(sum, reciprocal);
        vec odd = _mm512_mul_epi32(_mm512_srli_epi64(sum, 32), _mm512_srli_epi64(reciprocal, 32));
        vec average = _mm512_mask_blend_epi32(0xaaaa, _mm512_srli_epi64(even, 30), _mm512_slli_epi64(odd, 2));
        vec taken = _mm512_srai_epi32(_mm512_mullo_epi32(average, share), 8);
        store_saturated(features + i, count - i, _mm512_sub_epi32(load_wide(features + i, count - i), taken));
    }
}

KERNEL void weigh(int16_t *features, const int16_t *offset, const int16_t *gain, int count) {
    for (int i = 0; i < count; i += 16) {
        __mmask16 lanes = (__mmask16)first(count - i);
        __m256i centred = _mm256_subs_epi16(_mm256_maskz_loadu_epi16(lanes, features + i),
                                            _mm256_maskz_loadu_epi16(lanes, offset + i));
        vec scaled = _mm512_dpwssd_epi32(all(1 << (LCT_GAIN_BITS - 1)), _mm512_cvtepu16_epi32(centred),
                                         load_wide(gain + i, count - i));
        scaled = _mm512_max_epi32(_mm512_srai_epi32(scaled, LCT_GAIN_BITS), all(-LCT_FEATURE_LIMIT));
        store_saturated(features + i, count - i + (count & 1), _mm512_min_epi32(scaled, all(LCT_FEATURE_LIMIT)));
    }
}

/* Each lane keeps its own three smallest keys, in order. */
KERNEL __attribute__((always_inline)) void search_blocks(uint32_t *keys, int count, int blocks,
                                                         const lct_matrix *planes, const int32_t *bias,
                                                         const int16_t *x) {
    vec best = all(-1), second = best, third = best;
    vec rows = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (int row = 0; row < planes->rows; row += blocks * LCT_LANES) {
        vec costs[8];
        UNROLLED for (int i = 0; i < blocks; i++) costs[i] = load(bias + row + i * LCT_LANES);
        multiply(costs, blocks, planes, row, x);
        UNROLLED for (int i = 0; i < blocks; i++, rows = _mm512_add_epi32(rows, all(LCT_LANES))) {
            vec key = _mm512_or_si512(_mm512_slli_epi32(costs[i], LCT_INDEX_BITS), rows);
            if (count > 1) {
                third = _mm512_min_epu32(third, _mm512_max_epu32(second, key));
                second = _mm512_min_epu32(second, _mm512_max_epu32(best, key));
            }
            best = _mm512_min_epu32(best, key);
        }
    }
    for (int i = 0; i < count; i++) {
        keys[i] = _mm512_reduce_min_epu32(best);
        __mmask16 taken = _mm512_cmpeq_epi32_mask(best, all((int32_t)keys[i]));
        best = _mm512_mask_mov_epi32(best, taken, second);
        second = _mm512_mask_mov_epi32(second, taken, third);
    }
}

KERNEL void search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x) {
    if (planes->rows % (8 * LCT_LANES) == 0) {
        search_blocks(keys, count, 8, planes, bias, x);
    } else if (planes->rows % (2 * LCT_LANES) == 0) {
        search_blocks(keys, count, 2, planes, bias, x);
    } else {
        search_blocks(keys, count, 1, planes, bias, x);
    }
}

KERNEL bool add_residual(int16_t *sums, const int16_t *x, const int16_t *plane, int share, int width) {
    __mmask16 full = 0;
    for (int i = 0; i < width; i += 16, plane += 16 * LCT_LANES) {
        __mmask16 lanes = (__mmask16)first(width - i);
        __m256i planes = _mm256_setzero_si256();
        UNROLLED for (int pair = 0; pair < 8; pair++) {
            if (i + 2 * pair >= width) break;
            planes = _mm256_mask_mov_epi32(planes, (__mmask8)(1 << pair),
                                           _mm512_castsi512_si256(all_pairs(plane + 2 * LCT_LANES * pair)));
        }
        __m256i residual = _mm256_add_epi16(_mm256_maskz_loadu_epi16(lanes, x + i), _mm256_srai_epi16(planes, 1));
        __m256i sum = _mm256_add_epi16(_mm256_maskz_loadu_epi16(lanes, sums + i),
                                       _mm256_mullo_epi16(residual, _mm256_set1_epi16((short)share)));
        _mm256_mask_storeu_epi16(sums + i, lanes, sum);
        full |= _mm256_cmpgt_epi16_mask(_mm256_abs_epi16(sum), _mm256_set1_epi16(LCT_SUM_LIMIT));
    }
    return full;
}

const lct_kernels lct_avx512_kernels = {.name = "avx512",
                                        .difference = lct_avx2_difference,
                                        .energy = lct_avx2_energy,
                                        .transform = transform,
                                        .magnitude = lct_avx2_magnitude,
                                        .sum_bands = sum_bands,
                                        .logarithm = logarithm,
                                        .subtract_noise = subtract_noise,
                                        .project = project,
                                        .gather = gather,
                                        .centre = centre,
                                        .weigh = weigh,
                                        .search = search,
                                        .dot = lct_avx2_dot,
                                        .apply_filter = lct_avx2_apply_filter,
                                        .add_residual = add_residual,
                                        .dot_rows = lct_avx2_dot_rows,
                                        .dot_nibbles = lct_avx2_dot_nibbles,
                                        LCT_WITH_CONVOLVE(lct_avx2_convolve)};
#endif
