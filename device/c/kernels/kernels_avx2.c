#include "kernels/kernels.h"

#ifdef LCT_AVX2
#include "base/fixed.h"
#include "kernels/avx2.h"

SHARED static void difference(int16_t *out, const int16_t *pcm, int count) {
    if (count < 16) {
        lct_difference(out, pcm, count);
        return;
    }
    for (int i = 0; i < count; i += 16) {
        int at = i < count - 16 ? i : count - 16;
        store(out + at, _mm256_subs_epi16(load(pcm + at + 1), load(pcm + at)));
    }
}

SHARED static uint64_t energy(const int16_t *block) {
    vec sum = _mm256_setzero_si256();
    for (int i = 0; i < LCT_BLOCK; i += 16) {
        vec squares = _mm256_madd_epi16(load(block + i), load(block + i));
        sum = _mm256_add_epi64(sum, _mm256_srli_epi64(squares, 32));
        sum = _mm256_add_epi64(sum, _mm256_blend_epi32(squares, _mm256_setzero_si256(), 0xaa));
    }
    __m128i half = _mm_add_epi64(_mm256_castsi256_si128(sum), _mm256_extracti128_si256(sum, 1));
    return (uint64_t)(_mm_cvtsi128_si64(half) + _mm_extract_epi64(half, 1));
}

SHARED static void magnitude(lct_bin *bins) {
    for (int i = 0; i < LCT_BINS; i += 8) {
        vec z = _mm256_abs_epi16(load(bins + i));
        vec sorted = _mm256_blend_epi16(_mm256_max_epi16(z, swap(z)), _mm256_min_epi16(z, swap(z)), 0xaa);
        store(bins + i, _mm256_max_epi32(_mm256_madd_epi16(sorted, all(128 | 20 << 16)),
                                         _mm256_madd_epi16(sorted, all(108 | 71 << 16))));
    }
}

KERNEL void store_halves(uint32_t *to, int distance, vec v) {
    store_half(to, _mm256_castsi256_si128(v));
    store_half(to + distance, _mm256_extracti128_si256(v, 1));
}

/* Running totals within each half of a vector, from sums of two and of four neighbours. */
typedef struct {
    vec ones, twos, totals;
} running;

KERNEL vec run_up(running *last, vec ones) {
    vec twos = _mm256_add_epi32(ones, _mm256_alignr_epi8(ones, last->ones, 12));
    vec fours = _mm256_add_epi32(twos, _mm256_alignr_epi8(twos, last->twos, 8));
    *last = (running){ones, twos, _mm256_add_epi32(last->totals, fours)};
    return last->totals;
}

/* One vector from eight that each repeat a value. Broadcasts and blends are quicker than inserts or a gather. */
KERNEL vec merge(const vec *each) {
    vec twos[4];
    LCT_UNROLL(4)
    for (int i = 0; i < 4; i++) twos[i] = _mm256_blend_epi32(each[2 * i], each[2 * i + 1], 0xaa);
    return _mm256_blend_epi32(_mm256_blend_epi32(twos[0], twos[1], 0xcc), _mm256_blend_epi32(twos[2], twos[3], 0xcc),
                              0xf0);
}

KERNEL vec pick(const uint32_t *values, const uint16_t *at) {
    vec each[8];
    LCT_UNROLL(8)
    for (int i = 0; i < 8; i++) each[i] = repeat(values + at[i]);
    return merge(each);
}

/* Each lane's predecessor. The first lane of `last` holds the one before these, and then the one before the next. */
KERNEL vec delay(vec *last, vec v) {
    vec before = *last;
    *last = _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6));
    return _mm256_blend_epi32(*last, before, 1);
}

enum { HALF = LCT_BINS / 2 };

static inline uint32_t total_at(const uint32_t *totals, int edge) {
    return totals[edge] + (edge > HALF ? totals[HALF] : 0);
}

