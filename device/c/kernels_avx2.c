#include "x86.h"

#ifdef LCT_X86
#include <immintrin.h>
#include <string.h>

#define SHARED __attribute__((target("avx2")))
#define KERNEL SHARED static inline

typedef __m256i vec;

KERNEL vec load(const void *from) { return _mm256_loadu_si256((const vec *)from); }

KERNEL void store(void *to, vec v) { _mm256_storeu_si256((vec *)to, v); }

static inline int32_t pair_at(const int16_t *values) {
    int32_t pair;
    memcpy(&pair, values, sizeof pair);
    return pair;
}

SHARED void lct_avx2_difference(int16_t *out, const int16_t *pcm, int count) {
    if (count < 16) {
        lct_difference(out, pcm, count);
        return;
    }
    for (int i = 0; i < count; i += 16) {
        int at = i < count - 16 ? i : count - 16;
        store(out + at, _mm256_subs_epi16(load(pcm + at + 1), load(pcm + at)));
    }
}

SHARED uint64_t lct_avx2_energy(const int16_t *block) {
    vec sum = _mm256_setzero_si256();
    for (int i = 0; i < LCT_BLOCK; i += 16) {
        vec squares = _mm256_madd_epi16(load(block + i), load(block + i));
        sum = _mm256_add_epi64(sum, _mm256_srli_epi64(squares, 32));
        sum = _mm256_add_epi64(sum, _mm256_blend_epi32(squares, _mm256_setzero_si256(), 0xaa));
    }
    __m128i half = _mm_add_epi64(_mm256_castsi256_si128(sum), _mm256_extracti128_si256(sum, 1));
    return (uint64_t)(_mm_cvtsi128_si64(half) + _mm_extract_epi64(half, 1));
}

/* Each vector holds eight complex numbers. */
KERNEL vec conjugate(vec z) { return _mm256_sign_epi16(z, _mm256_set1_epi32((int32_t)0xffff0001)); }

KERNEL vec swap(vec z) {
    return _mm256_shuffle_epi8(z, _mm256_broadcastsi128_si256(_mm_set_epi64x(0x0d0c0f0e09080b0a, 0x0504070601000302)));
}

KERNEL vec times_minus_i(vec z) { return conjugate(swap(z)); }

KERNEL vec rotate(vec z, vec twiddle) {
    vec half = _mm256_set1_epi32(0x8000);
    vec re = _mm256_add_epi32(_mm256_madd_epi16(z, twiddle), half);
    vec im = _mm256_add_epi32(_mm256_madd_epi16(times_minus_i(z), twiddle), half);
    return _mm256_blend_epi16(_mm256_srli_epi32(re, 16), im, 0xaa);
}

KERNEL void butterfly(vec *out, int stride, vec a, vec b, vec c, vec d) {
    vec sum = _mm256_add_epi16(a, c), gap = _mm256_sub_epi16(a, c);
    vec odd_sum = _mm256_add_epi16(b, d), odd_gap = times_minus_i(_mm256_sub_epi16(b, d));
    out[0] = _mm256_add_epi16(sum, odd_sum);
    out[stride] = _mm256_add_epi16(gap, odd_gap);
    out[2 * stride] = _mm256_sub_epi16(sum, odd_sum);
    out[3 * stride] = _mm256_sub_epi16(gap, odd_gap);
}

KERNEL void join(vec *out, int out_stride, const vec *in, int in_stride, vec w1, vec w2, vec w3) {
    butterfly(out, out_stride, _mm256_srai_epi16(in[0], 1), rotate(in[in_stride], w1), rotate(in[2 * in_stride], w2),
              rotate(in[3 * in_stride], w3));
}

KERNEL vec windowed(const int16_t *frame, int at, vec half, vec shift) {
    vec x = load(frame + 16 * at), w = load(lct_tables.q15.window + 16 * at), zero = _mm256_setzero_si256();
    vec re = _mm256_add_epi32(_mm256_madd_epi16(x, _mm256_blend_epi16(w, zero, 0xaa)), half);
    vec im = _mm256_add_epi32(_mm256_madd_epi16(x, _mm256_blend_epi16(w, zero, 0x55)), half);
    return _mm256_blend_epi16(_mm256_srav_epi32(re, shift), _mm256_slli_epi32(_mm256_srav_epi32(im, shift), 16), 0xaa);
}

