/* The spectrum with Arm's 32-bit SIMD instructions. Neighbouring points go together, to share loads and stores. */
#include "kernels/kernels.h"

#ifdef LCT_DSP
#include "kernels/dsp.h"

LCT_INLINE pair rotate(pair z, pair twiddle) {
    return high_halves(__smlad(z, twiddle, 0x8000), __smlsdx(twiddle, z, 0x8000));
}

LCT_INLINE pair windowed(pair x, pair window, int32_t half, int shift) {
    return low_halves(__smlabb(x, window, half) >> shift, __smlatt(x, window, half) >> shift);
}

LCT_INLINE two_pairs window_two(const pair *x, const pair *w, int32_t half, int shift) {
    two_pairs samples = two_at(x), weights = two_at(w);
    return (two_pairs){windowed(samples.first, weights.first, half, shift),
                       windowed(samples.second, weights.second, half, shift)};
}

LCT_INLINE void finish_butterfly(pair *out, pair a, pair c, pair odd_sum, pair odd_gap) {
    pair sum = __sadd16(a, c), gap = __ssub16(a, c);
    store_two(out, __sadd16(sum, odd_sum), __ssax(gap, odd_gap));
    store_two(out + 2, __ssub16(sum, odd_sum), __sasx(gap, odd_gap));
}

/* Only the first eight butterflies have a fourth point inside the frame, and that is added afterwards. */
LCT_NOINLINE static void first_stage(pair *bins, const pair *frame, int shift) {
    const pair *x = frame, *w = (const pair *)lct_tables.q15.window;
    const int32_t half = 1 << (shift - 1);
    /* Butterfly n goes to n with its base-4 digits reversed. */
    for (pair *top = bins; top != bins + 16; top += 4) {
        for (pair *middle = top; middle != top + 64; middle += 16) {
            for (pair *out = middle; out != middle + LCT_BINS; out += 128) {
                two_pairs a = window_two(x, w, half, shift), c = window_two(x + 128, w + 128, half, shift);
                two_pairs b = window_two(x + 64, w + 64, half, shift);
                finish_butterfly(out, a.first, c.first, b.first, b.first);
                finish_butterfly(out + 64, a.second, c.second, b.second, b.second);
                x += 2, w += 2;
                LCT_OPAQUE(x);
                LCT_OPAQUE(w);
                LCT_OPAQUE(out);
            }
        }
    }
    for (int n = 0; n < LCT_FRAME / 2 - 192; n++) {
        pair *out = bins + 4 * ((n & 3) << 4 | (n & 12)), d = windowed(x[128 + n], w[128 + n], half, shift);
        two_pairs low = two_at(out), high = two_at(out + 2);
        store_two(out, __sadd16(low.first, d), __sasx(low.second, d));
        store_two(out + 2, __ssub16(high.first, d), __ssax(high.second, d));
    }
}

LCT_INLINE two_pairs rotate_two(const pair *z, const pair *twiddles) {
    two_pairs points = two_at(z), w = two_at(twiddles);
    return (two_pairs){rotate(points.first, w.first), rotate(points.second, w.second)};
}

/* The order keeps no more than ten values at once. */
LCT_INLINE void two_butterflies(pair *z, int length, const pair *w) {
    two_pairs b = rotate_two(z + length, w), d = rotate_two(z + 3 * length, w + 2 * length);
    two_pairs odd_sum = {__sadd16(b.first, d.first), __sadd16(b.second, d.second)};
    two_pairs odd_gap = {__ssub16(b.first, d.first), __ssub16(b.second, d.second)};
    two_pairs c = rotate_two(z + 2 * length, w + length), a = two_at(z);
    a = (two_pairs){__shadd16(a.first, 0), __shadd16(a.second, 0)};
    two_pairs sum = {__sadd16(a.first, c.first), __sadd16(a.second, c.second)};
    two_pairs gap = {__ssub16(a.first, c.first), __ssub16(a.second, c.second)};
    store_two(z, __sadd16(sum.first, odd_sum.first), __sadd16(sum.second, odd_sum.second));
    store_two(z + 2 * length, __ssub16(sum.first, odd_sum.first), __ssub16(sum.second, odd_sum.second));
    store_two(z + length, __ssax(gap.first, odd_gap.first), __ssax(gap.second, odd_gap.second));
    store_two(z + 3 * length, __sasx(gap.first, odd_gap.first), __sasx(gap.second, odd_gap.second));
}

LCT_INLINE void join(pair *bins, int length, const int16_t *twiddles) {
    const pair *w = (const pair *)twiddles;
    for (pair *first = bins; first != bins + length; first += 2, w += 2) {
        for (pair *z = first; z < first + LCT_BINS; z += 4 * length) {
            LCT_OPAQUE(w);
            two_butterflies(z, length, w);
        }
    }
}

/* A bin, and then its mirror. */
LCT_INLINE two_pairs unfold(pair low, pair high, pair twiddle) {
    pair swapped = (pair)((uint32_t)high >> 16 | (uint32_t)high << 16);
    pair even = __shsax(low, swapped), odd = rotate(__sasx(low, swapped), twiddle);
    return (two_pairs){__ssax(even, odd), __sasx(even, odd)};
}

static void split(pair *bins) {
    const pair *w = (const pair *)lct_tables.q15.twiddles_split;
    for (pair *low = bins + 1, *high = bins + LCT_BINS - 2; low < high; low += 2, high -= 2, w += 2) {
        two_pairs a = two_at(low), b = two_at(high), turns = two_at(w);
        two_pairs one = unfold(a.first, b.second, turns.first), next = unfold(a.second, b.first, turns.second);
        store_two(high, next.second, one.second);
        store_two(low, one.first, next.first);
    }
    bins[0] = 0;
}

void lct_dsp_transform(lct_bin *bins, const int16_t *frame, int shift) {
    first_stage((pair *)bins, (const pair *)frame, shift);
    join((pair *)bins, 4, lct_tables.q15.twiddles_4);
    join((pair *)bins, 16, lct_tables.q15.twiddles_16);
    join((pair *)bins, 64, lct_tables.q15.twiddles_64);
    split((pair *)bins);
}
#endif