/* A vector's halves take the spectrum's halves, since AVX2 is slow to move values between them. */
SHARED static void sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count,
                             bool square) {
    LCT_ALIGNED(32) uint32_t totals[2][8 + LCT_BINS];
    uint32_t *whole = totals[0] + 7, *rising = totals[1] + 7;
    running wholes = {{0}, {0}, {0}}, risings = wholes;
    whole[0] = rising[0] = 0;
    LCT_UNROLL(2)
    for (int i = 0; i < HALF; i += 8) {
        vec weights = _mm256_set_m128i(load_half(ramp + HALF + i), load_half(ramp + i)), zero = _mm256_setzero_si256();
        LCT_UNROLL(2)
        for (int at = i; at < i + 8; at += 4) {
            vec strength = _mm256_set_m128i(load_half(bins + HALF + at), load_half(bins + at));
            if (square) strength = _mm256_madd_epi16(strength, strength);
            vec weight = at == i ? _mm256_unpacklo_epi16(weights, zero) : _mm256_unpackhi_epi16(weights, zero);
            vec high = _mm256_madd_epi16(_mm256_srli_epi32(strength, 16), weight);
            store_halves(whole + 1 + at, HALF, run_up(&wholes, strength));
            store_halves(rising + 1 + at, HALF,
                         run_up(&risings, _mm256_add_epi32(high, _mm256_mulhi_epu16(strength, weight))));
        }
    }
    vec whole_below = repeat(whole + HALF), rising_below = repeat(rising + HALF);
    vec last_whole = all((int32_t)total_at(whole, edges[1])), last_rising = all((int32_t)total_at(rising, edges[1]));
    vec last_below = _mm256_sub_epi32(last_rising, all((int32_t)total_at(rising, edges[0])));
    for (const uint16_t *at = edges + 2; count >= 8; count -= 8, at += 8, edges += 8, sums += 8) {
        vec upper = _mm256_cmpgt_epi32(_mm256_cvtepu16_epi32(load_half(at)), all(HALF));
        vec w = _mm256_add_epi32(pick(whole, at), _mm256_and_si256(upper, whole_below));
        vec r = _mm256_add_epi32(pick(rising, at), _mm256_and_si256(upper, rising_below));
        w = _mm256_sub_epi32(w, delay(&last_whole, w));
        r = _mm256_sub_epi32(r, delay(&last_rising, r));
        store(sums, _mm256_add_epi32(delay(&last_below, r), _mm256_sub_epi32(_mm256_srli_epi32(w, 1), r)));
    }
    if (count) lct_sum_bands(sums, bins, edges, ramp, count, square);
}

KERNEL vec load_wide(const int16_t *from) { return _mm256_cvtepi16_epi32(load_half(from)); }

KERNEL __m128i saturate(vec v) { return _mm_packs_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1)); }

/* A float's exponent and first 8 bits are the top bit and the fraction, once x is small enough to convert exactly. */
SHARED static void logarithm(int16_t *out, const uint32_t *sums, int count, int scale, int offset) {
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        vec x = _mm256_add_epi32(load(sums + i), all(1));
        vec cut = _mm256_and_si256(_mm256_cmpgt_epi32(_mm256_srli_epi32(x, 16), all(0)), all(8));
        vec line = _mm256_srli_epi32(_mm256_castps_si256(_mm256_cvtepi32_ps(_mm256_srlv_epi32(x, cut))), 15);
        vec fraction = _mm256_and_si256(line, all(255));
        vec arch = _mm256_mullo_epi16(fraction, _mm256_sub_epi32(all(256), fraction));
        vec log = _mm256_add_epi32(line, _mm256_slli_epi32(_mm256_sub_epi32(cut, all(127)), 8));
        log = _mm256_add_epi32(log, _mm256_mulhi_epu16(arch, all(89)));
        __m128i scaled = _mm_mullo_epi16(saturate(log), _mm_set1_epi16((short)scale));
        store_half(out + i, _mm_add_epi16(scaled, _mm_set1_epi16((short)offset)));
    }
    for (; i < count; i++) out[i] = (int16_t)(lct_log2_inline(sums[i] + 1) * scale + offset);
}

/* The lanes of `set` where this bit of `index` is, and those of `clear` elsewhere. */
KERNEL vec choose(vec clear, vec set, vec index, int bit) {
    __m256 mask = _mm256_castsi256_ps(_mm256_slli_epi32(index, 31 - bit));
    return _mm256_castps_si256(_mm256_blendv_ps(_mm256_castsi256_ps(clear), _mm256_castsi256_ps(set), mask));
}

/* Of 32 int16, the two that share a lane with each entry. Look-ups in registers beat gathers from memory. */
KERNEL vec look_up_pairs(vec low, vec high, vec index) {
    vec lane = _mm256_srli_epi32(index, 1);
    return choose(_mm256_permutevar8x32_epi32(low, lane), _mm256_permutevar8x32_epi32(high, lane), index, 4);
}