/* One 8 x 8 quarter of a 16 x 16 matrix, whose rows are two vectors long. */
KERNEL void transpose(vec *out, const vec *in) {
    vec twos[8], fours[8];
    for (int i = 0; i < 8; i += 2) {
        twos[i] = _mm256_unpacklo_epi32(in[2 * i], in[2 * i + 2]);
        twos[i + 1] = _mm256_unpackhi_epi32(in[2 * i], in[2 * i + 2]);
    }
    for (int i = 0; i < 8; i += 2) {
        int from = (i & 4) + (i >> 1 & 1);
        fours[i] = _mm256_unpacklo_epi64(twos[from], twos[from + 2]);
        fours[i + 1] = _mm256_unpackhi_epi64(twos[from], twos[from + 2]);
    }
    for (int i = 0; i < 4; i++) {
        out[2 * i] = _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x20);
        out[2 * i + 8] = _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x31);
    }
}

KERNEL void split(lct_bin *bins, const vec *z) {
    vec backwards = _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0);
    for (int i = 0; i < 16; i++) {
        vec a = load((const uint32_t *)(z + i) + 1), b = conjugate(_mm256_permutevar8x32_epi32(z[31 - i], backwards));
        vec even = _mm256_srai_epi16(_mm256_add_epi16(a, b), 1);
        vec odd = times_minus_i(rotate(_mm256_sub_epi16(a, b), load(lct_tables.q15.twiddles_split + 16 * i)));
        store(bins + 8 * (31 - i), _mm256_permutevar8x32_epi32(_mm256_sub_epi16(even, odd), backwards));
        store(bins + 8 * i + 1, _mm256_add_epi16(even, odd));
    }
    bins[0].strength = 0;
}

/* Two stages run across the interleaved transforms, and after a transpose two run across their bins. */
KERNEL void transform(lct_bin *bins, const int16_t *frame, int bits) {
    vec a[32], b[32], half = _mm256_set1_epi32(1 << (bits - 1)), shift = _mm256_set1_epi32(bits);
    for (int i = 0; i < 8; i++) {
        butterfly(a + i, 8, windowed(frame, i, half, shift), windowed(frame, i + 8, half, shift),
                  windowed(frame, i + 16, half, shift), i ? _mm256_setzero_si256() : windowed(frame, 24, half, shift));
    }
    for (int i = 0; i < 8; i++) {
        const int16_t *w = lct_tables.q15.twiddles_4 + (i & 6);
        join(b + i, 8, a + 4 * (i & 6) + (i & 1), 2, _mm256_set1_epi32(pair_at(w)), _mm256_set1_epi32(pair_at(w + 8)),
             _mm256_set1_epi32(pair_at(w + 16)));
    }
    for (int i = 0; i < 4; i++) transpose(a + 16 * (i & 1) + (i >> 1), b + 16 * (i >> 1) + (i & 1));
    for (int i = 0; i < 8; i++) {
        const int16_t *w = lct_tables.q15.twiddles_16 + 16 * (i & 1);
        join(b + 4 * (i & 6) + (i & 1), 2, a + i, 8, load(w), load(w + 32), load(w + 64));
    }
    for (int i = 0; i < 8; i++) {
        const int16_t *w = lct_tables.q15.twiddles_64 + 16 * i;
        join(a + i, 8, b + i, 8, load(w), load(w + 128), load(w + 256));
    }
    split(bins, a);
}

KERNEL void power(lct_bin *bins) {
    for (int i = 0; i < LCT_BINS; i += 8) store(bins + i, _mm256_madd_epi16(load(bins + i), load(bins + i)));
}

SHARED void lct_avx2_magnitude(lct_bin *bins) {
    for (int i = 0; i < LCT_BINS; i += 8) {
        vec z = _mm256_abs_epi16(load(bins + i));
        vec sorted = _mm256_blend_epi16(_mm256_max_epi16(z, swap(z)), _mm256_min_epi16(z, swap(z)), 0xaa);
        store(bins + i, _mm256_max_epi32(_mm256_madd_epi16(sorted, _mm256_set1_epi32(128 | 20 << 16)),
                                         _mm256_madd_epi16(sorted, _mm256_set1_epi32(108 | 71 << 16))));
    }
}

/* Writes running totals, carrying on from `carry`; returns the next carry. */
KERNEL vec run_up(uint32_t *totals, vec v, vec carry) {
    v = _mm256_add_epi32(v, _mm256_slli_epi64(v, 32));
    v = _mm256_add_epi32(v, _mm256_blend_epi32(_mm256_shuffle_epi32(v, 0x55), _mm256_setzero_si256(), 0x33));
    v = _mm256_add_epi32(v, _mm256_shuffle_epi32(_mm256_permute2x128_si256(v, v, 0x08), 0xff));
    store(totals, _mm256_add_epi32(v, carry));
    return _mm256_add_epi32(carry, _mm256_permutevar8x32_epi32(v, _mm256_set1_epi32(7)));
}

