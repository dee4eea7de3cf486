/* The spectrum with AVX2. Each vector holds eight complex numbers. */
#include "kernels/kernels.h"

#ifdef LCT_AVX2
#include "kernels/avx2.h"

KERNEL vec conjugate(vec z) { return _mm256_sign_epi16(z, all((int32_t)0xffff0001)); }

KERNEL vec times_minus_i(vec z) { return conjugate(swap(z)); }

/* What a point is multiplied by, for each part of the result. */
typedef struct {
    vec re, im;
} turn;

KERNEL turn turn_by(vec twiddle) { return (turn){twiddle, swap(conjugate(twiddle))}; }

KERNEL vec pack(vec re_q16, vec im_q16) { return _mm256_blend_epi16(_mm256_srli_epi32(re_q16, 16), im_q16, 0xaa); }

KERNEL vec rotate(vec z, turn w) {
    return pack(_mm256_add_epi32(_mm256_madd_epi16(z, w.re), all(0x8000)),
                _mm256_add_epi32(_mm256_madd_epi16(z, w.im), all(0x8000)));
}

KERNEL void butterfly(vec *out, int stride, vec a, vec b, vec c, vec d) {
    vec sum = _mm256_add_epi16(a, c), gap = _mm256_sub_epi16(a, c);
    vec odd_sum = _mm256_add_epi16(b, d), odd_gap = times_minus_i(_mm256_sub_epi16(b, d));
    out[0] = _mm256_add_epi16(sum, odd_sum);
    out[stride] = _mm256_add_epi16(gap, odd_gap);
    out[2 * stride] = _mm256_sub_epi16(sum, odd_sum);
    out[3 * stride] = _mm256_sub_epi16(gap, odd_gap);
}

KERNEL void join(vec *out, int out_stride, const vec *in, int in_stride, turn w1, turn w2, turn w3) {
    butterfly(out, out_stride, _mm256_srai_epi16(in[0], 1), rotate(in[in_stride], w1), rotate(in[2 * in_stride], w2),
              rotate(in[3 * in_stride], w3));
}

/* Each range of shifts has a way to round that stays in 16 bits. A frame that needs less than 16 is too faint to
 * overflow when it is raised. */
KERNEL void apply_window(vec *out, const int16_t *frame, int shift) {
    enum { VECTORS = LCT_FRAME / 16 };
    const int16_t *w = lct_tables.q15.window;
    if (shift < 16) {
        vec raise = _mm256_set1_epi16((short)(1 << (15 - shift)));
        LCT_UNROLL(5)
        for (int i = 0; i < VECTORS; i++) {
            out[i] = _mm256_mulhrs_epi16(_mm256_mullo_epi16(load(frame + 16 * i), raise), load(w + 16 * i));
        }
    } else if (shift > 16) {
        vec lower = _mm256_set1_epi16((short)(1 << (31 - shift)));
        LCT_UNROLL(5)
        for (int i = 0; i < VECTORS; i++) {
            out[i] = _mm256_mulhrs_epi16(_mm256_mulhi_epi16(load(frame + 16 * i), load(w + 16 * i)), lower);
        }
    } else {
        LCT_UNROLL(5)
        for (int i = 0; i < VECTORS; i++) {
            vec x = load(frame + 16 * i), by = load(w + 16 * i);
            out[i] = _mm256_add_epi16(_mm256_mulhi_epi16(x, by), _mm256_srli_epi16(_mm256_mullo_epi16(x, by), 15));
        }
    }
}

/* One 8 x 8 quarter of a 16 x 16 matrix, whose rows are two vectors long. */
KERNEL void transpose(vec *out, const vec *in) {
    vec twos[8], fours[8];
    LCT_UNROLL(4)
    for (int i = 0; i < 8; i += 2) {
        twos[i] = _mm256_unpacklo_epi32(in[2 * i], in[2 * i + 2]);
        twos[i + 1] = _mm256_unpackhi_epi32(in[2 * i], in[2 * i + 2]);
    }
    LCT_UNROLL(4)
    for (int i = 0; i < 8; i += 2) {
        int from = (i & 4) + (i >> 1 & 1);
        fours[i] = _mm256_unpacklo_epi64(twos[from], twos[from + 2]);
        fours[i + 1] = _mm256_unpackhi_epi64(twos[from], twos[from + 2]);
    }
    LCT_UNROLL(4)
    for (int i = 0; i < 4; i++) {
        out[2 * i] = _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x20);
        out[2 * i + 8] = _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x31);
    }
}