KERNEL __m128i pick_halves(vec pairs, vec index) {
    return saturate(_mm256_srai_epi32(choose(_mm256_slli_epi32(pairs, 16), pairs, index, 0), 16));
}

SHARED static void subtract_noise(int16_t *bands, const int16_t *masker, const int16_t *table, int count) {
    vec a = load(table), b = load(table + 16), c = load(table + 32), d = load(table + 48);
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        __m128i level = load_half(bands + i), above = _mm_subs_epi16(level, load_half(masker + i));
        above = _mm_add_epi16(_mm_srai_epi16(above, LCT_NOISE_STEP_BITS), _mm_set1_epi16(LCT_NOISE_ORIGIN));
        above = _mm_min_epi16(_mm_max_epi16(above, _mm_setzero_si128()), _mm_set1_epi16(LCT_NOISE_STEPS - 1));
        vec step = _mm256_cvtepu16_epi32(above);
        vec pairs = choose(look_up_pairs(a, b, step), look_up_pairs(c, d, step), step, 5);
        store_half(bands + i, _mm_add_epi16(level, pick_halves(pairs, step)));
    }
    if (i < count) lct_subtract_noise(bands + i, masker + i, table, count - i);
}

/* Adds the products of x with `blocks` blocks of rows to twice as many `sums`. */
KERNEL void multiply(vec *sums, int blocks, const lct_matrix *matrix, int row, const int16_t *x) {
    const int16_t *entry = matrix->blocks + 2 * row * matrix->pairs;
    const long step = 2 * LCT_LANES * matrix->pairs;
    for (const int16_t *end = x + 2 * matrix->pairs; x != end; x += 2, entry += 2 * LCT_LANES) {
        vec both = repeat(x);
        LCT_UNROLL(8)
        for (int i = 0; i < 2 * blocks; i++) {
            sums[i] = _mm256_add_epi32(sums[i], _mm256_madd_epi16(both, load(entry + i / 2 * step + i % 2 * 16)));
        }
    }
}

KERNEL vec narrow(vec low, vec high, int bits) {
    return _mm256_packs_epi32(_mm256_srai_epi32(low, bits), _mm256_srai_epi32(high, bits));
}

KERNEL void project_blocks(int16_t *out, int blocks, const lct_matrix *matrix, int row, const int16_t *x) {
    vec half = all(1 << (LCT_MATRIX_BITS - 1)), sums[4] = {half, half, half, half};
    multiply(sums, blocks, matrix, row, x);
    LCT_UNROLL(2)
    for (int i = 0; i < blocks; i++) {
        vec packed = narrow(sums[2 * i], sums[2 * i + 1], LCT_MATRIX_BITS);
        store(out + row + i * LCT_LANES, _mm256_permute4x64_epi64(packed, 0xd8));
    }
}

SHARED static void project(int16_t *out, const lct_matrix *matrix, const int16_t *x) {
    int row = 0;
    for (; row + LCT_LANES < matrix->rows; row += 2 * LCT_LANES) project_blocks(out, 2, matrix, row, x);
    if (row < matrix->rows) project_blocks(out, 1, matrix, row, x);
}

/* 16 sums of 32 bits, in the order that `narrow` undoes. */
typedef struct {
    vec low, high;
} wide;

KERNEL wide add_taps(wide sums, vec a, int16_t a_tap, vec b, int16_t b_tap) {
    vec taps = all((int32_t)((uint16_t)a_tap | (uint32_t)(uint16_t)b_tap << 16));
    return (wide){_mm256_add_epi32(sums.low, _mm256_madd_epi16(_mm256_unpacklo_epi16(a, b), taps)),
                  _mm256_add_epi32(sums.high, _mm256_madd_epi16(_mm256_unpackhi_epi16(a, b), taps))};
}

/* 16 statics from `first` on, their deltas and their double deltas. */
KERNEL void differentiate(vec orders[3], const int16_t *const *rows, int first) {
    vec r[2 * LCT_CONTEXT + 1];
    LCT_UNROLL(9)
    for (int i = 0; i <= 2 * LCT_CONTEXT; i++) r[i] = load(rows[i] + first);
    wide none = {{0}, {0}}, once = add_taps(add_taps(none, r[5], 1, r[3], -1), r[6], 2, r[2], -2);
    wide twice = add_taps(add_taps(none, r[8], 4, r[0], 4), r[7], 4, r[1], 4);
    twice = add_taps(add_taps(add_taps(twice, r[6], 1, r[2], 1), r[5], -4, r[3], -4), r[4], -10, r[4], 0);
    orders[0] = r[4], orders[1] = narrow(once.low, once.high, 2), orders[2] = narrow(twice.low, twice.high, 4);
}