KERNEL void sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count) {
    uint32_t whole[LCT_BINS + 1], rising[LCT_BINS + 1];
    vec whole_carry = _mm256_setzero_si256(), rising_carry = whole_carry;
    whole[0] = rising[0] = 0;
    for (int i = 0; i < LCT_BINS; i += 8) {
        vec strength = load(bins + i), weight = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(ramp + i)));
        vec high = _mm256_madd_epi16(_mm256_srli_epi32(strength, 16), weight);
        whole_carry = run_up(whole + i + 1, strength, whole_carry);
        rising_carry =
            run_up(rising + i + 1, _mm256_add_epi32(high, _mm256_mulhi_epu16(strength, weight)), rising_carry);
    }
    lct_bands_from_totals(sums, whole, rising, edges, count);
}

KERNEL void logarithm(int16_t *out, const uint32_t *sums, int count, int scale, int offset) {
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        vec x = _mm256_add_epi32(load(sums + i), _mm256_set1_epi32(1)), top = _mm256_set1_epi32(31);
        for (int bits = 16; bits; bits >>= 1) {
            vec small = _mm256_cmpeq_epi32(_mm256_srli_epi32(x, 32 - bits), _mm256_setzero_si256());
            vec step = _mm256_and_si256(small, _mm256_set1_epi32(bits));
            x = _mm256_sllv_epi32(x, step);
            top = _mm256_sub_epi32(top, step);
        }
        vec fraction = _mm256_srli_epi32(_mm256_slli_epi32(x, 1), 24);
        vec arch = _mm256_mullo_epi16(fraction, _mm256_sub_epi32(_mm256_set1_epi32(256), fraction));
        vec log = _mm256_add_epi32(_mm256_slli_epi32(top, 8), fraction);
        log = _mm256_add_epi32(log, _mm256_mulhi_epu16(arch, _mm256_set1_epi32(89)));
        __m128i packed = _mm_packs_epi32(_mm256_castsi256_si128(log), _mm256_extracti128_si256(log, 1));
        packed = _mm_add_epi16(_mm_mullo_epi16(packed, _mm_set1_epi16((short)scale)), _mm_set1_epi16((short)offset));
        _mm_storeu_si128((__m128i *)(out + i), packed);
    }
    lct_logarithm(out + i, sums + i, count - i, scale, offset);
}

/* Adds one block's 16 products with x to `low` and `high`. */
KERNEL void multiply_block(vec *low, vec *high, const lct_matrix *matrix, int row, const int16_t *x) {
    const int16_t *entry = matrix->blocks + 2 * row * matrix->pairs;
    for (int pair = 0; pair < matrix->pairs; pair++, entry += 2 * LCT_LANES) {
        vec both = _mm256_set1_epi32(pair_at(x + 2 * pair));
        *low = _mm256_add_epi32(*low, _mm256_madd_epi16(both, load(entry)));
        *high = _mm256_add_epi32(*high, _mm256_madd_epi16(both, load(entry + 16)));
    }
}

KERNEL void project(int16_t *out, const lct_matrix *matrix, const int16_t *x) {
    for (int row = 0; row < matrix->rows; row += LCT_LANES) {
        vec low = _mm256_set1_epi32(1 << (LCT_MATRIX_BITS - 1)), high = low;
        multiply_block(&low, &high, matrix, row, x);
        vec packed =
            _mm256_packs_epi32(_mm256_srai_epi32(low, LCT_MATRIX_BITS), _mm256_srai_epi32(high, LCT_MATRIX_BITS));
        store(out + row, _mm256_permute4x64_epi64(packed, 0xd8));
    }
}

/* Each lane keeps its own three smallest keys, in order. */
typedef struct {
    vec first, second, third;
} nbest;

KERNEL void enter(nbest *best, vec keys) {
    best->third = _mm256_min_epu32(best->third, _mm256_max_epu32(best->second, keys));
    best->second = _mm256_min_epu32(best->second, _mm256_max_epu32(best->first, keys));
    best->first = _mm256_min_epu32(best->first, keys);
}

KERNEL void take_smallest(uint32_t *keys, int count, nbest best) {
    for (int i = 0; i < count; i++) {
        vec least = _mm256_min_epu32(best.first, _mm256_permute2x128_si256(best.first, best.first, 1));
        least = _mm256_min_epu32(least, _mm256_shuffle_epi32(least, 0x4e));
        least = _mm256_min_epu32(least, _mm256_shuffle_epi32(least, 0xb1));
        keys[i] = (uint32_t)_mm_cvtsi128_si32(_mm256_castsi256_si128(least));
        vec taken = _mm256_cmpeq_epi32(least, best.first);
        best.first = _mm256_blendv_epi8(best.first, best.second, taken);
        best.second = _mm256_blendv_epi8(best.second, best.third, taken);
    }
}