/* Bins k and 256 - k are made together, from k = 0 so that every load and store is of a whole vector. The first
 * lane has no mirror, and takes the middle bin, which is its own. */
KERNEL void split(lct_bin *bins, const vec *z) {
    const int16_t *twiddles = lct_tables.q15.twiddles_split;
    vec mirror = _mm256_setr_epi32(0, 7, 6, 5, 4, 3, 2, 1), above = _mm256_setzero_si256(), middle = above;
    vec own = _mm256_blend_epi32(z[0], z[16], 1), other = z[16];
    vec w = _mm256_permutevar8x32_epi32(load(twiddles), _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6));
    w = _mm256_blend_epi32(w, repeat(twiddles + LCT_BINS - 2), 1);
    LCT_UNROLL(1)
    for (int i = 0; i < 16; i++) {
        if (i) own = z[i], other = z[32 - i], w = load(twiddles + 16 * i - 2);
        vec b = conjugate(_mm256_permutevar8x32_epi32(_mm256_blend_epi32(z[31 - i], other, 1), mirror));
        vec even = _mm256_srai_epi16(_mm256_add_epi16(own, b), 1), gap = _mm256_sub_epi16(own, b);
        vec odd = pack(_mm256_add_epi32(_mm256_madd_epi16(gap, turn_by(w).im), all(0x8000)),
                       _mm256_sub_epi32(all(0x7fff), _mm256_madd_epi16(gap, w))); /* Rotated, and times -i. */
        vec low = _mm256_add_epi16(even, odd), high = _mm256_permutevar8x32_epi32(_mm256_sub_epi16(even, odd), mirror);
        if (i) {
            store(bins + 8 * i, low);
            store(bins + 8 * (32 - i), _mm256_blend_epi32(above, high, 1));
        } else {
            store(bins, _mm256_blend_epi32(middle = low, _mm256_setzero_si256(), 1));
        }
        above = high;
    }
    store(bins + LCT_BINS / 2, _mm256_blend_epi32(above, middle, 1));
}

/* Two stages run across the interleaved transforms, and after a transpose two run across their bins. The loops stay
 * mostly rolled: written out, they push the rest of a frame from the cache of decoded instructions. */
SHARED void lct_avx2_transform(lct_bin *bins, const int16_t *frame, int shift) {
    vec a[32], b[32];
    apply_window(b, frame, shift);
    LCT_UNROLL(8)
    for (int i = 0; i < 8; i++) butterfly(a + i, 8, b[i], b[i + 8], b[i + 16], i ? _mm256_setzero_si256() : b[24]);
    LCT_UNROLL(2)
    for (int i = 0; i < 8; i++) {
        const int16_t *w = lct_tables.q15.twiddles_4 + (i & 6);
        join(b + i, 8, a + 4 * (i & 6) + (i & 1), 2, turn_by(repeat(w)), turn_by(repeat(w + 8)),
             turn_by(repeat(w + 16)));
    }
    LCT_UNROLL(1)
    for (int i = 0; i < 4; i++) transpose(a + 16 * (i & 1) + (i >> 1), b + 16 * (i >> 1) + (i & 1));
    LCT_UNROLL(1)
    for (int half = 0; half < 2; half++) {
        const int16_t *w = lct_tables.q15.twiddles_16 + 16 * half;
        turn w1 = turn_by(load(w)), w2 = turn_by(load(w + 32)), w3 = turn_by(load(w + 64));
        LCT_UNROLL(4)
        for (int i = 0; i < 8; i += 2) join(b + 4 * i + half, 2, a + i + half, 8, w1, w2, w3);
    }
    LCT_UNROLL(2)
    for (int i = 0; i < 8; i++) {
        const int16_t *w = lct_tables.q15.twiddles_64 + 16 * i;
        join(a + i, 8, b + i, 8, turn_by(load(w)), turn_by(load(w + 128)), turn_by(load(w + 256)));
    }
    split(bins, a);
}
#endif