/* Makes every order of the first 16 statics and of the last 16, and picks from those. */
SHARED static void gather(int16_t *out, const int16_t *const *rows, int statics, const uint8_t *source,
                          const uint8_t *order, int count) {
    int i = 0;
    if (statics >= 16 && statics <= 32) {
        vec low[3], high[3];
        differentiate(low, rows, 0);
        differentiate(high, rows, statics - 16);
        for (; i + 8 <= count; i += 8) {
            vec from = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(source + i)));
            vec wanted = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(order + i)));
            from = _mm256_add_epi32(from, _mm256_and_si256(_mm256_cmpgt_epi32(from, all(15)), all(32 - statics)));
            vec pairs = choose(look_up_pairs(low[0], high[0], from), look_up_pairs(low[1], high[1], from), wanted, 0);
            store_half(out + i, pick_halves(choose(pairs, look_up_pairs(low[2], high[2], from), wanted, 1), from));
        }
    }
    if (i < count) lct_gather(out + i, rows, statics, source + i, order + i, count - i);
}

SHARED static void centre(int16_t *features, const int32_t *sums, const int16_t *shares, int count, int32_t plain_q30,
                          int32_t primed_q30) {
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        /* The sums were just stored in halves, which one whole load would have to wait for. */
        vec share = load_wide(shares + i), sum = _mm256_set_m128i(load_half(sums + i + 4), load_half(sums + i));
        vec reciprocal = choose(all(primed_q30), all(plain_q30), share, 8);
        vec even = _mm256_mul_epi32(sum, reciprocal);
        vec odd = _mm256_mul_epi32(_mm256_srli_epi64(sum, 32), _mm256_srli_epi64(reciprocal, 32));
        vec average = _mm256_blend_epi32(_mm256_srli_epi64(even, 30), _mm256_slli_epi64(odd, 2), 0xaa);
        vec taken = _mm256_srai_epi32(_mm256_mullo_epi32(average, share), 8);
        store_half(features + i, saturate(_mm256_sub_epi32(load_wide(features + i), taken)));
    }
    if (i < count) lct_centre(features + i, sums + i, shares + i, count - i, plain_q30, primed_q30);
}

SHARED static void weigh(int16_t *features, const int16_t *offset, const int16_t *gain, int count) {
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        vec centred = _mm256_cvtepu16_epi32(_mm_subs_epi16(load_half(features + i), load_half(offset + i)));
        vec scaled = _mm256_add_epi32(_mm256_madd_epi16(centred, load_wide(gain + i)), all(1 << (LCT_GAIN_BITS - 1)));
        __m128i x =
            _mm_min_epi16(saturate(_mm256_srai_epi32(scaled, LCT_GAIN_BITS)), _mm_set1_epi16(LCT_FEATURE_LIMIT));
        store_half(features + i, _mm_max_epi16(x, _mm_set1_epi16(-LCT_FEATURE_LIMIT)));
    }
    if (i < count) lct_weigh(features + i, offset + i, gain + i, count - i);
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

KERNEL void search_blocks(uint32_t *keys, int count, int blocks, const lct_matrix *planes, const int32_t *bias,
                          const int16_t *x) {
    vec none = all(-1), rows = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    nbest best = {none, none, none};
    for (int row = 0; row < planes->rows; row += blocks * LCT_LANES) {
        vec costs[8];
        LCT_UNROLL(8)
        for (int i = 0; i < 2 * blocks; i++) costs[i] = load(bias + row + 8 * i);
        multiply(costs, blocks, planes, row, x);
        LCT_UNROLL(8)
        for (int i = 0; i < 2 * blocks; i++, rows = _mm256_add_epi32(rows, all(8))) {
            vec key = _mm256_or_si256(_mm256_slli_epi32(costs[i], LCT_INDEX_BITS), rows);
            if (count > 1) {
                enter(&best, key);
            } else {
                best.first = _mm256_min_epu32(best.first, key);
            }
        }
    }
    take_smallest(keys, count, best);
}