KERNEL void search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x) {
    vec none = _mm256_set1_epi32(-1), rows = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    nbest best = {none, none, none};
    for (int row = 0; row < planes->rows; row += LCT_LANES) {
        vec costs[2] = {load(bias + row), load(bias + row + 8)};
        multiply_block(costs, costs + 1, planes, row, x);
        for (int i = 0; i < 2; i++, rows = _mm256_add_epi32(rows, _mm256_set1_epi32(8))) {
            enter(&best, _mm256_or_si256(_mm256_slli_epi32(costs[i], LCT_INDEX_BITS), rows));
        }
    }
    take_smallest(keys, count, best);
}

SHARED int32_t lct_avx2_dot(const int8_t *a, const int16_t *b, int count) {
    vec sums = _mm256_setzero_si256();
    int i = 0;
    for (; i + 16 <= count; i += 16) {
        vec wide = _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)(a + i)));
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(wide, load(b + i)));
    }
    __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    sum = _mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0x4e));
    return _mm_cvtsi128_si32(sum) + _mm_extract_epi32(sum, 1) + (i < count ? lct_dot(a + i, b + i, count - i) : 0);
}

KERNEL vec add_scaled(vec total, vec sums, int32_t gain) {
    vec even = _mm256_mul_epi32(sums, _mm256_set1_epi32(gain));
    return _mm256_add_epi64(_mm256_add_epi64(total, even),
                            _mm256_mul_epi32(_mm256_srli_epi64(sums, 32), _mm256_set1_epi32(gain)));
}

KERNEL int64_t add_lanes(vec total) {
    __m128i half = _mm_add_epi64(_mm256_castsi256_si128(total), _mm256_extracti128_si256(total, 1));
    return _mm_cvtsi128_si64(half) + _mm_extract_epi64(half, 1);
}

KERNEL vec load_bytes(const int8_t *from) { return _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)from)); }

SHARED int64_t lct_avx2_dot_rows(const lct_rows *rows, const int8_t *slopes) {
    if (rows->width % 16) return lct_dot_rows(rows, slopes);
    vec total = _mm256_setzero_si256();
    for (int row = 0, at = 0; row < rows->count; row++) {
        vec sums = _mm256_setzero_si256();
        for (int end = at + rows->width; at < end; at += 16) {
            sums = _mm256_add_epi32(sums, _mm256_madd_epi16(load_bytes(slopes + at), load(rows->values + at)));
        }
        total = add_scaled(total, sums, rows->gains[row]);
    }
    return add_lanes(total);
}

SHARED int64_t lct_avx2_dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales) {
    if (rows->width % 16) return lct_dot_nibbles(rows, nibbles, scales);
    vec total = _mm256_setzero_si256();
    for (int row = 0, width = rows->width; row < rows->count; row += 2, nibbles += width) {
        const int16_t *values = rows->values + row * width;
        vec low = _mm256_setzero_si256(), high = low;
        for (int i = 0; i < width; i += 16) {
            vec both = load_bytes(nibbles + i);
            low = _mm256_add_epi32(
                low, _mm256_madd_epi16(_mm256_srai_epi16(_mm256_slli_epi16(both, 12), 12), load(values + i)));
            high = _mm256_add_epi32(high, _mm256_madd_epi16(_mm256_srai_epi16(both, 4), load(values + width + i)));
        }
        total = add_scaled(total, low, rows->gains[row] * scales[row]);
        total = add_scaled(total, high, rows->gains[row + 1] * scales[row + 1]);
    }
    return add_lanes(total);
}

const lct_kernels lct_avx2_kernels = {.name = "avx2",
                                      .difference = lct_avx2_difference,
                                      .energy = lct_avx2_energy,
                                      .transform = transform,
                                      .power = power,
                                      .magnitude = lct_avx2_magnitude,
                                      .sum_bands = sum_bands,
                                      .logarithm = logarithm,
                                      .subtract_noise = lct_subtract_noise,
                                      .project = project,
                                      .gather = lct_gather,
                                      .centre = lct_centre,
                                      .weigh = lct_weigh,
                                      .search = search,
                                      .dot = lct_avx2_dot,
                                      .add_residual = lct_add_residual,
                                      .dot_rows = lct_avx2_dot_rows,
                                      .dot_nibbles = lct_avx2_dot_nibbles,
                                      LCT_WITH_CONVOLVE(lct_avx2_convolve)};
#endif
