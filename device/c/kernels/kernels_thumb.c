/* Kernels for Thumb-1, as on the Cortex-M0, M0+ and M23. It has eight registers to work in, and loads a word more
 * cheaply than a signed half. So the spectrum is made in short passes, and a point is one number, re + im * 2^16,
 * of which a single addition adds both parts. */
#include "kernels/kernels.h"

#ifdef LCT_THUMB
#include "base/compiler.h"

typedef uint32_t __attribute__((may_alias)) word;

LCT_INLINE int32_t low(word z) { return (int16_t)z; }

/* Of two int16 as tables store them. */
LCT_INLINE int32_t high(word z) { return (int32_t)z >> 16; }

LCT_INLINE int32_t imaginary(word z) { return high(z - (word)low(z)); }

LCT_INLINE word point(int32_t re, int32_t im) { return (word)re + ((word)im << 16); }

LCT_INLINE word halve(word z) { return point(low(z) >> 1, imaginary(z) >> 1); }

LCT_INLINE void butterfly(word *z, int length, word a) {
    word sum = a + z[2 * length], gap = a - z[2 * length];
    word odd_sum = z[length] + z[3 * length], odd_gap = z[length] - z[3 * length];
    z[0] = sum + odd_sum;
    z[2 * length] = sum - odd_sum;
    odd_gap = (word)imaginary(odd_gap) - (odd_gap << 16); /* Times -i. */
    z[length] = gap + odd_gap;
    z[3 * length] = gap - odd_gap;
}

LCT_NOINLINE static void first_stage(word *bins, const word *x, int shift) {
    const word *w = (const word *)lct_tables.q15.window;
    const int32_t half = 1 << (shift - 1);
    for (int n = 0; n < 64; n++) bins[4 * n + 3] = 0;
    for (int n = 0; n < LCT_FRAME / 2; n += 4) {
        word *out = bins + 4 * ((n & 12) | (n >> 4 & 3)) + (n >> 6); /* The base-4 digits of n, reversed. */
        for (const word *stop = out + LCT_BINS; out != stop; out += 64) {
            word samples = *x++, weights = *w++;
            *out =
                point((low(samples) * low(weights) + half) >> shift, (high(samples) * high(weights) + half) >> shift);
            LCT_OPAQUE(x);
            LCT_OPAQUE(w);
            LCT_OPAQUE(out);
        }
    }
    for (word *z = bins; z != bins + LCT_BINS; z += 4) butterfly(z, 1, z[0]);
}

/* Rounds a product. It waits in a high register, or GCC would make it afresh each time. */
LCT_INLINE word half_of_q16(void) {
    word half = 0x8000;
    __asm__("" : "+h"(half));
    return half;
}

/* The cosine, and the sine plus and minus that: with cosine * (re + im) in common, a rotation takes three products. */
typedef struct {
    word cosine, sum, gap;
} turn;

LCT_INLINE turn turn_by(word twiddle) {
    return (turn){(word)low(twiddle), (word)(high(twiddle) + low(twiddle)), (word)(high(twiddle) - low(twiddle))};
}

typedef struct {
    int32_t re, im;
} parts;

/* Half of z, turned clockwise. */
LCT_INLINE parts rotate(word z, turn by, word half) {
    word re = (word)low(z), im = (word)imaginary(z), common = (re + im) * by.cosine + half;
    return (parts){high(common + im * by.gap), high(common - re * by.sum)};
}

LCT_INLINE void rotate_all(word *bins, int length, const word *twiddles) {
    const word half = half_of_q16();
    for (word *first = bins + length; first != bins + 4 * length; first++) {
        turn by = turn_by(*twiddles++);
        for (word *z = first; z < first + LCT_BINS; z += 4 * length) {
            parts turned = rotate(*z, by, half);
            *z = point(turned.re, turned.im);
        }
    }
}

LCT_INLINE void join(word *bins, int length, const int16_t *twiddles) {
    rotate_all(bins, length, (const word *)twiddles);
    for (word *group = bins; group != bins + LCT_BINS; group += 4 * length) {
        for (word *z = group; z != group + length; z++) {
            butterfly(z, length, halve(*z));
            LCT_OPAQUE(z);
        }
    }
}

/* As two int16: a negative real part gives back what it borrowed. */
LCT_INLINE void unpack(word *bin, word z) { *bin = z + (z << 16 >> 31 << 16); }

LCT_NOINLINE static void split(word *bins) {
    const word *twiddles = (const word *)lct_tables.q15.twiddles_split, half = half_of_q16();
    for (word *below = bins + 1, *above = bins + LCT_BINS - 1; below <= above; below++, above--) {
        word conjugate = 2 * (word)low(*above) - *above, gap = *below - conjugate;
        *below = halve(*below + conjugate);
        LCT_OPAQUE(below);
        LCT_OPAQUE(gap);
        parts turned = rotate(gap, turn_by(*twiddles++), half);
        word odd = (word)turned.im - ((word)turned.re << 16), even = *below;
        unpack(above, even - odd);
        unpack(below, even + odd);
        LCT_OPAQUE(above);
    }
    bins[0] = 0;
}

static void transform(lct_bin *bins, const int16_t *frame, int shift) {
    first_stage((word *)bins, (const word *)frame, shift);
    join((word *)bins, 4, lct_tables.q15.twiddles_4);
    join((word *)bins, 16, lct_tables.q15.twiddles_16);
    join((word *)bins, 64, lct_tables.q15.twiddles_64);
    split((word *)bins);
}

const lct_kernels lct_thumb_kernels = {.name = "thumb",
                                       .difference = lct_difference,
                                       .energy = lct_energy,
                                       .transform = transform,
                                       .magnitude = lct_magnitude,
                                       .sum_bands = lct_sum_bands,
                                       .logarithm = lct_logarithm,
                                       .subtract_noise = lct_subtract_noise,
                                       .project = lct_project,
                                       .gather = lct_gather,
                                       .centre = lct_centre,
                                       .weigh = lct_weigh,
                                       .search = lct_search,
                                       .dot = lct_dot,
                                       .apply_filter = lct_apply_filter,
                                       .add_residual = lct_add_residual,
                                       .dot_rows = lct_dot_rows,
                                       .dot_nibbles = lct_dot_nibbles,
                                       LCT_WITH_CONVOLVE(lct_convolve)};
#endif