SHARED static void search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x) {
    if (planes->rows % (4 * LCT_LANES) == 0) {
        search_blocks(keys, count, 4, planes, bias, x);
    } else {
        search_blocks(keys, count, 1, planes, bias, x);
    }
}

/* Eight pairs of an lct_matrix_row. */
KERNEL vec load_row(const int16_t *row) {
    vec each[8];
    LCT_UNROLL(8)
    for (int i = 0; i < 8; i++) each[i] = repeat(row + 2 * LCT_LANES * i);
    return merge(each);
}

SHARED static bool add_residual(int16_t *sums, const int16_t *x, const int16_t *plane, int share, int width) {
    vec largest = _mm256_setzero_si256();
    int i = 0;
    for (; i + 16 <= width; i += 16, plane += 16 * LCT_LANES) {
        vec residual = _mm256_add_epi16(load(x + i), _mm256_srai_epi16(load_row(plane), 1));
        vec sum = _mm256_add_epi16(load(sums + i), _mm256_mullo_epi16(residual, _mm256_set1_epi16((short)share)));
        store(sums + i, sum);
        largest = _mm256_max_epi16(largest, _mm256_abs_epi16(sum));
    }
    bool full = _mm256_movemask_epi8(_mm256_cmpgt_epi16(largest, _mm256_set1_epi16(LCT_SUM_LIMIT)));
    return (i < width && lct_add_residual(sums + i, x + i, plane, share, width - i)) || full;
}

KERNEL vec load_bytes(const int8_t *from) { return _mm256_cvtepi8_epi16(load_half(from)); }

SHARED static int32_t dot(const int8_t *a, const int16_t *b, int count) {
    vec sums = _mm256_setzero_si256();
    int i = 0;
    for (; i + 16 <= count; i += 16) {
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(load_bytes(a + i), load(b + i)));
    }
    return add_lanes(sums) + (i < count ? lct_dot(a + i, b + i, count - i) : 0);
}

SHARED static int32_t apply_filter(const int16_t *samples, const int16_t *filter, int taps) {
    vec sums = _mm256_setzero_si256();
    LCT_UNROLL(4)
    for (long i = 0; i < taps; i += 16)
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(load(samples + i), load(filter + i)));
    return add_lanes(sums);
}

KERNEL vec add_scaled(vec total, vec sums, int32_t gain) {
    vec even = _mm256_mul_epi32(sums, all(gain));
    return _mm256_add_epi64(_mm256_add_epi64(total, even), _mm256_mul_epi32(_mm256_srli_epi64(sums, 32), all(gain)));
}

KERNEL int64_t add_wide_lanes(vec total) {
    __m128i half = _mm_add_epi64(_mm256_castsi256_si128(total), _mm256_extracti128_si256(total, 1));
    return _mm_cvtsi128_si64(half) + _mm_extract_epi64(half, 1);
}

SHARED static int64_t dot_rows(const lct_rows *rows, const int8_t *slopes) {
    if (rows->width % 16) return lct_dot_rows(rows, slopes);
    vec total = _mm256_setzero_si256();
    for (int row = 0, at = 0; row < rows->count; row++) {
        vec sums = _mm256_setzero_si256();
        for (int end = at + rows->width; at < end; at += 16) {
            sums = _mm256_add_epi32(sums, _mm256_madd_epi16(load_bytes(slopes + at), load(rows->values + at)));
        }
        total = add_scaled(total, sums, rows->gains[row]);
    }
    return add_wide_lanes(total);
}

SHARED static int64_t dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales) {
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
    return add_wide_lanes(total);
}

#define ALL_BUT_THE_SEARCH                                                                                        \
    .difference = difference, .energy = energy, .transform = lct_avx2_transform, .magnitude = magnitude,          \
    .sum_bands = sum_bands, .logarithm = logarithm, .subtract_noise = subtract_noise, .project = project,         \
    .gather = gather, .centre = centre, .weigh = weigh, .dot = dot, .apply_filter = apply_filter,                 \
    .add_residual = add_residual, .dot_rows = dot_rows, .dot_nibbles = dot_nibbles,                               \
    LCT_WITH_CONVOLVE(lct_avx2_convolve)

const lct_kernels lct_avx2_kernels = {.name = "avx2", .search = search, ALL_BUT_THE_SEARCH};
#ifdef LCT_X86
const lct_kernels lct_avx512_kernels = {.name = "avx512", .search = lct_avx512_search, ALL_BUT_THE_SEARCH};
#endif
#endif
